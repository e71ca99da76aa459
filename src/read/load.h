/* load.h - reads files, folders and pipes into a trace. */
#ifndef LANEVIEW_READ_LOAD_H
#define LANEVIEW_READ_LOAD_H

#include "base/error.h"
#include "base/pattern.h"
#include "base/threads.h"
#include "model/recording.h"

struct load;

#define PACK_ADVICE "`laneview pack INPUT -o FILE.lanes` needs little memory, and its result opens at once"

struct class_rule {
    struct pattern *pattern; /* for the load alone, while it runs */
    enum class class;
};

struct checkpoint;
struct catalogue;
struct share;
struct spill;

struct load_options {
    const char *const *paths;
    size_t path_count;
    const char *format; /* NULL to go by the content */

    const char *const *peers; /* the command's other inputs, which warnings must tell these from */
    size_t peer_count;

    bool has_step, all_steps; /* SWIFT; with all_steps, the caller will load each in turn */
    int64_t step, tick_hz;
    const char *release;

    const char *start_prefix, *stop_prefix; /* GHC; NULL for the usual ones */

    const char *metric; /* TAU */

    struct class_rule *classes; /* these overrule the readers; the last that matches counts */
    size_t class_count;

    /* If set, the first load lists the input's files in it, and later loads of its steps take them from there.
     */
    struct catalogue *catalogue;

    /* If set, this reads the files in place of their format's own reader. */
    bool (*read)(struct load *load, void *context);
    void *read_context;

    /* The input is still being written: its end is no fault, and the last step is opened unless one is named.
     */
    bool following;
    bool shown_before; /* then no snapshot is wanted */
    /* If set, a file that has only grown is not read from its start: see checkpoint.h. */
    struct checkpoint *checkpoint;

    struct spill *spill;   /* where blocks go, if not on the heap */
    bool as_recorded;      /* for a file: threads are not seated, and kinds say if their meaning is by rule */
    bool whole_or_nothing; /* running out of memory is an error */
    /* If set, several loaders read the input together, and each gets a part: see model/share.h. */
    struct share *share;

    /* 0 for what suits the machine. */
    unsigned workers;
    size_t part_bytes;
    int64_t memory_bytes;
};

/* Any of these may be NULL. The callbacks run on the loading threads, one at a time. */
struct load_observer {
    const atomic_bool *cancel;
    void (*progress)(void *context, int64_t done_bytes, int64_t total_bytes); /* the total is 0 for a pipe */
    void (*snapshot)(void *context, struct trace *trace);                     /* the callee releases it */
    void *context;
    void (*forewarn)(void *context, const char *warning); /* that the load will not fit in memory */
};

/* The whole trace or profile, for the caller alone. False if nothing in the input can be used; what was wrong
 * with the rest is in its warnings. */
bool load_recording(const struct load_options *options, const struct load_observer *observer,
                    struct recording *recording, struct error *error);

/* What `format` and `release` may be; the names have commas between. */
bool format_exists(const char *name);
void format_names(char *buffer, size_t size);
bool release_exists(const char *name);
void release_names(char *buffer, size_t size);

#endif
