/* annex.h - what a trace holds beside intervals. It is complete only when the load is, and from then on
 * never changes. Times are as stored: add the shift of the lane or group that they belong to. */
#ifndef LANEVIEW_MODEL_ANNEX_H
#define LANEVIEW_MODEL_ANNEX_H

#include <stdatomic.h>

#include "base/sort.h"

struct profile;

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

/* A send whose receive the recorder did not log. */
struct unanswered {
    struct message_end send;
    uint32_t to; /* a group */
};

/* Sends or receives between two ranks that found no partner for one likely cause. */
struct stray {
    enum stray_type { STRAY_SEND, STRAY_RECEIVE, STRAY_PENDING } type;
    int64_t from, to; /* rank numbers */
    int64_t count, bytes;
    const char *cause;
};

/* One lane's part in a collective operation. */
struct attendance {
    struct span span;
    uint32_t operation; /* the same for all who took part; operations are numbered from 0 */
    uint32_t lane;
    bool synchronises; /* nobody can leave before everybody has entered */
};

struct sample {
    int64_t time_ns;
    double value;
};

enum { COUNTER_STRIDE = 64 };

struct counter {
    const char *name;
    uint32_t group;
    bool bytes;
    VEC(struct sample) samples; /* by time */
    VEC(double) peaks;          /* the greatest of every COUNTER_STRIDE samples */
    double low, high;
};

/* A figure that only this format has, such as the strands that a worker started. */
struct tally {
    const char *scope, *name;
    int64_t value;
};

struct annex {
    atomic_uint references;
    VEC(struct message) messages;
    VEC(struct stray) strays;
    VEC(struct unanswered) unanswered;
    VEC(struct attendance) attendances;
    VEC(keyed_vec) marks; /* for each lane, by time: the time and the id of a name */
    VEC(struct counter) counters;
    VEC(struct tally) tallies;
    text_vec files; /* all that were opened */
    uint32_t operation_count;
    struct profile *profile; /* set if the input was a profile */
};

struct annex *annex_create(void);
void annex_release(struct annex *annex);

/* Sorts the marks and samples and indexes the counters. False when out of memory. */
bool annex_settle(struct annex *annex);

/* The index of the first sample at or after time_ns. */
size_t counter_seek(const struct counter *counter, int64_t time_ns);

/* The greatest value of the samples from first up to, not including, end. */
double counter_peak(const struct counter *counter, size_t first, size_t end);

#endif
