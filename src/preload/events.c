#include "preload/events.h"

#include <string.h>
#include <sys/resource.h>

enum { OFF_CORE_NS = 20000 }; /* less is within the clocks' error */

struct shared_events *shared;
THREAD_LOCAL struct event_writer writer;

void event_read_clock(struct thread_event *event) {
    struct timespec cpu = {0};
    system_call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, (long)&cpu, 0, 0);
    event->time_ns = now_ns();
    event->cpu_ns = cpu.tv_sec * INT64_C(1000000000) + cpu.tv_nsec;
    bool was_off = event->time_ns - writer.clock_ns > event->cpu_ns - writer.cpu_ns + OFF_CORE_NS;
    writer.clock_ns = event->time_ns;
    writer.cpu_ns = event->cpu_ns;
    struct rusage usage = {0};
    if (!was_off || system_call(SYS_getrusage, RUSAGE_THREAD, (long)&usage, 0, 0)) return;
    if (usage.ru_nvcsw != writer.sleeps) event->flags |= EVENT_SLEPT;
    if (usage.ru_nivcsw != writer.preemptions) event->flags |= EVENT_PREEMPTED;
    writer.sleeps = usage.ru_nvcsw;
    writer.preemptions = usage.ru_nivcsw;
}

void event_release_chunk(void) {
    bool was_busy = writer.busy;
    writer.busy = true;
    if (writer.chunk) shared->heads[writer.chunk - 1].state = CHUNK_FULL;
    writer.chunk = 0;
    writer.busy = was_busy;
}

/* The first that is free, so that few pages are ever touched. */
static bool take_chunk(void) {
    event_release_chunk();
    for (unsigned i = 0; i < CHUNKS && !shared->stopped; i++) {
        struct chunk_head *head = &shared->heads[i];
        unsigned state = CHUNK_FREE, used = shared->used_chunks;
        if (atomic_load_explicit(&head->state, memory_order_relaxed) ||
            !atomic_compare_exchange_strong(&head->state, &state, CHUNK_TAKEN))
            continue;
        head->pid = writer.pid;
        while (used <= i && !atomic_compare_exchange_weak(&shared->used_chunks, &used, i + 1))
            continue;
        writer.chunk = i + 1;
        return true;
    }
    shared->lost++;
    return false;
}

/* A stack has poisoned gaps in a program that is built with a sanitiser, whose memcpy would object. */
static char *copy(char *to, const void *from, size_t size) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
    return to;
}

/* A thread's events have rising times, by which the recorder puts them in order. */
static void append(struct thread_event *event, const void *first, size_t first_size, const void *second,
                   size_t second_size) {
    if (writer.busy) return;
    writer.busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (!event->time_ns) event->time_ns = now_ns();
    writer.last_ns = event->time_ns = event->time_ns > writer.last_ns ? event->time_ns : writer.last_ns + 1;
    event->pid = writer.pid;
    event->tid = writer.tid;
    event->size = (uint32_t)(first_size + second_size + 7) / 8 * 8;
    size_t size = sizeof *event + event->size;
    if ((writer.chunk && shared->heads[writer.chunk - 1].size + size <= CHUNK_BYTES) || take_chunk()) {
        struct chunk_head *head = &shared->heads[writer.chunk - 1];
        unsigned used = atomic_load_explicit(&head->size, memory_order_relaxed);
        struct thread_event *place = (struct thread_event *)(shared->chunks[writer.chunk - 1] + used);
        ((uint64_t *)place)[size / 8 - 1] = 0;
        *place = *event;
        if (first_size) copy(copy((char *)(place + 1), first, first_size), second, second_size);
        atomic_store_explicit(&head->size, used + (unsigned)size, memory_order_release);
    }
    atomic_signal_fence(memory_order_seq_cst);
    writer.busy = false;
}

void event_write(struct thread_event *event, const char *text) {
    append(event, text, text ? strlen(text) + 1 : 0, NULL, 0);
}

/* Of a stack that is not the thread's own, such as a coroutine's, the end is not known, and nothing is copied.
 */
__attribute__((noinline)) size_t event_write_stack(struct thread_event *event, struct stack_copy *registers) {
    if (!registers->sp)
        __asm__ volatile(
            "mov %%rbp, 16(%0); mov %%rbx, 24(%0); mov %%rsp, 8(%0); lea 0(%%rip), %%rax; mov %%rax, (%0)"
            :
            : "c"(registers)
            : "rax", "memory");
    bool own = registers->sp >= writer.stack_low && registers->sp < writer.stack_top;
    size_t size = own ? writer.stack_top - registers->sp : 0;
    if (!own || size > MOST_STACK_BYTES) event->flags |= EVENT_TRUNCATED;
    if (size > MOST_STACK_BYTES) size = MOST_STACK_BYTES;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    append(event, registers, sizeof *registers, (const void *)registers->sp, size);
    __asm__ volatile("" : : : "memory"); /* so that this frame is still there during the copy */
    return size;
}
