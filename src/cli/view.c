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
#include "base/units.h"
#include "view/readout.h"

static void finish(struct trace *trace, const void *context) {
    if (!clocks_align(trace, ((const struct options *)context)->alignment))
        say("warning: memory ran out, so the clocks are not aligned");
}

static int compare_kinds(const void *a, const void *b) {
    return strcmp(((const struct kind *)a)->name, ((const struct kind *)b)->name);
}

/* What SWIFT's own viewer prints, in its words. */
static void print_facts(const struct trace *trace) {
    printf("Number of threads:  %lld\n", (long long)trace_capacity(trace));
    if (trace_fact(trace, "tick_rate_hz")) printf("CPU frequency: %s.0\n", trace_fact(trace, "tick_rate_hz"));
    if (trace_fact(trace, "first_tick")) printf("# Min tic =  %s\n", trace_fact(trace, "first_tick"));
    printf("Data range:  %s ms\n#Selected colours:\n", format_ms(trace->extent_ns, 6).text);
    VEC(struct kind) kinds;
    if (!vec_copy(&kinds, &trace->kinds)) return;
    vec_sort(&kinds, compare_kinds);
    vec_each (kind, &kinds) {
        fputs("# ", stdout);
        text_print(stdout, kind->name);
        printf(": #%06x\n", colour_of_name(kind->name) & 0xFFFFFF);
    }
    vec_free(&kinds);
}

static void loaded(const struct trace *trace, const void *context) {
    char headline[256];
    trace_headline(trace, ", ", headline, sizeof headline);
    session_tell(trace);
    flockfile(stdout);
    if (((const struct options *)context)->verbose) print_facts(trace);
    text_print(stdout, trace->title);
    printf(": %s\n", headline);
    fflush(stdout);
    funlockfile(stdout);
}

enum status command_view(const struct options *options) {
    /* `laneview --` is how a desktop's menu starts it: an empty window, for a file to be dropped on. */
    for (size_t i = 0; i < options->load.path_count; i++) {
        const char *path = options->load.paths[i];
        if (!strcmp(path, "-") || !access(path, R_OK)) continue;
        say("error: cannot open %s: %s%s", path, strerror(errno),
            !i && !strpbrk(path, "./") ? "; nor is it a command (see laneview --help)" : "");
        return STATUS_FAILED;
    }
    signal(SIGPIPE, SIG_IGN); /* the window outlives whatever reads its output */
    struct app_options settings = {options->load,
                                   !strcasecmp(options->renderer, "gl")         ? RENDERER_GL
                                   : !strcasecmp(options->renderer, "software") ? RENDERER_SOFTWARE
                                                                                : RENDERER_AUTO,
                                   options->width,
                                   options->height,
                                   options->theme ? options->theme : &DARK_THEME,
                                   options->motion,
                                   options->arrows_off,
                                   options_home(options),
                                   options->lanes,
                                   options->kinds,
                                   finish,
                                   loaded,
                                   options};
    struct app app;
    struct error error;
    if (!app_open(&app, &settings, &error)) {
        say("error: %s", error.text);
        return STATUS_FAILED;
    }
    while (!app.quitting)
        app_step(&app, -1);
    bool failed =
        *app.view.failure.text || (options->strict && app.view.trace && app.view.trace->warnings.count);
    app_close(&app);
    return failed ? STATUS_FAILED : STATUS_OK;
}

#endif
