/* atrace.h - the marks that programs write into the kernel's trace, such as "B|pid|name". */
#ifndef LANEVIEW_READ_PERFETTO_ATRACE_H
#define LANEVIEW_READ_PERFETTO_ATRACE_H

#include "read/perfetto/state.h"

/* False if the text is none. */
bool atrace_take(struct perfetto *perfetto, int64_t tid, int64_t time_ns, struct slice text);

#endif
