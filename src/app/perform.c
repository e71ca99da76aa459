#include "app/perform.h"

#include <sys/stat.h>
#include <unistd.h>

#include "app/loading.h"
#include "base/text.h"
#include "draw/paint.h"
#include "view/document/readout.h"

static void run_listing(void *context) {
    struct app *app = context;
    if (!readout_list(stdout, app->listed, app->listed_counts, app->listed_span, &app->lister.cancel))
        say("the listing ran out of memory");
}

/* While a listing goes on, standard output may be blocked, and the window must not wait for it. */
static bool output_is_free(struct app *app) {
    enum { PATIENCE_MS = 500 };
    return !app->lister.started || job_collect(&app->lister, PATIENCE_MS) ||
           FAIL(&app->view.controls.notice, "Nothing was printed: the last listing is still being written");
}

static void start_listing(struct app *app) {
    struct view *view = &app->view;
    if (!output_is_free(app)) return;
    trace_release(app->listed);
    app->listed = trace_retain(view->controls.document->shown);
    app->listed_counts = document_counts(view->controls.document);
    app->listed_span = view->controls.timeline->viewport.span;
    if (!job_start(&app->lister, run_listing, app, (struct waker){0})) run_listing(app);
    error_set(&view->controls.notice, "Listing what is in view on standard output");
}

/* The window as it is, without its controls, under a name that is not taken. */
static void save_picture(struct app *app) {
    struct view *view = &app->view;
    char path[64];
    for (int number = 1; snprintf(path, sizeof path, "laneview-%d.png", number), !access(path, F_OK);)
        number++;
    struct draw_list list = {.measurer = fonts_measurer(app->screen.fonts)};
    view->timeline.moving = false;
    view->purpose = FOR_SAVING;
    view_compose(view, &list);
    view->purpose = FOR_WINDOW;
    if (paint_file(&list, app->screen.fonts, path, &view->controls.notice))
        error_set(&view->controls.notice, "Saved %s", path);
    say("%s", view->controls.notice.text);
    draw_free(&list);
}

static bool can_read_again(const struct load_options *options) {
    struct stat status;
    for (size_t i = 0; i < options->path_count; i++)
        if (!strcmp(options->paths[i], "-") || (!stat(options->paths[i], &status) && S_ISFIFO(status.st_mode)))
            return false;
    return true;
}

static void change_step(struct app *app, int direction) {
    if (app->view.document.shown) { /* while the next step loads, or if it cannot, the last one's list serves */
        app->steps.count = 0;
        if (!vec_append(&app->steps, app->view.document.shown->steps.at, app->view.document.shown->steps.count))
            return;
        app->options.load.step = app->view.document.shown->step;
    }
    size_t place = 0;
    while (place < app->steps.count && app->steps.at[place] != app->options.load.step)
        place++;
    if (place == app->steps.count || (place += (size_t)direction) >= app->steps.count) {
        error_set(&app->view.controls.notice,
                  app->steps.count > 1 ? "There is no step in that direction"
                                       : "There are no other steps; open the run's folder to have them");
        return;
    }
    app->options.load.has_step = true;
    app->options.load.step = app->steps.at[place];
    app_load(app, false);
}

static void give_readout(struct app *app, bool copy) {
    char text[READOUT_BYTES];
    readout_of_selection(app->view.controls.document, text);
    if (copy) {
        error_set(&app->view.controls.notice, !*text                       ? "Nothing is selected"
                                              : SDL_SetClipboardText(text) ? "The clipboard cannot be reached"
                                                                           : "Copied the readout");
        return;
    }
    if (!output_is_free(app)) return;
    text_print(stdout, text);
    putchar('\n');
    fflush(stdout);
}

void app_perform(struct app *app, enum action action) {
    bool shown = app->view.document.shown;
    switch (action) {
    case ACTION_QUIT: app->quitting = true; break;
    case ACTION_PREVIOUS_STEP: change_step(app, -1); break;
    case ACTION_NEXT_STEP: change_step(app, 1); break;
    case ACTION_RELOAD:
        if (can_read_again(&app->options.load) && can_read_again(&app->options.against))
            app_load(app, true);
        else
            error_set(&app->view.controls.notice, "A pipe cannot be read again");
        break;
    case ACTION_PRINT_READOUT:
    case ACTION_COPY:
        if (shown) give_readout(app, action == ACTION_COPY);
        break;
    case ACTION_LIST:
        if (shown) start_listing(app);
        break;
    case ACTION_SAVE:
        if (shown) save_picture(app);
        break;
    default: break;
    }
}
