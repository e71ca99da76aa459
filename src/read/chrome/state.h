/* state.h - a Chrome trace while it is being read: its processes and threads, and the events that must wait
 * until all are known. */
#ifndef LANEVIEW_READ_CHROME_STATE_H
#define LANEVIEW_READ_CHROME_STATE_H

#include "builder/pairer.h"
#include "builder/unmatched.h"
#include "read/chrome/stream.h"
#include "store/record_list.h"

struct chrome_process {
    const char *pid, *name;
    uint32_t group;     /* NO_ID until it has something to show */
    uint32_t mark_lane; /* for instants of threads that have no lane */
    bool sorted;
    int64_t sort_index;
};

struct chrome_thread {
    const char *tid, *name;
    uint32_t process;
    uint32_t lane; /* NO_ID until it has a span */
    bool sorted, disordered;
    bool exported, guest; /* laneview wrote it; and it is just a further row of another thread's lane */
    int64_t sort_index, last_ns;
    struct chrome *chrome;
    struct pairer pairer;
    struct record_list events; /* begins and ends, in case they must be sorted */
};

/* An instant, an async event or a flow event. */
struct chrome_late {
    int64_t time_ns;
    int64_t anchor_ns, bytes, tag; /* of a flow */
    uint32_t thread, name, category, args;
    uint32_t key; /* what it is joined to others by */
    char phase;
};

struct chrome {
    struct builder *builder;
    uint32_t file; /* ids in different files have nothing to do with each other */
    struct dict process_ids, thread_ids, series_ids, counter_ids, late_keys;
    VEC(struct chrome_process) processes;
    VEC(struct chrome_thread) threads;
    struct chrome_recent {
        uint64_t pid, tid;
        uint32_t thread;
    } recent[256]; /* spares most events the search for their thread */
    id_vec counters;
    VEC(struct chrome_late) late;
    struct span span;
    struct unmatched_set unmatched;
    int64_t origin_ns, args_bytes;
    int64_t args_dropped, bound, skipped, instants, stray_ends, unclosed;
};

extern const struct schema CHROME_SPANS;

enum { CHROME_ID_BYTES = 1024, CHROME_KEY_BYTES = 2 * CHROME_ID_BYTES + 8 };

/* Joins the parts into the key of one of the dicts, and returns its size. */
size_t chrome_key(char key[CHROME_KEY_BYTES], uint32_t number, struct slice first, struct slice second);

/* The id of such a key in one of the dicts. */
uint32_t chrome_id(struct chrome *chrome, struct dict *dict, uint32_t number, struct slice first,
                   struct slice second);

/* A JSON value, decoded, as one of the trace's names. */
uint32_t chrome_name(struct chrome *chrome, struct slice value);
const char *chrome_text(struct chrome *chrome, struct slice value);
/* An event's args as the value of a COLUMN_MEMBERS. */
uint32_t chrome_args(struct chrome *chrome, struct slice args);
/* The args of a begin followed by those of its end, each a value of a COLUMN_MEMBERS. */
uint32_t chrome_join_args(struct chrome *chrome, uint32_t first, uint32_t second);

/* The thread with these ids, new if need be. */
uint32_t chrome_thread(struct chrome *chrome, struct slice pid, struct slice tid);
/* Gives the thread's lane and group the names and places that the metadata has given so far. */
void chrome_label(struct chrome *chrome, uint32_t id);
uint32_t chrome_group(struct chrome *chrome, uint32_t process);
uint32_t chrome_lane(struct chrome *chrome, uint32_t id);
uint32_t chrome_mark_lane(struct chrome *chrome, uint32_t process);
/* The thread's lane if it has spans, or else its process's lane for marks. */
uint32_t chrome_any_lane(struct chrome *chrome, uint32_t id);

#endif
