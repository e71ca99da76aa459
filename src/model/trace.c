#include "model/trace.h"

const char *const CLASS_NAMES[CLASS_COUNT] = {"work", "overhead", "wait", "communication"};

struct trace *trace_retain(const struct trace *trace) {
    struct trace *shared = (struct trace *)trace; /* the count is not part of its value */
    if (shared) shared->references++;
    return shared;
}

void trace_release(struct trace *trace) {
    if (!trace || atomic_fetch_sub(&trace->references, 1) != 1) return;
    vec_each (lane, &trace->lanes) {
        vec_each (row, &lane->rows)
            row_release(*row);
        vec_free(&lane->rows);
    }
    vec_free(&trace->lanes);
    vec_free(&trace->groups);
    vec_free(&trace->kinds);
    vec_free(&trace->warnings);
    vec_free(&trace->notes);
    vec_free(&trace->facts);
    vec_free(&trace->steps);
    vec_free(&trace->group_order);
    vec_free(&trace->lane_order);
    if (trace->names && atomic_fetch_sub(&trace->names->references, 1) == 1) {
        dict_free(&trace->names->dict);
        free(trace->names);
    }
    annex_release(trace->annex);
    trace_release(trace->parent);
    free(trace);
}

struct trace *trace_copy(const struct trace *trace) {
    struct trace *copy = malloc(sizeof *copy);
    if (!copy) return NULL;
    /* All but the count, which other threads may be changing. */
    size_t skipped = offsetof(struct trace, format);
    memcpy((char *)copy + skipped, (const char *)trace + skipped, sizeof *copy - skipped);
    atomic_init(&copy->references, 1);
    copy->names->references++;
    copy->annex->references++;
    trace_retain(copy->parent);
    bool whole = vec_copy(&copy->lanes, &trace->lanes);
    whole &= vec_copy(&copy->groups, &trace->groups);
    whole &= vec_copy(&copy->kinds, &trace->kinds);
    whole &= vec_copy(&copy->warnings, &trace->warnings);
    whole &= vec_copy(&copy->notes, &trace->notes);
    whole &= vec_copy(&copy->facts, &trace->facts);
    whole &= vec_copy(&copy->steps, &trace->steps);
    whole &= vec_copy(&copy->group_order, &trace->group_order);
    whole &= vec_copy(&copy->lane_order, &trace->lane_order);
    for (size_t i = 0; i < copy->lanes.count; i++) {
        whole &= vec_copy(&copy->lanes.at[i].rows, &trace->lanes.at[i].rows);
        vec_each (row, &copy->lanes.at[i].rows)
            row_retain(*row);
    }
    if (whole) return copy;
    trace_release(copy);
    return NULL;
}

static int compare_groups(const void *a, const void *b, void *context) {
    const struct group *groups = ((const struct trace *)context)->groups.at;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = compare64(groups[first].order, groups[second].order);
    return order ? order : compare64(first, second);
}

static int compare_lanes(const void *a, const void *b, void *context) {
    const struct lane *lanes = ((const struct trace *)context)->lanes.at;
    const struct lane *first = &lanes[*(const uint32_t *)a], *second = &lanes[*(const uint32_t *)b];
    int order = compare_groups(&first->group, &second->group, context);
    if (!order) order = compare64(first->order, second->order);
    return order ? order : compare64(first - lanes, second - lanes);
}

static int compare_ids(const void *a, const void *b) {
    return compare64(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool count_capacity(const struct trace *trace, struct group *group) {
    id_vec slots = {0};
    group->capacity = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct lane *lane = &trace->lanes.at[trace->lane_order.at[group->first + i]];
        if (lane_works(lane) && !vec_push(&slots, lane->slot)) {
            vec_free(&slots);
            return false;
        }
    }
    vec_sort(&slots, compare_ids);
    for (size_t i = 0; i < slots.count; i++)
        group->capacity += !i || slots.at[i] == NO_ID || slots.at[i] != slots.at[i - 1];
    vec_free(&slots);
    return true;
}

static bool settle_order(struct trace *trace) {
    id_vec *lanes = &trace->lane_order, *groups = &trace->group_order;
    if (!vec_reserve(lanes, trace->lanes.count + 1) || !vec_reserve(groups, trace->groups.count + 1))
        return false;
    lanes->count = groups->count = 0;
    for (uint32_t id = 0; id < trace->lanes.count; id++)
        if (!trace->lanes.at[id].hidden) lanes->at[lanes->count++] = id;
    qsort_r(lanes->at, lanes->count, sizeof *lanes->at, compare_lanes, trace);
    vec_each (group, &trace->groups)
        group->first = group->count = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        uint32_t id = trace->lanes.at[lanes->at[i]].group;
        if (trace->groups.at[id].count++) continue;
        trace->groups.at[id].first = i;
        groups->at[groups->count++] = id;
    }
    bool counted = true;
    vec_each (group, &trace->groups)
        counted &= count_capacity(trace, group);
    return counted;
}

bool trace_settle(struct trace *trace) {
    trace->count = 0;
    vec_each (group, &trace->groups)
        group->span = group->stated;
    vec_each (lane, &trace->lanes) {
        struct group *group = &trace->groups.at[lane->group];
        lane->count = 0;
        vec_each (row, &lane->rows) {
            lane->count += (*row)->count;
            group->span = span_union(group->span, row_span(*row));
        }
        if (!lane->hidden) trace->count += lane->count;
    }
    struct span all = NO_TIME;
    vec_each (group, &trace->groups) {
        group->stated = group->span; /* so that a filtered copy keeps time zero and the extent */
        if (span_exists(group->span)) all = span_union(all, span_shift(group->span, group->offset_ns));
    }
    trace->zero_ns = span_exists(all) ? all.start_ns : 0;
    trace->extent_ns = span_exists(all) ? span_ns(all) : 0;
    vec_each (group, &trace->groups) {
        group->shift_ns = group->offset_ns - trace->zero_ns;
        if (span_exists(group->span)) group->span = span_shift(group->span, group->shift_ns);
    }
    vec_each (lane, &trace->lanes)
        lane->shift_ns = trace->groups.at[lane->group].shift_ns;
    return settle_order(trace);
}

const char *trace_keep(struct trace *trace, const char *text) {
    return dict_keep(&trace->names->dict, text);
}

bool trace_tell(struct trace *trace, text_vec *list, const char *text) {
    const char *kept = trace_keep(trace, text);
    return kept && vec_push(list, kept);
}

const char *trace_fact(const struct trace *trace, const char *name) {
    vec_each (fact, &trace->facts)
        if (!strcmp(fact->name, name)) return fact->value;
    return NULL;
}

int64_t trace_capacity(const struct trace *trace) {
    int64_t capacity = 0;
    vec_each (group, &trace->groups)
        capacity += group->capacity;
    return capacity;
}

struct span message_span(const struct trace *trace, const struct message *message) {
    return (struct span){message->send.time_ns + trace->groups.at[message->send.group].shift_ns,
                         message->receive.time_ns + trace->groups.at[message->receive.group].shift_ns};
}

struct item trace_item(const struct trace *trace, uint32_t lane, uint32_t row, const struct cursor *cursor) {
    struct interval interval = cursor_interval(cursor);
    struct item item = {
        lane, row, interval.kind, span_shift(interval.span, trace->lanes.at[lane].shift_ns), {0}};
    cursor_record(cursor, item.record);
    return item;
}

bool trace_item_at(const struct trace *trace, uint32_t lane, int64_t time_ns, struct item *item) {
    const struct lane *in = &trace->lanes.at[lane];
    struct cursor cursor;
    for (size_t row = in->rows.count; row-- > 0;) {
        if (!row_pick(in->rows.at[row], time_ns - in->shift_ns, 0, &cursor)) continue;
        *item = trace_item(trace, lane, (uint32_t)row, &cursor);
        return true;
    }
    return false;
}

int64_t item_column(const struct trace *trace, const struct item *item, enum column_type type) {
    const struct schema *schema = trace->lanes.at[item->lane].schema;
    for (size_t i = 0; i < schema->count; i++)
        if (schema->columns[i].type == type) return item->record[FIELD_EXTRA + i];
    return 0;
}
