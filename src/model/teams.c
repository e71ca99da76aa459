#include "model/teams.h"

#include "base/sort.h"

static uint32_t party_of(const struct trace *trace, uint32_t lane) {
    return trace->groups.at[trace->lanes.at[lane].group].party;
}

/* Streams are numbered past all threads. */
static int64_t slot_of(const struct lane *lane) {
    return lane->stream ? (int64_t)NO_ID + 1 + lane->group : lane->slot;
}

static bool same_seat(const struct trace *trace, uint32_t a, uint32_t b) {
    return party_of(trace, a) == party_of(trace, b) &&
           slot_of(&trace->lanes.at[a]) == slot_of(&trace->lanes.at[b]) &&
           slot_of(&trace->lanes.at[a]) != NO_ID;
}

/* By party as displayed, then by seat, then by life. */
static int compare_lanes(const void *a, const void *b, void *context) {
    const struct trace *trace = context;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const struct lane *first = &trace->lanes.at[i], *second = &trace->lanes.at[j];
    int order =
        compare64(trace->groups.at[party_of(trace, i)].order, trace->groups.at[party_of(trace, j)].order);
    if (!order) order = compare64(party_of(trace, i), party_of(trace, j));
    if (!order) order = compare64(slot_of(first), slot_of(second));
    if (!order)
        order = slot_of(first) == NO_ID ? compare64(first->order, second->order)
                                        : compare64(first->life.start_ns, second->life.start_ns);
    return order ? order : compare64(i, j);
}

static bool list_seats(struct trace *trace) {
    id_vec *lanes = &trace->seat_lanes;
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        struct lane *lane = &trace->lanes.at[id];
        lane->seat = NO_ID;
        if (lane->role == ROLE_THREAD && !lane->helper && !vec_push(lanes, id)) return false;
    }
    if (lanes->count) qsort_r(lanes->at, lanes->count, sizeof *lanes->at, compare_lanes, trace);
    for (size_t i = 0; i < lanes->count; i++) {
        const struct lane *lane = &trace->lanes.at[lanes->at[i]];
        if (i && same_seat(trace, lanes->at[i - 1], lanes->at[i]))
            vec_last(&trace->seats).in_turn &=
                span_exists(lane->life) && trace->lanes.at[lanes->at[i - 1]].life.end_ns <= lane->life.start_ns;
        else if (!vec_push(&trace->seats,
                           (struct seat){.party = party_of(trace, lanes->at[i]), .first = i, .in_turn = true}))
            return false;
        vec_last(&trace->seats).count++;
        vec_last(&trace->seats).shown |= !lane->hidden;
    }
    return true;
}

enum { TEAM_OF_LONERS, TEAM_OF_PARTY, TEAM_OF_DEVICE };

static bool share_a_party(const struct trace *trace, size_t first, size_t second) {
    return second < trace->seats.count && trace->seats.at[first].party == trace->seats.at[second].party &&
           !seat_is_device(trace, (uint32_t)second);
}

/* Parties of one seat come first, as team 0 if there are any, and devices last. */
static int compare_seats(const void *a, const void *b) {
    const struct seat *first = a, *second = b;
    int order = compare64(first->team, second->team);
    return order ? order : compare64((int64_t)first->first, (int64_t)second->first);
}

static bool form_teams(struct trace *trace) {
    struct seat *seats = trace->seats.at;
    size_t count = trace->seats.count;
    for (size_t i = 0; i < count; i++)
        seats[i].team = seat_is_device(trace, (uint32_t)i)
                            ? TEAM_OF_DEVICE
                            : (i && share_a_party(trace, i - 1, i)) || share_a_party(trace, i, i + 1);
    vec_sort(&trace->seats, compare_seats);
    bool pooled = false; /* the last team is that of the parties of one seat */
    for (uint32_t i = 0; i < count; i++) {
        bool alone = seats[i].team == TEAM_OF_LONERS, device = seats[i].team == TEAM_OF_DEVICE;
        if (alone && pooled)
            vec_last(&trace->teams).group = NO_ID;
        else if ((!i || device || seats[i - 1].party != seats[i].party) &&
                 !vec_push(
                     &trace->teams,
                     (struct team){device ? trace->lanes.at[seat_first_lane(trace, i)].group : seats[i].party,
                                   i, 0}))
            return false;
        pooled = alone;
        vec_last(&trace->teams).count++;
        seats[i].team = (uint32_t)trace->teams.count - 1;
        trace->groups.at[seats[i].party].capacity += seats[i].shown;
        for (size_t j = 0; j < seats[i].count; j++)
            trace->lanes.at[trace->seat_lanes.at[seats[i].first + j]].seat = i;
    }
    if (trace->teams.count == 1) trace->teams.at[0].group = NO_ID;
    return true;
}

bool teams_settle(struct trace *trace) {
    trace->teams.count = trace->seats.count = trace->seat_lanes.count = 0;
    vec_each (group, &trace->groups)
        group->capacity = 0;
    return list_seats(trace) && form_teams(trace);
}

const uint32_t *seat_lanes_in(const struct trace *trace, uint32_t id, struct span window, size_t *count) {
    const struct seat *seat = &trace->seats.at[id];
    const uint32_t *lanes = trace->seat_lanes.at + seat->first;
    *count = seat->count;
    if (!seat->in_turn) return lanes;
    size_t first = FIRST_WHERE(i, 0, seat->count, trace->lanes.at[lanes[i]].life.end_ns >= window.start_ns),
           end = first;
    while (end < seat->count && trace->lanes.at[lanes[end]].life.start_ns <= window.end_ns)
        end++;
    *count = end - first;
    return lanes + first;
}

bool trace_has_ranks(const struct trace *trace) {
    size_t parties = 0;
    vec_each (group, &trace->groups)
        parties += group->capacity > 0;
    return parties > 1;
}
