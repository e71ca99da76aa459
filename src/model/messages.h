/* messages.h - what lanes sent to each other. A trace has these once its load has ended. */
#ifndef LANEVIEW_MODEL_MESSAGES_H
#define LANEVIEW_MODEL_MESSAGES_H

#include "model/trace.h"

struct message_end {
    int64_t time_ns;   /* when the send was posted, or the receive completed */
    int64_t anchor_ns; /* a moment in the interval that handled it */
    uint32_t group, lane;
};

struct message {
    struct message_end send, receive;
    int64_t bytes, tag; /* negative if unknown */
    uint32_t name;      /* what was sent */
};

size_t message_count(const struct trace *trace);
struct message message_at(const struct trace *trace, size_t index);

/* When the message left and arrived. It may end before it starts. */
static inline struct span message_span(struct message message) {
    return (struct span){message.send.time_ns, message.receive.time_ns};
}

/* Whether the message is in flight at some time in the range, between lanes that are not hidden. */
bool message_in_range(const struct trace *trace, size_t index, struct span range);

/* A send whose receive the recorder did not log. */
struct unanswered {
    struct message_end send;
    uint32_t to; /* a group */
};

size_t unanswered_count(const struct trace *trace);
struct unanswered unanswered_at(const struct trace *trace, size_t index);

#endif
