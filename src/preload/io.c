/* io.c - the wrappers of sleeps, pipes, sockets, files and poll. */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "preload/calls.h"

#undef fread_unlocked
#undef fwrite_unlocked

enum { KNOWN_DESCRIPTORS = 8, KNOWN_FOR_NS = 1000000 };
enum direction { READS, WRITES };

/* What a descriptor is. libc closes some unseen, so this is soon asked again. */
static THREAD_LOCAL struct descriptor {
    int number;
    enum call_sort sort;
    uint64_t id; /* that both ends have; or 0 */
    int64_t until_ns;
} known[KNOWN_DESCRIPTORS];

/* An event counter has no inode of its own. */
static struct descriptor describe(int number, int64_t time_ns) {
    struct descriptor *entry = &known[(unsigned)number % KNOWN_DESCRIPTORS];
    if (entry->number == number && time_ns < entry->until_ns) return *entry;
    struct stat status = {.st_mode = S_IFREG};
    system_call(SYS_fstat, number, (long)&status, 0, 0);
    *entry = (struct descriptor){number, S_ISSOCK(status.st_mode) ? CALL_SOCKET : CALL_PIPE, 0,
                                 time_ns + KNOWN_FOR_NS};
    if (S_ISFIFO(status.st_mode))
        entry->id = status.st_ino;
    else if (!(status.st_mode & S_IFMT))
        entry->id = (uint64_t)writer.pid << 32 | (uint32_t)number;
    else if (!S_ISSOCK(status.st_mode))
        entry->sort = CALL_FILE;
    return *entry;
}

/* A reader waits for data, and a writer for room. */
static uint64_t object_of(struct descriptor descriptor, enum direction waiter) {
    return descriptor.id ? descriptor.id << 1 | waiter : 0;
}

static bool begin_transfer(const char *name, int number, enum direction direction) {
    if (!thread_is_recorded()) return false;
    int64_t time_ns = now_ns();
    struct descriptor descriptor = describe(number, time_ns);
    if (descriptor.id) mark_waker(object_of(descriptor, !direction), time_ns);
    return call_begin(name, descriptor.sort, object_of(descriptor, direction));
}

/* The bodies of wrappers. A stream's call goes to the system only if its buffer does not do. */
#define TRANSFER_IF(condition, type, name, number, direction, real_call)                                       \
    bool recorded = (condition) && begin_transfer(name, number, direction);                                    \
    type result = real_call;                                                                                   \
    if (recorded) call_end((struct call_outcome){.by_first = (direction) == READS});                           \
    return result
#define TRANSFER(number, direction, real_call)                                                                 \
    TRANSFER_IF(true, ssize_t, __func__, number, direction, real_call)
#define READ_STREAM(type, stream, size, real_call)                                                             \
    TRANSFER_IF((size_t)((stream)->_IO_read_end - (stream)->_IO_read_ptr) < (size), type, "read",              \
                (stream)->_fileno, READS, real_call)
#define WRITE_STREAM(type, stream, size, real_call)                                                            \
    TRANSFER_IF((size_t)((stream)->_IO_buf_end - (stream)->_IO_write_ptr) < (size), type, "write",             \
                (stream)->_fileno, WRITES, real_call)

/* NOLINTBEGIN(bugprone-reserved-identifier): the names that fortified programs call */
ssize_t __read_chk(int number, void *bytes, size_t size, size_t room);
size_t __fread_chk(void *items, size_t room, size_t size, size_t count, FILE *stream);
size_t __fread_unlocked_chk(void *items, size_t room, size_t size, size_t count, FILE *stream);
int __poll_chk(struct pollfd *entries, nfds_t count, int wait_ms, size_t room);

EXPORTED ssize_t __read_chk(int number, void *bytes, size_t size, size_t room) {
    TRANSFER_IF(true, ssize_t, "read", number, READS, REAL(__read_chk)(number, bytes, size, room));
}

EXPORTED size_t __fread_chk(void *items, size_t room, size_t size, size_t count, FILE *stream) {
    READ_STREAM(size_t, stream, size * count, REAL(__fread_chk)(items, room, size, count, stream));
}

EXPORTED size_t __fread_unlocked_chk(void *items, size_t room, size_t size, size_t count, FILE *stream) {
    READ_STREAM(size_t, stream, size * count, REAL(__fread_unlocked_chk)(items, room, size, count, stream));
}

EXPORTED int __uflow(FILE *stream) {
    READ_STREAM(int, stream, 1, REAL(__uflow)(stream));
}

EXPORTED int __overflow(FILE *stream, int byte) {
    WRITE_STREAM(int, stream, 1, REAL(__overflow)(stream, byte));
}

EXPORTED int __poll_chk(struct pollfd *entries, nfds_t count, int wait_ms, size_t room) {
    return room / sizeof *entries < count ? REAL(__poll_chk)(entries, count, wait_ms, room)
                                          : poll(entries, count, wait_ms);
}
/* NOLINTEND(bugprone-reserved-identifier) */

EXPORTED size_t fread(void *items, size_t size, size_t count, FILE *stream) {
    READ_STREAM(size_t, stream, size * count, REAL(fread)(items, size, count, stream));
}

EXPORTED size_t fread_unlocked(void *items, size_t size, size_t count, FILE *stream) {
    READ_STREAM(size_t, stream, size * count, REAL(fread_unlocked)(items, size, count, stream));
}

EXPORTED char *fgets(char *line, int room, FILE *stream) {
    READ_STREAM(char *, stream, (size_t)(room < BUFSIZ / 32 ? room : BUFSIZ / 32),
                REAL(fgets)(line, room, stream));
}

EXPORTED size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    WRITE_STREAM(size_t, stream, size * count, REAL(fwrite)(items, size, count, stream));
}

EXPORTED size_t fwrite_unlocked(const void *items, size_t size, size_t count, FILE *stream) {
    WRITE_STREAM(size_t, stream, size * count, REAL(fwrite_unlocked)(items, size, count, stream));
}

EXPORTED int fflush(FILE *stream) {
    TRANSFER_IF(stream && stream->_IO_write_ptr > stream->_IO_write_base, int, "write", stream->_fileno, WRITES,
                REAL(fflush)(stream));
}

EXPORTED ssize_t read(int number, void *bytes, size_t size) {
    TRANSFER(number, READS, REAL(read)(number, bytes, size));
}

EXPORTED ssize_t write(int number, const void *bytes, size_t size) {
    TRANSFER(number, WRITES, REAL(write)(number, bytes, size));
}

EXPORTED ssize_t readv(int number, const struct iovec *parts, int count) {
    TRANSFER(number, READS, REAL(readv)(number, parts, count));
}

EXPORTED ssize_t writev(int number, const struct iovec *parts, int count) {
    TRANSFER(number, WRITES, REAL(writev)(number, parts, count));
}

EXPORTED ssize_t pread(int number, void *bytes, size_t size, off_t offset) {
    TRANSFER(number, READS, REAL(pread)(number, bytes, size, offset));
}

EXPORTED ssize_t pread64(int number, void *bytes, size_t size, off64_t offset) {
    TRANSFER(number, READS, REAL(pread64)(number, bytes, size, offset));
}

EXPORTED ssize_t pwrite(int number, const void *bytes, size_t size, off_t offset) {
    TRANSFER(number, WRITES, REAL(pwrite)(number, bytes, size, offset));
}

EXPORTED ssize_t pwrite64(int number, const void *bytes, size_t size, off64_t offset) {
    TRANSFER(number, WRITES, REAL(pwrite64)(number, bytes, size, offset));
}

EXPORTED ssize_t recv(int number, void *bytes, size_t size, int flags) {
    TRANSFER(number, READS, REAL(recv)(number, bytes, size, flags));
}

EXPORTED ssize_t recvfrom(int number, void *bytes, size_t size, int flags, __SOCKADDR_ARG address,
                          socklen_t *length) {
    TRANSFER(number, READS, REAL(recvfrom)(number, bytes, size, flags, address, length));
}

EXPORTED ssize_t recvmsg(int number, struct msghdr *message, int flags) {
    TRANSFER(number, READS, REAL(recvmsg)(number, message, flags));
}

EXPORTED ssize_t send(int number, const void *bytes, size_t size, int flags) {
    TRANSFER(number, WRITES, REAL(send)(number, bytes, size, flags));
}

EXPORTED ssize_t sendto(int number, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG address,
                        socklen_t length) {
    TRANSFER(number, WRITES, REAL(sendto)(number, bytes, size, flags, address, length));
}

EXPORTED ssize_t sendmsg(int number, const struct msghdr *message, int flags) {
    TRANSFER(number, WRITES, REAL(sendmsg)(number, message, flags));
}

/* Closing a pipe ends the wait at its other end. */
EXPORTED int close(int number) {
    struct descriptor *entry = &known[(unsigned)number % KNOWN_DESCRIPTORS];
    if (entry->number == number && entry->id && thread_is_recorded())
        mark_waker(object_of(*entry, READS), now_ns());
    if (entry->number == number) *entry = (struct descriptor){0};
    return REAL(close)(number);
}

/* The first pipe that is ready tells who has ended the wait. */
static void end_poll(const struct pollfd *entries, nfds_t count, int result) {
    struct call_outcome outcome = {!result, true};
    for (nfds_t i = 0; result > 0 && i < count && !outcome.object; i++)
        if (entries[i].revents)
            outcome.object =
                object_of(describe(entries[i].fd, now_ns()), entries[i].revents & POLLOUT ? WRITES : READS);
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
    WAIT(int, CALL_POLL, 0, REAL(select)(count, reads, writes, faults, wait), !result);
}

EXPORTED int pselect(int count, fd_set *reads, fd_set *writes, fd_set *faults, const struct timespec *wait,
                     const sigset_t *mask) {
    WAIT(int, CALL_POLL, 0, REAL(pselect)(count, reads, writes, faults, wait, mask), !result);
}

EXPORTED int epoll_wait(int number, struct epoll_event *events, int room, int wait_ms) {
    WAIT(int, CALL_POLL, 0, REAL(epoll_wait)(number, events, room, wait_ms), !result);
}

EXPORTED int epoll_pwait(int number, struct epoll_event *events, int room, int wait_ms, const sigset_t *mask) {
    WAIT(int, CALL_POLL, 0, REAL(epoll_pwait)(number, events, room, wait_ms, mask), !result);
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

EXPORTED int flock(int number, int operation) {
    WAIT(int, CALL_POLL, 0, REAL(flock)(number, operation), false);
}

EXPORTED int accept(int number, __SOCKADDR_ARG address, socklen_t *length) {
    WAIT(int, CALL_SOCKET, 0, REAL(accept)(number, address, length), false);
}

EXPORTED int accept4(int number, __SOCKADDR_ARG address, socklen_t *length, int flags) {
    WAIT(int, CALL_SOCKET, 0, REAL(accept4)(number, address, length, flags), false);
}

EXPORTED int connect(int number, __CONST_SOCKADDR_ARG address, socklen_t length) {
    WAIT(int, CALL_SOCKET, 0, REAL(connect)(number, address, length), false);
}

EXPORTED int fsync(int number) {
    WAIT(int, CALL_FILE, 0, REAL(fsync)(number), false);
}

EXPORTED int fdatasync(int number) {
    WAIT(int, CALL_FILE, 0, REAL(fdatasync)(number), false);
}

EXPORTED int nanosleep(const struct timespec *length, struct timespec *left) {
    WAIT(int, CALL_SLEEP, 0, REAL(nanosleep)(length, left), false);
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *length, struct timespec *left) {
    WAIT(int, CALL_SLEEP, 0, REAL(clock_nanosleep)(clock, flags, length, left), false);
}

EXPORTED int usleep(useconds_t length) {
    WAIT(int, CALL_SLEEP, 0, REAL(usleep)(length), false);
}

EXPORTED unsigned sleep(unsigned length) {
    WAIT(unsigned, CALL_SLEEP, 0, REAL(sleep)(length), false);
}
