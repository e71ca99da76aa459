/* The timers send SIGURG, which leaves SIGPROF to the program, and does no harm if it arrives after an exec.
 * The program still sees its own handler and mask for it, and gets every SIGURG that is not from those timers.
 */
#include "preload/sampling.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>

#include "preload/events.h"

static bool active;
static struct sigaction programs_action;
static THREAD_LOCAL int timer_plus_one;
static THREAD_LOCAL bool masked_by_program, pending;
static THREAD_LOCAL int64_t sampled_cpu_ns;

static void on_signal(int number, siginfo_t *info, void *context) {
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &active) {
        if ((pending = masked_by_program && timer_plus_one)) return;
        if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN) return;
        if (programs_action.sa_flags & SA_SIGINFO)
            programs_action.sa_sigaction(number, info, context);
        else
            programs_action.sa_handler(number);
        return;
    }
    if (writer.busy || !timer_plus_one) return;
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    struct thread_event event = {.type = ON_SAMPLE};
    event_read_clock(&event);
    event.amount = event.cpu_ns - sampled_cpu_ns;
    sampled_cpu_ns = event.cpu_ns;
    event_write_stack(&event, &(struct stack_copy){(uint64_t)registers[REG_RIP], (uint64_t)registers[REG_RSP],
                                                   (uint64_t)registers[REG_RBP], (uint64_t)registers[REG_RBX]});
}

void sampling_prepare_process(void) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    active = !shared->by_kernel && !REAL(sigaction)(SIGURG, &action, &programs_action);
}

/* The first period is cut short by a share that differs from thread to thread, so that short threads get their
 * samples. */
void sampling_begin_thread(bool masked) {
    timer_plus_one = pending = false;
    if (!active) return;
    uint64_t mask = UINT64_C(1) << (SIGURG - 1), before = 0;
    system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&mask, (long)&before, sizeof mask);
    masked_by_program = masked || before & mask;
    struct sigevent signal = {
        .sigev_value.sival_ptr = &active, .sigev_signo = SIGURG, .sigev_notify = SIGEV_THREAD_ID};
    signal._sigev_un._tid = (pid_t)writer.tid;
    int timer = 0;
    if (system_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, (long)&signal, (long)&timer, 0)) return;
    int64_t period_ns = shared->period_ns,
            first_ns = 1 + (int64_t)((writer.tid * 2654435769U) * (uint64_t)period_ns >> 32);
    struct itimerspec times = {{period_ns / 1000000000, period_ns % 1000000000},
                               {first_ns / 1000000000, first_ns % 1000000000}};
    sampled_cpu_ns = writer.cpu_ns + first_ns - period_ns;
    timer_plus_one = timer + 1;
    system_call(SYS_timer_settime, timer, 0, (long)&times, 0);
}

void sampling_end_thread(void) {
    if (timer_plus_one) system_call(SYS_timer_delete, timer_plus_one - 1, 0, 0, 0);
    timer_plus_one = 0;
}

bool sampling_is_masked(void) {
    return masked_by_program;
}

/* The child of a vfork shares this memory, but not the handlers. */
static bool keeps_signal(int number) {
    return number == SIGURG && active && system_call(SYS_getpid, 0, 0, 0, 0) == writer.pid;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *before) {
    if (!keeps_signal(number)) return REAL(sigaction)(number, action, before);
    struct sigaction old = programs_action;
    if (action) programs_action = *action;
    if (before) *before = old;
    return 0;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
    if (!keeps_signal(number)) return REAL(signal)(number, handler);
    sighandler_t before = programs_action.sa_handler;
    programs_action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART};
    return before;
}

static int change_mask(int (*real)(int, const sigset_t *, sigset_t *), int how, const sigset_t *set,
                       sigset_t *before) {
    if (!timer_plus_one) return real(how, set, before);
    bool was_masked = masked_by_program, named = set && sigismember(set, SIGURG);
    sigset_t others;
    if (set) others = *set, sigdelset(&others, SIGURG);
    int result = real(how, set ? &others : NULL, before);
    if (result) return result;
    if (set && (named || how == SIG_SETMASK)) masked_by_program = named && how != SIG_UNBLOCK;
    if (before && was_masked) sigaddset(before, SIGURG);
    if (pending && !masked_by_program) system_call(SYS_tgkill, writer.pid, writer.tid, SIGURG, 0);
    return 0;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *before) {
    return change_mask(REAL(sigprocmask), how, set, before);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *before) {
    return change_mask(REAL(pthread_sigmask), how, set, before);
}
