/* annotations.h - an event's debug annotations and source location, as the members of a JSON object. */
#ifndef LANEVIEW_READ_PERFETTO_ANNOTATIONS_H
#define LANEVIEW_READ_PERFETTO_ANNOTATIONS_H

#include "read/perfetto/state.h"

/* As the value of a COLUMN_MEMBERS. */
uint32_t annotations_keep(struct perfetto *perfetto, const struct sequence *sequence, struct slice event);

#endif
