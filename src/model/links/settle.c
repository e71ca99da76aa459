/* settle.c - puts waits and links into their final order, and cuts the circles that equal stamps allow. */
#include "model/links/linker.h"

/* Merges the waits that the rules added into their lanes', and puts the gates last. */
static bool merge_waits(struct linker *linker) {
    struct links *links = linker->links;
    keyed_vec added = {0};
    for (uint32_t id = linker->scanned; id < links->waits.count; id++)
        linker_push(linker, &added, links->waits.at[id].span.end_ns, id);
    linker_sort(linker, &added);
    vec_each (entry, &added)
        entry->key = links->waits.at[entry->value].lane;
    linker_sort(linker, &added);
    struct wait *merged = malloc((links->waits.count + 1) * sizeof *merged);
    uint32_t *new_ids = allocate(links->waits.count, sizeof *new_ids), count = 0;
    bool whole = merged && new_ids && !linker->failed;
    size_t next = 0;
    for (uint32_t id = 0; whole && id <= links->lanes.count; id++) {
        struct linked_lane none = {0}, *lane = id < links->lanes.count ? &links->lanes.at[id] : &none;
        uint32_t old = lane->first_wait, end = old + lane->wait_count;
        lane->first_wait = count;
        for (bool more; (more = next < added.count && (added.at[next].key == id || lane == &none)) || old < end;
             count++) {
            bool inserts =
                more &&
                (old == end || (count > lane->first_wait && links->waits.at[added.at[next].value].span.end_ns <=
                                                                links->waits.at[old].span.start_ns));
            uint32_t taken = inserts ? (uint32_t)added.at[next++].value : old++;
            merged[new_ids[taken] = count] = links->waits.at[taken];
        }
        lane->wait_count = count - lane->first_wait;
    }
    if (whole) {
        vec_each (link, &links->list) {
            link->to = new_ids[link->to];
            if (link->lane == NO_ID) link->after = new_ids[link->after];
        }
        if (count) memcpy(links->waits.at, merged, count * sizeof *merged);
    }
    free(merged);
    free(new_ids);
    vec_free(&added);
    return whole;
}

/* A moment comes after the waits that are over by then, but before one of no length at that moment. */
static uint32_t wait_before(const struct links *links, const struct link *link) {
    const struct linked_lane *lane = &links->lanes.at[link->lane];
    const struct wait *waits = links->waits.at;
    return (uint32_t)FIRST_WHERE(i, lane->first_wait + 1, lane->first_wait + lane->wait_count,
                                 waits[i].span.end_ns > link->time_ns ||
                                     waits[i].span.start_ns >= link->time_ns) -
           1;
}

static bool group_links(struct links *links) {
    struct link *grouped = malloc((links->list.count + 1) * sizeof *grouped);
    uint32_t count = 0;
    if (!grouped) return false;
    vec_each (link, &links->list) {
        if (link->lane != NO_ID)
            link->after = links->lanes.at[link->lane].wait_count ? wait_before(links, link) : NO_ID;
        links->waits.at[link->to].link_count += link->after != NO_ID;
    }
    vec_each (wait, &links->waits) {
        wait->first_link = count;
        count += wait->link_count;
        wait->link_count = 0;
    }
    vec_each (link, &links->list) {
        struct wait *wait = &links->waits.at[link->to];
        if (link->after != NO_ID) grouped[wait->first_link + wait->link_count++] = *link;
    }
    free(links->list.at);
    links->list.at = grouped;
    links->list.capacity = links->list.count + 1;
    links->list.count = count;
    return true;
}

enum state { UNSEEN, OPEN, DONE };

/* A wait whose links are being gone through; the lane is to be taken as far as `goal`. */
struct visit {
    uint32_t wait, goal, link;
};

struct ordering {
    struct links *links;
    uint8_t *states;
    uint32_t *next; /* for each lane, its first wait that is not done */
    VEC(struct visit) stack;
};

/* The first wait that must be done for that one to be. */
static uint32_t first_needed(const struct ordering *ordering, uint32_t wait) {
    uint32_t lane = ordering->links->waits.at[wait].lane;
    return lane == NO_ID ? wait : ordering->next[lane];
}

static bool open_visit(struct ordering *ordering, uint32_t goal) {
    uint32_t wait = first_needed(ordering, goal);
    ordering->states[wait] = OPEN;
    return vec_push(&ordering->stack, (struct visit){wait, goal, 0});
}

static void finish(struct ordering *ordering, uint32_t id) {
    struct links *links = ordering->links;
    struct wait *wait = &links->waits.at[id];
    wait->release_ns = wait->lane == NO_ID && wait->link_count ? INT64_MIN : wait->span.start_ns;
    wait->binding = NO_ID;
    for (uint32_t i = wait->first_link; i < wait->first_link + wait->link_count; i++) {
        int64_t ready_ns = links->list.at[i].ready_ns;
        if (ready_ns <= wait->release_ns) continue;
        wait->release_ns = ready_ns;
        wait->binding = i;
    }
    ordering->states[id] = DONE;
    if (wait->lane != NO_ID) ordering->next[wait->lane]++;
    links->order.at[links->order.count++] = id;
}

static bool visit_all(struct ordering *ordering) {
    struct links *links = ordering->links;
    while (ordering->stack.count) {
        struct visit *visit = &vec_last(&ordering->stack);
        struct wait *wait = &links->waits.at[visit->wait];
        if (visit->link == wait->link_count) {
            finish(ordering, visit->wait);
            if (visit->wait == visit->goal) {
                ordering->stack.count--;
                continue;
            }
            *visit = (struct visit){visit->wait + 1, visit->goal, 0};
            ordering->states[visit->wait] = OPEN;
            continue;
        }
        struct link *link = &links->list.at[wait->first_link + visit->link];
        if (ordering->states[link->after] == DONE) {
            visit->link++;
        } else if (ordering->states[first_needed(ordering, link->after)] != OPEN) {
            if (!open_visit(ordering, link->after)) return false;
        } else {
            links->circular += !link->inferred && link->time_ns > links->range.start_ns;
            struct link *last = &links->list.at[wait->first_link + --wait->link_count];
            *link = *last;
            last->lane = last->to = NO_ID;
        }
    }
    return true;
}

static bool order_waits(struct links *links) {
    struct ordering ordering = {.links = links,
                                .states = allocate(links->waits.count, 1),
                                .next = allocate(links->lanes.count, sizeof(uint32_t))};
    bool whole = ordering.states && ordering.next && vec_reserve(&links->order, links->waits.count + 1);
    for (size_t id = 0; whole && id < links->lanes.count; id++)
        ordering.next[id] = links->lanes.at[id].first_wait;
    for (uint32_t id = 0; whole && id < links->waits.count; id++)
        whole = ordering.states[id] == DONE || (open_visit(&ordering, id) && visit_all(&ordering));
    free(ordering.states);
    free(ordering.next);
    vec_free(&ordering.stack);
    return whole;
}

static int compare_times(const void *a, const void *b, void *context) {
    const struct link *list = context;
    return compare64(list[*(const uint32_t *)a].time_ns, list[*(const uint32_t *)b].time_ns);
}

/* By the wait before them, which is by lane and nearly by time. */
static bool index_sources(struct links *links) {
    uint32_t *places = allocate(links->waits.count + 1, sizeof *places);
    if (!places || !vec_extend(&links->by_source, links->list.count + 1)) return free(places), false;
    vec_each (link, &links->list)
        if (link->lane != NO_ID) places[link->after + 1]++;
    for (size_t id = 0; id < links->waits.count; id++)
        places[id + 1] += places[id];
    links->by_source.count = places[links->waits.count];
    vec_each (lane, &links->lanes) {
        lane->first_source = places[lane->first_wait];
        lane->source_count = places[lane->first_wait + lane->wait_count] - lane->first_source;
    }
    for (uint32_t id = 0; id < links->list.count; id++)
        if (links->list.at[id].lane != NO_ID) links->by_source.at[places[links->list.at[id].after]++] = id;
    for (size_t id = 0, first = 0; id < links->waits.count; first = places[id++])
        if (places[id] - first > 1)
            qsort_r(links->by_source.at + first, places[id] - first, sizeof(uint32_t), compare_times,
                    links->list.at);
    free(places);
    return true;
}

void linker_settle(struct linker *linker) {
    vec_free(&linker->facts);
    linker->failed = !merge_waits(linker) || !group_links(linker->links) || !order_waits(linker->links) ||
                     !index_sources(linker->links);
}
