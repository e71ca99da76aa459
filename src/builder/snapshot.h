/* snapshot.h - turns what a builder holds into a trace. */
#ifndef LANEVIEW_BUILDER_SNAPSHOT_H
#define LANEVIEW_BUILDER_SNAPSHOT_H

#include "builder/builder.h"

/* What has been read so far. Intervals that came out of order show once their lane has doubled, or at
 * once if `thorough`. NULL when out of memory. */
struct trace *builder_snapshot(struct builder *builder, bool thorough);

/* The whole trace, with its messages, marks and counters, for the caller alone. NULL when out of memory. */
struct trace *builder_finish(struct builder *builder);

#endif
