/* view.c - laneview without a command: the window. */
#include "base/text.h"
#include "cli/session.h"

#ifndef HAVE_GUI

enum status command_view(const struct options *options) {
    (void)options;
    say("error: this laneview was built without its window (GUI=0); `laneview render INPUT -o picture.png` draws the picture and `laneview stats INPUT` prints the totals");
    return STATUS_FAILED;
}

#else

#include <errno.h>
#include <signal.h>
#include <strings.h>
#include <unistd.h>

#include "app/app.h"
#include "cli/compat/swift_viewer.h"

static void loaded(const struct document *document, const void *context) {
    const struct trace *trace = document->source;
    char headline[256];
    document_headline(document, ", ", headline, sizeof headline);
    session_tell(&trace->about);
    if (document->total_bytes) session_hint_at_packing(&trace->about, monotonic_ns() - document->load_began_ns);
    flockfile(stdout);
    if (((const struct options *)context)->verbose) swift_viewer_print_facts(trace);
    text_print(stdout, trace->about.title);
    printf(": %s\n", headline);
    fflush(stdout);
    funlockfile(stdout);
}

static enum renderer renderer_named(const char *name) {
    if (!strcasecmp(name, "gl")) return RENDERER_GL;
    return strcasecmp(name, "software") ? RENDERER_AUTO : RENDERER_SOFTWARE;
}

static bool has_failed(const struct document *document, const struct options *options) {
    return *document->failure.text ||
           (options->strict && document->shown && document->shown->about.warnings.count);
}

enum status command_view(const struct options *options) {
    /* `laneview --` is how a desktop's menu starts it: an empty window, for a file to be dropped on. */
    for (size_t i = 0; i < options->load.path_count + !!options->against; i++) {
        const char *path = i < options->load.path_count ? options->load.paths[i] : options->against;
        if (!strcmp(path, "-") || !access(path, R_OK)) continue;
        say("error: cannot open %s: %s%s", path, strerror(errno),
            !i && !strpbrk(path, "./") ? "; nor is it a command (see laneview --help)" : "");
        return STATUS_FAILED;
    }
    signal(SIGPIPE, SIG_IGN); /* the window outlives whatever reads its output */
    struct app_options settings = {.load = options->load,
                                   .alignment = options->alignment,
                                   .renderer = renderer_named(options->renderer),
                                   .width = options->width,
                                   .height = options->height,
                                   .theme = options->theme ? options->theme : &DARK_THEME,
                                   .motion = options->motion,
                                   .colouring = options->colouring,
                                   .arrows_off = options->arrows_off,
                                   .home = options_home(options),
                                   .lanes = options->lanes,
                                   .kinds = options->kinds,
                                   .loaded = loaded,
                                   .context = options};
    if (options->against) settings.against = options_side(options, &options->against, 0);
    struct app app;
    struct error error;
    if (!app_open(&app, &settings, &error)) {
        say("error: %s", error.text);
        return STATUS_FAILED;
    }
    while (!app.quitting)
        app_step(&app, -1);
    bool failed = has_failed(&app.view.document, options) || has_failed(&app.view.against, options);
    app_close(&app);
    return failed ? STATUS_FAILED : STATUS_OK;
}

#endif
