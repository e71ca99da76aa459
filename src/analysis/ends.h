/* ends.h - the ends of messages by lane and time, so that those of one place are found without going through
 * all. */
#ifndef LANEVIEW_ANALYSIS_ENDS_H
#define LANEVIEW_ANALYSIS_ENDS_H

#include "base/pattern.h"
#include "base/sort.h"
#include "model/messages.h"

/* A key is a time, and a value twice a message's index, plus 1 for its receive. */
struct ends {
    keyed_vec sorted;   /* by lane, then by time */
    VEC(size_t) firsts; /* for each lane, and one more */
};

enum end_time { END_POSTED, END_HANDLED }; /* see struct message_end */

/* Of the messages between lanes that are not hidden, whose subtype matches. False when out of memory or
 * cancelled; free them either way. */
bool ends_compute(struct ends *ends, const struct trace *trace, enum end_time time,
                  const struct pattern *subtypes, const atomic_bool *cancel);
void ends_free(struct ends *ends);

/* Those on the lane within the span, both its ends included. O(log n). */
const struct keyed *ends_within(const struct ends *ends, uint32_t lane, struct span span, size_t *count);

static inline uint32_t end_message(struct keyed end) {
    return (uint32_t)(end.value / 2);
}

static inline bool end_receives(struct keyed end) {
    return end.value % 2;
}

#endif
