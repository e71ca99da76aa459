#include "record/child.h"

#include <errno.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/shared_events.h"
#include "base/units.h"

_Noreturn static void run(const struct child *child, char *const *command, const char *library, int segment,
                          sighandler_t on_child) {
    const char *others = getenv("LD_PRELOAD");
    char go, *preload;
    if (read(child->channel, &go, 1) == 1 &&
        asprintf(&preload, "%s%s%s", library, others ? ":" : "", others ? others : "") > 0 &&
        !setenv("LD_PRELOAD", preload, 1) && !setenv(SEGMENT_VARIABLE, label_printf("%d", segment).text, 1)) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
        execvp(*command, command);
    }
    int problem = errno;
    _exit(write(child->channel, &problem, sizeof problem) < 0);
}

/* SIGXFSZ is among them so that a write past the limit only fails. */
bool child_create(struct child *child, char *const *command, const char *library, int segment,
                  struct error *error) {
    static const int TAKEN[] = {SIGCHLD, SIGINT,  SIGQUIT, SIGTERM, SIGHUP,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGXFSZ, SIGPIPE};
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < COUNT_OF(TAKEN); i++)
        sigaddset(&taken, TAKEN[i]);
    *child = (struct child){.signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK)};
    sigprocmask(SIG_BLOCK, &taken, &child->old_mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    int ends[2];
    if (child->signals < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ||
        (child->pid = fork()) < 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    child->channel = ends[!child->pid];
    close(ends[!!child->pid]);
    if (!child->pid) run(child, command, library, segment, on_child);
    return true;
}

int child_start(struct child *child) {
    int problem = 0;
    if (write(child->channel, "", 1) != 1) return errno;
    return read(child->channel, &problem, sizeof problem) == sizeof problem ? problem : 0;
}

/* What the terminal or the child itself sends has reached the child already; but a hangup goes only to the
 * leader of a session. */
static bool is_for_child(const struct child *child, const struct signalfd_siginfo *info) {
    pid_t sender = (pid_t)info->ssi_pid;
    return info->ssi_code > SI_USER ? info->ssi_signo == SIGHUP && getsid(0) == getpid()
                                    : info->ssi_signo != SIGCHLD && sender != getpid() && sender != child->pid;
}

void child_take_signals(struct child *child) {
    for (struct signalfd_siginfo info; read(child->signals, &info, sizeof info) == sizeof info;)
        if (!child->ended && is_for_child(child, &info)) kill(child->pid, (int)info.ssi_signo);
    int status;
    if (child->ended || !(child->ended = waitpid(child->pid, &status, WNOHANG) == child->pid)) return;
    child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void child_close(struct child *child) {
    close(child->channel);
    if (!child->ended) waitpid(child->pid, NULL, 0);
    close(child->signals);
}
