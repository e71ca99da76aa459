/* clocks.h - brings the clocks of a trace's processes into line, whatever its format.
 *
 * No message arrives before it leaves, and nobody leaves a barrier before everybody has entered it. Each
 * such fact bounds the difference of two offsets, and shortest paths through all of them give the range of
 * offsets that each process may have against the first. */
#ifndef LANEVIEW_ANALYSIS_CLOCKS_H
#define LANEVIEW_ANALYSIS_CLOCKS_H

#include "model/trace.h"

enum alignment {
    ALIGN_AUTO, /* as recorded where causality allows that; otherwise estimated within its bounds */
    ALIGN_STEP, /* every process's step starts at the same time */
    ALIGN_RAW,  /* as recorded */
};

/* Sets each group's offset and bounds, and says in a note what was applied. For a trace as it was loaded, not
 * yet shared. False when out of memory. */
bool clocks_align(struct trace *trace, enum alignment alignment);

/* Works out what ALIGN_AUTO would do, and makes that the trace's `saved_alignment`, for a file to keep. Free
 * its `clocks` either way. False when out of memory. */
bool clocks_save_alignment(struct trace *trace, struct saved_alignment *saved);

/* What was added to the group's own times. */
static inline int64_t clock_correction_ns(const struct group *group, int64_t offset_ns) {
    return offset_ns - group->clock_ns;
}

#endif
