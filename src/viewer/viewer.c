#include "viewer/viewer.h"

#include "base/recovery.h"
#include "base/text.h"
#include "viewer/loading.h"
#include "viewer/perform.h"

enum { HOVER_MS = 350, CANCEL_GRACE_MS = 150, FILE_WATCH_MS = 200, PROGRESS_MS = 200, NS_PER_MS = 1000000 };

void viewer_open(struct viewer *viewer, const struct viewer_options *options, struct desktop desktop) {
    *viewer = (struct viewer){.options = *options, .desktop = desktop, .printer = IDLE_PRINTER};
    struct view *view = &viewer->view;
    view_init(view, options->theme, FOR_WINDOW, 0, 0);
    view->document.questions.waker = desktop.waker;
    if (options->against.path_count) view_compare(view);
    view->controls.motion = options->motion;
    view_apply_settings(view, &options->view);
    viewer->browsing.recent_path = options->recent_path;
    if (!options->load.path_count) sheet_open(&view->sheet, SHEET_OPEN);
    viewer_load(viewer, false);
    viewer_go_home(viewer);
}

bool viewer_stop(struct viewer *viewer, bool *printed) {
    while (viewer->kept.job.started && kept_view_poll(&viewer->kept, &viewer->view, LISTING_GRACE_MS))
        continue;
    browsing_poll(&viewer->browsing, &viewer->view, CANCEL_GRACE_MS);
    viewer_cancel_loads(viewer);
    /* A listing gets some time to finish, as a script that presses Space and then Q expects. */
    if (!(*printed = printer_finish(&viewer->printer, LISTING_GRACE_MS))) {
        viewer->printer.job.cancel = true;
        say("warning: the listing was cut short");
        *printed = printer_finish(&viewer->printer, CANCEL_GRACE_MS);
    }
    return *printed && !viewer->kept.job.started &&
           (!viewer->browsing.job.started || job_collect(&viewer->browsing.job, CANCEL_GRACE_MS)) &&
           background_load_await(viewer->cancelled, CANCEL_GRACE_MS);
}

void viewer_close(struct viewer *viewer) {
    viewer_cancel_loads(viewer);
    background_load_free(viewer->cancelled);
    job_stop(&viewer->printer.job);
    vec_free(&viewer->steps);
    kept_view_free(&viewer->kept);
    browsing_free(&viewer->browsing);
    view_free(&viewer->view);
    draw_free(&viewer->list);
}

static void tell_of_damage(struct viewer *viewer, struct document *document) {
    struct error damage;
    if (document->told_of_damage || !document->source || !about_damage(&document->source->about, &damage))
        return;
    printer_say(&viewer->printer, "warning: %s", damage.text);
    document->told_of_damage = true;
}

static void compose(void *context) {
    struct viewer *viewer = context;
    struct view *view = &viewer->view;
    view->timeline.moving = view->document.loading || view->against.loading || viewer->still_at_ns;
    view_compose(view, &viewer->list);
    viewer->laid_out = true;
    viewer->dirty |= view->asks_for_frame;
    viewer->counts_at_ns = view_shows_progress(view) ? monotonic_ns() + (int64_t)PROGRESS_MS * NS_PER_MS : 0;
    tell_of_damage(viewer, &view->document);
    tell_of_damage(viewer, &view->against);
}

void viewer_compose(struct viewer *viewer) {
    if (recovery_try(compose, viewer)) return;
    viewer_drop_changed_file(viewer);
    compose(viewer);
}

struct taking {
    struct viewer *viewer;
    struct event event;
};

static void take(void *context) {
    struct viewer *viewer = ((struct taking *)context)->viewer;
    struct event event = ((struct taking *)context)->event;
    struct view *view = &viewer->view;
    /* Keys and clicks refer to the layout, which an earlier one may have changed. */
    bool discrete = event.type == EVENT_KEY || event.type == EVENT_PRESS;
    if (discrete && !viewer->laid_out && !(event.key & KEY_PASTED)) viewer_compose(viewer);
    struct span span = view->controls.timeline->viewport.span;
    double scroll_px = view->controls.timeline->scroll_px, row_px = view->controls.timeline->wanted_row_px;
    int hovered = controls_hovered(&view->controls);
    viewer_perform(viewer, controls_take(&view->controls, event));

    bool moved = !span_equal(span, view->controls.timeline->viewport.span);
    if (document_is_large(view->controls.document) &&
        (moved || scroll_px != view->controls.timeline->scroll_px ||
         row_px != view->controls.timeline->wanted_row_px || viewer->still_at_ns))
        viewer->still_at_ns = monotonic_ns() + (int64_t)viewer->desktop.settle_ms * NS_PER_MS;
    viewer->hovers_at_ns = event.type == EVENT_MOVE ? monotonic_ns() + (int64_t)HOVER_MS * NS_PER_MS : 0;
    viewer->dirty |= event.type != EVENT_MOVE || view->hovered_in || view->controls.motion ||
                     view->controls.drag.type != DRAG_NONE || hovered != controls_hovered(&view->controls);
    if (discrete && (!moved || view->controls.motion)) viewer->laid_out = false;
}

void viewer_take(struct viewer *viewer, struct event event) {
    if (!recovery_try(take, &(struct taking){viewer, event})) viewer_drop_changed_file(viewer);
}

static bool is_packed(const struct document *document) {
    return document->source && document->source->about.names->mapping;
}

static bool is_revoked(const struct document *document) {
    return document->source && about_is_revoked(&document->source->about);
}

int viewer_wait_ms(const struct viewer *viewer) {
    int64_t due_ns = min64(viewer->still_at_ns ? viewer->still_at_ns : INT64_MAX,
                           viewer->hovers_at_ns ? viewer->hovers_at_ns : INT64_MAX);
    if (viewer->counts_at_ns) due_ns = min64(due_ns, viewer->counts_at_ns);
    if (is_packed(&viewer->view.document) || is_packed(&viewer->view.against))
        due_ns = min64(due_ns, monotonic_ns() + (int64_t)FILE_WATCH_MS * NS_PER_MS);
    return due_ns == INT64_MAX ? -1 : (int)max64((due_ns - monotonic_ns()) / NS_PER_MS + 1, 1);
}

static void poll_loads(void *context) {
    struct viewer *viewer = context;
    viewer->dirty |= viewer_poll_load(viewer);
    viewer->dirty |= kept_view_poll(&viewer->kept, &viewer->view, 0);
    if (browsing_poll(&viewer->browsing, &viewer->view, 0)) viewer->dirty = true, viewer->laid_out = false;
}

bool viewer_poll(struct viewer *viewer) {
    if (!recovery_try(poll_loads, viewer) || is_revoked(&viewer->view.document) ||
        is_revoked(&viewer->view.against))
        viewer_drop_changed_file(viewer);
    if (viewer->still_at_ns && monotonic_ns() >= viewer->still_at_ns) {
        viewer->still_at_ns = 0;
        viewer->dirty = true;
    }
    if (viewer->hovers_at_ns && monotonic_ns() >= viewer->hovers_at_ns) {
        viewer->hovers_at_ns = 0;
        controls_take(&viewer->view.controls, (struct event){EVENT_HOVER});
        viewer->dirty = true;
    }
    viewer->dirty |= viewer->counts_at_ns && monotonic_ns() >= viewer->counts_at_ns;
    return viewer->dirty;
}

void viewer_title(const struct viewer *viewer, char title[TITLE_BYTES]) {
    enum { SUFFIX_BYTES = 100 };
    const struct view *view = &viewer->view;
    char *end =
        text_copy_visible(title, TITLE_BYTES - SUFFIX_BYTES,
                          view->document.shown ? view->document.shown->about.title : view->document.name);
    if (!*title) end = stpcpy(title, "No trace");
    snprintf(end, SUFFIX_BYTES, "%s - laneview",
             view->document.loading || view->against.loading ? " (loading)"
             : view->document.waiting                        ? " (waiting)"
             : viewer_failed(viewer, false)                  ? " (error)"
                                                             : "");
}

static bool has_failed(const struct document *document, bool strict) {
    return *document->failure.text || (strict && document_warning_count(document));
}

bool viewer_failed(const struct viewer *viewer, bool strict) {
    return has_failed(&viewer->view.document, strict) || has_failed(&viewer->view.against, strict);
}
