/* children.c - the wrappers that start programs, wait for them, and end this one. Those that start one may run
 * in the child of a vfork, so they allocate on the stack. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "preload/calls.h"
#include "preload/environment.h"

#define RECORDED(variables) environment_add(variables, alloca(environment_size(variables)))

EXPORTED pid_t fork(void) {
    bool recorded = thread_is_recorded();
    pid_t child = REAL(fork)();
    if (!child && recorded) thread_is_recorded();
    return child;
}

EXPORTED int execve(const char *path, char *const words[], char *const variables[]) {
    char *const *all = RECORDED(variables);
    process_note_exec();
    return REAL(execve)(path, words, all);
}

EXPORTED int execvpe(const char *name, char *const words[], char *const variables[]) {
    char *const *all = RECORDED(variables);
    process_note_exec();
    return REAL(execvpe)(name, words, all);
}

EXPORTED int fexecve(int descriptor, char *const words[], char *const variables[]) {
    char *const *all = RECORDED(variables);
    process_note_exec();
    return REAL(fexecve)(descriptor, words, all);
}

EXPORTED int execv(const char *path, char *const words[]) {
    return execve(path, words, environ);
}

EXPORTED int execvp(const char *name, char *const words[]) {
    return execvpe(name, words, environ);
}

/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized): it loses track of a list that is passed on */
static int exec_list(int (*exec)(const char *, char *const *, char *const *), const char *name,
                     const char *first, va_list rest, bool has_variables) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **words = alloca(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = i ? va_arg(rest, char *) : (char *)first;
    return exec(name, words, has_variables ? va_arg(rest, char **) : environ);
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */

#define EXEC_LIST(exec, has_variables)                                                                         \
    va_list rest;                                                                                              \
    va_start(rest, first);                                                                                     \
    int result = exec_list(exec, name, first, rest, has_variables);                                            \
    va_end(rest);                                                                                              \
    return result

EXPORTED int execl(const char *name, const char *first, ...) {
    EXEC_LIST(execve, false);
}

EXPORTED int execle(const char *name, const char *first, ...) {
    EXEC_LIST(execve, true);
}

EXPORTED int execlp(const char *name, const char *first, ...) {
    EXEC_LIST(execvpe, false);
}

EXPORTED int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const words[], char *const variables[]) {
    char *const *all = RECORDED(variables);
    return REAL(posix_spawn)(child, path, actions, attributes, words, all);
}

EXPORTED int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const words[], char *const variables[]) {
    char *const *all = RECORDED(variables);
    return REAL(posix_spawnp)(child, name, actions, attributes, words, all);
}

/* These two start their shell inside libc, with the environment as the program sees it. */
EXPORTED int system(const char *command) {
    char *room = alloca(environment_command_size(command));
    WAIT(int, CALL_CHILD, 0, REAL(system)(environment_wrap_command(command, room)), false);
}

EXPORTED FILE *popen(const char *command, const char *mode) {
    char *room = alloca(environment_command_size(command));
    return REAL(popen)(environment_wrap_command(command, room), mode);
}

EXPORTED int pclose(FILE *stream) {
    WAIT(int, CALL_CHILD, 0, REAL(pclose)(stream), false);
}

/* A child that was killed has not said that it has ended, so one that is reaped without a wait is told of too.
 */
static void end_await(bool recorded, bool failed, pid_t ended) {
    struct thread_event event = {.type = ON_CLOCK, .amount = ended};
    if (recorded) call_end((struct call_outcome){failed, .child = ended});
    if (recorded || !ended || !thread_is_recorded()) return;
    event_read_clock(&event);
    event_write(&event, NULL);
}

static pid_t await_child(const char *name, pid_t wanted, int *status, int options, struct rusage *usage) {
    int own = 0;
    bool recorded = !(options & WNOHANG) && thread_is_recorded() && call_begin(name, CALL_CHILD, 0);
    pid_t child = REAL(wait4)(wanted, status ? status : &own, options, usage);
    int state = child > 0 && status ? *status : own;
    bool ended = child > 0 && (WIFEXITED(state) || WIFSIGNALED(state));
    end_await(recorded, child < 0, ended ? child : 0);
    return child;
}

EXPORTED pid_t wait(int *status) {
    return await_child(__func__, -1, status, 0, NULL);
}

EXPORTED pid_t waitpid(pid_t wanted, int *status, int options) {
    return await_child(__func__, wanted, status, options, NULL);
}

EXPORTED pid_t wait3(int *status, int options, struct rusage *usage) {
    return await_child(__func__, -1, status, options, usage);
}

EXPORTED pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage) {
    return await_child(__func__, wanted, status, options, usage);
}

EXPORTED int waitid(idtype_t type, id_t id, siginfo_t *info, int options) {
    bool recorded = !(options & WNOHANG) && thread_is_recorded() && call_begin(__func__, CALL_CHILD, 0);
    int result = REAL(waitid)(type, id, info, options);
    end_await(recorded, result, !result && info && info->si_code <= CLD_DUMPED ? info->si_pid : 0);
    return result;
}

EXPORTED void _exit(int status) { /* NOLINT(bugprone-reserved-identifier) */
    process_note_exit();
    REAL(_exit)(status);
    abort();
}

/* dlopen is left alone, since its search depends on who calls it. The recorder reads a live process's mappings
 * itself. */
EXPORTED int dlclose(void *library) {
    process_note_mappings();
    int result = REAL(dlclose)(library);
    if (thread_is_recorded() && !shared->by_kernel)
        event_write(&(struct thread_event){.type = ON_UNMAPPED}, NULL);
    return result;
}
