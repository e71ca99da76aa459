/* walk.h - two ways through the intervals of a window, in time order and counted from time zero. */
#ifndef LANEVIEW_MODEL_WALK_H
#define LANEVIEW_MODEL_WALK_H

#include "model/trace.h"

/* A walk gives what one lane is doing at each moment: its rows flattened so that the innermost interval
 * wins. The pieces do not overlap, are clipped to the window, and have a length. */
struct walk {
    const struct lane *lane;
    int64_t now_ns, end_ns; /* as stored */
    struct walk_row {
        struct cursor cursor;
        struct interval interval;
    } first, *rows; /* `rows` is NULL for a lane of one row */
};

/* False when out of memory; the walk is then empty. */
bool walk_start(struct walk *walk, const struct lane *lane, struct span window);
bool walk_next_nested(struct walk *walk, struct interval *piece);
void walk_end(struct walk *walk);

static inline bool walk_next(struct walk *walk, struct interval *piece) {
    if (walk->rows) return walk_next_nested(walk, piece);
    struct cursor *cursor = &walk->first.cursor;
    while (cursor->row && cursor_before(cursor, walk->end_ns, piece)) {
        cursor_next(cursor);
        piece->span =
            span_shift(span_clip(piece->span, (struct span){walk->now_ns, walk->end_ns}), walk->lane->shift_ns);
        if (span_ns(piece->span)) return true;
    }
    return false;
}

/* A listing gives every interval that overlaps the window, whole, from all lanes that are not hidden, by
 * start; equal starts go by lane and row. */
struct listing {
    const struct trace *trace;
    int64_t end_ns;
    VEC(struct listing_row) rows;
    keyed_vec heap;
};

struct listing_row {
    struct cursor cursor;
    uint32_t lane, row;
};

bool listing_start(struct listing *listing, const struct trace *trace, struct span window);
bool listing_next(struct listing *listing, struct item *item);
void listing_end(struct listing *listing);

#endif
