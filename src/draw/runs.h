/* runs.h - strips of columns as rectangles, for painters of vectors. Their number follows the pixels. */
#ifndef LANEVIEW_DRAW_RUNS_H
#define LANEVIEW_DRAW_RUNS_H

#include "base/sort.h"
#include "draw/list.h"

/* Gathers the strips from command *index on, and moves that to the last of them. Each run of equal
 * columns becomes an item with the colour as its key; they are sorted by it. False when out of memory. */
bool runs_gather(const struct draw_list *list, size_t *index, keyed_vec *runs);

struct box run_box(struct keyed run);

#endif
