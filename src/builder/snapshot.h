/* snapshot.h - turns what a builder holds into a trace. */
#ifndef LANEVIEW_BUILDER_SNAPSHOT_H
#define LANEVIEW_BUILDER_SNAPSHOT_H

#include "builder/builder.h"

/* What has been read so far. Intervals that came out of order show once their lane has doubled, or at
 * once if `thorough`. NULL when out of memory. */
struct trace *builder_snapshot(struct builder *builder, bool thorough);

/* Makes a builder that can go on from here, whatever becomes of this one. The two share their blocks and names.
 * It is for one that is alone and has no spill. False when out of memory. */
bool builder_copy(struct builder *copy, struct builder *builder);

/* What the names and args take. */
int64_t builder_text_bytes(const struct builder *builder);

/* The whole trace, with all its facts, for the caller alone. Its threads are not seated yet. NULL when out of
 * memory. */
struct trace *builder_finish(struct builder *builder);

#endif
