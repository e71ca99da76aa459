/* trace.h - a snapshot of a run: groups of lanes of rows. Once shared it never changes, so any thread may
 * read it; the last to release it frees it. Ids of lanes, groups and kinds hold across the snapshots of a
 * load. Outside model/ and read/, time counts from the trace's time zero. */
#ifndef LANEVIEW_MODEL_TRACE_H
#define LANEVIEW_MODEL_TRACE_H

#include "base/dict.h"
#include "model/annex.h"
#include "model/row.h"

enum class { CLASS_WORK, CLASS_OVERHEAD, CLASS_WAIT, CLASS_COMMUNICATION, CLASS_COUNT };

extern const char *const CLASS_NAMES[CLASS_COUNT];

struct kind {
    const char *name;
    enum class class;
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
    int64_t shift_ns; /* a stored time plus this counts from time zero */
    int64_t count;
    VEC(struct row *) rows;
    /* Where a filter took kinds from a lane that nests, the lane as it was, and the kinds' flags: the time of
     * a hidden interval must not fall to the one around it. */
    const struct lane *unfiltered;
    const struct kind *kinds;
};

/* Offsets stay within this, so that a shifted time cannot overflow. */
#define MAX_OFFSET_NS (INT64_C(1) << 59)

struct group {
    const char *name;
    int64_t order;
    int64_t number;     /* a rank's, or a process id */
    bool process;       /* a rank or process, as opposed to a mere heading */
    bool collapsed;     /* at first */
    struct span stated; /* stored times that belong to it even where no interval is: a step, a log's life */
    int64_t clock_ns;   /* what its own clock read at stored time 0 */
    int64_t offset_ns;  /* brings its stored times into line with the other groups' */
    int64_t lowest_ns, highest_ns; /* the offsets that causality allows; INT64_MIN and INT64_MAX if any */

    /* Set by trace_settle: */
    int64_t shift_ns;
    struct span span;    /* all that it holds; NO_TIME if nothing */
    uint32_t capacity;   /* how many of its lanes can work at once */
    size_t first, count; /* its lanes, as a part of lane_order */
};

/* What is known about the groups' clocks. */
enum clocks {
    CLOCKS_SHARED,    /* one clock, by the format's definition */
    CLOCKS_CORRECTED, /* the recorder aligned them */
    CLOCKS_UNRELATED,
    CLOCKS_STEP, /* unrelated, but stored time 0 is about the same moment in every group */
};

struct fact {
    const char *name, *value;
};

/* The strings of one load, shared by its snapshots. */
struct names {
    atomic_uint references;
    struct dict dict;
};

struct trace {
    atomic_uint references;
    const char *format, *title;
    VEC(struct lane) lanes;
    VEC(struct group) groups;
    VEC(struct kind) kinds;
    text_vec warnings; /* something was lost, guessed or is wrong */
    text_vec notes;    /* something was chosen or applied */
    VEC(struct fact) facts;
    int64_vec steps; /* the steps that the input has, ascending */
    int64_t step;    /* the one that this is, if it has any */
    enum clocks clocks;
    bool timeless;        /* there are messages but no tick rate, so only counts and bytes are known */
    bool incomplete;      /* a part of the input was lost */
    bool unitless;        /* its axis counts something other than time */
    const char *axis;     /* what the axis shows, if not elapsed time */
    const char *hole;     /* what may have run where this trace shows nothing */
    int64_t tick_hz;      /* where COLUMN_FRACTION can recover ticks: their rate, */
    int zero_fraction;    /* and the sixteenths of a nanosecond of time zero */
    struct trace *parent; /* that it was filtered from, or NULL */
    struct names *names;
    struct annex *annex; /* empty until the load ends */

    /* Set by trace_settle: */
    id_vec group_order, lane_order; /* as displayed, without hidden lanes and the groups that they empty */
    int64_t zero_ns;                /* time zero, as a stored time plus its group's offset */
    int64_t extent_ns;
    int64_t count; /* of intervals on lanes that are not hidden */
};

struct trace *trace_retain(const struct trace *trace);
void trace_release(struct trace *trace);

/* A trace that shares the rows but is the caller's to change. NULL when out of memory. */
struct trace *trace_copy(const struct trace *trace);

/* Works out order, capacity, shifts and extent after a change. False when out of memory. */
bool trace_settle(struct trace *trace);

/* Keeps a string for as long as the trace. Only for the thread that loads it; NULL when out of memory. */
const char *trace_keep(struct trace *trace, const char *text);
/* Adds such a copy to the trace's warnings or notes. False when out of memory. */
bool trace_tell(struct trace *trace, text_vec *list, const char *text);

static inline const char *trace_name(const struct trace *trace, uint32_t id) {
    return dict_key(&trace->names->dict, id);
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

/* When the message left and arrived. It may end before it starts. */
struct span message_span(const struct trace *trace, const struct message *message);

/* One interval with all that is known of it; independent of any snapshot. */
struct item {
    uint32_t lane, row, kind;
    struct span span;
    int64_t record[MAX_FIELDS];
};

struct item trace_item(const struct trace *trace, uint32_t lane, uint32_t row, const struct cursor *cursor);

/* The innermost interval of the lane at time_ns, its end included. */
bool trace_item_at(const struct trace *trace, uint32_t lane, int64_t time_ns, struct item *item);

/* The item's value in the first column of that type; 0 if there is none. */
int64_t item_column(const struct trace *trace, const struct item *item, enum column_type type);

#endif
