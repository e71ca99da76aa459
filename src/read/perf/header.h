/* header.h - what perf.data says of its events, and of the programs that it has samples of. */
#ifndef LANEVIEW_READ_PERF_HEADER_H
#define LANEVIEW_READ_PERF_HEADER_H

#include "read/reader.h"
#include "stacks/perf_records.h"

#define PERF_MAGIC "PERFILE2"

/* Zero it to begin. */
struct perf_header {
    VEC(struct perf_event_attr) events;
    struct dict ids;
    id_vec event_of_id;
    int64_t data_end; /* INT64_MAX if perf has not come to write it */
    bool is_stream;   /* as `perf record -o -` writes: the events are described by records */
};

/* Leaves the source at the first record. False, with the load's error set, if it is of no use. */
bool perf_header_read(struct perf_header *header, struct load *load, struct source *source,
                      struct stack_table *stacks);
/* Of an event's attributes, and then its ids. False when out of memory. */
bool perf_header_add_event(struct perf_header *header, struct slice attributes, struct slice ids);
/* NULL if no event has been described. */
const struct perf_event_attr *perf_header_event_of(const struct perf_header *header, struct slice record);
void perf_header_free(struct perf_header *header);

#endif
