/* Once the window has shown a frame, its own thread is told of whenever it opens a file or prints. Once the
 * file "stuck" exists, reading a dump never ends. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool shown;

static void note(const char *path) {
    if (shown && gettid() == getpid()) dprintf(STDERR_FILENO, "the window waits for %s\n", path);
    if (!strstr(path, "pool.dat") || access("stuck", F_OK)) return;
    dprintf(STDERR_FILENO, "a load is stuck\n");
    for (;;)
        pause();
}

void SDL_GL_SwapWindow(void *window) {
    shown = true;
    REAL(SDL_GL_SwapWindow)(window);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
#define WRAP(open, fopen)                                                                                      \
    int open(const char *path, int flags, ...) {                                                               \
        va_list rest;                                                                                          \
        va_start(rest, flags);                                                                                 \
        int mode = va_arg(rest, int);                                                                          \
        va_end(rest);                                                                                          \
        note(path);                                                                                            \
        return REAL(open)(path, flags, mode);                                                                  \
    }                                                                                                          \
    FILE *fopen(const char *path, const char *mode) {                                                          \
        note(path);                                                                                            \
        return REAL(fopen)(path, mode);                                                                        \
    }

WRAP(open, fopen)
WRAP(open64, fopen64)

int fflush(FILE *stream) {
    if (stream == stdout) note("standard output");
    return REAL(fflush)(stream);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
