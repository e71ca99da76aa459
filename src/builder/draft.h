/* draft.h - lanes that one thread fills apart from any builder, and that a builder takes over later. */
#ifndef LANEVIEW_BUILDER_DRAFT_H
#define LANEVIEW_BUILDER_DRAFT_H

#include "builder/batch.h"

struct draft {
    struct stacker *stackers;
    size_t count;
    struct spill *spill;
};

/* Its lanes are numbered from 0. False when out of memory, as for the next; free it either way. */
bool draft_open(struct draft *draft, size_t lanes, size_t fields, const struct builder *builder);
/* Leaves the batch empty. */
bool draft_add(struct draft *draft, struct batch *batch);
/* Moves one of its lanes to one of the builder's, which has no intervals yet. */
void draft_hand_over(struct draft *draft, size_t own, struct builder *builder, uint32_t lane);
void draft_free(struct draft *draft);

#endif
