#include "viewer/perform.h"

#include "base/text.h"
#include "viewer/loading.h"

#include "view/document/readout.h"

static void run_listing(void *context) {
    struct viewer *viewer = context;
    if (!readout_list(stdout, viewer->listed, viewer->listed_counts, viewer->listed_span,
                      &viewer->lister.cancel))
        say("the listing ran out of memory");
}

/* While a listing goes on, standard output may be blocked, and the window must not wait for it. */
static bool output_is_free(struct viewer *viewer) {
    enum { PATIENCE_MS = 500 };
    return !viewer->lister.started || job_collect(&viewer->lister, PATIENCE_MS) ||
           FAIL(&viewer->view.controls.notice, "Nothing was printed: the last listing is still being written");
}

static void start_listing(struct viewer *viewer) {
    struct view *view = &viewer->view;
    if (!output_is_free(viewer)) return;
    trace_release(viewer->listed);
    viewer->listed = trace_retain(view->controls.document->shown);
    viewer->listed_counts = document_counts(view->controls.document);
    viewer->listed_span = view->controls.timeline->viewport.span;
    if (!job_start(&viewer->lister, run_listing, viewer, (struct waker){0})) run_listing(viewer);
    error_set(&view->controls.notice, "Listing what is in view on standard output");
}

/* The window as it is, without its controls. */
static void save_picture(struct viewer *viewer) {
    struct view *view = &viewer->view;
    struct draw_list list = {.measurer = viewer->desktop.saving_measurer};
    view->timeline.moving = false;
    view->purpose = FOR_SAVING;
    view_compose(view, &list);
    view->purpose = FOR_WINDOW;
    viewer->desktop.save(viewer->desktop.context, &list, &view->controls.notice);
    draw_free(&list);
}

static void change_step(struct viewer *viewer, int direction) {
    if (viewer->view.document
            .shown) { /* while the next step loads, or if it cannot, the last one's list serves */
        viewer->steps.count = 0;
        if (!vec_append(&viewer->steps, viewer->view.document.shown->steps.at,
                        viewer->view.document.shown->steps.count))
            return;
        viewer->options.load.step = viewer->view.document.shown->step;
    }
    size_t place = 0;
    while (place < viewer->steps.count && viewer->steps.at[place] != viewer->options.load.step)
        place++;
    if (place == viewer->steps.count || (place += (size_t)direction) >= viewer->steps.count) {
        error_set(&viewer->view.controls.notice,
                  viewer->steps.count > 1 ? "There is no step in that direction"
                                          : "There are no other steps; open the run's folder to have them");
        return;
    }
    viewer->options.load.has_step = true;
    viewer->options.load.step = viewer->steps.at[place];
    viewer_load(viewer, false);
}

static void give_readout(struct viewer *viewer, bool copy) {
    char text[READOUT_BYTES];
    readout_of_selection(viewer->view.controls.document, text);
    if (copy) {
        error_set(&viewer->view.controls.notice, !*text ? "Nothing is selected"
                                                 : !viewer->desktop.copy(viewer->desktop.context, text)
                                                     ? "The clipboard cannot be reached"
                                                     : "Copied the readout");
        return;
    }
    if (!output_is_free(viewer)) return;
    text_print(stdout, text);
    putchar('\n');
    fflush(stdout);
}

void viewer_perform(struct viewer *viewer, enum action action) {
    bool shown = viewer->view.document.shown;
    switch (action) {
    case ACTION_QUIT: viewer->quitting = true; break;
    case ACTION_PREVIOUS_STEP: change_step(viewer, -1); break;
    case ACTION_NEXT_STEP: change_step(viewer, 1); break;
    case ACTION_RELOAD:
        if (background_can_read_again(&viewer->options.load) &&
            background_can_read_again(&viewer->options.against))
            viewer_load(viewer, true);
        else
            error_set(&viewer->view.controls.notice, "A pipe cannot be read again");
        break;
    case ACTION_PRINT_READOUT:
    case ACTION_COPY:
        if (shown) give_readout(viewer, action == ACTION_COPY);
        break;
    case ACTION_LIST:
        if (shown) start_listing(viewer);
        break;
    case ACTION_SAVE:
        if (shown) save_picture(viewer);
        break;
    default: break;
    }
}
