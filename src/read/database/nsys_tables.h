/* nsys_tables.h - the tables of Nsight Systems' export, by family. Any may be absent. */
#ifndef LANEVIEW_READ_DATABASE_NSYS_TABLES_H
#define LANEVIEW_READ_DATABASE_NSYS_TABLES_H

#include "base/sort.h"
#include "read/database/nsys.h"

/* Runs the query, whose last %w is the table, on each version of that. */
#define NSYS_SCAN(nsys, prefix, has_text, visit, context, ...)                                                 \
    do {                                                                                                       \
        text_vec tables_ = {0};                                                                                \
        nsys_list_versions(nsys, prefix, &tables_);                                                            \
        vec_each (name_, &tables_) {                                                                           \
            const char *table = *name_;                                                                        \
            database_scan((nsys)->database, (struct database_scan){table, has_text, visit, context},           \
                          __VA_ARGS__, table);                                                                 \
        }                                                                                                      \
        vec_free(&tables_);                                                                                    \
    } while (0)
/* Within its arguments: that column of the table, or NULL. */
#define OPTIONAL(nsys, column) database_column((nsys)->database, table, column)

#define HOST_RECORD                                                                                            \
    { [HOST_PEER] = -1, -1, -1 }

/* The table of that name, and any with _V2 or the like added. */
static inline void nsys_list_versions(struct nsys *nsys, const char *name, text_vec *tables) {
    size_t kept = 0, size = strlen(name);
    database_list_tables(nsys->database, name, tables);
    vec_each (table, tables)
        if (strlen(*table) == size || (strlen(*table) == size + 3 && !strncmp(*table + size, "_V", 2)))
            tables->at[kept++] = *table;
    tables->count = kept;
}

/* One end of a message. */
struct message_end {
    struct edge_end place;
    uint32_t process;
    int64_t peer, tag, bytes;
    bool sends;
};

typedef VEC(struct message_end) message_end_vec;

void nsys_read_cuda(struct nsys *nsys);
void nsys_read_ranges(struct nsys *nsys);
void nsys_read_mpi(struct nsys *nsys, message_end_vec *ends);
/* After the others: libc's calls, the tracer's overhead, thread states and names. */
void nsys_read_threads(struct nsys *nsys);

/* Once all files have been read. It frees the ends. */
void nsys_match_messages(struct run *run, message_end_vec *ends);

#endif
