#include "builder/batch.h"

#include "builder/stacker.h"
#include "store/block.h"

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

static void number_run(struct batch_run *run, struct stacker *stacker) {
    if (!run->records.count) return;
    run->stacker = stacker;
    run->sequence = stacker->enqueued++;
    run->head = (stacker->displaced - stacker->promised) % BLOCK_INTERVALS;
    stacker->promised += run->records.count / run->fields;
}

void batch_enqueue(struct batch *batch, struct builder *builder) {
    builder->batch = NULL;
    builder_check(builder, !batch->failed && !builder->undelivered);
    builder->enqueued++;
    for (size_t i = 0; i < batch->used; i++) {
        struct batch_run *run = &batch->runs.at[i];
        number_run(run, builder->stackers.at[run->lane]);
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

static const int64_t *after_head(const struct batch_run *run) {
    return run->records.at + min_size(run->head * run->fields, run->records.count);
}

static void pack_ahead(struct batch *batch, struct batch_run *run, struct spill *spill) {
    const int64_t *records = after_head(run);
    size_t first = run->first_block = batch->blocks.count,
           blocks = (size_t)(run->records.at + run->records.count - records) / run->fields / BLOCK_INTERVALS;
    bool packed =
        blocks && follow_each_other(records, blocks * BLOCK_INTERVALS, run->fields) &&
        vec_reserve(&batch->blocks, first + blocks) && vec_reserve(&batch->roots, first + blocks) &&
        record_list_pack(&(struct record_list){.fields = run->fields, .indexed = true, .spill = spill}, records,
                         blocks * BLOCK_INTERVALS, batch->blocks.at + first, batch->roots.at + first);
    batch->blocks.count += run->block_count = packed ? blocks : 0;
}

static void pack(struct batch *batch, struct spill *spill) {
    batch->packed = true;
    for (size_t i = 0; i < batch->used; i++) {
        struct batch_run *run = &batch->runs.at[i];
        for (size_t at = batch->rebased_field; batch->rebase && at < run->gathered; at += run->fields)
            run->records.at[at] += run->records.at[at] ? batch->rebase : 0;
        if (run->records.count) pack_ahead(batch, run, spill);
    }
}

/* Takes over the run's blocks if they extend the first row, or else lets them go. Returns the first record that
 * is still to be stacked. */
static const int64_t *extend(const struct batch *batch, const struct batch_run *run, bool *ok) {
    struct stacker *stacker = run->stacker;
    struct stacker_row *top = stacker->rows.at;
    const int64_t *first = after_head(run), *end = first + run->block_count * BLOCK_INTERVALS * run->fields;
    bool fits = run->block_count && stacker->depth == 1 && !(top->list.count % BLOCK_INTERVALS) &&
                first[FIELD_START] >= top->end_ns;
    for (size_t i = run->first_block; i < run->first_block + run->block_count; i++)
        if (fits)
            *ok &= record_list_take(&top->list, batch->blocks.at[i], &batch->roots.at[i]);
        else
            block_release(batch->blocks.at[i]);
    if (!fits) return first;
    const int64_t *last = end - run->fields;
    top->end_ns = last[FIELD_START] + last[FIELD_DURATION];
    top->changed = true;
    stacker->last_start_ns = last[FIELD_START];
    stacker->last_rank = stacker_rank(last);
    stacker->placed += (int64_t)(run->block_count * BLOCK_INTERVALS);
    return end;
}

static bool deliver(const struct batch *batch, const struct batch_run *run) {
    struct stacker *stacker = run->stacker;
    size_t before = stacker->rows.count ? stacker->rows.at->list.count : 0;
    bool ok = stack(stacker, run->records.at, after_head(run), run->fields);
    const int64_t *rest = extend(batch, run, &ok);
    ok = ok && stack(stacker, rest, run->records.at + run->records.count, run->fields);
    stacker->displaced +=
        before + run->records.count / run->fields - (stacker->rows.count ? stacker->rows.at->list.count : 0);
    stacker->served++;
    return ok;
}

bool batch_is_due(const struct batch *batch) {
    const struct batch_run *run = &batch->runs.at[batch->used - 1];
    return !run->records.count || run->stacker->served == run->sequence;
}

/* The last run goes first, since the next part is likely to begin on its lane. */
bool batch_deliver(struct batch *batch, struct builder *builder) {
    if (!batch->packed) pack(batch, builder->spill);
    while (batch->used) {
        if (!batch_is_due(batch)) return false;
        const struct batch_run *run = &batch->runs.at[--batch->used];
        batch->run_of_lane.at[run->lane] = 0;
        if (run->records.count && !deliver(batch, run)) builder->undelivered = true;
    }
    batch_clear(batch);
    builder->delivered++;
    return true;
}

void batch_clear(struct batch *batch) {
    while (batch->used)
        batch->run_of_lane.at[batch->runs.at[--batch->used].lane] = 0;
    batch->rebase = 0;
    batch->packed = false;
    batch->blocks.count = 0;
}

void batch_free(struct batch *batch) {
    vec_each (run, &batch->runs)
        vec_free(&run->records);
    vec_free(&batch->runs);
    vec_free(&batch->blocks);
    vec_free(&batch->roots);
    vec_free(&batch->run_of_lane);
}
