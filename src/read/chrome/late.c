/* late.c - the events of a Chrome trace that mean something only together with others. */
#include "base/units.h"
#include "read/chrome/state.h"
#include "read/matcher.h"

struct joining {
    struct chrome *chrome;
    struct dict lane_ids;
    id_vec lanes;  /* of async spans: 1 + one for each process and category */
    id_vec newest; /* for each key, 1 + the innermost open async begin */
    id_vec outer;  /* for each begin, 1 + the one around it */
    struct matcher flows;
    id_vec flow_events; /* for each item of `flows` */
};

static uint32_t async_lane(struct joining *joining, const struct chrome_late *event) {
    struct chrome *chrome = joining->chrome;
    uint32_t key[] = {chrome->threads.at[event->thread].process, event->category};
    uint32_t *lane = dict_value(&joining->lane_ids, &joining->lanes, key, sizeof key);
    if (!lane || *lane) return builder_check(chrome->builder, lane) ? *lane - 1 : NO_ID;
    const char *category = trace_name(chrome->builder->trace, event->category);
    const char *name = builder_text(chrome->builder, "async%s%s", *category ? " " : "", category);
    *lane = builder_lane(chrome->builder, chrome_group(chrome, key[0]), name, INT64_MAX, ROLE_SUMMARY,
                         &CHROME_SPANS) +
            1;
    return *lane - 1;
}

static void close_async(struct joining *joining, uint32_t key, int64_t time_ns, int origin) {
    struct builder *builder = joining->chrome->builder;
    uint32_t index = joining->newest.at[key] - 1;
    const struct chrome_late *begin = &joining->chrome->late.at[index];
    const char *name = trace_name(builder->trace, begin->name);
    joining->newest.at[key] = joining->outer.at[index];
    int64_t record[MAX_FIELDS] = {begin->time_ns, time_ns - begin->time_ns,
                                  builder_kind(builder, name, strlen(name), CLASS_WORK), origin, begin->args};
    builder_add(builder, async_lane(joining, begin), record);
}

static void add_flow_end(struct joining *joining, uint32_t index, enum side side) {
    const uint32_t *key = &joining->chrome->late.at[index].key;
    builder_check(joining->chrome->builder, vec_push(&joining->flow_events, index) &&
                                                matcher_add(&joining->flows, key, sizeof *key, side));
}

static void join(struct joining *joining, uint32_t index) {
    struct chrome *chrome = joining->chrome;
    const struct chrome_late *event = &chrome->late.at[index];
    switch (event->phase) {
    case 'b':
        joining->outer.at[index] = joining->newest.at[event->key];
        joining->newest.at[event->key] = index + 1;
        break;
    case 'e':
        if (joining->newest.at[event->key])
            close_async(joining, event->key, event->time_ns, ORIGIN_PAIRED);
        else
            chrome->stray_ends++;
        break;
    case 'n': builder_mark(chrome->builder, async_lane(joining, event), event->time_ns, event->name); break;
    case 'i':
        builder_mark(chrome->builder, chrome_any_lane(chrome, event->thread), event->time_ns, event->name);
        break;
    default: break;
    }
}

static struct message_end end_of(struct chrome *chrome, const struct chrome_late *event) {
    uint32_t lane = chrome_any_lane(chrome, event->thread);
    return (struct message_end){event->time_ns, event->anchor_ns,
                                chrome_group(chrome, chrome->threads.at[event->thread].process), lane};
}

/* A step both ends one arrow and starts the next, so the n-th start of a flow goes to its n-th end. */
static void join_flows(struct joining *joining, const struct keyed *order) {
    struct chrome *chrome = joining->chrome;
    struct builder *builder = chrome->builder;
    for (size_t i = 0; i < chrome->late.count; i++) {
        char phase = chrome->late.at[order[i].value].phase;
        if (phase == 's' || phase == 't') add_flow_end(joining, (uint32_t)order[i].value, SIDE_SEND);
        if (phase == 't' || phase == 'f') add_flow_end(joining, (uint32_t)order[i].value, SIDE_RECEIVE);
    }
    if (builder->stopped || !builder_check(builder, matcher_pair(&joining->flows))) return;

    vec_each (channel, &joining->flows.channels) {
        uint32_t item = channel->first[SIDE_SEND];
        for (uint32_t left = channel->count[SIDE_SEND]; left && joining->flows.partner.at[item] != NO_ID;
             left--, item = joining->flows.next.at[item]) {
            const struct chrome_late *from = &chrome->late.at[joining->flow_events.at[item]];
            const struct chrome_late *to =
                &chrome->late.at[joining->flow_events.at[joining->flows.partner.at[item]]];
            struct message message = {end_of(chrome, from), end_of(chrome, to), from->bytes, from->tag,
                                      from->name};
            if (from != to && !builder->stopped)
                builder_check(builder, vec_push(&builder->annex->messages, message));
        }
    }
    for (size_t item = 0; item < joining->flow_events.count; item++) {
        const struct chrome_late *event = &chrome->late.at[joining->flow_events.at[item]];
        if (joining->flows.partner.at[item] != NO_ID || event->phase == 't') continue;

        strays_add(&chrome->strays, event->phase == 's' ? STRAY_SEND : STRAY_RECEIVE, -1, -1, event->bytes,
                   "no flow event has the same cat and id");
    }
}

void chrome_join_late(struct chrome *chrome) {
    struct joining joining = {.chrome = chrome};
    size_t count = chrome->late.count;
    struct keyed *order = allocate(count, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct keyed){chrome->late.at[i].time_ns, i};
    bool ready = order && sort_keyed(order, count) && vec_extend(&joining.newest, chrome->late_keys.count) &&
                 vec_extend(&joining.outer, count);
    if (ready) {
        for (size_t i = 0; i < count; i++)
            join(&joining, (uint32_t)order[i].value);
        for (uint32_t key = 0; key < joining.newest.count; key++)
            for (; joining.newest.at[key]; chrome->unclosed++)
                close_async(&joining, key, chrome->span.end_ns, ORIGIN_UNFINISHED);
        join_flows(&joining, order);
    }
    builder_check(chrome->builder, ready);
    free(order);
    dict_free(&joining.lane_ids);
    vec_free(&joining.lanes);
    vec_free(&joining.newest);
    vec_free(&joining.outer);
    vec_free(&joining.flow_events);
    matcher_free(&joining.flows);
}
