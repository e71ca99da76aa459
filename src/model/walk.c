#include "model/walk.h"

#include "model/storage.h"

/* Times are as stored. */
struct walker {
    const struct kind *kinds; /* set if some of the rows' intervals are of hidden kinds */
    int64_t now_ns, end_ns, shift_ns;
    size_t row_count;
    struct walked_row {
        struct place place;
        struct interval interval;
    } rows[];
};

static void load_interval(struct walked_row *row) {
    row->interval = place_valid(&row->place) ? place_interval(&row->place)
                                             : (struct interval){{INT64_MAX, INT64_MAX}, NO_ID};
}

bool walk_start(struct walk *walk, const struct trace *trace, uint32_t lane, struct span window) {
    const struct stored_lane *own = &trace->storage->lanes.at[lane],
                             *stored = own->unfiltered ? own->unfiltered : own;
    struct walker *walker = walk->walker = malloc(sizeof *walker + stored->rows.count * sizeof *walker->rows);
    walk->next = walk->count = 0;
    if (!walker) return false;
    int64_t shift_ns = lane_shift_ns(trace, lane);
    *walker = (struct walker){.kinds = own->unfiltered ? trace->kinds.at : NULL,
                              .now_ns = window.start_ns - shift_ns,
                              .end_ns = window.end_ns - shift_ns,
                              .shift_ns = shift_ns,
                              .row_count = stored->rows.count};
    for (size_t i = 0; i < walker->row_count; i++) {
        walker->rows[i].place = row_seek(stored->rows.at[i], walker->now_ns);
        load_interval(&walker->rows[i]);
    }
    return true;
}

static uint32_t fill_flat(struct walker *walker, struct interval *restrict pieces) {
    struct span window = {walker->now_ns, walker->end_ns};
    struct place place = walker->rows[0].place;
    uint32_t count = 0;
    for (struct interval interval; count < WALK_BATCH && place_before(&place, window.end_ns, &interval);
         place_next(&place)) {
        pieces[count] =
            (struct interval){span_shift(span_clip(interval.span, window), walker->shift_ns), interval.kind};
        count += span_ns(pieces[count].span) > 0;
    }
    walker->rows[0].place = place;
    return count;
}

static bool next_nested(struct walker *walker, struct interval *piece) {
    while (walker->now_ns < walker->end_ns) {
        int64_t now_ns = walker->now_ns, until_ns = walker->end_ns;
        for (size_t i = walker->row_count; i-- > 0;) {
            struct walked_row *row = &walker->rows[i];
            while (row->interval.span.end_ns <= now_ns ||
                   (!span_ns(row->interval.span) && row->interval.kind != NO_ID)) {
                place_next(&row->place);
                load_interval(row);
            }
            if (row->interval.span.start_ns > now_ns) {
                until_ns = min64(until_ns, row->interval.span.start_ns);
                continue;
            }
            walker->now_ns = until_ns = min64(until_ns, row->interval.span.end_ns);
            if (walker->kinds && walker->kinds[row->interval.kind].hidden) break;
            *piece = (struct interval){span_shift((struct span){now_ns, until_ns}, walker->shift_ns),
                                       row->interval.kind};
            return true;
        }
        walker->now_ns = until_ns;
    }
    return false;
}

bool walk_refill(struct walk *walk) {
    struct walker *walker = walk->walker;
    walk->next = walk->count = 0;
    if (!walker) return false;
    if (walker->row_count == 1)
        walk->count = fill_flat(walker, walk->batch);
    else
        while (walk->count < WALK_BATCH && next_nested(walker, &walk->batch[walk->count]))
            walk->count++;
    return walk->count;
}

void walk_end(struct walk *walk) {
    free(walk->walker);
    walk->walker = NULL;
}
