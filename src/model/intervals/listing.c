#include "model/intervals/listing.h"

static bool next_start(const struct listing *listing, struct cursor *cursor, int64_t *start_ns) {
    struct interval interval;
    if (!cursor_find(cursor, listing->criteria, listing->end_ns, &interval)) return false;
    *start_ns = interval.span.start_ns;
    return true;
}

bool listing_start(struct listing *listing, const struct trace *trace, struct span window) {
    return listing_search(listing, trace, window, NULL);
}

bool listing_search(struct listing *listing, const struct trace *trace, struct span window,
                    const struct criteria *criteria) {
    *listing = (struct listing){window.end_ns, criteria};
    vec_each (lane, &trace->lane_order) {
        for (uint32_t row = 0; row < trace->lanes.at[*lane].row_count; row++) {
            struct cursor cursor = cursor_seek(trace, *lane, row, window.start_ns);
            struct timed_index entry = {0, listing->cursors.count};
            if (!next_start(listing, &cursor, &entry.time_ns)) continue;
            if (vec_push(&listing->cursors, cursor) && vec_push(&listing->heap, entry)) continue;
            listing_end(listing);
            return false;
        }
    }
    heap_build(&listing->heap);
    return true;
}

bool listing_next(struct listing *listing, struct item *item) {
    if (!listing->heap.count) return false;
    struct cursor *cursor = &listing->cursors.at[listing->heap.at[0].index];
    cursor_item(cursor, item);
    cursor_next(cursor);
    if (next_start(listing, cursor, &listing->heap.at[0].time_ns))
        heap_sink(&listing->heap);
    else
        heap_pop(&listing->heap);
    return true;
}

void listing_end(struct listing *listing) {
    vec_free(&listing->cursors);
    vec_free(&listing->heap);
}
