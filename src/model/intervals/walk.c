#include "model/intervals/walk.h"

#include "model/intervals/descent.h"
#include "model/storage.h"

struct walker {
    const struct kind *kinds;
    struct descent *descent; /* of a lane that nests; one of a single row is read straight from its blocks: */
    struct place place;
    struct span window; /* as stored */
    int64_t shift_ns;
};

bool walk_start(struct walk *walk, const struct trace *trace, uint32_t lane, struct span window) {
    uint32_t rows = trace->lanes.at[lane].row_count;
    struct walker *walker = walk->walker = rows ? malloc(sizeof *walker) : NULL;
    walk->next = walk->count = 0;
    if (!walker) return !rows;
    int64_t shift_ns = lane_shift_ns(trace, lane);
    *walker = (struct walker){
        .kinds = trace->kinds.at, .window = span_shift(window, -shift_ns), .shift_ns = shift_ns};
    if (rows == 1)
        walker->place = row_seek(stored_row(trace, lane, 0), walker->window.start_ns);
    else if (!(walker->descent = descent_start(trace, lane, window)))
        walk_end(walk);
    return walk->walker;
}

/* The intervals of a block that lies in the window need neither clipping nor a test each. */
static uint32_t fill_from_block(struct walker *walker, struct interval *restrict pieces) {
    struct place *place = &walker->place;
    const uint8_t *data = (const uint8_t *)place->at;
    const struct packed starts = place->at->columns[FIELD_START],
                        durations = place->at->columns[FIELD_DURATION], kinds = place->at->columns[FIELD_KIND];
    size_t end = min_size(place->at->count, place->index + WALK_BATCH);
    int64_t shift_ns = walker->shift_ns;
    uint32_t count = 0;
    for (size_t i = place->index; i < end; i++) {
        int64_t start_ns = packed_get(&starts, data, i) + shift_ns,
                duration_ns = packed_get(&durations, data, i);
        pieces[count] =
            (struct interval){{start_ns, start_ns + duration_ns}, (uint32_t)packed_get(&kinds, data, i)};
        count += duration_ns > 0;
    }
    place->index = end - 1;
    place_next(place);
    return count;
}

static uint32_t fill_flat(struct walker *walker, struct interval *restrict pieces) {
    struct span window = walker->window;
    struct place *place = &walker->place;
    uint32_t count = 0;
    while (!count && place_valid(place) && !row_mask(place->row, place->block) &&
           span_contains(window, row_level(place->row, 0)[place->block].span))
        count = fill_from_block(walker, pieces);
    if (count) return count;
    for (struct interval interval; count < WALK_BATCH && place_before(place, window.end_ns, &interval);
         place_next(place)) {
        pieces[count] =
            (struct interval){span_shift(span_clip(interval.span, window), walker->shift_ns), interval.kind};
        count += span_ns(pieces[count].span) > 0;
    }
    return count;
}

/* The time of a hidden interval does not fall to the one around it. */
static uint32_t fill_nested(struct walker *walker, struct interval *restrict pieces) {
    uint32_t count = 0;
    for (struct step step; count < WALK_BATCH && descent_next(walker->descent, &step);)
        if (step.type == STEP_STAY && !walker->kinds[step.interval.kind].hidden)
            pieces[count++] = step.interval;
    return count;
}

bool walk_refill(struct walk *walk) {
    struct walker *walker = walk->walker;
    walk->next = walk->count = 0;
    if (walker) walk->count = (walker->descent ? fill_nested : fill_flat)(walker, walk->batch);
    return walk->count;
}

void walk_end(struct walk *walk) {
    if (walk->walker) descent_end(walk->walker->descent);
    free(walk->walker);
    walk->walker = NULL;
}
