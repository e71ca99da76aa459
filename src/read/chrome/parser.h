/* parser.h - what any thread can make of a part of a Chrome trace. It resolves the events whose thread, name
 * and shape of args it has learnt: a whole span becomes an interval at once, and a begin, an end or a flow
 * becomes a few numbers. Any other event is only taken apart, and is visited in the join. */
#ifndef LANEVIEW_READ_CHROME_PARSER_H
#define LANEVIEW_READ_CHROME_PARSER_H

#include "read/chrome/layout.h"
#include "read/chrome/state.h"
#include "read/text_parts.h"

enum { FIELD_ORIGIN = FIELD_EXTRA, FIELD_ARGS, SPAN_FIELDS };

struct known_thread {
    uint32_t id, lane;
    bool hosts, stream;
};

struct known_name {
    uint32_t id, kind;      /* the latter NO_ID if a span of it needs a visit */
    struct meaning meaning; /* of that kind, */
    struct slice category;  /* and its own */
};

/* Threads and names are keyed as the file spells them. */
struct chrome_known {
    struct dict thread_keys, name_keys;
    VEC(struct known_thread) threads;
    VEC(struct known_name) names;
    size_t changes;
};

/* What is left for the join, in the file's order. */
struct pending_event {
    int64_t start_ns, duration_ns;
    uint32_t thread, kind, args;
    char phase; /* B, E, X; or one of these, for the next item of that list */
};
enum { PENDING_FLOW = 1, PENDING_VISIT };

struct pending_flow {
    struct chrome_deferred event;
    struct slice id;
};

struct pending_visit {
    struct chrome_event event;
    const char *start;
};

struct stream_work {
    struct device_note note;
    uint32_t thread;
};

struct chrome_parser {
    /* Learnt: */
    struct chrome_known known;
    struct dict shapes;
    bool ready, has_notes, correlated;
    int128 origin_ns;
    struct span good;         /* the times that are certain to be of the file's one clock */
    struct layout layouts[2]; /* of events without a dur, and with one */
    uint64_t last_key[2];     /* of the thread last looked up, */
    uint32_t last_thread;     /* which it knows */

    /* A thread's spans must keep their order. So once one is pending or needs a visit, so do its later ones. */
    uint32_t part; /* counts them, */
    VEC(struct thread_order {
        uint32_t pending;
        uint32_t visited;
    })
    orders;          /* and for each thread, the last in which one did */
    bool visits_all; /* since one of a thread that cannot be told does */

    /* Made of the part: */
    VEC(struct pending_event) pending;
    VEC(struct pending_flow) flows;
    VEC(struct pending_visit) visits;
    VEC(uint8_t) args;
    device_note_vec forward, backward, calls;
    VEC(struct stream_work) work;
    struct span span, begins;
    int64_t resolved, with_commas;
};

/* False if the event's pid and tid are not short, bare numbers. */
bool chrome_thread_key(const struct chrome_event *event, uint64_t key[2]);
void chrome_parse_part(const void *context, struct text_part *part);
void chrome_parser_free(void *state);
void chrome_known_free(struct chrome_known *known);

#endif
