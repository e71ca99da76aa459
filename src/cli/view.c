/* view.c - laneview without a command: the window, here or at either end of ssh. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/compat/swift_viewer.h"
#include "cli/session.h"
#include "remote/host.h"
#include "remote/shell.h"

#ifdef HAVE_GUI
#include "app/app.h"
#include "app/remote_window.h"
#endif

static void loaded(const struct loaded_run *run, const void *context) {
    const struct trace *trace = run->trace;
    session_tell(&trace->about);
    session_hint_at_packing(&trace->about, run->load_ns);
    if (((const struct options *)context)->verbose) swift_viewer_print_facts(trace);
    text_print(stdout, trace->about.title);
    printf(": %s\n", run->headline);
    fflush(stdout);
}

static bool inputs_exist(const struct options *options, const char *host) {
    for (size_t i = 0; i < options->load.path_count + !!options->against; i++) {
        const char *path = i < options->load.path_count ? options->load.paths[i] : options->against;
        if ((!host && !strcmp(path, "-")) || !access(path, R_OK) ||
            (errno == ENOENT && options->load.following && i < options->load.path_count))
            continue;
        say("error: cannot open %s%s%s: %s%s", path, host ? " on " : "", host ? host : "", strerror(errno),
            !host && !i && !strpbrk(path, "./") ? "; nor is it a command (see laneview --help)" : "");
        return false;
    }
    return true;
}

/* Where the XDG base directories put a program's history; NULL if there is no home. */
static const char *recent_path(void) {
    static char path[PATH_MAX];
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    bool named = state && *state == '/';
    snprintf(path, sizeof path, "%s%s/laneview/recent",
             named  ? state
             : home ? home
                    : "",
             named ? "" : "/.local/state");
    return named || (home && *home == '/') ? path : NULL;
}

static struct viewer_options viewer_options_of(const struct options *options) {
    struct viewer_options settings = {.load = options->load,
                                      .alignment = options->alignment,
                                      .theme = options->theme ? options->theme : &DARK_THEME,
                                      .motion = options->motion,
                                      .view = options->view,
                                      .load_words = options->load_words,
                                      .recent_path = recent_path(),
                                      .home = options_home(options),
                                      .sliding = !options->has_to,
                                      .lanes = options->lanes,
                                      .kinds = options->kinds,
                                      .loaded = loaded,
                                      .context = options};
    if (options->against) settings.against = options_side(options, &options->against, 0);
    return settings;
}

/* ssh starts in the home folder, which is what ~ and an empty path mean. */
static const char *path_on(const char *host, const char *name) {
    if (!text_starts(name, host) || name[strlen(host)] != ':') return name;
    const char *path = name + strlen(host) + 1;
    if (!strcmp(path, "~") || text_starts(path, "~/")) path += 1 + strspn(path + 1, "/");
    return !*path ? "." : strcmp(path, "-") ? path : "./-";
}

static enum status serve(struct host *host, const struct command *view) {
    struct options options;
    struct error error;
    const char *name = host->words.at[0];
    bool served = options_parse(&options, view, (int)host->words.count, host->words.at, &error);
    if (!served) say("error: on %s: %s", name, error.text);
    for (size_t i = host->words.count - options.load.path_count; i < host->words.count; i++)
        host->words.at[i] = (char *)path_on(name, host->words.at[i]);
    if (options.against) options.against = path_on(name, options.against);
    struct viewer_options settings = viewer_options_of(&options);
    settings.host = name;
    served = served && inputs_exist(&options, name) && host_serve(host, &settings, options.strict);
    options_free(&options);
    return served ? STATUS_OK : STATUS_FAILED;
}

/* Whatever the viewer prints goes through the protocol, and no input can be the protocol itself. */
enum status command_serve(const struct command *view) {
    struct host host;
    signal(SIGPIPE, SIG_IGN);
    FILE *own = stdout, *printer = NULL;
    bool open = host_open(&host, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), STDOUT_FILENO) &&
                freopen("/dev/null", "r", stdin) && (printer = host_printer(&host));
    if (open)
        stdout = printer;
    else
        say("error: --serve is for `laneview HOST:PATH` to start");
    enum status status = open ? serve(&host, view) : STATUS_FAILED;
    stdout = own;
    if (printer) fclose(printer);
    host_close(&host, (int)status);
    return status;
}

#ifndef HAVE_GUI

bool has_display(void) {
    return false;
}

enum status command_view(const struct options *options) {
    (void)options;
    say("error: this laneview was built without its window (GUI=0); `laneview render INPUT -o picture.png` draws the picture, `laneview stats INPUT` prints the totals, and `laneview HOST:PATH` on another machine shows its files");
    return STATUS_FAILED;
}

#else

bool has_display(void) {
    return getenv("DISPLAY") || getenv("WAYLAND_DISPLAY");
}

static enum renderer renderer_named(const char *name) {
    if (!strcasecmp(name, "gl")) return RENDERER_GL;
    return strcasecmp(name, "software") ? RENDERER_AUTO : RENDERER_SOFTWARE;
}

static enum status view_here(const struct options *options, struct screen_options screen) {
    struct viewer_options settings = viewer_options_of(options);
    struct app app;
    struct error error;
    if (!inputs_exist(options, NULL)) return STATUS_FAILED;
    if (!app_open(&app, &settings, screen, &error)) {
        say("error: %s", error.text);
        return STATUS_FAILED;
    }
    while (!app.viewer.quitting)
        app_step(&app, -1);
    bool failed = viewer_failed(&app.viewer, options->strict), printed;
    screen_hide(&app.screen);
    if (!viewer_stop(&app.viewer, &printed)) _exit(failed || !printed ? STATUS_FAILED : STATUS_OK);
    app_close(&app);
    return failed ? STATUS_FAILED : STATUS_OK;
}

static enum status view_afar(const struct options *options, struct screen_options screen, struct slice host) {
    struct remote_window window;
    struct error error;
    if (!remote_window_open(&window,
                            &(struct remote_options){options->rsh, options->remote_program, host,
                                                     options->words, options->word_count},
                            screen, &error)) {
        say("error: %s", error.text);
        return STATUS_FAILED;
    }
    while (!window.over)
        remote_window_step(&window, HEARTBEAT_MS);
    return remote_window_close(&window) ? STATUS_OK : STATUS_FAILED;
}

enum status command_view(const struct options *options) {
    struct screen_options screen = {renderer_named(options->renderer), options->width, options->height};
    struct slice host = {NULL};
    for (size_t i = 0; i < options->load.path_count + !!options->against; i++) {
        const char *name = i < options->load.path_count ? options->load.paths[i] : options->against;
        if (!i) host = (struct slice){name, remote_host_length(name)};
        if (remote_host_length(name) == host.size && !strncmp(name, host.at, host.size)) continue;
        say("error: %s and %s are not on the same machine, as all inputs must be", host.at, name);
        return STATUS_USAGE;
    }
    signal(SIGPIPE, SIG_IGN); /* the window outlives whatever reads its output */
    return host.size ? view_afar(options, screen, host) : view_here(options, screen);
}

#endif
