/* runs.h - strips of columns as rectangles, for painters of vectors. Their number follows the pixels. */
#ifndef LANEVIEW_DRAW_RUNS_H
#define LANEVIEW_DRAW_RUNS_H

#include "base/sort.h"
#include "draw/list.h"

struct colour_run {
    int64_t colour;
    int16_t x, y, width, height;
};

typedef VEC(struct colour_run) colour_run_vec;

/* Gathers the strips from command *index on, and moves that to the last of them. Each run of equal
 * columns becomes an item, and they are sorted by colour. False when out of memory. */
bool runs_gather(const struct draw_list *list, size_t *index, colour_run_vec *runs);

static inline struct box run_box(struct colour_run run) {
    return (struct box){run.x, run.y, run.width, run.height};
}

#endif
