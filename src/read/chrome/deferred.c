#include "read/chrome/deferred.h"

#include "base/sort.h"
#include "read/chrome/flows.h"
#include "read/meanings.h"

struct outer {
    uint32_t of_key, of_family;
    uint32_t place; /* among its lanes */
};

/* The lanes of one process and category. A span stands on the lane of any open one with its id, so that it
 * nests in that alone; or else on the first that is free. */
enum { MOST_ASYNC_LANES = 64 }; /* the last takes all that find no room */

struct async_lanes {
    uint32_t lanes[MOST_ASYNC_LANES]; /* 1 + */
    uint32_t open[MOST_ASYNC_LANES];  /* spans */
};

struct joining {
    struct chrome *chrome;
    struct dict lane_ids;
    VEC(struct async_lanes) lanes;
    id_vec newest; /* for each key and family, 1 + its latest begin; some may have been closed since */
    VEC(struct outer) outer; /* for each begin, what it replaced there */
};

static struct async_lanes *lanes_of(struct joining *joining, const struct chrome_deferred *event) {
    uint32_t key[] = {joining->chrome->threads.at[event->thread].process, event->category};
    struct async_lanes *lanes = dict_value(&joining->lane_ids, &joining->lanes, key, sizeof key);
    return builder_check(joining->chrome->builder, lanes) ? lanes : NULL;
}

static uint32_t async_lane(struct joining *joining, const struct chrome_deferred *event, uint32_t place) {
    struct chrome *chrome = joining->chrome;
    struct async_lanes *own = lanes_of(joining, event);
    if (!own || own->lanes[place]) return own ? own->lanes[place] - 1 : NO_ID;
    const char *category = trace_name(chrome->builder->trace, event->category);
    const char *name = builder_text(chrome->builder, "async%s%s%s", *category ? " " : "", category,
                                    place ? label_printf(" %u", place + 1).text : "");
    uint32_t lane =
        builder_lane(chrome->builder, chrome_group(chrome, chrome->threads.at[event->thread].process), name,
                     INT64_MAX, ROLE_SUMMARY, &CHROME_SPANS);
    own->lanes[place] = lane + 1;
    return lane;
}

static void close_async(struct joining *joining, struct chrome_deferred *begin, int64_t time_ns, int origin) {
    struct builder *builder = joining->chrome->builder;
    const char *name = trace_name(builder->trace, begin->name);
    uint32_t kind = builder_kind(builder, name, strlen(name), meaning_of_name(slice_of(name)));
    int64_t record[MAX_FIELDS] = {begin->time_ns, max64(time_ns - begin->time_ns, 0), kind, origin,
                                  begin->args};
    uint32_t place = joining->outer.at[begin - joining->chrome->deferred.at].place;
    struct async_lanes *own = lanes_of(joining, begin);
    if (own) own->open[place]--;
    builder_add(builder, async_lane(joining, begin, place), record);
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

static void open_async(struct joining *joining, uint32_t index) {
    const struct chrome_deferred *event = &joining->chrome->deferred.at[index],
                                 *caller =
                                     begin_for(joining, &(struct chrome_deferred){.key = event->family,
                                                                                  .family = event->family});
    struct async_lanes *own = lanes_of(joining, event);
    uint32_t *newest = joining->newest.at,
             place = caller ? joining->outer.at[caller - joining->chrome->deferred.at].place : 0;
    while (own && !caller && own->open[place] && place + 1 < MOST_ASYNC_LANES)
        place++;
    if (own) own->open[place]++, async_lane(joining, event, place);
    joining->outer.at[index] = (struct outer){newest[event->key], newest[event->family], place};
    newest[event->key] = newest[event->family] = index + 1;
}

static void join(struct joining *joining, uint32_t index) {
    struct chrome *chrome = joining->chrome;
    const struct chrome_deferred *event = &chrome->deferred.at[index];
    struct chrome_deferred *begin = event->phase == 'e' ? begin_for(joining, event) : NULL;
    if (begin) {
        begin->args = builder_join_members(chrome->builder, begin->args, event->args);
        close_async(joining, begin, event->time_ns, ORIGIN_PAIRED);
    } else if (event->phase == 'e') {
        chrome->stray_ends++;
    } else if (event->phase == 'b') {
        open_async(joining, index);
    } else if (event->phase == 'n' || event->phase == 'i') {
        builder_mark(chrome->builder,
                     event->phase == 'n' ? async_lane(joining, event, 0)
                                         : chrome_any_lane(chrome, event->thread),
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
