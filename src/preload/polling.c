/* polling.c - the wrappers that wait for any of several descriptors, or for a signal. */
#undef _FORTIFY_SOURCE
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "preload/descriptors.h"

enum { POLLED_DESCRIPTORS = 1024 };

/* The first descriptor that is ready, and has a known other end, tells who has ended the wait. */
static void note_ready(struct call_outcome *outcome, int number, bool writable) {
    if (!outcome->object) outcome->object = descriptor_object(number, writable ? WRITES : READS);
}

static void end_poll(const struct pollfd *entries, nfds_t count, int result) {
    struct call_outcome outcome = {!result, true};
    for (nfds_t i = 0; result > 0 && i < count; i++)
        if (entries[i].revents) note_ready(&outcome, entries[i].fd, entries[i].revents & POLLOUT);
    call_end(outcome);
}

static void end_select(int count, const fd_set *reads, const fd_set *writes, int result) {
    struct call_outcome outcome = {!result, true};
    for (int number = 0; result > 0 && number < count && number < FD_SETSIZE; number++) {
        bool readable = reads && FD_ISSET((size_t)number, reads);
        if (readable || (writes && FD_ISSET((size_t)number, writes))) note_ready(&outcome, number, !readable);
    }
    call_end(outcome);
}

/* epoll gives back only what it was given with each descriptor. */
static struct {
    _Atomic uint64_t data;
    atomic_int set; /* 1 + its descriptor */
} polled[POLLED_DESCRIPTORS];

EXPORTED int epoll_ctl(int set, int operation, int number, struct epoll_event *event) {
    int result = REAL(epoll_ctl)(set, operation, number, event);
    if (result || number < 0 || number >= POLLED_DESCRIPTORS) return result;
    POKE(polled[number].set, operation == EPOLL_CTL_DEL ? 0 : set + 1);
    if (operation != EPOLL_CTL_DEL) POKE(polled[number].data, event->data.u64);
    return result;
}

static void end_epoll(int set, const struct epoll_event *first, int result) {
    struct call_outcome outcome = {!result, true};
    for (int number = 0; result > 0 && number < POLLED_DESCRIPTORS && !outcome.object; number++)
        if (PEEK(polled[number].set) == set + 1 && PEEK(polled[number].data) == first->data.u64)
            note_ready(&outcome, number, first->events & EPOLLOUT);
    call_end(outcome);
}

EXPORTED int poll(struct pollfd *entries, nfds_t count, int wait_ms) {
    bool recorded = wait_ms && thread_is_recorded() && call_begin(__func__, CALL_POLL, 0);
    int result = REAL(poll)(entries, count, wait_ms);
    if (recorded) end_poll(entries, count, result);
    return result;
}

EXPORTED int ppoll(struct pollfd *entries, nfds_t count, const struct timespec *wait, const sigset_t *mask) {
    bool recorded = thread_is_recorded() && call_begin(__func__, CALL_POLL, 0);
    int result = REAL(ppoll)(entries, count, wait, mask);
    if (recorded) end_poll(entries, count, result);
    return result;
}

EXPORTED int select(int count, fd_set *reads, fd_set *writes, fd_set *faults, struct timeval *wait) {
    bool recorded = thread_is_recorded() && call_begin(__func__, CALL_POLL, 0);
    int result = REAL(select)(count, reads, writes, faults, wait);
    if (recorded) end_select(count, reads, writes, result);
    return result;
}

EXPORTED int pselect(int count, fd_set *reads, fd_set *writes, fd_set *faults, const struct timespec *wait,
                     const sigset_t *mask) {
    bool recorded = thread_is_recorded() && call_begin(__func__, CALL_POLL, 0);
    int result = REAL(pselect)(count, reads, writes, faults, wait, mask);
    if (recorded) end_select(count, reads, writes, result);
    return result;
}

EXPORTED int epoll_wait(int set, struct epoll_event *events, int room, int wait_ms) {
    bool recorded = wait_ms && thread_is_recorded() && call_begin(__func__, CALL_POLL, 0);
    int result = REAL(epoll_wait)(set, events, room, wait_ms);
    if (recorded) end_epoll(set, events, result);
    return result;
}

EXPORTED int epoll_pwait(int set, struct epoll_event *events, int room, int wait_ms, const sigset_t *mask) {
    bool recorded = wait_ms && thread_is_recorded() && call_begin(__func__, CALL_POLL, 0);
    int result = REAL(epoll_pwait)(set, events, room, wait_ms, mask);
    if (recorded) end_epoll(set, events, result);
    return result;
}

EXPORTED int sigsuspend(const sigset_t *mask) {
    WAIT(int, CALL_POLL, 0, REAL(sigsuspend)(mask), false);
}

EXPORTED int sigwait(const sigset_t *set, int *number) {
    WAIT(int, CALL_POLL, 0, REAL(sigwait)(set, number), false);
}

EXPORTED int pause(void) {
    WAIT(int, CALL_POLL, 0, REAL(pause)(), false);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the name that fortified programs call */
int __poll_chk(struct pollfd *entries, nfds_t count, int wait_ms, size_t room);

EXPORTED int __poll_chk(struct pollfd *entries, nfds_t count, int wait_ms, size_t room) {
    return room / sizeof *entries < count ? REAL(__poll_chk)(entries, count, wait_ms, room)
                                          : poll(entries, count, wait_ms);
}
/* NOLINTEND(bugprone-reserved-identifier) */
