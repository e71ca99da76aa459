#include "model/links/links.h"

void links_free(struct links *links) {
    vec_each (lane, &links->lanes) {
        vec_free(&lane->calls);
        vec_free(&lane->threads);
        vec_free(&lane->launches);
    }
    vec_free(&links->lanes);
    vec_free(&links->waits);
    vec_free(&links->list);
    vec_free(&links->by_source);
    vec_free(&links->order);
    vec_free(&links->helpers);
}

/* The first of its waits that starts after the time. */
static uint32_t wait_after(const struct links *links, const struct linked_lane *lane, int64_t time_ns) {
    return (uint32_t)FIRST_WHERE(i, lane->first_wait, lane->first_wait + lane->wait_count,
                                 links->waits.at[i].span.start_ns > time_ns);
}

uint32_t links_wait_at(const struct links *links, uint32_t id, int64_t time_ns) {
    const struct linked_lane *lane = &links->lanes.at[id];
    uint32_t after = wait_after(links, lane, time_ns);
    return after > lane->first_wait && links->waits.at[after - 1].span.end_ns >= time_ns ? after - 1 : NO_ID;
}

const struct link *links_releaser(const struct links *links, uint32_t wait) {
    for (uint32_t id; (id = links->waits.at[wait].binding) != NO_ID; wait = links->list.at[id].after)
        if (links->list.at[id].lane != NO_ID) return &links->list.at[id];
    return NULL;
}

const struct link *links_releaser_before(const struct links *links, uint32_t id, int64_t time_ns) {
    const struct linked_lane *lane =
        &links->lanes.at[links->lanes.at[id].pool == NO_ID ? id : links->lanes.at[id].pool];
    for (uint32_t wait = wait_after(links, lane, time_ns); wait-- > lane->first_wait;)
        if (links->waits.at[wait].span.end_ns <= time_ns && links_releaser(links, wait))
            return links_releaser(links, wait);
    return NULL;
}

size_t links_call_after(const struct linked_lane *pool, int64_t time_ns) {
    return FIRST_WHERE(i, 0, pool->calls.count, pool->calls.at[i].span.end_ns > time_ns);
}

struct span links_between_launches(const struct links *links, uint32_t id, int64_t time_ns) {
    const keyed_vec *launches = &links->lanes.at[id].launches;
    size_t next = search_keyed(launches->at, launches->count, time_ns + 1);
    return (struct span){next ? launches->at[next - 1].key : INT64_MIN,
                         next < launches->count ? launches->at[next].key : INT64_MAX};
}

bool links_dispatches(const struct links *links, uint32_t id, int64_t time_ns) {
    enum { LONGEST_DISPATCH_NS = 300000 };
    struct span between = links_between_launches(links, id, time_ns);
    return between.start_ns >= between.end_ns - LONGEST_DISPATCH_NS;
}
