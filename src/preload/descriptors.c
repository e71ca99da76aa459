#include "preload/descriptors.h"

#include <netinet/in.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KNOWN_DESCRIPTORS = 8, KNOWN_FOR_NS = 1000000 };

/* What a descriptor is. libc closes some unseen, so this is soon asked again. */
static THREAD_LOCAL struct descriptor {
    int number;
    enum call_sort sort;
    uint64_t id, peer_id; /* its own and that of its other end, which for a pipe is the same; or 0 */
    int64_t until_ns;
} known[KNOWN_DESCRIPTORS];

/* Each end of a connection over IP can tell both ports, which lie at the same place in either version. */
static void describe_socket(struct descriptor *entry) {
    struct sockaddr_in own = {0}, peer = {0};
    socklen_t sizes[] = {sizeof own, sizeof peer};
    system_call(SYS_getsockname, entry->number, (long)&own, (long)&sizes[0], 0);
    if ((own.sin_family != AF_INET && own.sin_family != AF_INET6) ||
        system_call(SYS_getpeername, entry->number, (long)&peer, (long)&sizes[1], 0))
        return;
    entry->id = SOCKET_ID | (uint64_t)ntohs(own.sin_port) << 16 | ntohs(peer.sin_port);
    entry->peer_id = SOCKET_ID | (uint64_t)ntohs(peer.sin_port) << 16 | ntohs(own.sin_port);
}

/* An event counter has no inode of its own. */
static struct descriptor describe(int number, int64_t time_ns) {
    struct descriptor *entry = &known[(unsigned)number % KNOWN_DESCRIPTORS];
    if (entry->number == number && time_ns < entry->until_ns) return *entry;
    struct stat status = {.st_mode = S_IFREG};
    system_call(SYS_fstat, number, (long)&status, 0, 0);
    *entry = (struct descriptor){number, S_ISSOCK(status.st_mode) ? CALL_SOCKET : CALL_PIPE, 0, 0,
                                 time_ns + KNOWN_FOR_NS};
    if (S_ISFIFO(status.st_mode))
        entry->id = status.st_ino;
    else if (!(status.st_mode & S_IFMT))
        entry->id = (uint64_t)writer.pid << 32 | (uint32_t)number;
    else if (!S_ISSOCK(status.st_mode))
        entry->sort = CALL_FILE;
    entry->peer_id = entry->id;
    if (entry->sort == CALL_SOCKET) describe_socket(entry);
    return *entry;
}

/* A reader waits for data, and a writer for room. */
static uint64_t object_of(struct descriptor descriptor, enum direction waiter) {
    return descriptor.id ? descriptor.id << 1 | waiter : 0;
}

uint64_t descriptor_object(int number, enum direction waiter) {
    return object_of(describe(number, now_ns()), waiter);
}

bool transfer_begin(const char *name, int number, enum direction direction) {
    if (!thread_is_recorded()) return false;
    int64_t time_ns = now_ns();
    struct descriptor descriptor = describe(number, time_ns);
    if (descriptor.id) mark_waker(descriptor.peer_id << 1 | !direction, time_ns);
    return call_begin(name, descriptor.sort, object_of(descriptor, direction));
}

/* Closing a pipe ends the wait at its other end. */
EXPORTED int close(int number) {
    struct descriptor *entry = &known[(unsigned)number % KNOWN_DESCRIPTORS];
    if (entry->number == number && entry->id && thread_is_recorded())
        mark_waker(entry->peer_id << 1 | READS, now_ns());
    if (entry->number == number) *entry = (struct descriptor){0};
    return REAL(close)(number);
}
