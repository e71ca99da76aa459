#include "model/trace.h"

#include "base/threads.h"
#include "model/slots.h"
#include "model/storage.h"

const char *const ROLE_NAMES[2] = {"thread", "summary"};

struct trace *trace_create(void) {
    struct trace *trace = calloc(1, sizeof *trace);
    if (!trace || !(trace->storage = calloc(1, sizeof *trace->storage))) {
        free(trace);
        return NULL;
    }
    atomic_init(&trace->storage->references, 1);
    if (about_init(&trace->about)) return trace;
    trace_release(trace);
    return NULL;
}

struct trace *trace_retain(const struct trace *trace) {
    if (trace) trace->storage->references++;
    return (struct trace *)trace;
}

static void storage_free(struct storage *storage) {
    vec_each (lane, &storage->lanes) {
        vec_each (row, &lane->rows)
            row_release(*row);
        vec_free(&lane->rows);
    }
    vec_free(&storage->lanes);
    if (!storage->parent) facts_free(storage->facts);
    trace_release(storage->parent);
    free(storage);
}

void trace_release(struct trace *trace) {
    if (!trace || atomic_fetch_sub(&trace->storage->references, 1) != 1) return;
    storage_free(trace->storage);
    about_free(&trace->about);
    vec_free(&trace->lanes);
    vec_free(&trace->groups);
    vec_free(&trace->kinds);
    vec_free(&trace->facts);
    vec_free(&trace->tallies);
    vec_free(&trace->unmatched);
    vec_free(&trace->steps);
    vec_free(&trace->group_order);
    vec_free(&trace->lane_order);
    vec_free(&trace->teams);
    vec_free(&trace->slots);
    vec_free(&trace->slot_lanes);
    free(trace);
}

static bool share_rows(struct storage *copy, const struct storage *storage) {
    bool ok = vec_copy(&copy->lanes, &storage->lanes);
    for (size_t i = 0; i < copy->lanes.count; i++) {
        ok &= vec_copy(&copy->lanes.at[i].rows, &storage->lanes.at[i].rows);
        vec_each (row, &copy->lanes.at[i].rows)
            row_retain(*row);
    }
    return ok;
}

struct trace *trace_copy(const struct trace *trace) {
    struct trace *copy = malloc(sizeof *copy);
    if (copy) *copy = *trace;
    if (!copy || !(copy->storage = calloc(1, sizeof *copy->storage))) {
        free(copy);
        return NULL;
    }
    atomic_init(&copy->storage->references, 1);
    bool ok = about_copy(&copy->about, &trace->about);
    ok &= vec_copy(&copy->lanes, &trace->lanes);
    ok &= vec_copy(&copy->groups, &trace->groups);
    ok &= vec_copy(&copy->kinds, &trace->kinds);
    ok &= vec_copy(&copy->facts, &trace->facts);
    ok &= vec_copy(&copy->tallies, &trace->tallies);
    ok &= vec_copy(&copy->unmatched, &trace->unmatched);
    ok &= vec_copy(&copy->steps, &trace->steps);
    ok &= vec_copy(&copy->group_order, &trace->group_order);
    ok &= vec_copy(&copy->lane_order, &trace->lane_order);
    ok &= vec_copy(&copy->teams, &trace->teams);
    ok &= vec_copy(&copy->slots, &trace->slots);
    ok &= vec_copy(&copy->slot_lanes, &trace->slot_lanes);
    if (ok && share_rows(copy->storage, trace->storage)) return copy;
    trace_release(copy);
    return NULL;
}

static int compare_groups(const void *a, const void *b, void *context) {
    const struct group *groups = ((const struct trace *)context)->groups.at;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = compare64(groups[first].order, groups[second].order);
    if (!order) order = compare64(groups[first].number, groups[second].number);
    return order ? order : compare64(first, second);
}

static int compare_lanes(const void *a, const void *b, void *context) {
    const struct lane *lanes = ((const struct trace *)context)->lanes.at;
    const struct lane *first = &lanes[*(const uint32_t *)a], *second = &lanes[*(const uint32_t *)b];
    int order = compare_groups(&first->group, &second->group, context);
    if (!order) order = compare64(first->order, second->order);
    return order ? order : compare64(first - lanes, second - lanes);
}

static bool settle_order(struct trace *trace) {
    id_vec *lanes = &trace->lane_order, *groups = &trace->group_order;
    if (!vec_reserve(lanes, trace->lanes.count + 1) || !vec_reserve(groups, trace->groups.count + 1))
        return false;
    lanes->count = groups->count = 0;
    for (uint32_t id = 0; id < trace->lanes.count; id++)
        if (!trace->lanes.at[id].hidden) lanes->at[lanes->count++] = id;
    vec_sort_with(lanes, compare_lanes, trace);
    vec_each (group, &trace->groups)
        group->first = group->count = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        uint32_t id = trace->lanes.at[lanes->at[i]].group;
        trace->lanes.at[lanes->at[i]].place = (uint32_t)i;
        if (trace->groups.at[id].count++) continue;
        trace->groups.at[id].first = i;
        groups->at[groups->count++] = id;
    }
    return true;
}

static void take_census(struct trace *trace) {
    int64_t processes = 0, threads = 0, devices = 0, rank = -1;
    vec_each (id, &trace->group_order) {
        const struct group *group = &trace->groups.at[*id];
        int64_t own = 0, streams = 0;
        for (const uint32_t *lane = trace->lane_order.at + group->first;
             lane < trace->lane_order.at + group->first + group->count; lane++)
            if (trace->lanes.at[*lane].role == ROLE_THREAD)
                ++*(trace->lanes.at[*lane].stream ? &streams : &own);
        if (group->process && (own || !streams)) {
            processes += group->rank < 0 || group->rank != rank;
            rank = group->rank;
        }
        threads += own;
        devices += streams > 0;
    }
    trace->census = (struct census){processes, threads, devices, .ranked = rank >= 0};
}

bool trace_settle(struct trace *trace) {
    trace->count = 0;
    vec_each (group, &trace->groups)
        group->span = group->stated;
    for (size_t id = 0; id < trace->lanes.count; id++) {
        struct lane *lane = &trace->lanes.at[id];
        struct group *group = &trace->groups.at[lane->group];
        lane->count = 0;
        lane->row_count = (uint32_t)trace->storage->lanes.at[id].rows.count;
        vec_each (row, &trace->storage->lanes.at[id].rows) {
            lane->count += (*row)->count;
            lane->stated = span_union(lane->stated, row_root(*row).span);
        }
        lane->covered_ns = lane->row_count ? row_root(stored_row(trace, (uint32_t)id, 0)).busy_ns : 0;
        group->span = span_union(group->span, lane->stated);
        if (!lane->hidden) trace->count += lane->count;
    }
    struct span all = NO_TIME;
    vec_each (group, &trace->groups) {
        group->stated = group->span; /* so that a filtered copy keeps time zero and the extent */
        if (span_exists(group->span)) all = span_union(all, span_shift(group->span, group->offset_ns));
    }
    trace->zero_ns = span_exists(all) ? all.start_ns : 0;
    trace->extent_ns = span_exists(all) ? span_ns(all) : 0;
    vec_each (group, &trace->groups)
        if (span_exists(group->span)) group->span = span_shift(group->span, group->offset_ns - trace->zero_ns);
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        struct lane *lane = &trace->lanes.at[id];
        lane->life = span_exists(lane->stated) ? span_shift(lane->stated, lane_shift_ns(trace, id)) : NO_TIME;
    }
    if (!settle_order(trace)) return false;
    take_census(trace);
    return slots_settle(trace);
}

bool trace_set_offsets(struct trace *trace, const int64_t *offsets_ns) {
    for (size_t id = 0; id < trace->groups.count; id++)
        trace->groups.at[id].offset_ns = clamp64(offsets_ns[id], -MAX_OFFSET_NS, MAX_OFFSET_NS);
    return trace_settle(trace);
}

const char *trace_fact(const struct trace *trace, const char *name) {
    vec_each (fact, &trace->facts)
        if (!strcmp(fact->name, name)) return fact->value;
    return NULL;
}

unsigned trace_workers(const struct trace *trace) {
    enum { WORTH_THREADS = 200000 };
    return trace->count < WORTH_THREADS ? 1 : core_count();
}

int64_t trace_opening_ns(const struct trace *trace) {
    int64_t opening_ns = trace->extent_ns;
    for (uint32_t group = 0; group < trace->groups.count; group++)
        opening_ns = min64(opening_ns, group_shift_ns(trace, group));
    return trace->opens_at_zero && opening_ns < trace->extent_ns ? max64(opening_ns, 0) : 0;
}

const struct trace *trace_unfiltered(const struct trace *trace) {
    return trace->storage->parent ? trace_unfiltered(trace->storage->parent) : trace;
}

enum role trace_main_role(const struct trace *trace) {
    vec_each (id, &trace->lane_order)
        if (trace->lanes.at[*id].role == ROLE_THREAD && trace->lanes.at[*id].count) return ROLE_THREAD;
    return ROLE_SUMMARY;
}
