/* trace.h - a snapshot of a run: groups of lanes of rows. Once shared it never changes, so any thread may
 * read it; the last to release it frees it. Ids of lanes, groups and kinds hold across the snapshots of a
 * load. This header says what the lanes, groups and kinds are. What happened on them is asked through the
 * other headers of model/, in time that counts from the trace's time zero. */
#ifndef LANEVIEW_MODEL_TRACE_H
#define LANEVIEW_MODEL_TRACE_H

#include "base/units.h"
#include "model/about.h"
#include "model/schema.h"

enum class { CLASS_WORK, CLASS_OVERHEAD, CLASS_WAIT, CLASS_COMMUNICATION, CLASS_COUNT };

extern const char *const CLASS_NAMES[CLASS_COUNT];

/* What a kind does for the cooperation of lanes, beyond its class. */
enum part {
    PART_NONE,
    PART_COLLECTIVE, /* nobody can leave it before everybody has entered */
    PART_COMPLETION, /* waits for requests that were posted earlier */
};

/* What a reader says of a kind. Analyses go by this, and never by its name. */
struct meaning {
    enum class class;
    enum part part;
};

struct kind {
    const char *name;
    enum class class;
    enum part part;
    bool hidden; /* left out by a filter */
};

enum role {
    ROLE_THREAD,
    ROLE_SUMMARY, /* repeats time that thread lanes hold, so it adds nothing to the totals */
};

struct lane {
    const char *name;  /* within its group */
    const char *title; /* unique in the trace */
    const struct schema *schema;
    uint32_t group;
    int64_t order;
    enum role role;
    uint32_t slot; /* lanes of a group with the same slot take turns on one core; NO_ID for a core of its own */
    bool named;    /* the trace gave the name, so it may stand without its group's */
    bool helper;   /* a thread that does not count towards its group's capacity */
    bool phases;   /* each interval is a parallel phase of the group */
    bool crossed;  /* some intervals overlap without nesting */
    bool hidden;   /* left out by a filter */
    bool thinned;  /* it nests, and a filter took some of its intervals */
    int64_t count; /* of intervals */
    uint32_t row_count;
};

/* Offsets stay within this, so that a shifted time cannot overflow. */
#define MAX_OFFSET_NS (INT64_C(1) << 59)

struct group {
    const char *name;
    int64_t order;
    int64_t number;     /* a rank's, or a process id */
    bool process;       /* a rank or process, as opposed to a mere heading */
    bool collapsed;     /* at first */
    struct span stated; /* in the reader's time: what belongs to it even where no interval is, such as a step */
    int64_t clock_ns;   /* what its own clock read at the reader's time 0 */
    int64_t offset_ns;  /* brings the reader's times into line with the other groups' */
    int64_t lowest_ns, highest_ns; /* the offsets that causality allows; INT64_MIN and INT64_MAX if any */

    /* Worked out by the model: */
    struct span span;    /* all that it holds; NO_TIME if nothing */
    uint32_t capacity;   /* how many of its lanes can work at once */
    size_t first, count; /* its lanes, as a part of lane_order */
};

/* What is known about the groups' clocks. */
enum clocks {
    CLOCKS_SHARED,    /* one clock, by the format's definition */
    CLOCKS_CORRECTED, /* the recorder aligned them */
    CLOCKS_UNRELATED,
    CLOCKS_STEP, /* unrelated, but the reader's time 0 is about the same moment in every group */
};

struct fact {
    const char *name, *value;
};

/* A figure that only this format has, such as the strands that a worker started. */
struct tally {
    const char *scope, *name;
    int64_t value;
};

/* Sends or receives between two ranks that found no partner for one likely cause. */
struct unmatched {
    enum unmatched_type { UNMATCHED_SEND, UNMATCHED_RECEIVE, UNMATCHED_PENDING } type;
    int64_t from, to; /* rank numbers */
    int64_t count, bytes;
    const char *cause;
};

struct item;

/* A reader whose clock is finer than nanoseconds writes an interval's ends itself, in milliseconds. */
struct time_writer {
    struct label (*write)(const struct time_writer *writer, const struct item *item, bool end); /* or NULL */
    int64_t rate, phase; /* the reader's own */
};

struct trace {
    struct about about;
    VEC(struct lane) lanes;
    VEC(struct group) groups;
    VEC(struct kind) kinds;
    VEC(struct fact) facts;
    VEC(struct tally) tallies;
    VEC(struct unmatched) unmatched;
    int64_vec steps; /* the steps that the input has, ascending */
    int64_t step;    /* the one that this is, if it has any */
    enum clocks clocks;
    const char *timeless;        /* why only the counts and bytes of its messages are known; or NULL */
    const char *unrecorded_hint; /* what may have run where this trace shows nothing; or NULL */
    struct time_writer time_writer;

    /* Worked out by the model: */
    id_vec group_order, lane_order; /* as displayed, without hidden lanes and the groups that they empty */
    int64_t zero_ns;                /* time zero, as a reader's time plus its group's offset */
    int64_t extent_ns;
    int64_t count; /* of intervals on lanes that are not hidden */

    struct storage *storage; /* sealed: for model/ and builder/ alone */
};

struct trace *trace_retain(const struct trace *trace);
void trace_release(struct trace *trace);

/* Gives each group its offset, which moves time zero too. For a trace not yet shared. False when out of memory.
 */
bool trace_set_offsets(struct trace *trace, const int64_t *offsets_ns);

static inline const char *trace_name(const struct trace *trace, uint32_t id) {
    return dict_key(&trace->about.names->dict, id);
}

static inline struct span trace_span(const struct trace *trace) {
    return (struct span){0, trace->extent_ns};
}

/* Whether the lane is one of those that the run's efficiency is measured on. */
static inline bool lane_works(const struct lane *lane) {
    return lane->role == ROLE_THREAD && !lane->helper && !lane->hidden;
}

static inline bool class_busy(enum class class) {
    return class == CLASS_WORK || class == CLASS_OVERHEAD;
}

/* The value of the fact of that name, or NULL. */
const char *trace_fact(const struct trace *trace, const char *name);

/* The sum of the groups' capacities. */
int64_t trace_capacity(const struct trace *trace);

#endif
