#include "read/perf/queue.h"

#include "base/bytes.h"

enum { SIZE_OFFSET = 6 };

bool record_queue_add(struct record_queue *queue, int64_t time_ns, struct slice record) {
    struct timed_index entry = {time_ns, queue->bytes.count};
    queue->newest_ns = max64(queue->newest_ns, time_ns);
    return vec_append(&queue->bytes, record.at, record.size) && vec_push(&queue->order, entry);
}

bool record_queue_flush(struct record_queue *queue, bool all, void (*take)(void *context, struct slice record),
                        void *context) {
    size_t kept = 0;
    if (!sort_pairs(queue->order.at, queue->order.count) ||
        !vec_reserve(&queue->spare, all ? 0 : queue->bytes.count))
        return false;
    queue->spare.count = 0;
    vec_each (entry, &queue->order) {
        const char *bytes = queue->bytes.at + entry->index;
        struct slice record = {bytes, load32(bytes + SIZE_OFFSET - 2) >> 16};
        if (all || entry->time_ns <= queue->settled_ns) {
            take(context, record);
            continue;
        }
        queue->order.at[kept++] = (struct timed_index){entry->time_ns, queue->spare.count};
        memcpy(queue->spare.at + queue->spare.count, record.at, record.size);
        queue->spare.count += record.size;
    }
    char_vec emptied = queue->bytes;
    queue->bytes = queue->spare;
    queue->spare = emptied;
    queue->order.count = kept;
    queue->settled_ns = queue->newest_ns;
    return true;
}

void record_queue_free(struct record_queue *queue) {
    vec_free(&queue->bytes);
    vec_free(&queue->spare);
    vec_free(&queue->order);
}
