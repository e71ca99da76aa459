#include "model/slots.h"

#include "base/sort.h"

static uint32_t owner_of(const struct trace *trace, uint32_t lane) {
    return trace->groups.at[trace->lanes.at[lane].group].owner;
}

/* Streams are numbered past all threads. */
static int64_t slot_of(const struct lane *lane) {
    return lane->stream ? (int64_t)NO_ID + 1 + lane->group : lane->slot_number;
}

static bool same_slot(const struct trace *trace, uint32_t a, uint32_t b) {
    return owner_of(trace, a) == owner_of(trace, b) &&
           slot_of(&trace->lanes.at[a]) == slot_of(&trace->lanes.at[b]) &&
           slot_of(&trace->lanes.at[a]) != NO_ID;
}

/* By owner as displayed, then by slot, then by life. */
static int compare_lanes(const void *a, const void *b, void *context) {
    const struct trace *trace = context;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const struct lane *first = &trace->lanes.at[i], *second = &trace->lanes.at[j];
    int order =
        compare64(trace->groups.at[owner_of(trace, i)].order, trace->groups.at[owner_of(trace, j)].order);
    if (!order)
        order =
            compare64(trace->groups.at[owner_of(trace, i)].number, trace->groups.at[owner_of(trace, j)].number);
    if (!order) order = compare64(owner_of(trace, i), owner_of(trace, j));
    if (!order) order = compare64(slot_of(first), slot_of(second));
    if (!order)
        order = slot_of(first) == NO_ID ? compare64(first->order, second->order)
                                        : compare64(first->life.start_ns, second->life.start_ns);
    if (!order) order = compare64(first->order, second->order);
    return order ? order : compare64(first->place, second->place);
}

static bool list_slots(struct trace *trace) {
    id_vec *lanes = &trace->slot_lanes;
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        struct lane *lane = &trace->lanes.at[id];
        lane->slot = NO_ID;
        if (lane->role == ROLE_THREAD && !lane->helper && !vec_push(lanes, id)) return false;
    }
    vec_sort_with(lanes, compare_lanes, trace);
    for (size_t i = 0; i < lanes->count; i++) {
        const struct lane *lane = &trace->lanes.at[lanes->at[i]];
        if (i && same_slot(trace, lanes->at[i - 1], lanes->at[i]))
            vec_last(&trace->slots).in_turn &=
                span_exists(lane->life) && trace->lanes.at[lanes->at[i - 1]].life.end_ns <= lane->life.start_ns;
        else if (!vec_push(&trace->slots,
                           (struct slot){.owner = owner_of(trace, lanes->at[i]), .first = i, .in_turn = true}))
            return false;
        vec_last(&trace->slots).count++;
        vec_last(&trace->slots).shown |= !lane->hidden;
    }
    return true;
}

enum { TEAM_OF_LONERS, TEAM_OF_OWNER, TEAM_OF_DEVICE };

static bool share_an_owner(const struct trace *trace, size_t first, size_t second) {
    return second < trace->slots.count && trace->slots.at[first].owner == trace->slots.at[second].owner &&
           !slot_is_device(trace, (uint32_t)second);
}

/* Owners of one slot come first, as team 0 if there are any, and devices last. */
static int compare_slots(const void *a, const void *b) {
    const struct slot *first = a, *second = b;
    int order = compare64(first->team, second->team);
    return order ? order : compare64((int64_t)first->first, (int64_t)second->first);
}

static bool form_teams(struct trace *trace) {
    struct slot *slots = trace->slots.at;
    size_t count = trace->slots.count;
    for (size_t i = 0; i < count; i++)
        slots[i].team = slot_is_device(trace, (uint32_t)i)
                            ? TEAM_OF_DEVICE
                            : (i && share_an_owner(trace, i - 1, i)) || share_an_owner(trace, i, i + 1);
    vec_sort(&trace->slots, compare_slots);
    bool pooled = false; /* the last team is that of the owners of one slot */
    for (uint32_t i = 0; i < count; i++) {
        bool alone = slots[i].team == TEAM_OF_LONERS, device = slots[i].team == TEAM_OF_DEVICE;
        if (alone && pooled)
            vec_last(&trace->teams).group = NO_ID;
        else if ((!i || device || slots[i - 1].owner != slots[i].owner) &&
                 !vec_push(
                     &trace->teams,
                     (struct team){device ? trace->lanes.at[slot_first_lane(trace, i)].group : slots[i].owner,
                                   i, 0}))
            return false;
        pooled = alone;
        vec_last(&trace->teams).count++;
        slots[i].team = (uint32_t)trace->teams.count - 1;
        trace->groups.at[slots[i].owner].capacity += slots[i].shown;
        trace->census.capacity += slots[i].shown;
        for (size_t j = 0; j < slots[i].count; j++)
            trace->lanes.at[trace->slot_lanes.at[slots[i].first + j]].slot = i;
    }
    if (trace->teams.count == 1) trace->teams.at[0].group = NO_ID;
    return true;
}

bool slots_settle(struct trace *trace) {
    trace->teams.count = trace->slots.count = trace->slot_lanes.count = 0;
    vec_each (group, &trace->groups)
        group->capacity = 0;
    return list_slots(trace) && form_teams(trace);
}

const uint32_t *slot_lanes_in(const struct trace *trace, uint32_t id, struct span window, size_t *count) {
    const struct slot *slot = &trace->slots.at[id];
    const uint32_t *lanes = trace->slot_lanes.at + slot->first;
    *count = slot->count;
    if (!slot->in_turn) return lanes;
    size_t first = FIRST_WHERE(i, 0, slot->count, trace->lanes.at[lanes[i]].life.end_ns >= window.start_ns),
           end = first;
    while (end < slot->count && trace->lanes.at[lanes[end]].life.start_ns <= window.end_ns)
        end++;
    *count = end - first;
    return lanes + first;
}

bool trace_has_ranks(const struct trace *trace) {
    size_t owners = 0;
    vec_each (group, &trace->groups)
        owners += group->capacity > 0;
    return owners > 1;
}
