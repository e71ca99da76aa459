#include "read/chrome/deferred.h"

#include "base/sort.h"
#include "read/chrome/flows.h"
#include "read/meanings.h"

struct outer {
    uint32_t of_key, of_family;
};

struct joining {
    struct chrome *chrome;
    struct dict lane_ids;
    id_vec lanes;  /* of async spans: 1 + one for each process and category */
    id_vec newest; /* for each key and family, 1 + its latest begin; some may have been closed since */
    VEC(struct outer) outer; /* for each begin, what it replaced there */
};

static uint32_t async_lane(struct joining *joining, const struct chrome_deferred *event) {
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

static void close_async(struct joining *joining, struct chrome_deferred *begin, int64_t time_ns, int origin) {
    struct builder *builder = joining->chrome->builder;
    const char *name = trace_name(builder->trace, begin->name);
    uint32_t kind = builder_kind(builder, name, strlen(name), meaning_of_name(slice_of(name)));
    int64_t record[MAX_FIELDS] = {begin->time_ns, max64(time_ns - begin->time_ns, 0), kind, origin,
                                  begin->args};
    builder_add(builder, async_lane(joining, begin), record);
    begin->done = true;
}

/* The innermost open begin that the end could close, or NULL. */
static struct chrome_deferred *begin_for(struct joining *joining, const struct chrome_deferred *end) {
    uint32_t *newest = &joining->newest.at[end->key];
    while (*newest && joining->chrome->deferred.at[*newest - 1].done) {
        struct outer outer = joining->outer.at[*newest - 1];
        *newest = end->key == end->family ? outer.of_family : outer.of_key;
    }
    return *newest ? &joining->chrome->deferred.at[*newest - 1] : NULL;
}

static void join(struct joining *joining, uint32_t index) {
    struct chrome *chrome = joining->chrome;
    const struct chrome_deferred *event = &chrome->deferred.at[index];
    uint32_t *newest = joining->newest.at;
    struct chrome_deferred *begin = event->phase == 'e' ? begin_for(joining, event) : NULL;
    if (begin) {
        begin->args = builder_join_members(chrome->builder, begin->args, event->args);
        close_async(joining, begin, event->time_ns, ORIGIN_PAIRED);
    } else if (event->phase == 'e') {
        chrome->stray_ends++;
    } else if (event->phase == 'b') {
        joining->outer.at[index] = (struct outer){newest[event->key], newest[event->family]};
        newest[event->key] = newest[event->family] = index + 1;
    } else if (event->phase == 'n' || event->phase == 'i') {
        builder_mark(chrome->builder,
                     event->phase == 'n' ? async_lane(joining, event) : chrome_any_lane(chrome, event->thread),
                     event->time_ns, event->name);
    }
}

/* By file, since nothing joins events of different files, and then by time. `order` has room for all. */
static bool put_in_order(const struct chrome *chrome, timed_index_vec *order) {
    for (size_t i = 0, first = 0; i < chrome->deferred.count; i++) {
        const struct chrome_deferred *event = &chrome->deferred.at[i];
        const struct chrome_file *file = chrome_file_of(chrome, event->thread);
        if (chrome->exported_files || span_holds(file->span, event->time_ns))
            order->at[order->count++] = (struct timed_index){event->time_ns, i};
        if (i + 1 < chrome->deferred.count && chrome_file_of(chrome, event[1].thread) == file) continue;
        if (!sort_pairs(order->at + first, order->count - first)) return false;
        first = order->count;
    }
    return true;
}

void chrome_join_deferred(struct chrome *chrome) {
    struct joining joining = {.chrome = chrome};
    timed_index_vec order = {0};
    bool ready = vec_reserve(&order, chrome->deferred.count + 1) &&
                 vec_extend(&joining.newest, chrome->deferred_keys.count + 1) &&
                 vec_extend(&joining.outer, chrome->deferred.count + 1);
    if (builder_check(chrome->builder, ready && put_in_order(chrome, &order))) {
        share_position(chrome->builder, STAGE_DEFERRED, 0);
        vec_each (entry, &order)
            join(&joining, (uint32_t)entry->index);
        share_position(chrome->builder, STAGE_UNCLOSED, 0);
        vec_each (entry, &order) {
            struct chrome_deferred *event = &chrome->deferred.at[entry->index];
            if (event->phase != 'b' || event->done) continue;
            close_async(&joining, event, chrome_file_of(chrome, event->thread)->span.end_ns, ORIGIN_UNFINISHED);
            chrome->unclosed++;
        }
        share_position(chrome->builder, STAGE_FLOWS, 0);
        chrome_join_flows(chrome, &order);
    }
    vec_free(&order);
    dict_free(&joining.lane_ids);
    vec_free(&joining.lanes);
    vec_free(&joining.newest);
    vec_free(&joining.outer);
}
