/* devices.c - links between hosts and their devices: those that were recorded, and then those that must be
 * inferred. */
#include "model/facts/edges.h"
#include "model/intervals/intervals.h"
#include "model/links/linker.h"

enum {
    LATENCY_NS = 20000, /* that an idle stream may take to begin what it is given */
    WAKING_NS = 100000, /* and to go on after another's event */
    LONG_GAP_NS = 1000000,
    SOON_PARTS = 8,
};

/* The hosts and devices of one rank; or all of them, where the trace names no ranks. */
struct site {
    keyed_vec launches; /* with their lanes; only where the trace does not tie them to their work */
    id_vec streams;
    bool recorded, synchronises;
};

struct sites {
    struct dict ids;
    VEC(struct site) list;
};

static struct site *site_of(struct linker *linker, struct sites *sites, uint32_t lane) {
    int64_t rank = linker->trace->groups.at[linker_group(linker, lane)].rank;
    struct site *site = dict_value(&sites->ids, &sites->list, &rank, sizeof rank);
    linker->failed |= !site;
    return site;
}

void linker_list_launches(struct linker *linker) {
    struct linked_lane *lanes = linker->links->lanes.at;
    for (size_t i = 0; linker->links->has_devices && i < edge_count(linker->trace, WORK_EDGES); i++) {
        struct edge each = edge_at(linker->trace, WORK_EDGES, i);
        bool of_threads = each.type == EDGE_HANDOVER || each.type == EDGE_RETURN;
        if (of_threads || each.type == EDGE_LAUNCH)
            linker_push(linker, &lanes[each.from.lane].launches, each.from.time_ns, 0);
        if (of_threads) linker_push(linker, &lanes[each.to.lane].launches, each.to.time_ns, 0);
    }
    vec_each (lane, &linker->links->lanes)
        linker_sort(linker, &lane->launches);
}

/* A collective that passes its result on shortly before it returns has stopped waiting by then. */
static void end_call_early(struct links *links, uint32_t lane, int64_t time_ns) {
    uint32_t id = links_wait_at(links, lane, time_ns);
    struct wait *wait = id == NO_ID ? NULL : &links->waits.at[id];
    if (wait && wait->kind != NO_ID && kind_meaning(links->trace, wait->kind).class == CLASS_COMMUNICATION &&
        wait->span.end_ns - time_ns < span_ns(wait->span) / 3)
        wait->span.end_ns = time_ns;
}

/* A device's stamps may be a little off its host's, so work that seems to begin before its launch is taken to
 * begin with it. */
static void add_recorded(struct linker *linker, struct edge each) {
    static const enum link_type TYPES[] = {LINK_LAUNCH,   LINK_EVENT,    LINK_DEVICE,
                                           LINK_HANDOVER, LINK_HANDOVER, LINK_HANDOVER};
    struct links *links = linker->links;
    if (each.from.lane == each.to.lane || !span_holds(links->range, each.to.time_ns) ||
        !links->lanes.at[each.to.lane].wait_count)
        return;
    end_call_early(links, each.from.lane, min64(each.from.time_ns, each.to.time_ns));
    uint32_t wait = linker_wait_until(linker, each.to.lane, each.to.time_ns);
    if (!linker_add(linker, (struct link){.time_ns = min64(each.from.time_ns, each.to.time_ns),
                                          .lane = each.from.lane,
                                          .to = wait,
                                          .type = TYPES[each.type - EDGE_LAUNCH],
                                          .inferred = each.type >= EDGE_HANDOVER}))
        return;
    links->waits.at[wait].keeps_tail |= each.stall_ns > 0;
    linker->facts.at[wait].settled |= each.type != EDGE_LAUNCH;
}

/* The end of the stream's last work that was over by then; INT64_MIN if there is none. */
static int64_t done_by(const struct trace *trace, uint32_t stream, int64_t time_ns, bool *goes_on) {
    struct cursor cursor = cursor_seek(trace, stream, 0, time_ns + 1);
    struct interval work;
    *goes_on |= cursor_peek(&cursor, &work) && work.span.start_ns < time_ns;
    return cursor_previous(&cursor) && cursor_peek(&cursor, &work) ? min64(work.span.end_ns, time_ns)
                                                                   : INT64_MIN;
}

/* From the last work of the site's other streams to end by the end of the wait. */
static struct link last_done(const struct linker *linker, const struct site *site, uint32_t id, bool *goes_on) {
    const struct wait *wait = &linker->links->waits.at[id];
    struct link link = {.time_ns = INT64_MIN, .to = id, .inferred = true};
    vec_each (stream, &site->streams) {
        int64_t time_ns =
            *stream == wait->lane ? INT64_MIN : done_by(linker->trace, *stream, wait->span.end_ns, goes_on);
        if (time_ns <= link.time_ns) continue;
        link.time_ns = time_ns;
        link.lane = *stream;
    }
    return link;
}

/* An idle stream was waiting for the last launch before it went on; and if that was long before, for the stream
 * that had just finished something. */
static void explain_stream(struct linker *linker, const struct site *site, uint32_t id) {
    struct span gap = linker->links->waits.at[id].span;
    size_t before = search_keyed(site->launches.at, site->launches.count, gap.end_ns + 1);
    if (gap.end_ns == linker->links->range.end_ns) return;
    if (before && site->launches.at[before - 1].key > gap.start_ns)
        linker_add(linker, (struct link){.time_ns = site->launches.at[before - 1].key,
                                         .lane = (uint32_t)site->launches.at[before - 1].value,
                                         .to = id,
                                         .type = LINK_LAUNCH,
                                         .inferred = true});
    int64_t ready_ns = max64(gap.start_ns, linker->facts.at[id].latest_ns);
    if (gap.end_ns - ready_ns <= LATENCY_NS) return;
    struct link link = last_done(linker, site, id, &(bool){false});
    link.type = LINK_EVENT;
    if (link.time_ns > ready_ns && gap.end_ns - link.time_ns <= WAKING_NS) linker_add(linker, link);
}

/* A host waits for all that each stream had finished by the end of its call. */
static void explain_call(struct linker *linker, const struct site *site, uint32_t id) {
    vec_each (stream, &site->streams) {
        int64_t time_ns =
            done_by(linker->trace, *stream, linker->links->waits.at[id].span.end_ns, &(bool){false});
        if (time_ns > INT64_MIN)
            linker_add(
                linker,
                (struct link){
                    .time_ns = time_ns, .lane = *stream, .to = id, .type = LINK_DEVICE, .inferred = true});
    }
}

/* Where no synchronising call was recorded at all, a long gap that ends soon after the device has finished was
 * one. */
static void explain_host_gap(struct linker *linker, const struct site *site, uint32_t id) {
    struct span gap = linker->links->waits.at[id].span;
    bool goes_on = false;
    if (site->synchronises || span_ns(gap) < LONG_GAP_NS) return;
    struct link link = last_done(linker, site, id, &goes_on);
    link.type = LINK_DEVICE;
    if (!goes_on && link.time_ns >= gap.end_ns - span_ns(gap) / SOON_PARTS)
        linker->links->waits.at[id].keeps_tail = linker_add(linker, link);
}

static void explain(struct linker *linker, const struct site *site, uint32_t id) {
    struct wait wait = linker->links->waits.at[id];
    if (linker->facts.at[id].settled || !site->streams.count) return;
    if (linker->facts.at[id].part == PART_DEVICE_WAIT)
        explain_call(linker, site, id);
    else if (wait.kind == NO_ID && linker->trace->lanes.at[wait.lane].stream)
        explain_stream(linker, site, id);
    else if (wait.kind == NO_ID && linker->links->lanes.at[wait.lane].launches.count)
        explain_host_gap(linker, site, id);
    else
        return;
    linker->facts.at[id].settled = true;
}

static void survey_sites(struct linker *linker, struct sites *sites) {
    const struct trace *trace = linker->trace;
    struct site *site;
    bool synchronises = false;
    vec_each (kind, &trace->kinds)
        synchronises |= kind->meaning.part == PART_DEVICE_WAIT;
    for (uint32_t lane = 0; lane < trace->lanes.count && (site = site_of(linker, sites, lane)); lane++) {
        if (trace->lanes.at[lane].stream && trace->lanes.at[lane].row_count)
            linker->failed |= !vec_push(&site->streams, lane);
        site->recorded |= linker->links->lanes.at[lane].launches.count > 0;
        site->synchronises = synchronises;
    }
    vec_each (deed, &linker->deeds)
        if (deed->part == PART_LAUNCH && (site = site_of(linker, sites, deed->lane)) && !site->recorded)
            linker_push(linker, &site->launches, deed->time_ns, deed->lane);
    vec_each (each, &sites->list)
        linker_sort(linker, &each->launches);
}

void linker_add_devices(struct linker *linker) {
    struct sites sites = {.list = {0}};
    each_edge (work, id, linker->trace, WORK_EDGES)
        if (!linker->failed) add_recorded(linker, work);
    if (linker->links->has_devices) survey_sites(linker, &sites);
    for (uint32_t lane = 0; sites.list.count && lane < linker->trace->lanes.count && !cancelled(linker->cancel);
         lane++) {
        const struct linked_lane *own = &linker->links->lanes.at[lane];
        const struct site *site = site_of(linker, &sites, lane);
        for (uint32_t id = own->first_wait; site && id < own->first_wait + own->wait_count; id++)
            explain(linker, site, id);
    }
    vec_each (each, &sites.list) {
        vec_free(&each->launches);
        vec_free(&each->streams);
    }
    vec_free(&sites.list);
    dict_free(&sites.ids);
}
