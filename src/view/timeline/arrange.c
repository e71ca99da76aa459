#include "view/timeline/arrange.h"

#include "base/text.h"
#include "model/facts/counters.h"
#include "model/facts/marks.h"

static int compare_lanes(const void *a, const void *b, void *context) {
    const struct timeline *timeline = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const struct lane *lanes = timeline_trace(timeline)->lanes.at;
    const struct answer *whole = document_answer(timeline->document, TOPIC_WHOLE);
    int order = compare64(lanes[second].role, lanes[first].role);
    if (!order && timeline->lane_order == LANES_BY_NAME)
        order = text_compare_natural(lanes[first].name, lanes[second].name);
    else if (!order && whole && whole->totals.lanes.count == timeline_trace(timeline)->lanes.count)
        order = compare64(lane_busy_ns(&whole->totals.lanes.at[second]),
                          lane_busy_ns(&whole->totals.lanes.at[first]));
    return order ? order : compare64(first, second);
}

bool lane_nearly_empty(const struct timeline *timeline, uint32_t lane) {
    enum { RUN_PARTS = 100, BUSIEST_PARTS = 50 };
    const struct trace *trace = timeline->document->source;
    const struct lane *own = &trace->lanes.at[lane];
    return !timeline->document->loading && !(own->phases && own->count) &&
           own->covered_ns < timeline->layout.premises.run_ns / RUN_PARTS &&
           own->covered_ns < timeline->layout.parts.at[own->group].busiest_ns / BUSIEST_PARTS &&
           !mark_count(trace, lane);
}

/* ASIDES if it stands alone. */
static enum aside aside_of(const struct timeline *timeline, uint32_t id, bool crowded) {
    const struct lane *lane = &timeline_trace(timeline)->lanes.at[id];
    if (flag_at(&timeline->wishes.pinned, id)) return ASIDES;
    if (lane->aside) return ASIDE_NAMED;
    return (crowded || lane->slot == NO_ID) && lane_nearly_empty(timeline, id) ? ASIDE_EMPTY : ASIDES;
}

/* One lane is not worth a band, and a group keeps some that stand alone. */
static void arrange_group(struct timeline *timeline, uint32_t id, bool crowded) {
    const struct trace *trace = timeline_trace(timeline);
    const struct group *group = &trace->groups.at[id];
    const uint32_t *lanes = trace->lane_order.at + group->first;
    struct group_parts *parts = &timeline->layout.parts.at[id];
    size_t counts[ASIDES + 1] = {0};
    for (size_t i = 0; i < group->count; i++)
        parts->busiest_ns = max64(parts->busiest_ns, timeline->document->source->lanes.at[lanes[i]].covered_ns);
    for (size_t i = 0; i < group->count; i++)
        counts[aside_of(timeline, lanes[i], crowded)]++;
    for (enum aside aside = ASIDE_NAMED; aside <= ASIDE_EMPTY; aside++)
        parts->asides[aside] = counts[aside] > 1 && counts[ASIDES] ? counts[aside] : 0;
    size_t alone = lanes_alone(timeline, id),
           next[ASIDES + 1] = {[ASIDE_NAMED] = alone, [ASIDE_EMPTY] = alone + parts->asides[ASIDE_NAMED]};
    uint32_t *order = timeline->layout.order.at + group->first;
    for (size_t i = 0; i < group->count; i++) {
        enum aside aside = alone == group->count ? ASIDES : aside_of(timeline, lanes[i], crowded);
        order[next[aside < ASIDES && parts->asides[aside] ? aside : ASIDES]++] = lanes[i];
    }
    if (timeline->lane_order != LANES_BY_ID) qsort_r(order, alone, sizeof *order, compare_lanes, timeline);
}

/* Among very many threads the chart is a picture of how busy they are, of which the idle ones are a part. */
bool arrange_lanes(struct timeline *timeline, bool crowded) {
    enum { MANY_SLOTS = 128 };
    const struct trace *trace = timeline_trace(timeline);
    struct layout *layout = &timeline->layout;
    layout->order.count = layout->parts.count = 0;
    if (!vec_extend(&layout->parts, trace->groups.count) ||
        !vec_extend(&layout->order, trace->lane_order.count))
        return false;
    vec_each (id, &trace->group_order)
        arrange_group(timeline, *id, crowded && trace->slots.count <= MANY_SLOTS);
    for (uint32_t id = 0; id < counter_count(trace); id++)
        layout->parts.at[counter_at(trace, id)->group].asides[ASIDE_COUNTERS]++;
    return true;
}

void arrange_reveal(struct timeline *timeline, uint32_t lane) {
    const struct trace *trace = timeline_trace(timeline);
    const struct layout *layout = &timeline->layout;
    uint32_t id = trace->lanes.at[lane].group;
    if (timeline_collapsed(timeline, id)) wish_set(&timeline->wishes.groups, id, true);
    timeline->lane_to_reveal = lane;
    if (layout->order.count != trace->lane_order.count || id >= layout->parts.count) return;
    const struct group *group = &trace->groups.at[id];
    for (size_t alone = lanes_alone(timeline, id), i = alone; i < group->count; i++)
        if (layout->order.at[group->first + i] == lane)
            wish_set(&timeline->wishes.asides,
                     (size_t)id * ASIDES +
                         (i - alone < layout->parts.at[id].asides[ASIDE_NAMED] ? ASIDE_NAMED : ASIDE_EMPTY),
                     true);
}
