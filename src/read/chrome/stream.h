/* stream.h - the events of a Chrome trace, one by one, from text that may be cut or damaged anywhere. */
#ifndef LANEVIEW_READ_CHROME_STREAM_H
#define LANEVIEW_READ_CHROME_STREAM_H

#include "base/json.h"
#include "read/checkpoint.h"
#include "read/chrome/event.h"
#include "read/io/source.h"
#include "read/reader.h"

/* All that must be known to go on in a file. Zero it, and set `errors` and `rank`. */
struct chrome_progress {
    struct input_errors errors;
    int64_t events, with_commas;
    enum { OUTSIDE, IN_OBJECT, IN_EVENTS } place;
    int64_t objects; /* that are open around this place */
    bool found;
    const char *stranger;     /* what it is, if that is known and no trace */
    int64_t rank, world_size; /* the file's, if it has a distributedInfo */
    bool has_base;
    int64_t base_ns; /* what the file says its times count from */
};

struct chrome_visitor {
    const char *(*visit)(void *context,
                         const struct chrome_event *event); /* returns why it left the event out, or NULL */
    /* Reads on from an event at the source's start, for as long as that can be done on all cores; perhaps not
     * at all. */
    void (*read_parts)(void *context, struct source *source);
    keep_state *keep;
    void *context;
};

/* Visits each event. Returns whether the text had an array of events. */
bool chrome_stream(struct load *load, struct source *source, struct chrome_progress *progress,
                   const struct chrome_visitor *visitor);

#endif
