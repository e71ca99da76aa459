/* viewer.h - a view with its loads and timers: all of a window but the screen. It is the same on this machine
 * and at the far end of ssh. It needs a frame only when something has changed. */
#ifndef LANEVIEW_VIEWER_VIEWER_H
#define LANEVIEW_VIEWER_VIEWER_H

#include "analysis/clocks.h"
#include "read/background.h"
#include "view/input/events.h"
#include "view/settings.h"
#include "viewer/browsing.h"
#include "viewer/kept_view.h"
#include "viewer/printer.h"
#include <limits.h>

/* A run of which the whole is shown. */
struct loaded_run {
    struct trace *trace;
    char headline[256];
    int64_t load_ns; /* 0 for a pipe, whose writer sets the pace */
};

struct viewer_options {
    struct load_options load, against; /* the latter without paths unless two runs are compared */
    enum alignment alignment;
    const struct theme *theme;
    bool motion;
    struct view_settings view;
    struct span home; /* the first view; an end of 0 is the end of the data */
    bool sliding;     /* while the input is followed, a view of that length stays at its end */
    const struct pattern *lanes, *kinds;
    const char *recent_path; /* of the list of recent traces; NULL keeps none */
    const char *host;        /* what the user calls this machine, if the window is on another; or NULL */
    const char *load_words;  /* the options that say how the input is read, as a shell takes them; or NULL */

    /* Called on the printer's thread, unless it is NULL. */
    void (*loaded)(const struct loaded_run *run, const void *context);
    const void *context;
};

/* What is done where the user sits. */
struct desktop {
    struct waker waker;
    bool (*copy)(void *context, const char *text);
    void (*save)(void *context, const struct draw_list *list, const char *extension, struct error *notice);
    void *context;
    int settle_ms; /* after which a view that has moved counts as still */
};

enum { TITLE_BYTES = 512, LISTING_GRACE_MS = 3000 };

/* Its owner sets the view's size and scale, and the list's measurer. */
struct viewer {
    struct viewer_options options;
    struct desktop desktop;
    struct view view;
    struct draw_list list;
    struct background_load *load, *against_load;
    struct background_load *cancelled; /* and perhaps not yet ended */
    size_t reading;                    /* of a followed input, the one that is shown */
    const char *opened;                /* in place of the inputs of the options */
    char opened_path[PATH_MAX];
    struct printer printer;
    struct kept_view kept;
    struct browsing browsing;
    bool dirty, laid_out, quitting;
    int64_vec steps;      /* of the run */
    int64_t still_at_ns;  /* when the view counts as no longer moving */
    int64_t hovers_at_ns; /* and when the pointer does */
    int64_t counts_at_ns; /* when the pane shows its progress again */
};

/* Starts the load. */
void viewer_open(struct viewer *viewer, const struct viewer_options *options, struct desktop desktop);
/* Cancels the loads, and lets the printer finish. False if one of them is stuck, on a disk or a pipe; the
 * viewer can then not be closed, and the program should end with _exit. `printed` says whether the printer has
 * finished. */
bool viewer_stop(struct viewer *viewer, bool *printed);
void viewer_close(struct viewer *viewer);

void viewer_take(struct viewer *viewer, struct event event);
/* Until its next timer; -1 if it has none. */
int viewer_wait_ms(const struct viewer *viewer);
/* Looks at the loads and the timers. True if a frame is due. */
bool viewer_poll(struct viewer *viewer);
/* Into its list. */
void viewer_compose(struct viewer *viewer);

/* Scripts and task bars can tell from it whether the load has ended. */
void viewer_title(const struct viewer *viewer, char title[TITLE_BYTES]);
/* Whether a load has failed; or, if `strict`, has a warning. */
bool viewer_failed(const struct viewer *viewer, bool strict);

#endif
