/* gather.h - puts the descriptions of the loaders' shares together on its first loader. */
#ifndef LANEVIEW_BUILDER_GATHER_H
#define LANEVIEW_BUILDER_GATHER_H

#include "builder/builder.h"

/* Fills the builder's share, given the trace that it has finished. It involves all members. False if the
 * builder has stopped. */
bool share_gather(struct builder *builder, const struct trace *own);

#endif
