/* batch.h - intervals that one thread gathers for several lanes, so that the builder's own thread need not
 * touch each. That thread only enqueues them, which gives each lane's run a sequence number. They are then
 * stacked and packed on any thread, each lane's in that sequence. */
#ifndef LANEVIEW_BUILDER_BATCH_H
#define LANEVIEW_BUILDER_BATCH_H

#include "builder/builder.h"

struct block;
struct node;

struct batch_run {
    uint32_t lane;
    size_t fields;
    int64_vec records;
    size_t gathered; /* of those integers, the ones that came before batch_open */
    struct stacker *stacker;
    unsigned sequence;
    size_t head; /* how many records the last block of the lane's first row is expected to lack */
    /* Blocks that were packed ahead, since they are likely to simply extend that row: */
    size_t first_block, block_count;
};

/* Zero it to begin. */
struct batch {
    VEC(struct batch_run) runs; /* those past `used` only keep their memory */
    size_t used;
    bool packed; /* `used` then counts down as the runs are delivered */
    VEC(struct block *) blocks;
    VEC(struct node) roots;
    id_vec run_of_lane; /* 1 + its index */
    bool failed;
    /* It is added to that field of the gathered records, where that is not 0. */
    size_t rebased_field;
    int64_t rebase;
};

/* The lane's run, which is new if need be, and valid until the next call. NULL when out of memory. */
struct batch_run *batch_new_run(struct batch *batch, uint32_t lane, size_t fields);

static inline struct batch_run *batch_run(struct batch *batch, uint32_t lane, size_t fields) {
    return lane < batch->run_of_lane.count && batch->run_of_lane.at[lane]
               ? &batch->runs.at[batch->run_of_lane.at[lane] - 1]
               : batch_new_run(batch, lane, fields);
}

/* Room for the lane's next record; NULL when out of memory. */
static inline int64_t *batch_record(struct batch *batch, uint32_t lane, size_t fields) {
    struct batch_run *run = batch_run(batch, lane, fields);
    if (run && vec_reserve(&run->records, run->records.count + fields))
        return run->records.at + (run->records.count += fields) - fields;
    batch->failed = true;
    return NULL;
}

/* On the builder's thread. Between these two, builder_add adds to the batch. */
void batch_open(struct batch *batch, struct builder *builder);
void batch_enqueue(struct batch *batch, struct builder *builder);

/* On any thread, and without delay, since later batches wait for it. It leaves the batch empty; or is false
 * where a lane has earlier runs to take, and must then be called again. */
bool batch_deliver(struct batch *batch, struct builder *builder);
/* Whether that call would get further now. */
bool batch_is_due(const struct batch *batch);

/* Forgets what was gathered and not enqueued. */
void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);

#endif
