#include "analysis/totals/launches.h"

#include "model/facts/edge_index.h"
#include "model/intervals/frames.h"

struct group_delay {
    int64_t ns;
    size_t group;
};

typedef VEC(struct group_delay) group_delay_vec;

struct launched_work {
    int64_t launched_ns, done_ns;
};

typedef VEC(struct launched_work) launched_work_vec;

static bool work_of(const struct trace *trace, struct edge launch, struct item *work) {
    if (launch.type != EDGE_LAUNCH || trace->lanes.at[launch.to.lane].hidden) return false;
    for (uint32_t row = 0; row < trace->lanes.at[launch.to.lane].row_count; row++) {
        struct cursor cursor = cursor_seek(trace, launch.to.lane, row, launch.to.time_ns);
        if (cursor_item(&cursor, work) && work->span.start_ns == launch.to.time_ns) return true;
    }
    return false;
}

static void charge_frames(struct launcher *launchers, const struct trace *trace, const struct frames *frames,
                          int64_t work_ns, int64_t delay_ns) {
    bool seen[PART_COUNT] = {false};
    for (size_t i = frames->count; i-- > 0;) {
        uint32_t kind = frames->at[i].kind;
        enum part part = kind_meaning(trace, kind).part;
        bool counts = part == PART_OPERATOR || part == PART_ANNOTATION;
        for (size_t inner = i + 1; counts && inner < frames->count; inner++)
            counts = frames->at[inner].kind != kind;
        if (!counts) continue;
        struct launcher *sum = &launchers[kind];
        *sum = (struct launcher){kind, sum->launches + 1, sum64(sum->device_ns, work_ns),
                                 sum64(sum->delay_ns, delay_ns), sum64(sum->self_ns, seen[part] ? 0 : work_ns)};
        seen[part] = true;
    }
}

static int compare_launchers(const void *a, const void *b, void *context) {
    const struct kind *kinds = context;
    const struct launcher *first = a, *second = b;
    int order = compare64(second->device_ns, first->device_ns);
    if (!order) order = compare64(second->self_ns, first->self_ns);
    return order ? order : strcmp(kinds[first->kind].name, kinds[second->kind].name);
}

static void find_quantiles(struct delays *groups, const group_delay_vec *delays, int64_t *seen) {
    vec_each (delay, delays) {
        struct delays *own = &groups[delay->group];
        if (seen[delay->group] * 2 < own->count) own->median_ns = delay->ns;
        if (seen[delay->group]++ * 100 < own->count * 95) own->p95_ns = delay->ns;
        own->max_ns = delay->ns;
    }
}

bool launches_compute(struct launches *launches, const struct trace *trace, struct span range) {
    *launches = (struct launches){{0}, {0}};
    group_delay_vec delays = {0};
    int64_t *seen = allocate(trace->groups.count, sizeof *seen);
    bool ok = seen && vec_extend(&launches->delays, trace->groups.count + 1) &&
              vec_extend(&launches->launchers, edge_count(trace, WORK_EDGES) ? trace->kinds.count : 0) &&
              vec_extend(&launches->operators, launches->launchers.count);
    for (size_t i = 0; ok && i < edge_count(trace, WORK_EDGES); i++) {
        struct edge launch = edge_at(trace, WORK_EDGES, i);
        struct item work;
        struct frames frames;
        if (!span_holds(range, launch.to.time_ns) || !work_of(trace, launch, &work) ||
            !frames_of_launch(&frames, trace_unfiltered(trace), launch))
            continue;
        uint32_t group = trace->lanes.at[launch.to.lane].group;
        charge_frames(launches->launchers.at, trace, &frames, span_ns(span_clip(work.span, range)),
                      frames_delay_ns(&frames, launch));
        const struct item *launcher = frames_innermost(&frames, trace, PART_OPERATOR);
        struct operator_vote *vote = &launches->operators.at[work.kind];
        if (launcher && (vote->kind == launcher->kind ? ++vote->lead : --vote->lead) <= 0)
            *vote = (struct operator_vote){launcher->kind, 1};
        launches->delays.at[group].count++;
        ok = vec_push(&delays, (struct group_delay){frames_delay_ns(&frames, launch), group});
    }
    ok = ok && sort_pairs(delays.at, delays.count);
    if (ok) find_quantiles(launches->delays.at, &delays, seen);
    size_t kept = 0;
    vec_each (launcher, &launches->launchers)
        if (launcher->launches) launches->launchers.at[kept++] = *launcher;
    launches->launchers.count = kept;
    vec_sort_with(&launches->launchers, compare_launchers, trace->kinds.at);
    vec_free(&delays);
    free(seen);
    return ok;
}

void launches_free(struct launches *launches) {
    vec_free(&launches->launchers);
    vec_free(&launches->delays);
    vec_free(&launches->operators);
}

/* For each of the device's launches in order: its time, and when all up to it had been done. */
static bool list_reach(launched_work_vec *reach, const struct trace *trace, const struct device *device) {
    const struct slot *slot = &trace->slots.at[device->slot];
    reach->count = 0;
    for (const uint32_t *lane = trace->slot_lanes.at + slot->first;
         lane < trace->slot_lanes.at + slot->first + slot->count; lane++) {
        struct lane_ends ends = work_edges_to(trace, *lane, (struct span){0, INT64_MAX});
        for (size_t place = ends.first; place < ends.end; place++) {
            struct edge launch = edge_at(trace, WORK_EDGES, lane_ends_edge(ends, place));
            struct item work;
            if (work_of(trace, launch, &work) &&
                !vec_push(reach, (struct launched_work){launch.from.time_ns, work.span.end_ns}))
                return false;
        }
    }
    if (!sort_pairs(reach->at, reach->count)) return false;
    for (size_t i = 1; i < reach->count; i++)
        if (reach->at[i].done_ns < reach->at[i - 1].done_ns) reach->at[i].done_ns = reach->at[i - 1].done_ns;
    return true;
}

/* When the device had done all that was launched before the time. Without launches, its steps are the host's.
 */
static int64_t done_ns(const launched_work_vec *reach, const struct device *device, int64_t time_ns) {
    size_t before = FIRST_WHERE(i, 0, reach->count, reach->at[i].launched_ns >= time_ns);
    if (!reach->count) return time_ns;
    return before == reach->count ? device->span.end_ns
                                  : clamp64(before ? reach->at[before - 1].done_ns : 0, device->span.start_ns,
                                            device->span.end_ns);
}

static int compare_steps(const void *a, const void *b) {
    const struct device_step *first = a, *second = b;
    int order = compare64(first->kind, second->kind);
    if (!order) order = compare64(first->number, second->number);
    return order ? order : compare64(first->device.slot, second->device.slot);
}

static bool add_steps(device_step_vec *steps, const struct occurrences *occurrences,
                      const struct device *device, const launched_work_vec *reach) {
    const struct trace *trace = occurrences->trace;
    uint32_t chosen = NO_ID;
    vec_each (occurrence, &occurrences->list) {
        const struct lane *lane = &trace->lanes.at[occurrence->lane];
        if (lane->stream ? lane->group != device->group
                         : trace->groups.at[lane->group].rank != trace->groups.at[device->group].rank)
            continue;
        if (chosen == NO_ID) chosen = occurrence->lane;
        if (chosen != occurrence->lane) continue;
        struct device_step step = {
            occurrence->kind, occurrence->number, occurrence->span, {device->group, device->slot, NO_TIME}};
        if (!lane->stream && lane->role == ROLE_THREAD)
            step.span = (struct span){done_ns(reach, device, step.span.start_ns),
                                      done_ns(reach, device, step.span.end_ns)};
        if (!device_measure(&step.device, trace, step.span, NULL) || !vec_push(steps, step)) return false;
    }
    return true;
}

bool device_steps_compute(device_step_vec *steps, const struct occurrences *occurrences,
                          const struct totals *totals) {
    launched_work_vec reach = {0};
    bool ok = true;
    vec_each (device, &totals->devices)
        ok =
            ok &&
            (!span_exists(device->span) || !occurrences->list.count ||
             (list_reach(&reach, occurrences->trace, device) && add_steps(steps, occurrences, device, &reach)));
    vec_free(&reach);
    vec_sort(steps, compare_steps);
    return ok;
}
