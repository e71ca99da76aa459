#include "viewer/loading.h"

#include "base/text.h"
#include "store/mapping.h"
#include "view/figures/profile_chart.h"
#include "view/input/perform.h"

/* On the load's thread, before the recording is shared. */
static void prepare(struct recording *recording, const void *context) {
    if (recording->trace && !clocks_align(recording->trace, *(const enum alignment *)context))
        say("warning: memory ran out, so the clocks are not aligned");
    recording_add_chart(recording);
}

void viewer_cancel_loads(struct viewer *viewer) {
    kept_view_find(&viewer->kept, NULL);
    viewer->cancelled = background_load_cancel(viewer->load, viewer->cancelled);
    viewer->cancelled = background_load_cancel(viewer->against_load, viewer->cancelled);
    viewer->load = viewer->against_load = NULL;
}

static struct background_load *start_load(struct viewer *viewer, const struct load_options *options,
                                          struct document *document) {
    if (!options->path_count) return NULL;
    document->name = strcmp(options->paths[0], "-") ? options->paths[0] : "standard input";
    document->done_bytes = document->total_bytes = 0;
    document->load_began_ns = monotonic_ns();
    document->hiding.lane_pattern = viewer->options.lanes ? pattern_text(viewer->options.lanes) : NULL;
    document->hiding.kind_pattern = viewer->options.kinds ? pattern_text(viewer->options.kinds) : NULL;
    struct background_load *load =
        background_load_start(options, (struct load_finisher){prepare, &viewer->options.alignment},
                              document->questions.waker, viewer->cancelled);
    if (load) viewer->cancelled = NULL;
    document->followed = options->following;
    document->loading = load;
    if (!load) error_set(&document->failure, "the load could not be started: out of memory");
    return load;
}

void viewer_load(struct viewer *viewer, bool keep_place) {
    viewer_cancel_loads(viewer);
    viewer->dirty = true;
    view_reset(&viewer->view, keep_place);
    if (!keep_place) viewer->view.document.notes.count = 0;
    viewer->reading = 0;
    viewer->load = start_load(viewer, &viewer->options.load, &viewer->view.document);
    viewer->view.against.loading = viewer->options.against.path_count;
}

void viewer_go_home(struct viewer *viewer) {
    struct viewport *viewport = &viewer->view.timeline.viewport;
    viewport->home = viewer->options.home;
    viewport->slides = viewer->options.load.following && viewer->options.sliding;
}

/* What the command line said of the first trace's lanes, kinds and times does not hold for this one. */
void viewer_load_other(struct viewer *viewer, const char *path) {
    struct viewer_options *options = &viewer->options;
    viewer_cancel_loads(viewer);
    view_reset(&viewer->view, false);
    expand_home(viewer->opened_path, strcmp(path, "-") ? path : "./-");
    viewer->opened = viewer->opened_path;
    options->load.paths = &viewer->opened;
    options->load.path_count = 1;
    options->load.has_step = false;
    options->load.format = NULL;
    options->lanes = options->kinds = NULL;
    options->home = (struct span){0, 0};
    options->view.change = (struct change){0};
    viewer->view.sheet.type = SHEET_NONE;
    viewer->view.document.query.sql.count = viewer->view.against.query.sql.count = 0;
    document_highlight(&viewer->view.document, "", NO_ID);
    viewer_load(viewer, false);
}

/* What is shown stays, since the next write may mend the input. */
static void wait_for_more(struct viewer *viewer, struct load_news *news) {
    struct document *document = &viewer->view.document;
    recording_release(&news->recording);
    document->waiting = true;
    if (document->source)
        error_set(&viewer->view.controls.notice, "Waiting for more: %s", news->error.text);
    else
        document->failure = news->error;
}

static void show_failure(struct viewer *viewer, struct document *document, struct load_news *news) {
    if (news->recording.profile) error_set(&news->error, "memory ran out");
    recording_release(&news->recording);
    if (document->is_old && viewer->view.controls.document == document)
        controls_switch_run(&viewer->view.controls);
    if (document->is_old)
        document_close(document);
    else
        view_reset(&viewer->view, false);
    document->failure = news->error;
    printer_say(&viewer->printer, "error: %s", news->error.text);
}

void viewer_drop_changed_file(struct viewer *viewer) {
    struct error fault = mapping_last_fault();
    viewer_cancel_loads(viewer);
    view_reset(&viewer->view, true);
    viewer->view.purpose = FOR_WINDOW;
    viewer->view.keeps_answers = false;
    viewer->view.document.loading = viewer->view.against.loading = viewer->laid_out = false;
    viewer->dirty = true;
    error_set(&viewer->view.document.failure, "%s. Press R to load it again.", fault.text);
    printer_say(&viewer->printer, "error: %s", viewer->view.document.failure.text);
}

struct announcement {
    struct print_task task;
    struct loaded_run run;
    const struct viewer_options *options;
};

static void print_announcement(struct print_task *task, const atomic_bool *cancel) {
    (void)cancel;
    struct announcement *announcement = (struct announcement *)task;
    announcement->options->loaded(&announcement->run, announcement->options->context);
    trace_release(announcement->run.trace);
}

static void announce(struct viewer *viewer, const struct document *document) {
    struct announcement *announcement = malloc(sizeof *announcement);
    if (!announcement) return;
    *announcement =
        (struct announcement){{print_announcement, NULL},
                              {trace_retain(document->source),
                               .load_ns = document->total_bytes ? monotonic_ns() - document->load_began_ns : 0},
                              &viewer->options};
    document_headline(document, ", ", announcement->run.headline, sizeof announcement->run.headline);
    printer_add(&viewer->printer, &announcement->task);
}

/* A followed input has been read again. True if it has only grown. */
static bool make_way(struct viewer *viewer, struct recording recording, bool grown) {
    struct document *document = &viewer->view.document;
    const struct trace *earlier = document->source;
    if (grown && earlier && !document->profile && !recording.profile) {
        view_carry_over(&viewer->view, recording.trace);
        return true;
    }
    bool follows = viewer->view.timeline.viewport.following || !earlier;
    view_reset(&viewer->view, !follows && earlier->step == recording.trace->step);
    if (follows) viewer_go_home(viewer);
    return false;
}

/* The trace that was asked for is whole. */
static void settle_in(struct viewer *viewer) {
    struct viewer_options *options = &viewer->options;
    struct error error;
    if (!view_apply_change(&viewer->view, &options->view, &error)) {
        error_set(&viewer->view.controls.notice, "Nothing is simulated: %s", error.text);
        printer_say(&viewer->printer, "warning: %s", error.text);
    }
    options->view.change = (struct change){0};
    if (options->load.path_count != 1 || !background_load_is_repeatable(viewer->load)) return;
    kept_view_find(&viewer->kept, &viewer->view.document);
    snprintf(viewer->browsing.opened, sizeof viewer->browsing.opened, "%s", options->load.paths[0]);
}

static bool poll_load(struct viewer *viewer, struct background_load *load, struct document *document) {
    const struct viewer_options *options = &viewer->options;
    struct load_news news;
    if (!load || !background_load_poll(load, &news)) return false;
    document->done_bytes = news.done_bytes;
    document->total_bytes = news.total_bytes;
    const struct trace *earlier = document->source, *later = news.recording.trace;
    bool told = earlier && later && news.reading != viewer->reading && earlier->step == later->step &&
                earlier->extent_ns <= later->extent_ns;
    if (later && document->waiting) {
        *viewer->view.controls.notice.text = '\0';
        document->waiting = false;
    }
    bool grown =
        news.recording.trace && news.reading != viewer->reading && make_way(viewer, news.recording, news.grown);
    if (news.recording.trace) viewer->reading = news.reading;
    if (news.recording.trace) {
        (document->is_old ? view_open_against : view_open)(&viewer->view, news.recording);
        document->loading = true;
    }

    viewer->laid_out &= !grown;
    if (!news.ended) return true;
    document->loading = false;
    document->followed = news.followed;
    if (!news.recording.trace && document->followed && !news.error.lasting)
        wait_for_more(viewer, &news);
    else if (!news.recording.trace)
        show_failure(viewer, document, &news);
    else if (options->loaded && !told)
        announce(viewer, document);
    if (!document->is_old && document->source && !options->load.following) settle_in(viewer);
    /* One after the other, since they share the patterns of --class and the check of memory. */
    if (!document->is_old) viewer->against_load = start_load(viewer, &options->against, &viewer->view.against);
    return true;
}

bool viewer_poll_load(struct viewer *viewer) {
    bool news = poll_load(viewer, viewer->load, &viewer->view.document);
    return poll_load(viewer, viewer->against_load, &viewer->view.against) || news;
}
