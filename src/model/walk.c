#include "model/walk.h"

static void load_interval(struct walk_row *row) {
    row->interval = cursor_valid(&row->cursor) ? cursor_interval(&row->cursor)
                                               : (struct interval){{INT64_MAX, INT64_MAX}, NO_ID};
}

bool walk_start(struct walk *walk, const struct lane *lane, struct span window) {
    *walk = (struct walk){
        .lane = lane, .now_ns = window.start_ns - lane->shift_ns, .end_ns = window.end_ns - lane->shift_ns};
    if (lane->rows.count > 1 && !(walk->rows = malloc(lane->rows.count * sizeof *walk->rows))) return false;
    for (size_t i = 0; i < lane->rows.count; i++) {
        struct walk_row *row = walk->rows ? &walk->rows[i] : &walk->first;
        row->cursor = row_seek((lane->unfiltered ? lane->unfiltered : lane)->rows.at[i], walk->now_ns);
        load_interval(row);
    }
    return true;
}

bool walk_next_nested(struct walk *walk, struct interval *piece) {
    while (walk->now_ns < walk->end_ns) {
        int64_t now_ns = walk->now_ns, until_ns = walk->end_ns;
        for (size_t i = walk->lane->rows.count; i-- > 0;) {
            struct walk_row *row = &walk->rows[i];
            while (row->interval.span.end_ns <= now_ns ||
                   (!span_ns(row->interval.span) && row->interval.kind != NO_ID)) {
                cursor_next(&row->cursor);
                load_interval(row);
            }
            if (row->interval.span.start_ns > now_ns) {
                until_ns = min64(until_ns, row->interval.span.start_ns);
                continue;
            }
            walk->now_ns = until_ns = min64(until_ns, row->interval.span.end_ns);
            if (walk->lane->unfiltered && walk->lane->kinds[row->interval.kind].hidden) break;
            *piece = (struct interval){span_shift((struct span){now_ns, walk->now_ns}, walk->lane->shift_ns),
                                       row->interval.kind};
            return true;
        }
        walk->now_ns = until_ns;
    }
    return false;
}

void walk_end(struct walk *walk) {
    free(walk->rows);
    walk->rows = NULL;
}

static bool next_start(const struct listing *listing, const struct listing_row *row, int64_t *start_ns) {
    int64_t shift_ns = listing->trace->lanes.at[row->lane].shift_ns;
    struct interval interval;
    if (!cursor_before(&row->cursor, listing->end_ns - shift_ns, &interval)) return false;
    *start_ns = interval.span.start_ns + shift_ns;
    return true;
}

bool listing_start(struct listing *listing, const struct trace *trace, struct span window) {
    *listing = (struct listing){.trace = trace, .end_ns = window.end_ns};
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        for (uint32_t i = 0; i < lane->rows.count; i++) {
            struct listing_row row = {row_seek(lane->rows.at[i], window.start_ns - lane->shift_ns), *id, i};
            struct keyed entry = {0, listing->rows.count};
            if (!next_start(listing, &row, &entry.key)) continue;
            if (vec_push(&listing->rows, row) && vec_push(&listing->heap, entry)) continue;
            listing_end(listing);
            return false;
        }
    }
    heap_build(&listing->heap);
    return true;
}

bool listing_next(struct listing *listing, struct item *item) {
    if (!listing->heap.count) return false;
    struct listing_row *row = &listing->rows.at[listing->heap.at[0].value];
    *item = trace_item(listing->trace, row->lane, row->row, &row->cursor);
    cursor_next(&row->cursor);
    if (next_start(listing, row, &listing->heap.at[0].key))
        heap_sink(&listing->heap);
    else
        heap_pop(&listing->heap);
    return true;
}

void listing_end(struct listing *listing) {
    vec_free(&listing->rows);
    vec_free(&listing->heap);
}
