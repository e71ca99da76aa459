/* nsys.h - Nsight Systems' export, while it is being read. */
#ifndef LANEVIEW_READ_DATABASE_NSYS_H
#define LANEVIEW_READ_DATABASE_NSYS_H

#include "read/database/run.h"

struct nsys {
    struct run *run;
    struct builder *builder;
    struct database *database;
    struct database_lookup strings;
    struct recent_string {
        int64_t string;
        uint32_t id; /* 1 + it */
    } recent[1024];  /* a use has its own places */
    struct dict named_ids;
    id_vec named;     /* 1 + the kind or the name, for a string and its use */
    bool_vec active;  /* lanes with more than calls of libc */
    int64_t nameless; /* strings that are missing */
};

/* What a string is the name of, which gives a kind its meaning if the table has none. */
enum name_use { USE_CALL, USE_SYSTEM_CALL, USE_KERNEL, USE_OVERHEAD, USE_TEXT };

/* A kind; for USE_TEXT, a name. */
uint32_t nsys_named(struct nsys *nsys, int64_t string, enum name_use use);
struct slice nsys_string(struct nsys *nsys, int64_t string);

static inline uint32_t nsys_process(struct nsys *nsys, int64_t global_id) {
    enum { ID_BITS = 24 };
    return run_process(nsys->run, global_id >> ID_BITS & ((1 << ID_BITS) - 1));
}

static inline int64_t nsys_tid(int64_t global_id) {
    return global_id & 0xFFFFFF;
}

/* Adds a record with that span and kind to the thread, whose further fields are those of a host, and returns
 * its lane. */
uint32_t nsys_add_host(struct nsys *nsys, int64_t global_tid, struct span span, uint32_t kind, int64_t *record,
                       int64_t number);

#endif
