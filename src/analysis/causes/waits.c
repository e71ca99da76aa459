/* waits.c - the part of communication calls that is spent waiting for a partner to turn up. */
#include "analysis/causes/losses.h"

static uint32_t owner_of(const struct trace *trace, uint32_t lane) {
    return trace->group_order.count > 1 ? trace->lanes.at[lane].group : lane;
}

static struct episode episode_of(const struct wait *wait, const struct link *link) {
    struct span span = {wait->span.start_ns, link->time_ns};
    return (struct episode){span, span_ns(span), link->lane, wait->lane, .team = NO_ID, .waiters = 1};
}

/* All who wait at one gate are one episode, which is named after the longest wait. */
static void add_collectives(struct losses *losses, keyed_vec *waits) {
    const struct links *links = losses->links;
    struct episode sum = {.lost_ns = 0};
    uint32_t kind = NO_ID;
    losses->failed |= !sort_pairs(waits->at, waits->count);
    for (size_t i = 0; i < waits->count; i++) {
        const struct wait *wait = &links->waits.at[waits->at[i].value];
        struct episode next = episode_of(wait, links_releaser(links, (uint32_t)waits->at[i].value)),
                       before = sum;
        if (!before.waiters || next.span.start_ns < before.span.start_ns) {
            sum = next;
            kind = wait->kind;
        }
        sum.lost_ns = sum64(before.lost_ns, next.lost_ns);
        sum.waiters = before.waiters + 1;
        if (i + 1 < waits->count && waits->at[i + 1].key == waits->at[i].key) continue;
        losses_add(losses, SYMPTOM(FINDING_COLLECTIVE_WAIT, kind), sum);
        sum = (struct episode){.lost_ns = 0};
    }
}

void losses_add_waits(struct losses *losses) {
    const struct links *links = losses->links;
    const struct trace *trace = losses->trace;
    keyed_vec collectives = {0};
    for (uint32_t id = 0; id < links->waits.count && !cancelled(losses->cancel); id++) {
        const struct wait *wait = &links->waits.at[id];
        const struct link *link = wait->kind == NO_ID ? NULL : links_releaser(links, id);
        if (!link || kind_meaning(trace, wait->kind).class != CLASS_COMMUNICATION ||
            !lane_works(&trace->lanes.at[wait->lane]))
            continue;
        if (link->type == LINK_COLLECTIVE)
            losses->failed |= !vec_push(&collectives, (struct keyed){links->list.at[wait->binding].after, id});
        else
            losses_add(losses,
                       (struct symptom){
                           link->type == LINK_RECEIVER ? FINDING_LATE_RECEIVER : FINDING_LATE_SENDER,
                           wait->kind, NO_ID, NO_ID, owner_of(trace, link->lane), owner_of(trace, wait->lane)},
                       episode_of(wait, link));
    }
    add_collectives(losses, &collectives);
    vec_free(&collectives);
}
