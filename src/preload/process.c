#include "preload/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "preload/environment.h"
#include "preload/marks.h"
#include "preload/sampling.h"

enum { PAGE_BYTES = 4096, NAME_BYTES = 240, MOST_MAIN_STACK_BYTES = 128 << 20, THREAD_NAME_BYTES = 16 };

extern void *
    __libc_stack_end; /* NOLINT(bugprone-reserved-identifier): the arguments and the environment lie above it */

const volatile uint32_t *recorded_pid;
static volatile uint32_t *pid_page;
static pthread_key_t end_key;
static THREAD_LOCAL bool has_ended;
static THREAD_LOCAL char known_name[THREAD_NAME_BYTES];

/* Calls `take` for each piece of the file that ends in that byte, unless it is longer than a page. */
static void read_pieces(const char *path, char end, void (*take)(void *context, char *piece), void *context) {
    char buffer[PAGE_BYTES];
    long descriptor = system_call(SYS_open, (long)path, O_RDONLY | O_CLOEXEC, 0, 0), size = 0;
    if (descriptor < 0) return;
    for (long got;
         (got = system_call(SYS_read, descriptor, (long)(buffer + size), PAGE_BYTES - size, 0)) > 0;) {
        char *piece = buffer;
        size += got;
        for (char *stop; (stop = memchr(piece, end, (size_t)(buffer + size - piece))); piece = stop + 1) {
            *stop = '\0';
            take(context, piece);
        }
        memmove(buffer, piece, (size_t)(size -= piece - buffer));
    }
    system_call(SYS_close, descriptor, 0, 0, 0);
}

static void note_mapping(void *context, char *line) {
    (void)context;
    const char *rights = strchr(line, ' ');
    if (rights && rights[3] == 'x') event_write(&(struct thread_event){.type = ON_MAPPING}, line);
}

static bool is_own_process(void) {
    return shared && writer.pid == system_call(SYS_getpid, 0, 0, 0, 0);
}

void process_note_mappings(void) {
    if (is_own_process() && !shared->by_kernel) read_pieces("/proc/self/maps", '\n', note_mapping, NULL);
}

/* Arguments that are no files may be secrets. */
static void add_to_name(void *context, char *argument) {
    char *name = context;
    struct stat status = {0};
    bool is_file = !system_call(SYS_stat, (long)argument, (long)&status, 0, 0) && S_ISREG(status.st_mode);
    if (*name && !is_file && !shared->all_arguments) return;
    /* Some launchers put a whole command line in the first. */
    if (!*name && !is_file) argument[strcspn(argument, " ")] = '\0';
    const char *slash = strrchr(argument, '/'),
               *word = slash && (!*name || !shared->all_arguments) ? slash + 1 : argument;
    if (!*name && !*word) word = "process";
    size_t length = strlen(name), size = strlen(word);
    if (length + size + 2 > NAME_BYTES) return;
    if (length) name[length++] = ' ';
    memcpy(name + length, word, size + 1);
}

void thread_note_name(void) {
    char name[THREAD_NAME_BYTES] = "";
    if (shared->by_kernel || system_call(SYS_prctl, PR_GET_NAME, (long)name, 0, 0) || !strcmp(name, known_name))
        return;
    memcpy(known_name, name, sizeof name);
    event_write(&(struct thread_event){.type = ON_NAME}, name);
}

static void begin(struct thread_event *event, const char *name, bool masks_samples) {
    writer = (struct event_writer){*recorded_pid, (uint32_t)system_call(SYS_gettid, 0, 0, 0, 0),
                                   .stack_low = writer.stack_low, .stack_top = writer.stack_top};
    event_read_clock(event);
    event_write(event, name);
    sampling_begin_thread(masks_samples);
}

static void end_thread(void *value) {
    (void)value;
    if (!thread_is_recorded()) return;
    sampling_end_thread();
    thread_note_name();
    struct thread_event event = {.type = ON_END};
    event_read_clock(&event);
    event_write(&event, NULL);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pthread_t is an address */
    mark_waker(object_at((const void *)pthread_self(), false), event.time_ns);
    event_release_chunk();
    writer.pid = 0;
    has_ended = true;
}

/* Without a name, it is the child of a fork. */
static void begin_process(const char *name, uint32_t creator) {
    uint64_t cores[16] = {0};
    struct thread_event event = {
        .type = ON_PROCESS, .other_tid = creator ? creator : (uint32_t)system_call(SYS_getppid, 0, 0, 0, 0)};
    system_call(SYS_sched_getaffinity, 0, sizeof cores, (long)cores, 0);
    event.object = cores[0];
    for (size_t i = 0; i < sizeof cores / sizeof *cores; i++)
        event.amount += __builtin_popcountll(cores[i]);
    *pid_page = (uint32_t)system_call(SYS_getpid, 0, 0, 0, 0);
    begin(&event, name, sampling_is_masked());
    process_note_mappings();
}

void thread_begin(struct thread_event event, bool masks_samples) {
    event.type = ON_THREAD;
    begin(&event, NULL, masks_samples);
    pthread_setspecific(end_key, &end_key);
}

bool thread_adopt(void) {
    if (has_ended || shared->stopped) return false;
    if (*recorded_pid)
        thread_begin((struct thread_event){0}, false);
    else
        begin_process(NULL, writer.tid);
    return true;
}

static struct shared_events *attach(const char *id) {
    struct shmid_ds status;
    int number = (int)strtol(id, NULL, 10);
    if (shmctl(number, IPC_STAT, &status) || status.shm_segsz != sizeof *shared) return NULL;
    struct shared_events *segment = shmat(number, NULL, 0);
    if (segment == MAP_FAILED) return NULL;
    madvise(segment, sizeof *segment, MADV_DONTDUMP);
    return segment->magic == SEGMENT_MAGIC ? segment : NULL;
}

__attribute__((constructor)) void process_join(void) {
    static bool tried;
    if (tried) return;
    tried = true;
    int saved = errno;
    real_find_all();
    const char *id = environment_take();
    struct shared_events *segment = id ? attach(id) : NULL;
    void *page = segment ? mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                         : MAP_FAILED;
    struct rlimit limit;
    if (page != MAP_FAILED && !madvise(page, PAGE_BYTES, MADV_WIPEONFORK) &&
        !pthread_key_create(&end_key, end_thread) && !getrlimit(RLIMIT_STACK, &limit)) {
        char name[NAME_BYTES] = "";
        recorded_pid = pid_page = page;
        writer.stack_top = (uintptr_t)__libc_stack_end;
        writer.stack_low = writer.stack_top -
                           (limit.rlim_cur < MOST_MAIN_STACK_BYTES ? limit.rlim_cur : MOST_MAIN_STACK_BYTES);
        writer.busy = true;
        shared = segment;
        read_pieces("/proc/self/cmdline", '\0', add_to_name, name);
        sampling_prepare_process();
        begin_process(name, 0);
        system_call(SYS_prctl, PR_GET_NAME, (long)known_name, 0, 0);
        pthread_setspecific(end_key, &end_key);
    }
    errno = saved;
}

static void note_last(enum thread_event_type type) {
    if (!is_own_process()) return;
    process_note_mappings();
    struct thread_event event = {.type = (uint8_t)type};
    event_read_clock(&event);
    event_write(&event, NULL);
    event_release_chunk();
}

__attribute__((destructor)) void process_note_exit(void) {
    note_last(ON_EXIT);
}

void process_note_exec(void) {
    note_last(ON_CLOCK);
}

/* AddressSanitizer would refuse to start behind a preloaded library. */
EXPORTED const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
const char *__asan_default_options(void) {         /* NOLINT(bugprone-reserved-identifier) */
    return "verify_asan_link_order=0";
}
