/* builder.h - what readers fill, and snapshots are taken of. One thread at a time. Times are the reader's own.
 *
 * When memory runs out or a limit is reached, `stopped` says why, and functions that make something return
 * NO_ID or NULL. Every function accepts those in turn, so a reader need only stop when it next looks. */
#ifndef LANEVIEW_BUILDER_BUILDER_H
#define LANEVIEW_BUILDER_BUILDER_H

#include "base/bounds.h"
#include "base/slice.h"
#include "model/facts/edges.h"
#include "model/facts/samples.h"
#include "model/facts/states.h"
#include "model/profile.h"
#include <stdatomic.h>

struct batch;
struct fact_lists;
struct share;
struct spill;
struct stacker;

/* See sharing.h. The counts are those at its beginning. */
struct position {
    int64_t ordinal;
    size_t kinds, groups, lanes, warnings, notes;
};

struct builder {
    struct trace *trace; /* readers set its lanes', groups' and own plain fields directly */

    struct spill *spill; /* where blocks go, if not on the heap; set it before the first lane is made */
    VEC(struct stacker *) stackers; /* one for each lane */
    id_vec kind_of_name;            /* 1 + the kind, for each name */
    struct fact_lists *facts;
    bool growing;    /* the input is still being written */
    bool open_ended; /* set by a reader: see FACT_OPEN_ENDED */
    const char *stopped;
    void *reserve; /* freed when memory runs out, so that what was read can still be shown */
    int64_t added, long_names, members_dropped;

    /* See sharing.h. */
    struct share *share;
    VEC(struct position) positions;
    size_t common_groups; /* the first so many are made by every loader alike */
    bool numbered;

    /* See batch.h. */
    struct batch *batch;
    size_t enqueued;
    atomic_size_t delivered;
    atomic_bool undelivered; /* memory ran out for some */
};

bool builder_init(struct builder *builder);
void builder_free(struct builder *builder);

/* Keeps the first reason that it is given. Returns NO_ID. */
static inline uint32_t builder_stop(struct builder *builder, const char *why) {
    if (!builder->stopped) builder->stopped = why;
    return NO_ID;
}

/* Notes that memory has run out unless `succeeded`, which it returns. */
static inline bool builder_check(struct builder *builder, bool succeeded) {
    if (!succeeded) builder_stop(builder, "memory ran out");
    return succeeded;
}

/* Waits for all batches that were enqueued. */
void builder_settle(struct builder *builder);

/* The id of a name, cut to MAX_NAME_BYTES or at a NUL. */
uint32_t builder_name(struct builder *builder, const char *text, size_t size);
/* A string that lives as long as the trace; never NULL. */
const char *builder_text(struct builder *builder, const char *format, ...) PRINTF_LIKE(2);

/* The same for the category, module or file of a kind. It gets no id, so the names keep their order. */
const char *builder_detail(struct builder *builder, struct slice text);

/* The members of a JSON object as the value of a COLUMN_MEMBERS, within the limits for args. */
uint32_t builder_members(struct builder *builder, const char *members, size_t size);
/* One such value followed by another. */
uint32_t builder_join_members(struct builder *builder, uint32_t first, uint32_t second);

/* The kind of that name; the meaning counts only when it is new. */
uint32_t builder_kind(struct builder *builder, const char *name, size_t size, struct meaning meaning);
/* Gives the kind a name that no other has, and frees its old one. */
void builder_rename_kind(struct builder *builder, uint32_t kind, const char *name);
/* The kind of that name if there is one, which is quick to ask; else NO_ID. */
uint32_t builder_known_kind(const struct builder *builder, const char *name, size_t size);
uint32_t builder_group(struct builder *builder, const char *name, int64_t order, bool process);
/* A NULL schema has no columns. Lanes of equal order keep the order in which they were made. */
uint32_t builder_lane(struct builder *builder, uint32_t group, const char *name, int64_t order, enum role role,
                      const struct schema *schema);

/* The record's start must be within MAX_TIME_NS of 0 and its duration 0 to 2 × MAX_TIME_NS. */
void builder_add(struct builder *builder, uint32_t lane, const int64_t *record);

/* How many intervals the lane has been given; and in `last`, if any, the latest of those that came in order. */
int64_t builder_lane_so_far(const struct builder *builder, uint32_t lane, struct interval *last);

static inline bool time_in_range(int64_t time_ns) {
    return time_ns >= -MAX_TIME_NS && time_ns <= MAX_TIME_NS;
}

/* Takes back the lane's intervals that the filter does not keep. */
void builder_filter(struct builder *builder, uint32_t lane, struct record_filter filter);
/* Takes back the intervals and counter values that begin outside the span, in the groups from `first` on. */
void builder_confine(struct builder *builder, uint32_t first, struct span span);
/* Makes the time a part of the lane's life. */
void builder_alive(struct builder *builder, uint32_t lane, int64_t time_ns);
/* Makes the time a part of the group's span. */
void builder_cover(struct builder *builder, uint32_t group, int64_t time_ns);
void builder_mark(struct builder *builder, uint32_t lane, int64_t time_ns, uint32_t name);
uint32_t builder_counter(struct builder *builder, uint32_t group, const char *name, bool bytes);
void builder_counter_value(struct builder *builder, uint32_t counter, int64_t time_ns, double value);
void builder_edge(struct builder *builder, struct edge edge);
/* Makes all the trace's messages at once, on that many threads. */
void builder_messages(struct builder *builder, size_t count, unsigned workers,
                      struct edge (*make)(const void *context, size_t index), const void *context);
/* The id of that stack, whose caller must be one too. */
uint32_t builder_stack(struct builder *builder, struct stack_frame frame);
void builder_sample(struct builder *builder, uint32_t lane, struct sample sample);
/* A lane's states must not overlap. */
void builder_state(struct builder *builder, uint32_t lane, struct thread_state state);
/* A group's stretches must come in order. They may reach to ±ENDLESS_NS. */
void builder_unrecorded(struct builder *builder, uint32_t group, struct span span);
#define ENDLESS_NS (4 * MAX_TIME_NS)

/* Keeps a path, or a text with one, for as long as the trace but out of any file that is made of it. */
const char *builder_path(struct builder *builder, const char *text);
/* Notes a file that was opened, so that no output replaces it. */
void builder_file(struct builder *builder, const char *path);
void builder_tally(struct builder *builder, const char *scope, const char *name, int64_t value);
/* Sets the fact of that name. */
void builder_fact(struct builder *builder, const char *name, const char *format, ...) PRINTF_LIKE(3);
void builder_warn(struct builder *builder, const char *format, ...) PRINTF_LIKE(2);
/* A warning that the input ends too soon, which is no fault while it is growing. */
#define builder_warn_of_end(builder, ...) ((builder)->growing ? (void)0 : builder_warn(builder, __VA_ARGS__))
void builder_note(struct builder *builder, const char *format, ...) PRINTF_LIKE(2);

#endif
