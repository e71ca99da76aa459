#include "app/loading.h"

#include "base/text.h"
#include "view/figures/profile_chart.h"

/* On the load's thread, before the recording is shared. */
static void prepare(struct recording *recording, const void *context) {
    if (recording->trace && !clocks_align(recording->trace, *(const enum alignment *)context))
        say("warning: memory ran out, so the clocks are not aligned");
    recording_add_chart(recording);
}

static void stop_load(struct app *app) {
    background_load_free(app->load);
    app->load = NULL;
}

void app_load(struct app *app, bool keep_place) {
    struct document *document = &app->view.document;
    const struct load_options *options = &app->options.load;
    stop_load(app);
    app->dirty = true;
    view_reset(&app->view, keep_place);
    if (!options->path_count) return;
    document->name = strcmp(options->paths[0], "-") ? options->paths[0] : "standard input";
    document->done_bytes = document->total_bytes = 0;
    app->load = background_load_start(options, prepare, &app->options.alignment, document->questions.waker);
    document->loading = app->load;
    if (!app->load) error_set(&document->failure, "the load could not be started: out of memory");
}

void app_load_dropped(struct app *app, const char *path) {
    stop_load(app); /* it may be reading the last dropped path */
    snprintf(app->dropped_path, sizeof app->dropped_path, "%s", path);
    app->dropped = app->dropped_path;
    app->options.load.paths = &app->dropped;
    app->options.load.path_count = 1;
    app->options.load.has_step = false;
    app->options.load.format = NULL;
    app_load(app, false);
}

static void show_failure(struct app *app, struct load_news *news) {
    if (news->recording.profile) error_set(&news->error, "memory ran out");
    recording_release(&news->recording);
    view_reset(&app->view, false);
    app->view.document.failure = news->error;
    say("error: %s", news->error.text);
}

bool app_poll_load(struct app *app) {
    struct document *document = &app->view.document;
    const struct app_options *options = &app->options;
    struct load_news news;
    if (!app->load || !background_load_poll(app->load, &news)) return false;
    document->done_bytes = news.done_bytes;
    document->total_bytes = news.total_bytes;
    if (news.recording.trace) {
        view_open(&app->view, news.recording);
        if (options->lanes || options->kinds) document_keep_matching(document, options->lanes, options->kinds);
    }
    if (!news.ended) return true;
    document->loading = false;
    if (!news.recording.trace)
        show_failure(app, &news);
    else if (options->loaded)
        options->loaded(document, options->context);
    return true;
}
