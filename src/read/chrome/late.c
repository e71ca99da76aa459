#include "read/chrome/late.h"

#include "base/sort.h"

struct joining {
    struct chrome *chrome;
    struct dict lane_ids;
    id_vec lanes;  /* of async spans: 1 + one for each process and category */
    id_vec newest; /* for each key, 1 + the innermost open async begin, or a flow's last event */
    id_vec outer;  /* for each begin, 1 + the one around it */
    id_vec uses;   /* for each key, its flow events */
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
    int64_t record[MAX_FIELDS] = {
        begin->time_ns, time_ns - begin->time_ns,
        builder_kind(builder, name, strlen(name), (struct meaning){.class = CLASS_WORK}), origin, begin->args};
    builder_add(builder, async_lane(joining, begin), record);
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
        if (joining->newest.at[event->key]) {
            struct chrome_late *begin = &chrome->late.at[joining->newest.at[event->key] - 1];
            begin->args = chrome_join_args(chrome, begin->args, event->args);
            close_async(joining, event->key, event->time_ns, ORIGIN_PAIRED);
        } else {
            chrome->stray_ends++;
        }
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

static void add_lone_end(struct chrome *chrome, const struct chrome_late *event) {
    if (event->phase != 't')
        unmatched_add(&chrome->unmatched, event->phase == 's' ? UNMATCHED_SEND : UNMATCHED_RECEIVE, -1, -1,
                      event->bytes, "no flow event with the same cat and id continues it");
}

/* Each event is linked to the last of its chain. A finish that comes first waits for its start if the two are
 * all that their id has: it may point at the beginning of a span that waited. */
static void join_flow(struct joining *joining, uint32_t index) {
    struct chrome *chrome = joining->chrome;
    const struct chrome_late *event = &chrome->late.at[index];
    uint32_t *newest = &joining->newest.at[event->key];
    const struct chrome_late *last = *newest ? &chrome->late.at[*newest - 1] : NULL;
    bool reversed = last && last->phase == 'f' && event->phase == 's' && joining->uses.at[event->key] == 2;
    bool linked = reversed || (last && last->phase != 'f' && event->phase != 's');
    if (linked) {
        const struct chrome_late *from = reversed ? event : last, *to = reversed ? last : event;
        struct message message = {end_of(chrome, from), end_of(chrome, to), from->bytes, from->tag, from->name};
        builder_message(chrome->builder, message);
    } else if (last) {
        add_lone_end(chrome, last);
    }
    *newest = reversed || (linked && event->phase == 'f') ? 0 : index + 1;
}

static void close_key(struct joining *joining, uint32_t key) {
    struct chrome *chrome = joining->chrome;
    const struct chrome_late *open = &chrome->late.at[joining->newest.at[key] - 1];
    if (open->phase != 'b')
        add_lone_end(chrome, open);
    else
        for (; joining->newest.at[key]; chrome->unclosed++)
            close_async(joining, key, chrome->span.end_ns, ORIGIN_UNFINISHED);
}

static bool is_flow(const struct chrome_late *event) {
    return event->phase == 's' || event->phase == 't' || event->phase == 'f';
}

void chrome_join_late(struct chrome *chrome) {
    struct joining joining = {.chrome = chrome};
    size_t count = chrome->late.count;
    struct keyed *order = allocate(count, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct keyed){chrome->late.at[i].time_ns, i};
    bool ready = order && sort_keyed(order, count) && vec_extend(&joining.newest, chrome->late_keys.count) &&
                 vec_extend(&joining.outer, count);
    if ((ready = ready && vec_extend(&joining.uses, chrome->late_keys.count))) {
        vec_each (event, &chrome->late)
            if (is_flow(event)) joining.uses.at[event->key]++;
        for (size_t i = 0; i < count; i++)
            (is_flow(&chrome->late.at[order[i].value]) ? join_flow : join)(&joining, (uint32_t)order[i].value);
        for (uint32_t key = 0; key < joining.newest.count; key++)
            if (joining.newest.at[key]) close_key(&joining, key);
    }
    builder_check(chrome->builder, ready);
    free(order);
    dict_free(&joining.lane_ids);
    vec_free(&joining.lanes);
    vec_free(&joining.newest);
    vec_free(&joining.outer);
    vec_free(&joining.uses);
}
