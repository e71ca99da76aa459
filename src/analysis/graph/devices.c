/* devices.c - streams depend on their launches and on each other, and hosts on their streams: first as
 * recorded, and then as far as that must be inferred. */
#include "analysis/graph/linker.h"
#include "model/facts/unrecorded.h"
#include "model/intervals/intervals.h"

/* The hosts and devices of one rank; or all of them, where the trace names no ranks. */
struct site {
    timed_index_vec launches; /* with their lanes */
    id_vec streams;
    bool recorded; /* the trace ties launches to their work */
};

struct sites {
    struct dict ids;
    VEC(struct site) list;
    bool_vec launchers; /* lanes */
    bool synchronises;  /* some call that waits for a device was recorded */
};

static struct site *site_of(struct linker *linker, struct sites *sites, uint32_t lane) {
    int64_t rank = linker->trace->groups.at[linker_group(linker, lane)].rank;
    struct site *site = dict_value(&sites->ids, &sites->list, &rank, sizeof rank);
    if (!site) linker->failed = true;
    return site;
}

/* A device's stamps may be a little off its host's, so work that seems to begin before its launch is taken to
 * begin with it. */
static void add_recorded(struct linker *linker, struct sites *sites, struct edge edge) {
    static const enum dependency_type TYPES[] = {DEPENDS_ON_LAUNCH,   DEPENDS_ON_STREAM,   DEPENDS_ON_DEVICE,
                                                 DEPENDS_ON_HANDOVER, DEPENDS_ON_HANDOVER, DEPENDS_ON_HANDOVER};
    if (edge.type == EDGE_LAUNCH && !flag_set(&sites->launchers, edge.from.lane)) linker->failed = true;
    if (edge.from.lane == edge.to.lane || !span_holds(linker->graph->range, edge.to.time_ns)) return;
    uint32_t id = linker_wait_until(linker, edge.to.lane, edge.to.time_ns);
    if (!linker_add(linker,
                    dependency_on(TYPES[edge.type - EDGE_LAUNCH], edge.from.lane,
                                  min64(edge.from.time_ns, edge.to.time_ns), id, edge.type >= EDGE_HANDOVER)))
        return;
    linker->waits.at[id].keeps_delay |=
        edge.stall_ns > 0 ||
        unrecorded_ns(linker->trace, linker_group(linker, edge.to.lane), linker->waits.at[id].span);
    linker->waits.at[id].explained |= edge.type != EDGE_LAUNCH;
}

/* On the stream's last work that was over by the end of the wait. Its time is INT64_MIN if there is none. */
static struct dependency on_finished(const struct linker *linker, uint32_t stream, uint32_t id, bool *goes_on) {
    const struct wait *wait = &linker->waits.at[id];
    struct cursor cursor = cursor_seek(linker->trace, stream, 0, wait->span.end_ns + 1);
    struct interval work;
    *goes_on |= cursor_peek(&cursor, &work) && work.span.start_ns < wait->span.end_ns;
    bool found = stream != wait->lane && cursor_previous(&cursor) && cursor_peek(&cursor, &work);
    return dependency_on(linker->trace->lanes.at[wait->lane].stream ? DEPENDS_ON_STREAM : DEPENDS_ON_DEVICE,
                         stream, found ? min64(work.span.end_ns, wait->span.end_ns) : INT64_MIN, id, true);
}

static struct dependency on_last_finished(const struct linker *linker, const struct site *site, uint32_t id,
                                          bool *goes_on) {
    struct dependency last = {.time_ns = INT64_MIN};
    vec_each (stream, &site->streams) {
        struct dependency each = on_finished(linker, *stream, id, goes_on);
        if (each.time_ns > last.time_ns) last = each;
    }
    return last;
}

/* An idle stream was waiting for the last launch before it went on; and if that was long before, for the stream
 * that had just finished something. */
static void explain_stream(struct linker *linker, const struct site *site, uint32_t id) {
    const struct wait *gap = &linker->waits.at[id];
    size_t before = site->recorded ? 0 : count_until(&site->launches, gap->span.end_ns);
    if (before && site->launches.at[before - 1].time_ns > gap->span.start_ns)
        linker_add(linker, dependency_on(DEPENDS_ON_LAUNCH, (uint32_t)site->launches.at[before - 1].index,
                                         site->launches.at[before - 1].time_ns, id, true));
    int64_t ready_ns = max64(gap->span.start_ns, gap->latest_ns);
    if (gap->span.end_ns - ready_ns <= LAUNCH_LATENCY_NS) return;
    struct dependency last = on_last_finished(linker, site, id, &(bool){false});
    if (last.time_ns > ready_ns && gap->span.end_ns - last.time_ns <= WAKE_UP_NS) linker_add(linker, last);
}

/* A host waits for all that each stream had finished by the end of its call. One that need not wait has done so
 * only if no stream is at work by then. */
static void explain_call(struct linker *linker, const struct site *site, uint32_t id) {
    bool goes_on = false;
    if (linker->waits.at[id].part == PART_MAY_SYNC) on_last_finished(linker, site, id, &goes_on);
    for (size_t i = 0; i < site->streams.count && !goes_on; i++) {
        struct dependency each = on_finished(linker, site->streams.at[i], id, &(bool){false});
        if (each.time_ns > INT64_MIN) linker_add(linker, each);
    }
}

/* Where no synchronising call was recorded at all, a long gap that ends soon after the device has finished was
 * one. */
static void explain_host_gap(struct linker *linker, const struct site *site, uint32_t id) {
    struct wait *gap = &linker->waits.at[id];
    bool goes_on = false;
    struct dependency last = on_last_finished(linker, site, id, &goes_on);
    if (!goes_on && last.time_ns >= gap->span.end_ns - part_of_ns(span_ns(gap->span), SMALL_SHARE))
        gap->keeps_delay = linker_add(linker, last);
}

/* A host's unrecorded time is long enough for its device to finish. */
static bool is_pause(const struct linker *linker, const struct wait *wait) {
    return wait->kind == NO_ID && !linker->trace->lanes.at[wait->lane].stream &&
           unrecorded_ns(linker->trace, linker_group(linker, wait->lane), wait->span) > span_ns(wait->span) / 2;
}

static void explain(struct linker *linker, const struct sites *sites, const struct site *site, uint32_t id) {
    struct wait *wait = &linker->waits.at[id];
    bool of_stream = linker->trace->lanes.at[wait->lane].stream;
    if (wait->explained || !site->streams.count) return;
    if (wait->part == PART_DEVICE_WAIT || wait->part == PART_MAY_SYNC || is_pause(linker, wait))
        explain_call(linker, site, id);
    else if (wait->kind != NO_ID || !(of_stream || flag_at(&sites->launchers, wait->lane)))
        return;
    else if (of_stream && wait->span.end_ns < linker->graph->range.end_ns)
        explain_stream(linker, site, id);
    else if (!of_stream && !sites->synchronises && span_ns(wait->span) >= LONG_CALL_NS)
        explain_host_gap(linker, site, id);
    wait->explained = true;
}

void linker_add_devices(struct linker *linker) {
    const struct trace *trace = linker->trace;
    struct sites sites = {.list = {0}};
    struct site *site;
    each_edge_in_scope (work, id, linker, WORK_EDGES)
        if (!linker->failed) add_recorded(linker, &sites, work);
    vec_each (kind, &trace->kinds)
        sites.synchronises |= kind->meaning.part == PART_DEVICE_WAIT;
    for (uint32_t lane = 0; lane < trace->lanes.count && (site = site_of(linker, &sites, lane)); lane++) {
        if (trace->lanes.at[lane].stream && trace->lanes.at[lane].row_count)
            LINKER_PUSH(linker, &site->streams, lane);
        site->recorded |= flag_at(&sites.launchers, lane);
        vec_each (action, &linker->lanes[lane].actions)
            if (action->part == PART_LAUNCH && !site->recorded)
                linker_note(linker, &site->launches, action->time_ns, lane);
    }
    vec_each (each, &sites.list)
        linker_sort(linker, &each->launches);
    for (uint32_t lane = 0;
         lane < trace->lanes.count && !cancelled(linker->cancel) && (site = site_of(linker, &sites, lane));
         lane++)
        for (uint32_t id = linker->lanes[lane].first_wait; id < linker->lanes[lane].end_wait; id++) {
            struct wait *wait = &linker->waits.at[id];
            explain(linker, &sites, site, id);
            /* What is left of such a call is its own work. */
            if (wait->part == PART_MAY_SYNC) wait->span.end_ns = max64(wait->span.start_ns, wait->latest_ns);
        }
    vec_each (each, &sites.list) {
        vec_free(&each->launches);
        vec_free(&each->streams);
    }
    vec_free(&sites.list);
    vec_free(&sites.launchers);
    dict_free(&sites.ids);
}
