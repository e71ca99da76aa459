#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static const int FATAL_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/* A signal handler can reach nothing but statics. */
static char temporary[PATH_MAX + 64];
static struct sigaction earlier[COUNT_OF(FATAL_SIGNALS)];

static void remove_and_die(int number) {
    unlink(temporary);
    signal(number, SIG_DFL);
    raise(number);
}

static void guard_temporary(void) {
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails the write, like a full disk */
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++) {
        sigaction(FATAL_SIGNALS[i], NULL, &earlier[i]);
        if (earlier[i].sa_handler != SIG_IGN)
            sigaction(FATAL_SIGNALS[i], &(struct sigaction){.sa_handler = remove_and_die}, NULL);
    }
}

static void forget_temporary(void) {
    *temporary = '\0';
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++)
        sigaction(FATAL_SIGNALS[i], &earlier[i], NULL);
}

static void drop_temporary(void) {
    output_abandon();
    forget_temporary();
}

void output_abandon(void) {
    if (*temporary) unlink(temporary);
}

/* Process ids repeat across hosts and containers that share a folder, so the name is random. */
static bool name_temporary(const char *folder, int folder_length) {
    uint64_t random[2];
    if (getentropy(random, sizeof random)) return false;
    snprintf(temporary, sizeof temporary, "%.*s.laneview-%016" PRIx64 "%016" PRIx64 ".tmp", folder_length,
             folder, random[0], random[1]);
    return true;
}

/* Gives the file that opening `name` would write, which need not exist yet; realpath fails where it does not.
 */
static bool follow_links(const char *name, char path[PATH_MAX]) {
    enum { MOST_LINKS = 40 }; /* as in Linux */
    errno = ENAMETOOLONG;
    if (snprintf(path, PATH_MAX, "%s", name) >= PATH_MAX) return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t size = readlink(path, target, sizeof target);
        if (size <= 0) return true;
        size_t kept = *target == '/' ? 0 : (size_t)(path_name(path) - path);
        if (kept + (size_t)size >= PATH_MAX) return false;
        *(char *)mempcpy(path + kept, target, (size_t)size) = '\0';
    }
    errno = ELOOP;
    return false;
}

/* A file without a name is gone even if the program is killed. Not every file system has them. */
static FILE *open_nameless(struct output *output, int folder_length) {
    char folder[PATH_MAX + 2];
    snprintf(folder, sizeof folder, "%.*s.", folder_length, output->path);
    int descriptor = access("/proc/self/fd", F_OK) ? -1 : open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (descriptor >= 0 && !file) close(descriptor);
    output->nameless = file;
    return file;
}

static bool give_name(FILE *file) {
    char own[40];
    snprintf(own, sizeof own, "/proc/self/fd/%d", fileno(file));
    return !linkat(AT_FDCWD, own, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW);
}

static FILE *open_temporary(struct output *output, const struct stat *existing, bool named) {
    if (!follow_links(output->name, output->path) || (existing && access(output->path, W_OK))) return NULL;
    int folder_length = (int)(path_name(output->path) - output->path);
    if (!name_temporary(output->path, folder_length)) return NULL;
    guard_temporary();
    FILE *file = named ? NULL : open_nameless(output, folder_length);
    if (!file) file = fopen(temporary, "w+xe");
    int cause = errno;
    if (!file)
        forget_temporary();
    else if (existing)
        fchmod(fileno(file), existing->st_mode & 0777);
    errno = cause;
    return file;
}

static bool open_output(struct output *output, const char *path, bool named, struct error *error) {
    *output = (struct output){.file = stdout, .name = "standard output"};
    if (!path || !strcmp(path, "-")) return true;
    output->name = path;
    struct stat status;
    bool exists = !stat(path, &status);
    output->file = exists && !S_ISREG(status.st_mode) ? fopen(path, "we")
                                                      : open_temporary(output, exists ? &status : NULL, named);
    return output->file || FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool output_open(struct output *output, const char *path, struct error *error) {
    return open_output(output, path, false, error);
}

const char *output_open_for_several(struct output *output, const char *path, struct error *error) {
    return open_output(output, path, true, error) ? temporary : NULL;
}

int output_enter(const char *temporary_name) {
    snprintf(temporary, sizeof temporary, "%s", temporary_name);
    guard_temporary();
    return open(temporary, O_RDWR | O_CLOEXEC);
}

void output_leave(void) {
    drop_temporary();
}

int output_scratch(const char *beside) {
    char name[PATH_MAX + 32];
    snprintf(name, sizeof name, "%.*s.laneview-XXXXXX", (int)(path_name(beside) - beside), beside);
    signal(SIGXFSZ, SIG_IGN);
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor >= 0) unlink(name);
    return descriptor;
}

static ssize_t write_checked(void *context, const char *bytes, size_t size) {
    const struct output *output = context;
    output->check(output->check_context);
    bool written = fwrite(bytes, 1, size, output->stream) == size && !fflush(output->stream);
    output->check(output->check_context);
    return written ? (ssize_t)size : 0;
}

bool output_check_writes(struct output *output, void (*check)(const void *), const void *context) {
    if (*output->path) return true;
    FILE *checked = fopencookie(output, "w", (cookie_io_functions_t){.write = write_checked});
    if (!checked) return false;
    output->stream = output->file;
    output->file = checked;
    output->check = check;
    output->check_context = context;
    return true;
}

bool output_close(struct output *output, bool complete, struct error *error) {
    if (output->stream) {
        fclose(output->file); /* a failure stays with the stream */
        output->file = output->stream;
    }
    bool written = !fflush(output->file) && !ferror(output->file);
    if (complete && written && output->nameless) written = give_name(output->file);
    if (output->file != stdout) written &= !fclose(output->file);
    if (complete && written && *output->path) written = !rename(temporary, output->path);
    if (!written) error_set(error, "cannot write %s: %s", output->name, strerror(errno ? errno : EIO));
    if (*output->path) drop_temporary();
    return complete && written;
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return !stat(b, &second) && !stat(a, &first) && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
