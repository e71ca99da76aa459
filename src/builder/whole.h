/* whole.h - puts the descriptions of a crew's shares together on its first member. */
#ifndef LANEVIEW_BUILDER_WHOLE_H
#define LANEVIEW_BUILDER_WHOLE_H

#include "builder/builder.h"

/* Fills the builder's share, given the trace that it has finished. It involves all members. False if the
 * builder has stopped. */
bool whole_gather(struct builder *builder, const struct trace *own);

#endif
