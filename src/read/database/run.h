/* run.h - what the databases of NVIDIA's and AMD's profilers have in common: processes, each with threads that
 * make numbered calls, and with devices whose work bears those numbers. */
#ifndef LANEVIEW_READ_DATABASE_RUN_H
#define LANEVIEW_READ_DATABASE_RUN_H

#include "read/database/database.h"

enum { HOST_ARGS = FIELD_EXTRA, HOST_PEER, HOST_TAG, HOST_BYTES };
enum { WORK_NAME = FIELD_EXTRA, WORK_BYTES, WORK_STREAM, WORK_GRID, WORK_BLOCK };

struct run_call {
    int64_t start_ns;
    uint32_t number;
    uint32_t length_ns; /* as much of it as fits */
    uint32_t lane, kind;
};

struct run_process {
    int64_t pid, rank; /* the latter -1 until it is known */
    const char *name;  /* or NULL */
    uint32_t group;    /* 1 + that of its threads, or 0 */
    uint32_t ranges;   /* 1 + its lane for ranges that do not nest, or 0 */
    VEC(struct run_call) calls;
    size_t recent_call;
    bool disordered;
    bool has_devices;
};

/* Work that overlaps on one stream does not nest, so it goes to further lanes of that stream. */
struct run_stream {
    uint32_t lane; /* 1 + it */
    struct span last;
};

struct run_device {
    uint32_t process, group; /* 1 + the latter */
    int64_t number;
};

/* Zero it and set `builder`. */
struct run {
    struct builder *builder;
    struct database *database; /* the present one */
    int64_t part;              /* ids mean something only within one; a reader counts it up */
    int64_t epoch_ns;          /* the time at which its clock reads zero */
    struct span span;          /* of the intervals so far */
    struct dict process_ids, thread_ids, device_ids, stream_ids, shape_ids;
    VEC(struct run_process) processes;
    id_vec threads; /* 1 + their lanes */
    id_vec shapes;  /* 1 + their names */
    VEC(struct run_device) devices;
    VEC(struct run_stream) streams;
    struct recent_key {
        int64_t key[4];
        uint32_t id;
    } recent[4][16];
};

/* False, and the row is counted as skipped, if those are no usable times. */
bool run_span(struct run *run, int64_t start, int64_t end, struct span *span);

/* These four give NO_ID when out of memory. A thread's lane is named by its id until a reader knows better. */
uint32_t run_process(struct run *run, int64_t pid);
uint32_t run_thread(struct run *run, uint32_t process, int64_t tid);
uint32_t run_ranges(struct run *run, uint32_t process);
/* As a value of a column of text, such as "128,1,1". */
int64_t run_shape(struct run *run, const int64_t sizes[3]);
/* NO_ID if it has no lane yet. */
uint32_t run_known_thread(const struct run *run, uint32_t process, int64_t tid);

/* Adds a record to a lane of the process with that id; with a number that is positive, as a call. */
void run_add_host(struct run *run, uint32_t id, uint32_t lane, const int64_t *record, int64_t number);
/* NULL if there is none. Ask only when all of the process's have been added. */
const struct run_call *run_call_of(struct run *run, uint32_t id, int64_t number);

struct run_place {
    uint32_t process;
    int64_t device, stream; /* the latter -1 for a lane that has only its word */
    const char *word;       /* for the lane's name */
};

/* Adds a record to a stream, and ties it to the call of that number. */
void run_add_work(struct run *run, struct run_place place, const int64_t *record, int64_t number);
/* The stream's first lane; NO_ID if it has none. */
uint32_t run_known_stream(const struct run *run, struct run_place place);

/* Forgets the calls. */
void run_end_part(struct run *run);
/* Names and orders the groups, and frees the run. */
void run_finish(struct run *run);

#endif
