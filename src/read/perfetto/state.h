/* state.h - a Perfetto trace while it is being read: its sequences, processes and tracks, and what must wait
 * until it can be sorted by time. Field numbers are those of perfetto_trace.proto. */
#ifndef LANEVIEW_READ_PERFETTO_STATE_H
#define LANEVIEW_READ_PERFETTO_STATE_H

#include "base/sort.h"
#include "builder/pairer.h"
#include "read/perfetto/packets.h"
#include "store/record_list.h"

enum { BOOT_CLOCK = 6, OWN_CLOCKS = 64, CLOCKS = 128 }; /* a sequence has its own from the second number on */

struct clock {
    int64_t offset_ns; /* from its time to the trace's */
    uint64_t unit_ns;  /* 0 if it is not known */
    uint64_t last;
    bool incremental;
};

/* What one writer has said since it last cleared its state. */
struct sequence {
    uint32_t id, generation;
    uint32_t clock;
    uint32_t track, thread;   /* 1 + its default one, and its thread's; or 0 */
    id_vec counters[2];       /* the tracks of an event's further integers, and reals */
    int64_t legacy_ns;        /* that old events' times count on from */
    VEC(struct clock) clocks; /* from OWN_CLOCKS on */
    bool broken;              /* packets were dropped, and it has not been cleared since */
};

struct process {
    int64_t pid;
    const char *name;      /* or NULL */
    uint32_t group, track; /* 1 + each, or 0 */
    bool described;
};

struct track {
    const char *name;         /* or NULL */
    uint32_t parent, process; /* 1 + each, or 0 */
    uint32_t counter;         /* likewise */
    int64_t tid;
    bool is_thread, described, has_slices;

    bool incremental, bytes;
    int64_t multiplier;
    double sum;
    uint32_t generation; /* of that */

    struct pairer pairer;      /* its lane is NO_ID until it has something to show */
    struct record_list events; /* begins and ends, in case they must be sorted */
    int64_t last_ns;
    bool disordered;
};

struct flow_end {
    uint64_t id;
    int64_t time_ns;
    uint32_t lane;
    uint32_t order : 30, begins : 1, ends : 1;
};

struct perfetto {
    struct builder *builder;
    struct input_errors errors;
    int64_t origin_ns; /* the first time of the first file */
    bool has_origin;
    struct span span;

    struct clock clocks[OWN_CLOCKS];
    uint32_t trace_clock; /* 0 until a time or a snapshot has fixed it */
    uint32_t generations;
    struct dict sequence_ids, interned_ids, process_ids, track_ids;
    VEC(struct sequence) sequences;
    uint32_t recent_sequence;
    VEC(struct interned {
        const char *text;
        uint32_t kind; /* 1 + it, or 0 */
    })
    interned;
    struct recent_name {
        uint64_t id;
        uint32_t generation, kind;
    } recent_names[512];
    struct recent_track {
        uint64_t uuid;
        uint32_t id; /* 1 + it */
    } recent_tracks[64];
    VEC(struct process) processes;
    id_vec process_of_id, track_of_id; /* 1 + each */
    VEC(struct track) tracks;
    VEC(struct flow_end) flows;
    struct record_list switches; /* see ftrace.c */
    char_vec members;            /* of the present event's args */

    struct dict other_names;
    int64_vec others; /* how many of each were not read */
    int64_t instants, timeless, stateless, lost_bundles;
    int64_t cores; /* that the kernel was seen to use; or 0 */
};

/* These make what is new, and give NO_ID when out of memory. */
uint32_t perfetto_process(struct perfetto *perfetto, int64_t pid);
uint32_t perfetto_track(struct perfetto *perfetto, uint64_t uuid);
/* The pid is negative if it is not known. */
uint32_t perfetto_thread(struct perfetto *perfetto, int64_t pid, int64_t tid);
/* A track of a process, or of none, that has no descriptor, by any key. */
uint32_t perfetto_implied_track(struct perfetto *perfetto, uint32_t process, struct slice key, uint64_t number,
                                const char *name);
/* For TrackDescriptor; and for the ThreadDescriptor and ProcessDescriptor of old traces and ProcessTree. */
void perfetto_describe_track(struct perfetto *perfetto, struct slice descriptor);
uint32_t perfetto_describe_thread(struct perfetto *perfetto, struct slice descriptor);
uint32_t perfetto_describe_process(struct perfetto *perfetto, struct slice descriptor);

const char *perfetto_text(struct perfetto *perfetto, struct slice text);
void perfetto_count_other(struct perfetto *perfetto, const char *name);

#endif
