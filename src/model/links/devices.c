/* devices.c - links from a host's launches to its devices' work, and from the end of that work to the host's
 * waits. */
#include "model/intervals.h"
#include "model/links/linker.h"
#include "model/syncs.h"

/* The hosts and devices of one rank; or all of them, where the trace names no ranks. */
struct site {
    keyed_vec launches; /* with their lanes */
    id_vec streams;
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

/* One launch of a graph lets many kernels run. */
static bool add_launches(struct linker *linker) {
    const struct trace *trace = linker->trace;
    struct dict ids = {0};
    id_vec launches = {0}; /* 1 + the record of each */
    for (enum sync_type type = SYNC_LAUNCH; type <= SYNC_RUN; type++)
        for (size_t i = 0; i < sync_count(trace) && !linker->failed; i++) {
            struct sync sync = sync_at(trace, i);
            uint32_t *launch =
                sync.type == type ? dict_value(&ids, &launches, &sync.object, sizeof sync.object) : NULL;
            linker->failed |= sync.type == type && !launch;
            if (launch && type == SYNC_LAUNCH) *launch = (uint32_t)i + 1;
            if (!launch || !*launch || type == SYNC_LAUNCH || !span_holds(linker->links->range, sync.time_ns) ||
                !linker->links->lanes.at[sync.lane].wait_count)
                continue;
            struct sync source = sync_at(trace, *launch - 1);
            linker_add(linker, (struct link){.time_ns = min64(source.time_ns, sync.time_ns),
                                             .lane = source.lane,
                                             .to = linker_wait_until(linker, sync.lane, sync.time_ns),
                                             .type = LINK_LAUNCH});
        }
    bool recorded = launches.count;
    dict_free(&ids);
    vec_free(&launches);
    return recorded;
}

/* Without records, an idle stream was waiting for the last launch before it went on. */
static void guess_launch(struct linker *linker, const struct site *site, uint32_t id) {
    struct span gap = linker->links->waits.at[id].span;
    size_t before = search_keyed(site->launches.at, site->launches.count, gap.end_ns + 1);
    if (before && site->launches.at[before - 1].key > gap.start_ns && gap.end_ns < linker->links->range.end_ns)
        linker_add(linker, (struct link){.time_ns = site->launches.at[before - 1].key,
                                         .lane = (uint32_t)site->launches.at[before - 1].value,
                                         .to = id,
                                         .type = LINK_LAUNCH,
                                         .inferred = true});
}

/* A host waits for all that each stream had finished by the end of its call. */
static void link_host(struct linker *linker, const struct site *site, uint32_t id) {
    int64_t end_ns = linker->links->waits.at[id].span.end_ns;
    vec_each (lane, &site->streams) {
        struct cursor cursor = cursor_seek(linker->trace, *lane, 0, end_ns + 1);
        struct interval last;
        if (cursor_previous(&cursor) && cursor_peek(&cursor, &last))
            linker_add(linker, (struct link){.time_ns = last.span.end_ns,
                                             .lane = *lane,
                                             .to = id,
                                             .type = LINK_DEVICE,
                                             .inferred = true});
    }
    linker->facts.at[id].settled = site->streams.count;
}

void linker_add_devices(struct linker *linker) {
    const struct trace *trace = linker->trace;
    struct sites sites = {.list = {0}};
    struct site *site;
    for (uint32_t lane = 0; lane < trace->lanes.count; lane++)
        if (trace->lanes.at[lane].stream && trace->lanes.at[lane].row_count &&
            (site = site_of(linker, &sites, lane)))
            linker->failed |= !vec_push(&site->streams, lane);
    bool guesses = sites.list.count && !add_launches(linker);
    vec_each (deed, &linker->deeds)
        if (guesses && deed->part == PART_LAUNCH && (site = site_of(linker, &sites, deed->lane)))
            linker_push(linker, &site->launches, deed->time_ns, deed->lane);
    vec_each (each, &sites.list)
        linker_sort(linker, &each->launches);
    for (uint32_t id = 0; sites.list.count && id < linker->scanned; id++) {
        struct wait wait = linker->links->waits.at[id];
        bool idles = guesses && trace->lanes.at[wait.lane].stream && wait.kind == NO_ID &&
                     linker->facts.at[id].latest_ns == INT64_MIN;
        if ((idles || linker->facts.at[id].part == PART_DEVICE_WAIT) &&
            (site = site_of(linker, &sites, wait.lane)))
            (idles ? guess_launch : link_host)(linker, site, id);
    }
    vec_each (each, &sites.list) {
        vec_free(&each->launches);
        vec_free(&each->streams);
    }
    vec_free(&sites.list);
    dict_free(&sites.ids);
}
