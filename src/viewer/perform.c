#include "viewer/perform.h"

#include "base/text.h"
#include "viewer/loading.h"

#include "base/recovery.h"
#include "view/document/readout.h"
#include "viewer/command.h"

struct listing_task {
    struct print_task task;
    struct trace *trace;
    bool counts;
    struct span span;
    const atomic_bool *cancel;
};

static void list_unguarded(void *context) {
    const struct listing_task *listing = context;
    if (!readout_list(stdout, listing->trace, listing->counts, listing->span, listing->cancel))
        say("the listing ran out of memory");
    about_check_unchanged(&listing->trace->about);
}

static void print_listing(struct print_task *task, const atomic_bool *cancel) {
    struct listing_task *listing = (struct listing_task *)task;
    listing->cancel = cancel;
    if (!recovery_try(list_unguarded, listing))
        say("warning: the listing was cut short, and its last lines may be wrong");
    trace_release(listing->trace);
}

static bool output_is_free(struct viewer *viewer) {
    return !printer_is_stuck(&viewer->printer) ||
           FAIL(&viewer->view.controls.notice, "Nothing was printed: standard output takes no more");
}

static void start_listing(struct viewer *viewer) {
    struct controls *controls = &viewer->view.controls;
    if (!output_is_free(viewer)) return;
    struct listing_task *listing = malloc(sizeof *listing);
    error_set(&controls->notice, listing ? "Listing what is in view on standard output" : "Memory ran out");
    if (!listing) return;
    *listing = (struct listing_task){{print_listing, NULL},
                                     trace_retain(controls->document->shown),
                                     document_counts(controls->document),
                                     controls->timeline->viewport.span};
    printer_add(&viewer->printer, &listing->task);
}

static void save_figure(struct viewer *viewer, const char *extension) {
    struct draw_list list = {.measurer = viewer->list.measurer};
    view_compose_as_figure(&viewer->view, &list);
    viewer->laid_out = false;
    viewer->desktop.save(viewer->desktop.context, &list, extension, &viewer->view.controls.notice);
    draw_free(&list);
}

static void copy_command(struct viewer *viewer, bool renders) {
    char command[COMMAND_BYTES];
    struct error *notice = &viewer->view.controls.notice;
    if (!viewer_write_command(viewer, renders, command, notice)) return;
    if (viewer->desktop.copy(viewer->desktop.context, command))
        error_set(notice, "Copied the command%s: %s", notice->text, command);
    else
        error_set(notice, "The clipboard cannot be reached");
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
    if (output_is_free(viewer)) printer_print(&viewer->printer, text);
}

static void copy_pane(struct viewer *viewer) {
    enum { MOST_ROWS = 10000 };
    const struct pane *pane = &viewer->view.pane;
    const struct tabulation *table = pane_table(pane);
    char_vec text = {0};
    error_set(&viewer->view.controls.notice,
              !pane->area.height                                        ? "The details are closed"
              : !pane_write(pane, MOST_ROWS, &text)                     ? "Memory ran out"
              : !viewer->desktop.copy(viewer->desktop.context, text.at) ? "The clipboard cannot be reached"
              : table && table->order.count > MOST_ROWS ? "Copied 10,000 rows, from the first in view"
                                                        : "Copied the details");
    vec_free(&text);
}

void viewer_perform(struct viewer *viewer, enum action action) {
    bool shown = viewer->view.document.shown;
    switch (action) {
    case ACTION_QUIT: viewer->quitting = true; break;
    case ACTION_PREVIOUS_STEP: change_step(viewer, -1); break;
    case ACTION_NEXT_STEP: change_step(viewer, 1); break;
    case ACTION_RELOAD:
        if (background_load_is_repeatable(viewer->load) && background_load_is_repeatable(viewer->against_load))
            viewer_load(viewer, true);
        else
            error_set(&viewer->view.controls.notice, "A pipe cannot be read again");
        break;
    case ACTION_PRINT_READOUT:
    case ACTION_COPY:
        if (shown) give_readout(viewer, action == ACTION_COPY);
        break;
    case ACTION_KEEP: kept_view_save(&viewer->kept, &viewer->view); break;
    case ACTION_COPY_PANE: copy_pane(viewer); break;
    case ACTION_LIST:
        if (shown) start_listing(viewer);
        break;
    case ACTION_SAVE_PNG:
    case ACTION_SAVE_SVG:
    case ACTION_SAVE_PDF:
        if (shown) save_figure(viewer, action_extension(action));
        break;
    case ACTION_COPY_COMMAND:
    case ACTION_COPY_RENDER: copy_command(viewer, action == ACTION_COPY_RENDER); break;
    case ACTION_OPEN_CHOSEN: viewer_load_other(viewer, viewer->view.sheet.chooser.chosen); break;
    default: break;
    }
}
