/* marks.h - how a thread that ends a wait makes itself known to the one that waits: see struct sync_object. */
#ifndef LANEVIEW_PRELOAD_MARKS_H
#define LANEVIEW_PRELOAD_MARKS_H

#include "preload/events.h"

/* An address names an object within its process, unless processes share it. */
static inline uint64_t object_at(const volatile void *address, bool process_shared) {
    return (uintptr_t)address | (process_shared ? 0 : (uint64_t)writer.pid << OBJECT_ADDRESS_BITS);
}

static inline struct sync_object *sync_object_of(uint64_t object) {
    return &shared->objects[(object * UINT64_C(0x9E3779B97F4A7C15) >> 40) % SYNC_OBJECTS];
}

#define PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define POKE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

static inline void mark_set(struct waker_mark *mark, uint64_t object, int64_t time_ns) {
    POKE(mark->object, object);
    POKE(mark->tid, writer.tid);
    POKE(mark->time_ns, time_ns);
}

/* Call it before the act that may wake a thread. */
static inline void mark_waker(uint64_t object, int64_t time_ns) {
    struct sync_object *entry = sync_object_of(object);
    if (PEEK(entry->first.object) != object) mark_set(&entry->first, object, time_ns);
    mark_set(&entry->last, object, time_ns);
}

#endif
