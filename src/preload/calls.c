#include "preload/calls.h"

enum {
    EVENT_COST_NS = 200000, /* of the budget, which grows with time */
    STACK_BYTE_COST_NS = 25,
    MOST_BUDGET_NS = 200000000,
    LONG_CALL_NS = 100000,
    WATCHED_TAKINGS = 64,
    THINNED_AT_ONCE = 4096
};

static THREAD_LOCAL struct open_call {
    const char *name; /* NULL outside any */
    uint32_t pid;
    enum call_sort sort;
    uint64_t object;
    uintptr_t frame;
    int64_t start_ns;
    bool written;
} call;

static THREAD_LOCAL int64_t spent_until_ns, thinned, thinned_ns;
static THREAD_LOCAL uint32_t written_calls;

static bool spend(int64_t time_ns) {
    if (spent_until_ns > time_ns) return false;
    spent_until_ns =
        (spent_until_ns > time_ns - MOST_BUDGET_NS ? spent_until_ns : time_ns - MOST_BUDGET_NS) + EVENT_COST_NS;
    return true;
}

static void write_entry(struct thread_event *event) {
    struct stack_copy registers = {0};
    for (size_t i = 0; call.name[i] && i + 1 < CALL_NAME_BYTES; i++)
        registers.call[i] = call.name[i];
    event->type = ON_ENTER;
    event->sort = (uint8_t)call.sort;
    event->object = call.object;
    event->other_ns = call.start_ns;
    spent_until_ns += (int64_t)event_write_stack(event, &registers) * STACK_BYTE_COST_NS;
    call.written = true;
}

/* A longjmp or an exception may have left a call, which shows when the next is no deeper in the stack. */
static bool begin(const char *name, enum call_sort sort, uint64_t object, uintptr_t frame) {
    if (call.name && call.pid == writer.pid) {
        if (frame < call.frame || call.frame == UINTPTR_MAX) return false;
        call_end((struct call_outcome){.failed = true});
    }
    call = (struct open_call){name, writer.pid, sort, object, frame, now_ns()};
    if (object) {
        POKE(sync_object_of(object)->first.object, 0);
        sync_object_of(object)->waiters++;
    }
    if (sort == CALL_FILE || !spend(call.start_ns)) return true;
    struct thread_event event = {0};
    event_read_clock(&event);
    write_entry(&event);
    return true;
}

__attribute__((noinline)) bool call_begin(const char *name, enum call_sort sort, uint64_t object) {
    return begin(name, sort, object, (uintptr_t)__builtin_frame_address(0));
}

bool call_begin_detached(const char *name, enum call_sort sort, uint64_t object) {
    return !(call.name && call.pid == writer.pid) && begin(name, sort, object, UINTPTR_MAX);
}

static void write_thinned(void) {
    if (thinned)
        event_write(&(struct thread_event){.type = ON_THINNED, .amount = thinned, .other_ns = thinned_ns},
                    NULL);
    thinned = thinned_ns = 0;
}

static void find_waker(struct thread_event *event, bool by_first) {
    const struct sync_object *entry = sync_object_of(event->object);
    const struct waker_mark *mark =
        by_first && PEEK(entry->first.object) == event->object ? &entry->first : &entry->last;
    if (PEEK(mark->object) != event->object) return;
    event->other_tid = PEEK(mark->tid);
    event->other_ns = PEEK(mark->time_ns);
}

static int64_t write_leaving(struct call_outcome outcome) {
    struct thread_event event = {.type = ON_LEAVE,
                                 .object = outcome.object ? outcome.object : call.object,
                                 .amount = outcome.child,
                                 .flags = (outcome.failed ? EVENT_FAILED : 0) |
                                          (outcome.for_task ? EVENT_FOR_TASK : 0)};
    if (event.object && !outcome.failed) find_waker(&event, outcome.by_first);
    event_read_clock(&event);
    if (!call.written && call_may_work(call.sort) && !(event.flags & EVENT_SLEPT))
        event.type = ON_CLOCK;
    else if (!call.written)
        write_entry(&(struct thread_event){event.time_ns - 1, {NO_CLOCK}});
    event_write(&event, NULL);
    write_thinned();
    written_calls++;
    if (!(written_calls & (written_calls - 1))) thread_note_name();
    return event.time_ns;
}

int64_t call_end(struct call_outcome outcome) {
    if (!call.name || call.pid != writer.pid) return 0;
    int64_t end_ns = call.written ? 0 : now_ns();
    if (call.written || end_ns - call.start_ns >= LONG_CALL_NS) {
        end_ns = write_leaving(outcome);
    } else if (!call_may_work(call.sort)) {
        thinned_ns += end_ns - call.start_ns;
        if (++thinned == THINNED_AT_ONCE) write_thinned();
    }
    if (call.object) sync_object_of(call.object)->waiters--;
    call.name = NULL;
    return end_ns;
}

void call_note_take(bool got_one) {
    static THREAD_LOCAL bool noted;
    if (!thread_is_recorded()) return;
    int64_t time_ns = now_ns();
    bool notes = got_one ? spend(time_ns) : noted;
    if (notes) event_write(&(struct thread_event){time_ns, .type = ON_TAKE}, NULL);
    noted = got_one && (noted || notes);
}

void lock_note_taken(uint64_t object, int64_t time_ns) {
    struct sync_object *entry = sync_object_of(object);
    unsigned watched = PEEK(entry->watched);
    POKE(entry->watched, time_ns ? WATCHED_TAKINGS : watched - (watched > 0));
    mark_set(&entry->holder, object, time_ns ? time_ns : now_ns());
}

void lock_note_release(uint64_t object) {
    struct sync_object *entry = sync_object_of(object);
    struct thread_event event = {now_ns(), .object = object, .type = ON_RELEASE};
    if (PEEK(entry->holder.object) == object && PEEK(entry->holder.tid) == writer.tid) {
        event.other_ns = PEEK(entry->holder.time_ns);
        POKE(entry->holder.object, 0);
    }
    if (event.other_ns && spend(event.time_ns)) event_write(&event, NULL);
    mark_waker(object, event.time_ns);
}
