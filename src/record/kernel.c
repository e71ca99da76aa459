#include "record/kernel.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* An ordinary user may lock 512 KiB for each core, and more within `ulimit -l`. */
enum { STACK_BYTES = 32 << 10, LARGE_RING_BYTES = 2 << 20, SMALL_RING_BYTES = 512 << 10 };

static bool open_core(struct kernel_source *kernel, int pid, int core, size_t size) {
    int descriptor =
        (int)syscall(SYS_perf_event_open, &kernel->attributes, pid, core, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0) return errno == ENODEV && core; /* a core that is offline */
    if (!vec_push(&kernel->descriptors, (struct pollfd){descriptor, POLLIN})) return close(descriptor), false;
    void *page =
        vec_reserve(&kernel->buffers, kernel->buffers.count + 1)
            ? mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
            : MAP_FAILED;
    return page != MAP_FAILED && vec_push(&kernel->buffers, (struct kernel_buffer){page, size});
}

static bool open_cores(struct kernel_source *kernel, int pid, size_t size) {
    for (int core = 0; core < sysconf(_SC_NPROCESSORS_CONF); core++) {
        if (open_core(kernel, pid, core, size)) continue;
        kernel->refusal = errno;
        kernel_close(kernel);
        return false;
    }
    return true;
}

/* A container may have a time namespace, which the times of perf events do not heed. */
static int64_t namespace_ahead_ns(void) {
    char line[100] = "", *rest;
    FILE *file = fopen("/proc/self/timens_offsets", "re");
    if (file && !fgets(line, sizeof line, file)) *line = '\0'; /* the first is the monotonic clock's */
    if (file) fclose(file);
    int64_t seconds = strtoll(line + strcspn(line, " "), &rest, 10);
    return seconds * 1000000000 + strtoll(rest, NULL, 10);
}

/* Time in the kernel is sampled too where that is allowed, with the program's stack. */
bool kernel_open(struct kernel_source *kernel, int pid, int64_t period_ns) {
    *kernel =
        (struct kernel_source){{.type = PERF_TYPE_SOFTWARE,
                                .size = sizeof kernel->attributes,
                                .config = PERF_COUNT_SW_CPU_CLOCK,
                                .sample_period = (uint64_t)period_ns,
                                .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                               PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                                .disabled = 1,
                                .inherit = 1,
                                .exclude_hv = 1,
                                .mmap = 1,
                                .comm = 1,
                                .enable_on_exec = 1,
                                .task = 1,
                                .watermark = 1,
                                .sample_id_all = 1,
                                .comm_exec = 1,
                                .use_clockid = 1,
                                .context_switch = 1,
                                .wakeup_watermark = SMALL_RING_BYTES / 2,
                                .sample_regs_user = PERF_UNWIND_REGISTERS,
                                .sample_stack_user = STACK_BYTES,
                                .clockid = CLOCK_MONOTONIC},
                               .ahead_ns = namespace_ahead_ns()};
    for (int attempt = 0; attempt < 4; attempt++) {
        kernel->attributes.exclude_kernel = attempt >= 2;
        if (open_cores(kernel, pid, attempt % 2 ? SMALL_RING_BYTES : LARGE_RING_BYTES)) return true;
    }
    return false;
}

void kernel_close(struct kernel_source *kernel) {
    vec_each (buffer, &kernel->buffers)
        munmap(buffer->page, (size_t)getpagesize() + buffer->size);
    vec_each (descriptor, &kernel->descriptors)
        close(descriptor->fd);
    vec_free(&kernel->buffers);
    vec_free(&kernel->descriptors);
}

struct slice kernel_record(const struct kernel_buffer *buffer, uint64_t position, char *room) {
    const char *ring = (const char *)buffer->page + getpagesize();
    size_t offset = position % buffer->size, size = ((const struct perf_event_header *)(ring + offset))->size,
           first = buffer->size - offset;
    if (size <= first) return (struct slice){ring + offset, size};
    memcpy(mempcpy(room, ring + offset, first), ring, size - first);
    return (struct slice){room, size};
}

uint64_t kernel_end(const struct kernel_buffer *buffer) {
    return __atomic_load_n(&buffer->page->data_head, __ATOMIC_ACQUIRE);
}

void kernel_release(struct kernel_source *kernel) {
    vec_each (buffer, &kernel->buffers)
        __atomic_store_n(&buffer->page->data_tail, buffer->next, __ATOMIC_RELEASE);
}
