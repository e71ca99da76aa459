/* cells.h - what a row holds in each pixel column. The cost follows the columns, not the intervals: the
 * index is entered only where one of its nodes does not fit into a column. */
#ifndef LANEVIEW_MODEL_INTERVALS_CELLS_H
#define LANEVIEW_MODEL_INTERVALS_CELLS_H

#include "model/trace.h"

enum {
    CELL_ACTIVE = 1, /* something narrower than a bar is here, however short */
    CELL_SOLID = 2,  /* a bar covers at least half of the column; `kind` is the bar's */
    CELL_SEAM = 4,   /* that bar starts here, right after another */
};

struct cell {
    float cover; /* the share of the column that intervals cover, summed over the rows added */
    float lead;
    uint32_t kind; /* the one with most of the cover, wherever one has more than half */
    uint32_t flags;
};

/* How long an interval is, beside the mean of its kind. */
enum length {
    LENGTH_QUARTER,
    LENGTH_HALF,
    LENGTH_USUAL,
    LENGTH_DOUBLE,
    LENGTH_FOURFOLD,
    LENGTH_UNKNOWN,
    LENGTHS
};

struct cells {
    struct cell *at; /* `count` of them, zeroed by the caller */
    int count;
    /* 0 is exact. Otherwise a node of at most this many columns is spread evenly over them. */
    double blur_px;
    /* Also, a whole block that lies in two columns and covers at most half of one is spread so, if that can
     * misplace less than this share of a column. It spares a mapped trace the reading of a block at every edge.
     */
    double slack;
    /* Intervals of two columns or more become solid bars with straight edges. Not for merged rows. */
    bool snap;
    /* Where these are given, one for each kind, a cell's `kind` is an enum length instead. Where a whole block
     * lies in one column it is that of their mean, and unknown if they are of several kinds. */
    const float *means_ns;
};

/* Adds the row's intervals inside the window. */
void cells_add_row(struct cells *cells, const struct trace *trace, uint32_t lane, uint32_t row,
                   struct span window);

/* Lanes that are drawn on top of each other, each with its rows from `first_row` on as if they were one. */
struct band {
    const uint32_t *lanes;
    size_t count;
    size_t stride; /* 1 is exact; else one lane in so many stands for all */
    uint32_t first_row;
    bool only_threads;
};

/* Among many lanes, one with few intervals costs only those. `scratch` has room for 2 × count cells. */
void cells_add_band(struct cells *cells, const struct trace *trace, struct band band, struct span window,
                    struct cell *scratch);

#endif
