/* sequences.h - what a writer says once for its later packets: clocks, defaults and interned texts. */
#ifndef LANEVIEW_READ_PERFETTO_SEQUENCES_H
#define LANEVIEW_READ_PERFETTO_SEQUENCES_H

#include "read/perfetto/state.h"

/* The fields of InternedData. */
enum interned_sort { CATEGORY = 1, EVENT_NAME = 2, ARGUMENT_NAME = 3, SOURCE_LOCATION = 4, ARGUMENT_TEXT = 29 };

/* Clears it if the packet says so. NULL when out of memory. */
struct sequence *sequence_of(struct perfetto *perfetto, const struct packet *packet);
void sequence_intern(struct perfetto *perfetto, const struct sequence *sequence, struct slice data);
void sequence_take_defaults(struct perfetto *perfetto, struct sequence *sequence, struct slice defaults);
void sequence_take_clocks(struct perfetto *perfetto, struct sequence *sequence, struct slice snapshot);

/* NULL if it is not known. Valid until more is interned. */
struct interned *sequence_interned(const struct perfetto *perfetto, const struct sequence *sequence,
                                   enum interned_sort sort, uint64_t id);
/* "file:line function". */
const char *source_location_text(struct perfetto *perfetto, struct slice location);

/* Turns a stamp into the reader's time, and moves an incremental clock on. False if its clock is not known or
 * it is years away. The sequence may be NULL for a clock of the system's. */
bool perfetto_time(struct perfetto *perfetto, struct sequence *sequence, uint32_t clock, uint64_t stamp,
                   int64_t *time_ns);

#endif
