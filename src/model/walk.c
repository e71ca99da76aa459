#include "model/walk.h"

#include "model/descent.h"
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

static uint32_t fill_flat(struct walker *walker, struct interval *restrict pieces) {
    struct span window = walker->window;
    struct place place = walker->place;
    uint32_t count = 0;
    for (struct interval interval; count < WALK_BATCH && place_before(&place, window.end_ns, &interval);
         place_next(&place)) {
        pieces[count] =
            (struct interval){span_shift(span_clip(interval.span, window), walker->shift_ns), interval.kind};
        count += span_ns(pieces[count].span) > 0;
    }
    walker->place = place;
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
