/* app.h - the viewer: a window, a load in the background, and the loop between them. It draws only when
 * something has changed, and sleeps otherwise. */
#ifndef LANEVIEW_APP_APP_H
#define LANEVIEW_APP_APP_H

#include <limits.h>

#include "analysis/clocks.h"
#include "app/screen.h"
#include "read/background.h"
#include "view/view.h"

struct app_options {
    struct load_options load, against; /* the latter without paths unless two runs are compared */
    enum alignment alignment;
    enum renderer renderer;
    int width, height; /* 0 for the default */
    const struct theme *theme;
    bool motion, arrows_off;
    enum colouring colouring;
    struct span home; /* the first view; an end of 0 is the end of the data */
    const struct pattern *lanes, *kinds;

    /* Called, unless it is NULL, once the whole of a run is shown. */
    void (*loaded)(const struct document *document, const void *context);
    const void *context;
};

struct app {
    struct app_options options;
    struct screen screen;
    struct view view;
    struct draw_list list;
    struct background_load *load, *against_load;
    const char *dropped;
    char dropped_path[PATH_MAX];

    struct job lister; /* prints what is in view */
    struct trace *listed;
    bool listed_counts;
    struct span listed_span;

    uint32_t wake_event;
    atomic_bool can_wake;
    bool dirty, laid_out, quitting;
    int64_vec steps;     /* of the run */
    int64_t still_at_ns; /* when the view counts as no longer moving */
    int64_t rests_at_ns; /* and when the pointer does */
    int64_t frames;
};

bool app_open(struct app *app, const struct app_options *options, struct error *error);
/* Handles what has happened, waiting up to wait_ms (or for ever if that is negative), and draws if need be. */
void app_step(struct app *app, int wait_ms);
void app_close(struct app *app);

#endif
