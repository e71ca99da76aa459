/* io.c - the wrappers of sleeps, pipes, sockets and files. */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "preload/descriptors.h"

#undef fread_unlocked
#undef fwrite_unlocked

/* The bodies of wrappers. A stream's call goes to the system only if its buffer does not do. */
#define TRANSFER_IF(condition, type, name, number, direction, real_call)                                       \
    bool recorded = (condition) && transfer_begin(name, number, direction);                                    \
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
