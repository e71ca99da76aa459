/* trace.h - a snapshot of a run: groups of lanes of rows. Once shared it never changes, so any thread may
 * read it; the last to release it frees it. Ids of lanes, groups and kinds hold across the snapshots of a
 * load. This header says what the lanes, groups and kinds are. What happened on them is asked through the
 * other headers of model/, in time that counts from the trace's time zero. */
#ifndef LANEVIEW_MODEL_TRACE_H
#define LANEVIEW_MODEL_TRACE_H

#include "base/units.h"
#include "model/about.h"
#include "model/meaning.h"
#include "model/schema.h"

struct kind {
    const char *name;
    const char *short_name;               /* a shorter one for display, or NULL */
    const char *category, *module, *file; /* each NULL where the trace does not say */
    uint32_t line;                        /* in that file, or 0 */
    struct meaning meaning;
    bool by_rule; /* its meaning follows from its name and category, and a file leaves it to the rules of the
                     day */
    bool hidden;  /* left out by a filter */
};

/* The category of a kind whose intervals are made of samples, and so are no calls: they have no count or mean.
 */
#define CATEGORY_SAMPLED "laneview.sampled"

static inline bool kind_is_sampled(const struct kind *kind) {
    return kind->category && !strcmp(kind->category, CATEGORY_SAMPLED);
}

/* Whether it is a function without a symbol, which goes by its module and its address there. */
static inline bool kind_is_unnamed(const struct kind *kind) {
    size_t size = kind->module ? strlen(kind->module) : 0;
    return size && !strncmp(kind->name, kind->module, size) && !strncmp(kind->name + size, "+0x", 3);
}

enum role {
    ROLE_THREAD,
    ROLE_SUMMARY, /* repeats time that thread lanes hold, so it adds nothing to the totals */
};

extern const char *const ROLE_NAMES[2];

struct lane {
    const char *name;  /* within its group */
    const char *title; /* unique in the trace */
    const struct schema *schema;
    const char *aside; /* what it is, if it matters little beside the other lanes of its group, such as "pool";
                          or NULL */
    uint32_t group;
    int64_t order;
    enum role role;
    uint32_t slot_number; /* an owner's lanes with the same number share a slot; NO_ID for a slot of its own */
    struct span stated;   /* in the reader's time: when the thread is known to have existed */
    bool named;           /* the trace gave the name, so it may stand without its group's */
    bool helper;          /* a thread that does not count towards its group's capacity */
    bool stream;          /* of a device: its group's streams share a capacity of one */
    bool phases;          /* each interval is a parallel phase of the group */
    bool crossed;         /* some intervals overlap without nesting */
    bool hidden;          /* left out by a filter */
    bool thinned;         /* it nests, and a filter took some of its intervals */

    /* Worked out by the model: */
    int64_t count;      /* of intervals */
    int64_t covered_ns; /* by its first row */
    uint32_t row_count;
    struct span life; /* from its first sign of life to its last; NO_TIME if it gave none */
    uint32_t slot;    /* NO_ID if it is no part of the capacity, hidden or not */
    uint32_t place;   /* in `lane_order`. Unlike its id, that does not depend on the order of a file's events */
};

/* Offsets stay within this, so that a shifted time cannot overflow. */
#define MAX_OFFSET_NS (INT64_C(1) << 59)

struct group {
    const char *name;
    int64_t order;
    int64_t number; /* a rank's, or a process id */
    int64_t rank;   /* that it is, or whose host or device it is; negative if the trace does not say. Groups of
                       one rank share a clock */
    int64_t cores;  /* that the run's threads could use; 0 if the trace does not say */
    bool process;   /* a rank or process, as opposed to a mere heading */
    bool collapsed; /* at first */
    uint32_t
        owner; /* of its slots: itself, or an earlier process that had ended before this one took its cores */
    struct span stated; /* in the reader's time: what belongs to it even where no interval is, such as a step */
    int64_t clock_ns;   /* what its own clock read at the reader's time 0 */
    int64_t offset_ns;  /* brings the reader's times into line with the other groups' */
    int64_t lowest_ns, highest_ns; /* the offsets that causality allows; INT64_MIN and INT64_MAX if any */

    /* Worked out by the model: */
    struct span span;    /* all that it holds; NO_TIME if nothing */
    uint32_t capacity;   /* the shown slots that it owns */
    size_t first, count; /* its lanes, as a part of lane_order */
};

/* A thread's worth of capacity: the lanes that take turns on one core. */
struct slot {
    uint32_t owner, team;
    size_t first, count; /* its lanes, as a part of slot_lanes, by the start of their lives */
    bool in_turn;        /* their lives do not overlap */
    bool shown;          /* a filter has left one of them */
};

/* Slots that share a job, so that one's idling is judged by what the others do. An owner with several slots is
 * a team; all owners of one slot are a team together; and each device is one. */
struct team {
    uint32_t group;        /* NO_ID if it has several owners, or is the only team */
    uint32_t first, count; /* its slots */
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

struct saved_clock {
    int64_t offset_ns, lowest_ns, highest_ns;
};

/* How the clocks were aligned when a file was written, which takes long to work out. See analysis/clocks.h. */
struct saved_alignment {
    int64_t rule;                   /* stands for the method and what it went by; 0 if there is none */
    VEC(struct saved_clock) clocks; /* for each group */
    const char *note, *warning;     /* the latter may be NULL */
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
    int64_t absent_ranks;        /* that the job had, and the trace has not */
    const char *timeless;        /* why only the counts and bytes of its messages are known; or NULL */
    const char *unrecorded_hint; /* what may have run where this trace shows nothing; or NULL */
    struct time_writer time_writer;
    bool threads_come_and_go; /* the format states no pool of threads, and seating.h has yet to find one */
    const struct saved_alignment *saved_alignment; /* or NULL */
    bool opens_at_zero; /* what matters begins at the readers' time 0, as a step does after start-up */

    /* Worked out by the model: */
    id_vec group_order, lane_order; /* as displayed, without hidden lanes and the groups that they empty */
    VEC(struct team) teams;
    VEC(struct slot) slots;
    id_vec slot_lanes;
    int64_t zero_ns; /* time zero, as a reader's time plus its group's offset */
    int64_t extent_ns;
    int64_t count; /* of intervals on lanes that are not hidden */
    struct census {
        int64_t processes, threads, devices,
            capacity; /* that are not hidden; groups of one rank are one process */
        bool ranked;
    } census;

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

/* A trace has this fact if its input stops without closing all that it opened: an array, a line, a span. Some
 * recorders always leave it so, and others only when the program dies. */
#define FACT_OPEN_ENDED "open_ended"
/* And this one if `whatif` has made it. It says with which change. */
#define FACT_SIMULATED "simulated"

/* The value of the fact of that name, or NULL. */
const char *trace_fact(const struct trace *trace, const char *name);

/* That of the lanes which totals are of: the threads; or the summary lanes, where no thread with intervals is
 * shown. */
enum role trace_main_role(const struct trace *trace);

/* How many threads exist at once: the shown slots. */
static inline int64_t trace_capacity(const struct trace *trace) {
    return trace->census.capacity;
}

/* How many threads are worth starting for a pass over its intervals. */
unsigned trace_workers(const struct trace *trace);

/* Where a first view should begin. */
int64_t trace_opening_ns(const struct trace *trace);

/* The trace that a filter was applied to, or the trace itself. */
const struct trace *trace_unfiltered(const struct trace *trace);

static inline const char *kind_label(const struct trace *trace, uint32_t kind) {
    return trace->kinds.at[kind].short_name ? trace->kinds.at[kind].short_name : trace->kinds.at[kind].name;
}

static inline struct meaning kind_meaning(const struct trace *trace, uint32_t kind) {
    return trace->kinds.at[kind].meaning;
}

#endif
