#include "record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "base/control_group.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "record/child.h"
#include "record/collector.h"

enum { ROUND_MS = 25 };

struct recorder {
    const struct record_options *options;
    struct child child;
    struct kernel_source kernel;
    struct collector collector;
    FILE *events;
    int segment;
    bool outlived;
    int problem; /* the errno that has ended the recording */
};

/* It lies beside a program that has been built, and under lib/ where that is installed. */
static bool find_library(char path[PATH_MAX], struct error *error) {
    static const char *const FOLDERS[] = {"", "../lib/laneview/"};
    char program[PATH_MAX] = "", candidate[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return FAIL(error, "cannot find this program's own file: %s", strerror(errno));
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++) {
        snprintf(candidate, sizeof candidate, "%.*s%s" LIBRARY_NAME, (int)(path_name(program) - program),
                 program, FOLDERS[i]);
        if (!realpath(candidate, path)) continue;
        /* LD_PRELOAD cannot quote these. */
        if (strpbrk(path, " :"))
            snprintf(path, PATH_MAX, "/proc/%d/fd/%d", getpid(), open(candidate, O_RDONLY | O_CLOEXEC));
        return true;
    }
    return FAIL(error, LIBRARY_NAME " is neither beside %s nor in ../lib/laneview; it is built on x86-64 alone",
                program);
}

static struct shared_events *create_segment(int *id, struct error *error) {
    *id = shmget(IPC_PRIVATE, sizeof(struct shared_events), IPC_CREAT | SHM_NORESERVE | 0600);
    struct shared_events *shared = *id < 0 ? NULL : shmat(*id, NULL, 0);
    bool failed = !shared || (intptr_t)shared == -1;
    if (failed)
        error_set(error, "cannot reserve %s of shared memory: %s", format_bytes(sizeof *shared).text,
                  strerror(errno));
    if (*id >= 0) shmctl(*id, IPC_RMID, NULL);
    return failed ? NULL : shared;
}

static void write_event(void *file, const struct thread_event *event, const char *text) {
    fwrite_unlocked(event, sizeof *event, 1, file);
    fwrite_unlocked(text, 1, event->size, file);
}

static void collect(struct recorder *recorder) {
    if (recorder->problem) return;
    if (!collector_take(&recorder->collector)) recorder->problem = ENOMEM;
    if (fflush(recorder->events) || ferror(recorder->events)) recorder->problem = errno ? errno : EIO;
    if (!recorder->problem) return;
    recorder->collector.shared->stopped = true;
    kernel_close(&recorder->kernel);
}

static void follow(struct recorder *recorder) {
    __typeof__(recorder->kernel.descriptors) watched = {0};
    struct pollfd signals = {recorder->child.signals, POLLIN};
    bool all = vec_copy(&watched, &recorder->kernel.descriptors) && vec_push(&watched, signals);
    for (; !recorder->child.ended; collect(recorder)) {
        all &= !recorder->problem;
        poll(all ? watched.at : &signals, all ? watched.count : 1, ROUND_MS);
        vec_each (entry, &watched)
            if (entry->revents & POLLHUP) entry->fd = -1;
        child_take_signals(&recorder->child);
    }
    vec_free(&watched);
}

/* The host is told apart by a checksum of the id of its boot. */
static struct thread_event describe_host(const struct recorder *recorder) {
    char boot[64] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file && !fgets(boot, sizeof boot, file)) *boot = '\0';
    if (file) fclose(file);
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    int64_t now_ns = monotonic_ns();
    return (struct thread_event){now_ns,
                                 .type = ON_HOST,
                                 .object = crc32_z(0, (const uint8_t *)boot, sizeof boot),
                                 .other_ns = wall.tv_sec * INT64_C(1000000000) + wall.tv_nsec - now_ns,
                                 .amount = control_group_cores(OWN_CONTROL_GROUPS),
                                 .flags = (recorder->collector.shared->by_kernel ? HOST_HAS_SWITCHES : 0) |
                                          (recorder->collector.heard_library ? HOST_HAS_LIBRARY : 0) |
                                          (recorder->outlived ? HOST_WAS_OUTLIVED : 0)};
}

/* The names come first, so that a reader can go through the events once. */
static bool write_all(struct recorder *recorder, FILE *out) {
    struct event_sink sink = {write_event, out};
    int64_t lost = recorder->collector.shared->lost;
    fputs(EVENT_FILE_MAGIC, out);
    event_sink_put(sink, describe_host(recorder), slice_of(path_name(*recorder->options->command)));
    if (!stacks_name(&recorder->collector.stacks, sink)) return errno = ENOMEM, false;
    if (lost) event_sink_put(sink, (struct thread_event){.type = ON_LOST, .amount = lost}, (struct slice){0});
    rewind(recorder->events);
    for (size_t size;
         (size = fread(recorder->collector.room, 1, sizeof recorder->collector.room, recorder->events));)
        if (fwrite(recorder->collector.room, 1, size, out) < size) return false;
    return !ferror(recorder->events) && !fflush(out) && !ferror(out);
}

static bool run(struct recorder *recorder, FILE *out, struct record_result *result, struct error *error) {
    struct shared_events *shared = recorder->collector.shared;
    const char *allowed = getenv("LANEVIEW_PERF_EVENTS");
    shared->period_ns = recorder->options->period_ns;
    shared->all_arguments = recorder->options->all_arguments;
    shared->by_kernel = (!allowed || strcmp(allowed, "0")) &&
                        kernel_open(&recorder->kernel, recorder->child.pid, shared->period_ns);
    shared->magic = SEGMENT_MAGIC;
    if ((result->problem = child_start(&recorder->child)))
        return FAIL(error, "cannot run %s: %s", *recorder->options->command, strerror(result->problem));
    follow(recorder);
    struct shmid_ds users;
    recorder->outlived = !shmctl(recorder->segment, IPC_STAT, &users) && users.shm_nattch > 1;
    shared->stopped = result->ran = true;
    result->status = recorder->child.status;
    kernel_close(&recorder->kernel);
    if (!recorder->problem && !write_all(recorder, out)) recorder->problem = errno;
    return !recorder->problem || FAIL(error, "cannot write %s: %s; the command ran to its end, with status %d",
                                      recorder->options->output, strerror(recorder->problem), result->status);
}

bool record_command(const struct record_options *options, FILE *out, struct record_result *result,
                    struct error *error) {
    char library[PATH_MAX];
    struct recorder recorder = {options, .events = options->scratch};
    *result = (struct record_result){0};
    recorder.collector.kernel = &recorder.kernel;
    recorder.collector.sink = (struct event_sink){write_event, recorder.events};
    bool created = find_library(library, error) &&
                   (recorder.collector.shared = create_segment(&recorder.segment, error)) &&
                   child_create(&recorder.child, options->command, library, recorder.segment, error),
         recorded = created && run(&recorder, out, result, error);
    if (created) child_close(&recorder.child);
    if (recorder.collector.shared) shmdt(recorder.collector.shared);
    kernel_close(&recorder.kernel);
    collector_free(&recorder.collector);
    return recorded;
}
