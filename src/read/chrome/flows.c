#include "read/chrome/flows.h"

#include "builder/snapshot.h"
#include "model/intervals/intervals.h"
#include "read/chrome/producers/kineto.h"

static bool is_flow(const struct chrome_deferred *event) {
    return strchr("stfu", event->phase);
}

/* Moves the event to the start of its thread's next span, if there is one. */
static void bind_to_next(const struct chrome *chrome, const struct trace *trace,
                         struct chrome_deferred *event) {
    uint32_t id = chrome->threads.at[event->thread].lane;
    if (id >= trace->lanes.count) return;
    const struct lane *lane = &trace->lanes.at[id];
    int64_t zero_ns = trace->groups.at[lane->group].offset_ns - trace->zero_ns, next_ns = INT64_MAX;
    for (uint32_t row = 0; row < lane->row_count; row++) {
        struct cursor cursor = cursor_seek(trace, id, row, event->time_ns + zero_ns);
        for (struct interval interval; cursor_take(&cursor, next_ns, &interval);)
            if (interval.span.start_ns >= event->time_ns + zero_ns) {
                next_ns = min64(next_ns, interval.span.start_ns);
                break;
            }
    }
    if (next_ns != INT64_MAX) event->time_ns = event->anchor_ns = next_ns - zero_ns;
}

static struct edge_end end_of(struct chrome *chrome, const struct chrome_deferred *event) {
    uint32_t lane = chrome_any_lane(chrome, event->thread);
    return (struct edge_end){event->time_ns, event->anchor_ns, lane, 0};
}

static enum edge_type type_of(const struct trace *trace, const struct chrome_deferred *from,
                              struct edge message) {
    enum edge_type type = EDGE_LAUNCH;
    if (strcmp(trace_name(trace, from->category), "laneview.dependency"))
        return trace->lanes.at[message.to.lane].stream && !trace->lanes.at[message.from.lane].stream
                   ? EDGE_LAUNCH
                   : EDGE_MESSAGE;
    while (type < EDGE_TAKE && strcmp(trace_name(trace, from->name), WORK_EDGE_NAMES[type - EDGE_LAUNCH]))
        type++;
    return type < EDGE_TAKE ? type : EDGE_MESSAGE;
}

static void connect_ends(struct chrome *chrome, struct chrome_deferred *from, struct chrome_deferred *to) {
    struct edge message = {EDGE_MESSAGE, end_of(chrome, from)};
    message.to = end_of(chrome, to);
    message.bytes = from->bytes;
    message.tag = from->tag;
    message.name = from->name;
    from->done = to->done = true;
    if (chrome->builder->stopped) return;
    enum edge_type type = type_of(chrome->builder->trace, from, message);
    if (type == EDGE_MESSAGE &&
        kineto_repeats(slice_of(trace_name(chrome->builder->trace, from->category)), true, false))
        return; /* a launch of no work */
    if (type == EDGE_MESSAGE)
        builder_edge(chrome->builder, message);
    else
        builder_edge(chrome->builder, edge_with_stall(edge_between(type, message.from.lane, from->time_ns,
                                                                   message.to.lane, to->time_ns),
                                                      clamp64(to->stall_ns, 0, MAX_TIME_NS)));
}

struct chain {
    struct chrome_deferred *last;
    uint32_t events;
};

/* Each event is linked to the last of its chain. A finish that comes first waits for its start if the two are
 * all that their id has: it may point at the beginning of a span that waited. */
static void join(struct chrome *chrome, struct chain *chain, struct chrome_deferred *event) {
    struct chrome_deferred *last = chain->last;
    bool reversed = last && last->phase == 'f' && event->phase == 's' && chain->events == 2;
    bool linked = last && last->phase != 'f' && event->phase != 's';
    if (reversed) connect_ends(chrome, event, last);
    if (linked) connect_ends(chrome, last, event);
    if (event->phase != 'u') chain->last = event;
}

void chrome_join_flows(struct chrome *chrome, const timed_index_vec *order) {
    struct chain *chains = allocate(chrome->deferred_keys.count + 1, sizeof *chains);
    struct trace *trace = NULL;
    if (!builder_check(chrome->builder, chains)) return;
    vec_each (entry, order) {
        struct chrome_deferred *event = &chrome->deferred.at[entry->index];
        if (is_flow(event)) chains[event->key].events++;
        if (event->to_next && !trace && !chrome->builder->stopped)
            trace = builder_snapshot(chrome->builder, true);
        if (event->to_next && trace) bind_to_next(chrome, trace, event);
    }
    trace_release(trace);
    vec_each (entry, order) {
        struct chrome_deferred *event = &chrome->deferred.at[entry->index];
        if (is_flow(event)) join(chrome, &chains[event->key], event);
    }
    vec_each (entry, order) {
        const struct chrome_deferred *event = &chrome->deferred.at[entry->index];
        chrome->unmatched.when = event->time_ns;
        /* PyTorch writes an end for each call of the runtime, whether it launched something or not. */
        if (is_flow(event) && !event->done && event->phase != 't' &&
            !chrome->processes.at[chrome->threads.at[event->thread].process].place)
            unmatched_add(&chrome->unmatched, event->phase == 's' ? UNMATCHED_SEND : UNMATCHED_RECEIVE, -1, -1,
                          event->bytes, "no flow event with the same cat, name and id continues it");
    }
    free(chains);
}
