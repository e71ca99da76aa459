#include "app/loading.h"

#include "base/text.h"
#include "view/figures/profile_chart.h"
#include "view/input/perform.h"

/* On the load's thread, before the recording is shared. */
static void prepare(struct recording *recording, const void *context) {
    if (recording->trace && !clocks_align(recording->trace, *(const enum alignment *)context))
        say("warning: memory ran out, so the clocks are not aligned");
    recording_add_chart(recording);
}

static void stop_loads(struct app *app) {
    background_load_free(app->load);
    background_load_free(app->against_load);
    app->load = app->against_load = NULL;
}

static struct background_load *start_load(struct app *app, const struct load_options *options,
                                          struct document *document) {
    if (!options->path_count) return NULL;
    document->name = strcmp(options->paths[0], "-") ? options->paths[0] : "standard input";
    document->done_bytes = document->total_bytes = 0;
    document->load_began_ns = monotonic_ns();
    document->hiding.lane_pattern = app->options.lanes ? pattern_text(app->options.lanes) : NULL;
    document->hiding.kind_pattern = app->options.kinds ? pattern_text(app->options.kinds) : NULL;
    struct background_load *load =
        background_load_start(options, prepare, &app->options.alignment, document->questions.waker);
    document->loading = load;
    if (!load) error_set(&document->failure, "the load could not be started: out of memory");
    return load;
}

void app_load(struct app *app, bool keep_place) {
    stop_loads(app);
    app->dirty = true;
    view_reset(&app->view, keep_place);
    app->load = start_load(app, &app->options.load, &app->view.document);
    app->view.against.loading = app->options.against.path_count;
}

void app_load_dropped(struct app *app, const char *path) {
    stop_loads(app); /* it may be reading the last dropped path */
    snprintf(app->dropped_path, sizeof app->dropped_path, "%s", path);
    app->dropped = app->dropped_path;
    app->options.load.paths = &app->dropped;
    app->options.load.path_count = 1;
    app->options.load.has_step = false;
    app->options.load.format = NULL;
    app_load(app, false);
}

static void show_failure(struct app *app, struct document *document, struct load_news *news) {
    if (news->recording.profile) error_set(&news->error, "memory ran out");
    recording_release(&news->recording);
    if (document->is_old && app->view.controls.document == document) controls_switch_run(&app->view.controls);
    if (document->is_old)
        document_close(document);
    else
        view_reset(&app->view, false);
    document->failure = news->error;
    say("error: %s", news->error.text);
}

static bool poll_load(struct app *app, struct background_load *load, struct document *document) {
    const struct app_options *options = &app->options;
    struct load_news news;
    if (!load || !background_load_poll(load, &news)) return false;
    document->done_bytes = news.done_bytes;
    document->total_bytes = news.total_bytes;
    if (news.recording.trace) {
        (document->is_old ? view_open_against : view_open)(&app->view, news.recording);
    }
    if (!news.ended) return true;
    document->loading = false;
    if (!news.recording.trace)
        show_failure(app, document, &news);
    else if (options->loaded)
        options->loaded(document, options->context);
    /* One after the other, since they share the patterns of --class and the check of memory. */
    if (!document->is_old) app->against_load = start_load(app, &options->against, &app->view.against);
    return true;
}

bool app_poll_load(struct app *app) {
    bool news = poll_load(app, app->load, &app->view.document);
    return poll_load(app, app->against_load, &app->view.against) || news;
}
