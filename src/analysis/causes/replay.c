/* A replay works in leads: how much earlier than recorded a moment now comes. With nothing changed all are 0.
 */
#include "analysis/causes/replay.h"

#include "analysis/causes/savings.h"
#include "base/sort.h"
#include "model/facts/unrecorded.h"

/* 1 + the wait before a lane's last deed, or 0 if it has none; and what it saves from there to the deed. */
struct ending {
    uint32_t wait;
    int64_t saved_ns;
};

struct replay {
    const struct links *links;
    const struct change *change;
    const atomic_bool *cancel;
    int64_t
        *leads; /* for each wait: first what its lane saves since the wait before, then the lead of its end */
    int64_t *link_savings;  /* for each link, since the wait before its source */
    struct ending *endings; /* for each lane */
    keyed_vec *flights;     /* for FIX_ARRIVE and each group: when such a message is on its way there, as starts
                               with ends */
    atomic_bool failed;
};

static void save_on_lane(void *context, size_t id, unsigned worker) {
    (void)worker;
    struct replay *replay = context;
    const struct links *links = replay->links;
    const struct linked_lane *lane = &links->lanes.at[id];
    if (!lane->wait_count) return;
    struct savings savings;
    savings_start(&savings, links, replay->change, (uint32_t)id);
    const uint32_t *source = links->by_source.at + lane->first_source, *end = source + lane->source_count;
    int64_t before_ns = 0;
    for (uint32_t wait = lane->first_wait, past = wait + lane->wait_count;
         wait < past && !cancelled(replay->cancel); wait++) {
        int64_t here_ns = savings_until(&savings, links->waits.at[wait].span.start_ns);
        replay->leads[wait] = here_ns - before_ns;
        before_ns = here_ns;
        bool last = links->waits.at[wait].span.end_ns <= lane->last_ns &&
                    (wait + 1 == past || links->waits.at[wait + 1].span.end_ns > lane->last_ns);
        for (; source < end && links->list.at[*source].after == wait &&
               (!last || links->list.at[*source].time_ns <= lane->last_ns);
             source++)
            replay->link_savings[*source] = savings_until(&savings, links->list.at[*source].time_ns) - here_ns;
        if (last)
            replay->endings[id] = (struct ending){wait + 1, savings_until(&savings, lane->last_ns) - here_ns};
        for (; source < end && links->list.at[*source].after == wait; source++)
            replay->link_savings[*source] = savings_until(&savings, links->list.at[*source].time_ns) - here_ns;
    }
    if (!savings_end(&savings)) replay->failed = true;
}

static bool list_flights(struct replay *replay) {
    const struct links *links = replay->links;
    vec_each (link, &links->list)
        if (link->lane != NO_ID && link->type == LINK_MESSAGE && link->name == replay->change->kind &&
            !vec_push(&replay->flights[links->trace->lanes.at[links->waits.at[link->to].lane].group],
                      (struct keyed){link->time_ns, (uint64_t)link->ready_ns}))
            return false;
    for (keyed_vec *flights = replay->flights; flights < replay->flights + links->trace->groups.count;
         flights++) {
        if (!sort_pairs(flights->at, flights->count)) return false;
        for (size_t i = 1; i < flights->count; i++)
            flights->at[i].value =
                (uint64_t)max64((int64_t)flights->at[i].value, (int64_t)flights->at[i - 1].value);
    }
    return true;
}

static bool awaits_flight(const struct replay *replay, const struct wait *wait) {
    const keyed_vec *flights = &replay->flights[replay->links->trace->lanes.at[wait->lane].group];
    size_t sent = search_keyed(flights->at, flights->count, wait->release_ns + 1);
    return sent && (int64_t)flights->at[sent - 1].value >= wait->span.end_ns;
}

static bool drops_gap(const struct replay *replay, const struct wait *gap) {
    enum fix fix = replay->change->fix;
    if (replay->links->trace->lanes.at[gap->lane].stream) return fix == FIX_STREAM_GAPS;
    if (fix != FIX_GAPS && fix != FIX_DISPATCH) return replay->flights && awaits_flight(replay, gap);
    return links_dispatches(replay->links, gap->lane, gap->release_ns) == (fix == FIX_DISPATCH);
}

/* What the change takes off the time from a wait's release to its end. */
static int64_t tail_cut_ns(const struct replay *replay, const struct wait *wait) {
    const struct change *change = replay->change;
    const struct trace *trace = replay->links->trace;
    struct span tail = {wait->release_ns, wait->span.end_ns};
    if (wait->lane == NO_ID) return 0;
    if (change->fix == FIX_FASTER)
        return wait->kind != NO_ID && change->rests[wait->kind] >= 0 &&
                       kind_meaning(trace, wait->kind).class == CLASS_COMMUNICATION &&
                       (!change->chosen || flag_at(change->chosen, wait->lane))
                   ? saved_ns(span_ns(tail), change->rests[wait->kind])
                   : 0;
    bool dropped =
        wait->kind == NO_ID ? drops_gap(replay, wait) : change->fix == FIX_CALLS && wait->kind == change->kind;
    return dropped && wait->span.end_ns > replay->links->start_up_ns
               ? span_ns(tail) - unrecorded_ns(trace, trace->lanes.at[wait->lane].group, tail)
               : 0;
}

static void replay_wait(struct replay *replay, uint32_t id) {
    const struct links *links = replay->links;
    const struct change *change = replay->change;
    const struct wait *wait = &links->waits.at[id];
    int64_t cut_ns = tail_cut_ns(replay, wait), lead_ns = wait->binding == NO_ID ? 0 : INT64_MAX;
    if (wait->lane != NO_ID) {
        int64_t own_ns =
            wait->binding == NO_ID || wait->keeps_tail ? wait->span.end_ns - wait->release_ns - cut_ns : 0;
        lead_ns = sum64(replay->leads[id] + span_ns(wait->span) - own_ns,
                        id > links->lanes.at[wait->lane].first_wait ? replay->leads[id - 1] : 0);
    }
    for (uint32_t i = wait->first_link; i < wait->first_link + wait->link_count; i++) {
        const struct link *link = &links->list.at[i];
        if (change->fix == FIX_UNLOCK && link->type == LINK_LOCK && flag_at(change->chosen, link->name))
            continue;
        if (change->fix == FIX_UNSYNC && link->type == LINK_DEVICE && flag_at(change->chosen, id)) continue;
        bool at_once = change->fix == FIX_ARRIVE && link->type == LINK_MESSAGE && link->name == change->kind;
        lead_ns = min64(lead_ns, sum64(replay->leads[link->after],
                                       replay->link_savings[i] + wait->release_ns -
                                           (at_once ? link->time_ns : link->ready_ns) + cut_ns));
    }
    replay->leads[id] = lead_ns;
}

/* The range ends as long after the last lane's last deed as it did. */
static int64_t lead_of_end(const struct replay *replay) {
    const struct links *links = replay->links;
    int64_t lead_ns = INT64_MAX;
    for (size_t id = 0; id < links->lanes.count; id++) {
        struct ending ending = replay->endings[id];
        if (ending.wait)
            lead_ns = min64(lead_ns, sum64(replay->leads[ending.wait - 1],
                                           ending.saved_ns + links->last_ns - links->lanes.at[id].last_ns));
    }
    return lead_ns == INT64_MAX ? 0 : lead_ns;
}

bool replay_gain(const struct links *links, const struct change *change, const atomic_bool *cancel,
                 int64_t *gain_ns) {
    struct replay replay = {.links = links,
                            .change = change,
                            .cancel = cancel,
                            .leads = allocate(links->waits.count, sizeof(int64_t)),
                            .link_savings = allocate(links->list.count, sizeof(int64_t)),
                            .endings = allocate(links->lanes.count, sizeof(struct ending))};
    if (change->fix == FIX_ARRIVE)
        replay.flights = allocate(links->trace->groups.count, sizeof *replay.flights);
    bool whole = replay.leads && replay.link_savings && replay.endings &&
                 (change->fix != FIX_ARRIVE || (replay.flights && list_flights(&replay)));
    if (whole) {
        parallel_for(links->lanes.count, trace_workers(links->trace), save_on_lane, &replay);
        vec_each (id, &links->order)
            replay_wait(&replay, *id);
        *gain_ns = lead_of_end(&replay);
    }
    for (size_t group = 0; replay.flights && group < links->trace->groups.count; group++)
        vec_free(&replay.flights[group]);
    free(replay.flights);
    free(replay.leads);
    free(replay.link_savings);
    free(replay.endings);
    return whole && !replay.failed && !cancelled(cancel);
}
