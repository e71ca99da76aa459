#include "model/intervals/descent.h"

#include "model/storage.h"

struct descent {
    int64_t now_ns, end_ns, shift_ns;
    size_t row_count, depth;
    struct interval *stack; /* an entry for each row */
    uint32_t *tags;         /* likewise */
    timed_index_vec
        heap; /* the rows by their next start, for a lane whose intervals cross; else without storage */
    struct upcoming {
        struct place place;
        struct interval interval; /* starts at INT64_MAX if the row has no more in the window */
    } rows[];
};

static inline void load(const struct descent *descent, struct upcoming *row) {
    if (place_before(&row->place, descent->end_ns - descent->shift_ns, &row->interval))
        row->interval.span = span_shift(row->interval.span, descent->shift_ns);
    else
        row->interval.span = (struct span){INT64_MAX, INT64_MAX};
}

/* Of equal starts, the one on the upper row is the outer. */
static struct timed_index heap_entry(const struct descent *descent, size_t row) {
    return (struct timed_index){descent->rows[row].interval.span.start_ns, row};
}

struct descent *descent_start(const struct trace *trace, uint32_t lane, struct span window) {
    const struct stored_lane *own = &trace->storage->lanes.at[lane],
                             *stored = own->unfiltered ? own->unfiltered : own;
    size_t count = stored->rows.count;
    struct descent *descent = malloc(
        sizeof *descent + count * (sizeof *descent->rows + sizeof *descent->stack + sizeof *descent->tags));
    if (!descent) return NULL;
    descent->now_ns = window.start_ns;
    descent->end_ns = window.end_ns;
    descent->shift_ns = lane_shift_ns(trace, lane);
    descent->row_count = count;
    descent->stack = (struct interval *)(descent->rows + count);
    descent->tags = memset(descent->stack + count, 0, count * sizeof *descent->tags);
    descent->depth = 0;
    descent->heap = (timed_index_vec){0};
    for (size_t i = 0; i < count; i++) {
        descent->rows[i].place = row_seek(stored->rows.at[i], window.start_ns - descent->shift_ns);
        load(descent, &descent->rows[i]);
        if (!trace->lanes.at[lane].crossed || vec_push(&descent->heap, heap_entry(descent, i))) continue;
        descent_end(descent);
        return NULL;
    }
    heap_build(&descent->heap);
    return descent;
}

void descent_end(struct descent *descent) {
    if (descent) vec_free(&descent->heap);
    free(descent);
}

/* Where intervals nest, the next to start inside the innermost is on the row below it. NULL if there is no such
 * row. */
static inline struct upcoming *next_row(struct descent *descent) {
    size_t row = descent->heap.count ? descent->heap.at[0].index : descent->depth;
    return row < descent->row_count ? &descent->rows[row] : NULL;
}

/* Crossing leaves intervals that are over beneath the innermost; they go when the stack is full. */
static void drop_ended(struct descent *descent, int64_t time_ns) {
    size_t kept = 0;
    for (size_t i = 0; i < descent->depth; i++)
        if (descent->stack[i].span.end_ns > time_ns) {
            descent->tags[kept] = descent->tags[i];
            descent->stack[kept++] = descent->stack[i];
        }
    descent->depth = min_size(kept, descent->row_count - 1);
}

static inline void enter(struct descent *descent, struct upcoming *row, struct step *step) {
    *step = (struct step){STEP_ENTER, row->interval};
    if (descent->depth == descent->row_count) drop_ended(descent, row->interval.span.start_ns);
    descent->stack[descent->depth++] = row->interval;
    place_next(&row->place);
    load(descent, row);
    if (!descent->heap.count) return;
    descent->heap.at[0] = heap_entry(descent, descent->heap.at[0].index);
    heap_sink(&descent->heap);
}

bool descent_next(struct descent *descent, struct step *step) {
    for (;;) {
        struct upcoming *row = next_row(descent);
        int64_t next_ns = row ? row->interval.span.start_ns : INT64_MAX;
        if (descent->depth) {
            struct interval top = descent->stack[descent->depth - 1];
            int64_t until_ns = min64(min64(top.span.end_ns, next_ns), descent->end_ns);
            if (until_ns > descent->now_ns) {
                *step = (struct step){STEP_STAY, {{descent->now_ns, until_ns}, top.kind}};
                descent->now_ns = until_ns;
                return true;
            }
            if (next_ns >= top.span.end_ns) {
                descent->depth--;
                continue;
            }
        }
        if (!row || next_ns == INT64_MAX) return false;
        descent->now_ns = max64(descent->now_ns, next_ns);
        enter(descent, row, step);
        return true;
    }
}

const struct interval *descent_stack(const struct descent *descent, size_t *depth) {
    *depth = descent->depth;
    return descent->stack;
}

uint32_t *descent_tags(const struct descent *descent) {
    return descent->tags;
}
