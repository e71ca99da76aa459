/* linker.h - links while they are being made. Lanes are scanned first; then each family of rules adds its
 * links; and last they are put in order. Private to this folder. */
#ifndef LANEVIEW_MODEL_LINKS_LINKER_H
#define LANEVIEW_MODEL_LINKS_LINKER_H

#include "base/sort.h"
#include "model/facts/edges.h"
#include "model/links/links.h"

/* What the rules need to know of a wait. */
struct wait_facts {
    uint64_t object, mutex; /* what it waits on, and the lock that a condition lets go of; 0 if not recorded */
    int64_t latest_ns;      /* when the last of its links so far took effect */
    enum part part;         /* what it does in this stretch of its call */
    bool settled;           /* no link is to be inferred for it */
};

/* A call that may let another lane go on, at its start. */
struct deed {
    int64_t time_ns;
    uint64_t object;
    uint32_t lane;
    enum part part;
};

typedef VEC(struct deed) deed_vec;

struct linker {
    struct links *links;
    const struct trace *trace;
    const atomic_bool *cancel;
    VEC(struct wait_facts) facts; /* for each wait */
    deed_vec deeds;               /* by lane and time */
    id_vec first_deeds;           /* for each lane, and one more */
    uint32_t scanned;             /* waits from this one on were added by the rules, and are in no order */
    bool communicates; /* processes talk through calls or messages, so that nothing need be guessed between them
                        */
    bool failed;
};

static inline uint32_t linker_group(const struct linker *linker, uint32_t lane) {
    return linker->trace->lanes.at[lane].group;
}

/* A wait of no length, for a link to a moment at which the lane was not waiting. NO_ID when out of memory. */
uint32_t linker_add_wait(struct linker *linker, uint32_t lane, int64_t time_ns);
/* Set its time, lane, target and type. False, and nothing is added, if it would lead back in time. */
bool linker_add(struct linker *linker, struct link link);
/* Makes each waiter (a wait's end) depend on all the arrivals (moments on lanes) that had happened by then.
 * Returns how many waiters ended before the last arrival. Both lists are sorted, and emptied. */
size_t linker_meet(struct linker *linker, keyed_vec *arrivals, keyed_vec *waiters, enum link_type type,
                   bool inferred);

static inline void linker_push(struct linker *linker, keyed_vec *list, int64_t key, uint64_t value) {
    linker->failed |= !vec_push(list, (struct keyed){key, value});
}

static inline void linker_sort(struct linker *linker, keyed_vec *list) {
    if (sort_pairs(list->at, list->count)) return;
    linker->failed = true;
    list->count = 0;
}

/* The wait of a call in which something was logged at that time, perhaps at its very end; else what
 * links_wait_at gives. */
uint32_t linker_call_at(const struct linker *linker, uint32_t lane, int64_t time_ns, bool at_end);

/* The index of the lane's first deed that is not before the time, or of the end of its deeds. */
uint32_t linker_deed_from(const struct linker *linker, uint32_t lane, int64_t time_ns);
/* The wait that holds the lane until that time: the one that lasts to it, or else a new one of no length. */
uint32_t linker_wait_until(struct linker *linker, uint32_t lane, int64_t time_ns);
/* A link from a message, which leaves when its call is entered. `call` becomes the wait of that call, or NO_ID.
 */
struct link linker_from_send(const struct linker *linker, struct edge_end send, uint32_t *call);

enum { LONG_SEND_NS = 1000000 }; /* one that has probably waited for its receiver */

/* The steps, in their order. */
void linker_scan_pools(struct linker *linker);
void linker_list_launches(struct linker *linker);
void linker_scan_lanes(struct linker *linker);
void linker_add_messages(struct linker *linker);
void linker_guess_messages(struct linker *linker);
void linker_add_devices(struct linker *linker);
void linker_add_meetings(struct linker *linker);
void linker_add_locks(struct linker *linker);
void linker_add_forks(struct linker *linker);
void linker_infer(struct linker *linker);
void linker_settle(struct linker *linker);

#endif
