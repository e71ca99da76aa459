/* flows.h - makes messages of flow events, bound to spans as Perfetto binds them. */
#ifndef LANEVIEW_READ_CHROME_FLOWS_H
#define LANEVIEW_READ_CHROME_FLOWS_H

#include "base/sort.h"
#include "read/chrome/state.h"

/* `order` lists the deferred events by file and time. */
void chrome_join_flows(struct chrome *chrome, const timed_index_vec *order);

#endif
