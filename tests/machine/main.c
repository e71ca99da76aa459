/* main.c - check-machine KIT RESULTS PARTS [LAUNCHER...]
 * PARTS names any of renderer, pictures, frames and loads. Inputs are generated into the current folder. */
#include "machine.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/gl.h"
#include "base/memory.h"

/* Unpacking and the search for a driver have the rest of eight minutes. */
enum { BUDGET_S = 400, MOST_WORDS = 16 };
#define SECOND_NS INT64_C(1000000000)

void add_row(const char *what, const char *figure, const char *baseline, const char *result) {
    printf("| %-44s | %-26s | %-26s | %-12s |\n", what, figure, baseline, result);
    fflush(stdout);
}

bool has_time_for(const struct machine *machine, const char *what, int seconds) {
    if (monotonic_ns() + seconds * SECOND_NS < machine->deadline_ns) return true;
    add_row(what, "", "", "out of time");
    return false;
}

static _Noreturn void give_up(const struct error *error) {
    fprintf(stderr, "check-machine: %s\n", error->text);
    exit(1);
}

void open_offscreen(struct app *app, const char *const *path, int width, int height) {
    struct viewer_options options = {.load = {.paths = path, .path_count = 1}, .theme = &DARK_THEME};
    struct error error;
    if (!app_open(app, &options, (struct screen_options){RENDERER_GL, width, height, true}, &error))
        give_up(&error);
    for (struct viewer *viewer = &app->viewer; viewer->view.document.loading; usleep(10000))
        viewer_poll(viewer);
    if (!app->viewer.view.document.shown) give_up(&app->viewer.view.document.failure);
}

pid_t start_program(const struct machine *machine, const char *const *words, int output) {
    char path[PATH_MAX], *all[MOST_WORDS];
    size_t count = 0;
    for (char *const *word = machine->launcher; *word && count < MOST_WORDS / 2; word++)
        all[count++] = *word;
    snprintf(all[count++] = path, sizeof path, "%s/bin/%s", machine->kit, *words);
    while ((all[count++] = (char *)*++words))
        continue;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "errors.txt", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&actions, output < 0 ? STDERR_FILENO : output, STDOUT_FILENO);
    pid_t child;
    bool started = !posix_spawn(&child, *all, &actions, NULL, all, environ);
    posix_spawn_file_actions_destroy(&actions);
    return started ? child : -1;
}

bool has_succeeded(pid_t child) {
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && !status;
}

/* It has no shaders to do with, so that a driver is not passed over for a fault of ours. */
static void name_renderer(void) {
    struct error error;
    SDL_Window *window =
        SDL_VideoInit("offscreen") ? NULL : SDL_CreateWindow("", 0, 0, 1, 1, SDL_WINDOW_OPENGL);
    SDL_GLContext context = window ? SDL_GL_CreateContext(window) : NULL;
    error_set(&error, "no OpenGL context: %s", SDL_GetError());
    if (!context) give_up(&error);
    PFNGLGETSTRINGPROC get = (PFNGLGETSTRINGPROC)SDL_GL_GetProcAddress("glGetString");
    printf("Renderer: %s, OpenGL %s\nCores: %u\n\n", get(GL_RENDERER), get(GL_VERSION), core_count());
    SDL_GL_DeleteContext(context);
    SDL_DestroyWindow(window);
}

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    struct machine machine = {argv[1], argv[2], argv + 4, monotonic_ns() + BUDGET_S * SECOND_NS};
    const char *parts = argv[3];
    memory_tune();
    if (strstr(parts, "renderer")) name_renderer();
    if (!strcmp(parts, "renderer")) return 0;
    add_row("What", "laneview", "Against", "Result");
    puts("|---|---|---|---|");
    bool sound = !strstr(parts, "pictures") || check_pictures(&machine);
    sound &= !strstr(parts, "frames") || time_frames(&machine);
    sound &= !strstr(parts, "loads") || time_loads(&machine);
    puts(sound ? "\nPassed." : "\nFAILED.");
    return !sound;
}
