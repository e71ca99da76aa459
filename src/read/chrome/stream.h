/* stream.h - the events of a Chrome trace, one by one, from text that may be cut or damaged anywhere. */
#ifndef LANEVIEW_READ_CHROME_STREAM_H
#define LANEVIEW_READ_CHROME_STREAM_H

#include "base/json.h"
#include "read/reader.h"

/* Each field is as written, quotes included; `at` is NULL if the event lacks it. */
struct chrome_event {
    struct slice ph, name, cat, ts, dur, pid, tid, id, args;
    bool bound;        /* it has a bind_id */
    struct slice text; /* all of it, if it has further members; for json_member */
};

struct chrome_visitor {
    const char *(*visit)(void *context,
                         const struct chrome_event *event); /* returns why it left the event out, or NULL */
    void *context;
    int64_t rank, world_size; /* set to the file's, if it has a distributedInfo */
    bool has_base;
    int64_t base_ns; /* set to what the file says its times count from */
};

/* Visits each event. Returns whether the text had an array of events. */
bool chrome_stream(struct builder *builder, struct source *source, struct chrome_visitor *visitor);

#endif
