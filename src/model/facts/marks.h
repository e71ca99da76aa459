/* marks.h - named moments on a lane, by time. A trace has these once its load has ended. */
#ifndef LANEVIEW_MODEL_FACTS_MARKS_H
#define LANEVIEW_MODEL_FACTS_MARKS_H

#include "model/trace.h"

struct mark {
    int64_t time_ns;
    uint32_t lane, name;
};

size_t mark_count(const struct trace *trace, uint32_t lane);
/* False if it is lost to damage. */
bool mark_at(const struct trace *trace, uint32_t lane, size_t index, struct mark *mark);
/* The index of the lane's first mark at or after time_ns. */
size_t mark_seek(const struct trace *trace, uint32_t lane, int64_t time_ns);

#endif
