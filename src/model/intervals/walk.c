#include "model/intervals/walk.h"

#include "model/intervals/descent.h"
#include "model/storage.h"

/* What is read ahead, short of a whole block. */
enum { FEW = 32 };

struct walker {
    const struct kind *kinds;
    struct descent *descent; /* of a lane that nests; one of a single row is read straight from its blocks: */
    struct place place;
    struct span window; /* as stored */
    int64_t shift_ns;
    struct interval batch[BLOCK_INTERVALS];
};

bool walk_start(struct walk *walk, const struct trace *trace, uint32_t lane, struct span window) {
    uint32_t rows = trace->lanes.at[lane].row_count;
    struct walker *walker = walk->walker = rows ? malloc(sizeof *walker) : NULL;
    walk->next = walk->end = NULL;
    if (!walker) return !rows;
    int64_t shift_ns = lane_shift_ns(trace, lane);
    walker->kinds = trace->kinds.at;
    walker->descent = NULL;
    walker->window = span_shift(window, -shift_ns);
    walker->shift_ns = shift_ns;
    if (rows == 1)
        walker->place = row_seek(stored_row(trace, lane, 0), walker->window.start_ns);
    else if (!(walker->descent = descent_start(trace, lane, window)))
        walk_end(walk);
    return walk->walker;
}

/* The intervals of a block that lies in the window need neither clipping nor a test each. */
static uint32_t fill_from_block(struct walker *walker, struct interval *restrict pieces) {
    struct place *place = &walker->place;
    int64_t starts[BLOCK_INTERVALS], durations[BLOCK_INTERVALS], kinds[BLOCK_INTERVALS],
        shift_ns = walker->shift_ns;
    size_t end = place->at->count;
    uint32_t count = 0;
    block_column(place->at, FIELD_START, starts);
    block_column(place->at, FIELD_DURATION, durations);
    block_column(place->at, FIELD_KIND, kinds);
    for (size_t i = place->index; i < end; i++) {
        pieces[count] =
            (struct interval){{starts[i] + shift_ns, starts[i] + shift_ns + durations[i]}, (uint32_t)kinds[i]};
        count += durations[i] > 0;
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
    for (struct interval interval; count < FEW && place_before(place, window.end_ns, &interval);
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
    for (struct step step; count < FEW && descent_next(walker->descent, &step);)
        if (step.type == STEP_STAY && !walker->kinds[step.interval.kind].hidden)
            pieces[count++] = step.interval;
    return count;
}

bool walk_refill(struct walk *walk) {
    struct walker *walker = walk->walker;
    if (!walker) return false;
    walk->next = walker->batch;
    walk->end = walker->batch + (walker->descent ? fill_nested : fill_flat)(walker, walker->batch);
    return walk->next < walk->end;
}

void walk_end(struct walk *walk) {
    if (walk->walker) descent_end(walk->walker->descent);
    free(walk->walker);
    *walk = (struct walk){NULL};
}
