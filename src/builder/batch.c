#include "builder/batch.h"

#include <sched.h>

#include "builder/stacker.h"
#include "store/block.h"

enum { MOST_BLOCKS = 64 }; /* that are packed ahead of one turn */

struct batch_run *batch_new_run(struct batch *batch, uint32_t lane, size_t fields) {
    if (!vec_extend(&batch->run_of_lane, (size_t)lane + 1) || !vec_extend(&batch->runs, batch->used + 1))
        return NULL;
    struct batch_run *run = &batch->runs.at[batch->used++];
    batch->run_of_lane.at[lane] = (uint32_t)batch->used;
    run->lane = lane;
    run->fields = fields;
    run->records.count = run->gathered = 0;
    return run;
}

void batch_open(struct batch *batch, struct builder *builder) {
    for (size_t i = 0; i < batch->used; i++)
        batch->runs.at[i].gathered = batch->runs.at[i].records.count;
    builder->batch = batch;
}

void batch_book(struct batch *batch, struct builder *builder) {
    builder->batch = NULL;
    builder_check(builder, !batch->failed && !builder->undelivered);
    builder->booked++;
    for (size_t i = 0; i < batch->used; i++) {
        struct batch_run *run = &batch->runs.at[i];
        if (!run->records.count) continue;
        struct stacker *stacker = run->stacker = builder->stackers.at[run->lane];
        run->ticket = stacker->booked++;
        run->head = (stacker->strays - stacker->promised) % BLOCK_INTERVALS;
        stacker->promised += run->records.count / run->fields;
        builder->added += (int64_t)(run->records.count / run->fields);
    }
}

static bool follow_each_other(const int64_t *records, size_t count, size_t fields) {
    bool apart = true;
    for (const int64_t *last = records + (count - 1) * fields; records < last; records += fields)
        apart &= records[fields + FIELD_START] >= records[FIELD_START] + records[FIELD_DURATION];
    return apart;
}

static bool stack(struct stacker *stacker, const int64_t *records, const int64_t *end, size_t fields) {
    for (; records < end; records += fields)
        if (!stacker_add(stacker, records)) return false;
    return true;
}

/* Blocks that were packed ahead, in the hope that they will simply extend the lane's first row. */
struct ahead {
    size_t count;
    struct block *blocks[MOST_BLOCKS];
    struct node roots[MOST_BLOCKS];
};

/* True, with the blocks taken over, if they do. */
static bool extend(struct stacker *stacker, const struct ahead *ahead, const int64_t *last, bool *whole) {
    struct stacker_row *top = stacker->rows.at;
    if (!ahead->count || stacker->depth != 1 || top->list.count % BLOCK_INTERVALS ||
        ahead->roots->span.start_ns < top->end_ns)
        return false;
    for (size_t i = 0; i < ahead->count; i++)
        *whole &= record_list_take(&top->list, ahead->blocks[i], &ahead->roots[i]);
    top->end_ns = last[FIELD_START] + last[FIELD_DURATION];
    top->changed = true;
    stacker->last_start_ns = last[FIELD_START];
    stacker->last_rank = stacker_rank(last);
    stacker->placed += (int64_t)(ahead->count * BLOCK_INTERVALS);
    return true;
}

static bool deliver(const struct batch_run *run, struct spill *spill) {
    struct stacker *stacker = run->stacker;
    size_t fields = run->fields, count = run->records.count / fields, head = min_size(run->head, count);
    const int64_t *first = run->records.at, *middle = first + head * fields;
    struct ahead ahead;
    ahead.count = min_size((count - head) / BLOCK_INTERVALS, MOST_BLOCKS);
    if (ahead.count &&
        !(follow_each_other(middle, ahead.count * BLOCK_INTERVALS, fields) &&
          record_list_pack(&(struct record_list){.fields = fields, .indexed = true, .spill = spill}, middle,
                           ahead.count * BLOCK_INTERVALS, ahead.blocks, ahead.roots)))
        ahead.count = 0;
    const int64_t *rest = middle + ahead.count * BLOCK_INTERVALS * fields;
    while (stacker->served != run->ticket)
        sched_yield();
    size_t before = stacker->rows.count ? stacker->rows.at->list.count : 0;
    bool whole = stack(stacker, first, middle, fields);
    if (!extend(stacker, &ahead, rest - (ahead.count ? fields : 0), &whole)) {
        while (ahead.count)
            block_release(ahead.blocks[--ahead.count]);
        rest = middle;
    }
    whole = whole && stack(stacker, rest, first + count * fields, fields);
    stacker->strays += before + count - (stacker->rows.count ? stacker->rows.at->list.count : 0);
    stacker->served++;
    return whole;
}

/* The last run goes first, since the next piece is likely to begin on its lane. */
void batch_deliver(struct batch *batch, struct builder *builder) {
    for (size_t i = batch->used; i-- > 0;) {
        const struct batch_run *run = &batch->runs.at[i];
        for (size_t at = batch->rebased_field; batch->rebase && at < run->gathered; at += run->fields)
            run->records.at[at] += run->records.at[at] ? batch->rebase : 0;
        if (run->records.count && !deliver(run, builder->spill)) builder->undelivered = true;
    }
    batch_clear(batch);
    builder->delivered++;
}

void batch_clear(struct batch *batch) {
    while (batch->used)
        batch->run_of_lane.at[batch->runs.at[--batch->used].lane] = 0;
    batch->rebase = 0;
}

void batch_free(struct batch *batch) {
    vec_each (run, &batch->runs)
        vec_free(&run->records);
    vec_free(&batch->runs);
    vec_free(&batch->run_of_lane);
}
