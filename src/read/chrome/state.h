/* state.h - a Chrome trace while it is being read: its processes and threads, and the events that must wait
 * until all are known. */
#ifndef LANEVIEW_READ_CHROME_STATE_H
#define LANEVIEW_READ_CHROME_STATE_H

#include "base/sort.h"
#include "builder/pairer.h"
#include "builder/unmatched.h"
#include "read/chrome/epochs.h"
#include "read/chrome/stream.h"
#include "store/record_list.h"

struct chrome_process {
    const char *pid, *name;
    const char *place; /* CPU, or a device and its number, as PyTorch labels it; or NULL */
    const char *label; /* any other than CPU */
    int64_t rank;      /* or -1 */
    uint32_t group;    /* NO_ID until it has something to show */
    uint32_t file;
    uint32_t mark_lane; /* for instants of threads that have no lane */
    uint32_t by_id;     /* its place among its file's, in the order of their pids as text */
    bool sorted;
    int64_t sort_index, named_ns;
};

/* A span, with the number that ties it to others. */
struct device_note {
    struct span span;
    int64_t number;
    uint32_t lane, kind;
};

typedef VEC(struct device_note) device_note_vec;

/* Leaves out those that do not begin within the file's good stamps. */
void device_notes_sort(device_note_vec *notes, struct span good, int (*compare)(const void *, const void *));

/* The call of that number waits, or makes a stream wait, for the work that a stream was given before another.
 */
struct device_wait {
    int64_t number, before;
    uint32_t awaited, waiter; /* threads; the latter NO_ID for the caller */
};

struct collective_kernel {
    struct span span;
    uint32_t family;      /* its name and process group */
    uint32_t participant; /* its file while that is read, and then its device */
    uint32_t lane, operation;
    int64_t offset_ns; /* of its device */
    enum flow flow;
};

struct chrome_thread {
    const char *tid, *name;
    uint32_t process;
    uint32_t lane;  /* NO_ID until it has a span */
    uint32_t notes; /* 1 + the summary lane of a stream's annotations, or 0 */
    bool sorted, disordered;
    bool hosts;                 /* it has a span that is no work of a device */
    bool exported, further_row; /* laneview wrote it; and it is just a further row of another thread's lane */
    int64_t sort_index, named_ns, last_ns;
    struct thread_epochs epochs;
    struct chrome *chrome;
    struct pairer pairer;
    device_note_vec work, awaited; /* of a stream: its own, and what it was told to wait for */
    struct record_list events;     /* begins and ends, in case they must be sorted */
};

/* An instant, an async event or a flow event. */
struct chrome_deferred {
    int64_t time_ns;
    int64_t anchor_ns, bytes, tag, stall_ns; /* of a flow */
    uint32_t thread, name, category, args;
    uint32_t key;    /* what it is joined to others by */
    uint32_t family; /* of an async event: the same without its name */
    char phase;      /* b, e, n, i, s, t, f; or u, which takes up a flow without ending it */
    bool to_next;    /* a flow's end that belongs to its thread's next span */
    bool done;       /* closed, or linked */
};

/* An X without a dur. */
struct chrome_open {
    int64_t start_ns;
    uint32_t lane, kind, args;
};

struct chrome_file {
    const char *name;
    struct span span;         /* of its good stamps, in its own reader's time */
    int128 origin_ns;         /* the stamp at that time's 0 */
    int64_t rank, world_size; /* or -1 */
    int64_t ranks;            /* that it holds; 0 if it was read as a part of the file before */
    int64_t base_ns;
    bool has_base;
    uint32_t first_group;
    int64_t offset_ns;
};

/* A part of one of V8's profiles. */
struct profile_part {
    uint32_t profile, thread;
    bool begins;
    int64_t time_ns;
    size_t offset, size; /* of its text */
};

/* A stretch that the profiler did not see. */
struct hole {
    struct span span;
    uint32_t group;
};

/* What an export of laneview's says of a kind. */
struct chrome_meaning {
    struct meaning meaning;
    bool given;
};

/* What one reader of all files does, in order: see share_position. */
enum { STAGE_FILES = 1, STAGE_DEFERRED, STAGE_UNCLOSED, STAGE_FLOWS, STAGE_MARK_LANES, STAGE_END };

struct chrome {
    struct load *load;
    struct builder *builder;
    uint32_t file; /* ids in different files have nothing to do with each other */
    VEC(struct chrome_file)
    files; /* those that have been read; under MPI, other loaders' are blank until all are */
    uint32_t processes_before; /* those of earlier members */
    struct chrome_start {
        size_t thread, process;
        uint32_t group;
    } first;                         /* of the present file, */
    struct chrome_progress progress; /* as are the next four */
    struct epochs epochs;
    bool exported, raw_backslashes;
    struct dict owner_ids;
    id_vec owners;                       /* of exports: the first group of each */
    VEC(struct chrome_meaning) meanings; /* for each name */
    bool_vec divided;                    /* kinds whose name another class has too */

    struct dict process_ids, thread_ids, series_ids, counter_ids, deferred_keys;
    VEC(struct chrome_process) processes;
    VEC(struct chrome_thread) threads;
    struct chrome_recent {
        uint64_t pid, tid;
        uint32_t thread;
    } recent[256]; /* spares most events the search for their thread */
    id_vec counters;
    VEC(struct chrome_deferred) deferred;
    VEC(struct chrome_open) open_spans; /* of the present file */
    device_note_vec calls, forward, backward, requests,
        exchanges; /* of the present file, as are the next two */
    VEC(struct device_wait) device_waits;
    bool correlated;        /* its launches have numbers, so their flows say nothing new */
    span_vec window_stamps; /* of the present file, as are the next five */
    VEC(struct hole) holes;
    VEC(struct profile_part) profile_parts;
    char_vec profile_texts;
    uint64_t cycle_process; /* see struct cycle */
    uint32_t open_files;    /* the inputs that it has had so far */
    struct dict family_ids;
    VEC(struct collective_kernel) kernels;
    struct unmatched_set unmatched;
    bool has_events; /* some file is a trace */
    int64_t exported_files, windows;
    int64_t skipped, instants, stray_ends, unclosed;
};

extern const struct schema CHROME_SPANS;

/* NOLINTBEGIN(bugprone-macro-parentheses): the first of each is a declarator */
#define each_thread_of_file(name, chrome)                                                                      \
    for (struct chrome_thread *name = (chrome)->threads.count ? (chrome)->threads.at + (chrome)->first.thread  \
                                                              : NULL;                                          \
         name && name < (chrome)->threads.at + (chrome)->threads.count; name++)
#define each_process_of_file(name, chrome)                                                                     \
    for (struct chrome_process *name =                                                                         \
             (chrome)->processes.count ? (chrome)->processes.at + (chrome)->first.process : NULL;              \
         name && name < (chrome)->processes.at + (chrome)->processes.count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */

enum { CHROME_ID_BYTES = 1024, CHROME_KEY_BYTES = 2 * CHROME_ID_BYTES + 8 };

/* Joins the parts into the key of one of the dicts, and returns its size. */
size_t chrome_key(char key[CHROME_KEY_BYTES], uint32_t number, struct slice first, struct slice second);

/* The id of such a key in one of the dicts. */
uint32_t chrome_id(struct chrome *chrome, struct dict *dict, uint32_t number, struct slice first,
                   struct slice second);

/* A JSON value's text. Once a file has shown that its writer does not escape backslashes, it is as written. */
struct slice chrome_decode(struct chrome *chrome, struct slice value, char *buffer, size_t size);
/* That text as one of the trace's names. */
uint32_t chrome_name(struct chrome *chrome, struct slice value);
const char *chrome_text(struct chrome *chrome, struct slice value);
/* An event's args as the value of a COLUMN_MEMBERS. */
uint32_t chrome_args(struct chrome *chrome, const struct chrome_event *event);

/* An event's time, with the duration if one is given. Returns what is wrong with them, or NULL. */
static inline const char *chrome_span_of(struct chrome *chrome, struct slice ts, struct slice dur,
                                         struct span *span) {
    int64_t stamp_ns, duration_ns = 0;
    if (dur.at && (!json_number(dur, 3, &duration_ns) || duration_ns < 0 || duration_ns > MAX_TIME_NS))
        return "the span's dur is no number, negative or more than 18 years";
    if (!json_number(ts, 3, &stamp_ns)) return "the event's ts is missing or not a usable number";
    if (!epochs_place(&chrome->epochs, stamp_ns, duration_ns, &span->start_ns))
        return "the event lies more than 18 years from the others";
    span->end_ns = span->start_ns + duration_ns;
    return NULL;
}

/* The thread with these ids, new if need be. */
uint32_t chrome_thread(struct chrome *chrome, struct slice pid, struct slice tid);
/* Gives the thread's lane and group the names and places that the metadata has given so far. */
void chrome_label(struct chrome *chrome, uint32_t id);
void chrome_label_process(struct chrome *chrome, uint32_t id);
uint32_t chrome_group(struct chrome *chrome, uint32_t process);
uint32_t chrome_lane(struct chrome *chrome, uint32_t id);
/* That of the thread's last span; or NULL. */
const char *chrome_last_category(const struct chrome *chrome, const struct chrome_thread *thread);
/* For the newest of `counter_ids`. */
void chrome_add_counter(struct chrome *chrome, uint32_t process, const char *name, bool bytes);
uint32_t chrome_mark_lane(struct chrome *chrome, uint32_t process);
/* The thread's lane if it has spans, or else its process's lane for marks. */
uint32_t chrome_any_lane(struct chrome *chrome, uint32_t id);

static inline const struct chrome_file *chrome_file_of(const struct chrome *chrome, uint32_t thread) {
    return &chrome->files.at[chrome->processes.at[chrome->threads.at[thread].process].file];
}

#endif
