#include "model/links/linker.h"

uint32_t linker_add_wait(struct linker *linker, uint32_t lane, int64_t time_ns) {
    struct links *links = linker->links;
    bool added =
        links->waits.count < NO_ID && vec_reserve(&linker->facts, links->waits.count + 1) &&
        vec_push(&links->waits, (struct wait){.span = {time_ns, time_ns}, .lane = lane, .kind = NO_ID});
    linker->failed |= !added;
    if (!added) return NO_ID;
    linker->facts.at[linker->facts.count++] = (struct wait_facts){.latest_ns = INT64_MIN, .settled = true};
    return (uint32_t)links->waits.count - 1;
}

bool linker_add(struct linker *linker, struct link link) {
    struct links *links = linker->links;
    if (link.to == NO_ID || link.time_ns > links->waits.at[link.to].span.end_ns) return false;
    link.time_ns = max64(link.time_ns, links->range.start_ns);
    link.ready_ns = clamp64(link.ready_ns, link.time_ns, links->waits.at[link.to].span.end_ns);
    linker->facts.at[link.to].latest_ns = max64(linker->facts.at[link.to].latest_ns, link.ready_ns);
    linker->failed |= links->list.count == NO_ID || !vec_push(&links->list, link);
    return true;
}

/* Each gate takes the one before it and the arrivals since, which keeps the links as few as the members. */
size_t linker_meet(struct linker *linker, keyed_vec *arrivals, keyed_vec *waiters, enum link_type type,
                   bool inferred) {
    linker_sort(linker, arrivals);
    linker_sort(linker, waiters);
    struct link from_gate = {.lane = NO_ID, .after = NO_ID, .type = type, .inferred = inferred};
    size_t taken = 0, early = 0;
    vec_each (waiter, waiters) {
        if (!arrivals->count) break;
        size_t count = taken + search_keyed(arrivals->at + taken, arrivals->count - taken, waiter->key + 1);
        if (count > taken) {
            int64_t time_ns = max64(arrivals->at[count - 1].key, linker->links->range.start_ns);
            from_gate.to = linker_add_wait(linker, NO_ID, time_ns);
            if (from_gate.after != NO_ID) linker_add(linker, from_gate);
            for (; taken < count; taken++)
                linker_add(linker, (struct link){.time_ns = arrivals->at[taken].key,
                                                 .lane = (uint32_t)arrivals->at[taken].value,
                                                 .to = from_gate.to,
                                                 .type = type,
                                                 .inferred = inferred});
            from_gate.after = from_gate.to;
            from_gate.time_ns = time_ns;
        }
        from_gate.to = (uint32_t)waiter->value;
        if (from_gate.after != NO_ID) linker_add(linker, from_gate);
        early += taken < arrivals->count;
    }
    arrivals->count = waiters->count = 0;
    return early;
}

uint32_t linker_call_at(const struct linker *linker, uint32_t lane, int64_t time_ns, bool at_end) {
    const struct links *links = linker->links;
    uint32_t found = links_wait_at(links, lane, time_ns), best = found;
    for (uint32_t id = found; id != NO_ID && id >= links->lanes.at[lane].first_wait &&
                              links->waits.at[id].span.end_ns >= time_ns && found - id < 3;
         id--) {
        if (links->waits.at[id].kind == NO_ID) continue;
        if (links->waits.at[best].kind == NO_ID ||
            (at_end && meaning_blocks(kind_meaning(linker->trace, links->waits.at[id].kind))))
            best = id;
    }
    return best;
}

struct link linker_from_send(const struct linker *linker, struct edge_end send, uint32_t *call) {
    *call = linker_call_at(linker, send.lane, send.time_ns, false);
    if (*call != NO_ID &&
        (linker->links->waits.at[*call].kind == NO_ID || linker->facts.at[*call].part == PART_NONE))
        *call = NO_ID;
    return (struct link){.time_ns =
                             *call == NO_ID ? send.time_ns : linker->links->waits.at[*call].span.start_ns,
                         .lane = send.lane,
                         .name = NO_ID,
                         .type = LINK_MESSAGE};
}

uint32_t linker_deed_from(const struct linker *linker, uint32_t lane, int64_t time_ns) {
    return (uint32_t)FIRST_WHERE(i, linker->first_deeds.at[lane], linker->first_deeds.at[lane + 1],
                                 linker->deeds.at[i].time_ns >= time_ns);
}

uint32_t linker_wait_until(struct linker *linker, uint32_t lane, int64_t time_ns) {
    uint32_t wait = links_wait_at(linker->links, lane, time_ns - 1);
    return wait != NO_ID && linker->links->waits.at[wait].span.end_ns >= time_ns
               ? wait
               : linker_add_wait(linker, lane, time_ns);
}
