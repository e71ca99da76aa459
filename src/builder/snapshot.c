#include "builder/snapshot.h"

#include "base/text.h"
#include "base/threads.h"
#include "builder/sharing.h"
#include "builder/stacker.h"
#include "builder/titles.h"
#include "model/storage.h"
#include "store/texts.h"

struct publication {
    struct builder *builder;
    bool thorough, last;
    atomic_bool failed;
};

static void publish_lane(void *context, size_t id, unsigned worker) {
    (void)worker;
    struct publication *publication = context;
    struct stacker *stacker = publication->builder->stackers.at[id];
    struct trace *trace = publication->builder->trace;
    struct stored_lane *lane = &trace->storage->lanes.at[id];
    bool due = publication->thorough || (int64_t)stacker->late.count >= stacker->placed;
    /* A lane that cannot be rebuilt keeps its waiting intervals, which the end of the load counts. */
    if (stacker->late.count && due) stacker_rebuild(stacker, (struct record_filter){0});
    trace->lanes.at[id].crossed = stacker->crossed;
    while (lane->rows.count > stacker->rows.count)
        row_release(lane->rows.at[--lane->rows.count]);
    for (size_t i = 0; i < stacker->rows.count; i++) {
        struct stacker_row *source = &stacker->rows.at[i];
        if (!source->changed) continue;
        struct row *row = vec_reserve(&lane->rows, i + 1) ? row_create(&source->list) : NULL;
        if (!row) {
            publication->failed = true;
            return;
        }
        if (i < lane->rows.count)
            row_release(lane->rows.at[i]);
        else
            lane->rows.count++;
        lane->rows.at[i] = row;
        source->changed = false;
        if (publication->last) record_list_free(&source->list);
    }
}

static bool publish(struct builder *builder, bool thorough, bool last) {
    enum { WORTH_THREADS = 100000 };
    builder_settle(builder);
    struct publication publication = {builder, thorough, last, false};
    parallel_for(builder->stackers.count, builder->added > WORTH_THREADS ? core_count() : 1, publish_lane,
                 &publication);
    return !publication.failed;
}

static struct trace *settled_copy(struct builder *builder) {
    struct trace *trace = trace_copy(builder->trace);
    if (trace && trace_settle(trace) && lanes_give_titles(trace)) return trace;
    trace_release(trace);
    return NULL;
}

struct trace *builder_snapshot(struct builder *builder, bool thorough) {
    struct trace *trace = publish(builder, thorough, false) ? settled_copy(builder) : NULL;
    builder_check(builder, trace);
    return trace;
}

bool builder_copy(struct builder *copy, struct builder *builder) {
    if (!builder_check(builder, publish(builder, true, false)) || !builder_init(copy)) return false;
    trace_release(copy->trace);
    copy->trace = trace_copy(builder->trace);
    copy->growing = builder->growing;
    copy->open_ended = builder->open_ended;
    copy->added = builder->added;
    copy->long_names = builder->long_names;
    copy->members_dropped = builder->members_dropped;
    bool ok = copy->trace && fact_lists_copy(copy->facts, builder->facts) &&
              vec_copy(&copy->kind_of_name, &builder->kind_of_name) &&
              vec_reserve(&copy->stackers, builder->stackers.count);
    for (size_t i = 0; ok && i < builder->stackers.count; i++) {
        struct stacker *stacker = malloc(sizeof *stacker);
        ok = stacker &&
             stacker_copy(copy->stackers.at[copy->stackers.count++] = stacker, builder->stackers.at[i]) &&
             !stacker->lost && !stacker->late.count;
    }
    if (!ok) builder_free(copy);
    return ok;
}

int64_t builder_text_bytes(const struct builder *builder) {
    const struct names *names = builder->trace->about.names;
    return (int64_t)names->dict.bytes + (int64_t)names->members->page_count * TEXT_PAGE_BYTES;
}

static void warn_of_losses(struct builder *builder) {
    int64_t too_deep = 0, unsorted = 0;
    const char *deep_lane = NULL;
    for (size_t i = 0; i < builder->stackers.count; i++) {
        too_deep += builder->stackers.at[i]->too_deep;
        unsorted += (int64_t)builder->stackers.at[i]->late.count + builder->stackers.at[i]->lost;
        if (too_deep && !deep_lane) deep_lane = builder->trace->lanes.at[i].name;
    }
    bool first_too_deep = !share_sum_before(builder, too_deep) && too_deep;
    too_deep = share_sum(builder, too_deep);
    builder->members_dropped = share_sum(builder, builder->members_dropped);
    builder_check(builder, !builder->share || !unsorted);
    if (first_too_deep)
        builder_warn(
            builder,
            "%s: nesting or overlap is deeper than the limit of %d rows, first on lane '%s'; left out: %s interval%s",
            builder->trace->about.title, MAX_ROWS, deep_lane, format_count(too_deep).text, plural(too_deep));
    if (unsorted)
        builder_warn(builder, "memory ran out while sorting; left out: %s interval%s",
                     format_count(unsorted).text, plural(unsorted));
    if (builder->long_names)
        builder_warn(builder, "%s: names longer than the limit of %d bytes were cut to it",
                     builder->trace->about.title, MAX_NAME_BYTES);
    if (builder->members_dropped)
        builder_warn(builder, "args are kept up to 4 GiB in all, as packed; spans without theirs: %s",
                     format_count(builder->members_dropped).text);
    builder->trace->about.incomplete |= too_deep || unsorted;
}

struct trace *builder_finish(struct builder *builder) {
    free(builder->reserve);
    builder->reserve = NULL;
    bool stopped_before = builder->stopped;
    if (!publish(builder, true, true)) return NULL;
    warn_of_losses(builder);
    struct trace *trace = builder->stopped && !stopped_before ? NULL : settled_copy(builder);
    if (!trace || trace_take_facts(trace, builder->facts) ||
        (!builder->share && trace->storage->facts && (trace->about.incomplete = true) &&
         about_warn(&trace->about, "memory ran out; edges, marks, samples or counters were left out")))
        return trace;
    trace_release(trace);
    return NULL;
}
