/* domains.c - a domain is the processes whose threads can compete for anything, or take over each other's work.
 * Domains know each other only by messages, collectives and polling. So each can be simulated at its own pace,
 * and lie on a loader of its own. */
#include "analysis/graph/linker.h"
#include "model/facts/states.h"

/* `links` has for each group an earlier one of its domain, or else itself. */
static uint32_t first_group(uint32_t *links, uint32_t group) {
    while (links[group] != group)
        group = links[group] = links[links[group]];
    return group;
}

static void unite(uint32_t *links, uint32_t one, uint32_t other) {
    one = first_group(links, one);
    other = first_group(links, other);
    links[max_size(one, other)] = (uint32_t)min_size(one, other);
}

/* That is so where they share one machine's cores, and where their messages must be guessed. */
static bool all_are_one(const struct trace *trace) {
    bool one = trace->teams.count < 2;
    vec_each (group, &trace->groups)
        one |= group->cores > 0;
    for (uint32_t lane = 0; !one && lane < trace->lanes.count; lane++)
        one = state_count(trace, lane);
    vec_each (kind, &trace->kinds)
        one |= messages_are_guessed(trace) &&
               (kind->meaning.part == PART_SEND || kind->meaning.part == PART_SYNCHRONOUS_SEND ||
                kind->meaning.part == PART_RECEIVE);
    return one;
}

/* A rank's hosts and devices are one, as they are for devices.c. */
static void unite_sites(struct linker *linker, uint32_t *links) {
    const struct trace *trace = linker->trace;
    timed_index_vec ranks = {0};
    bool has_streams = false;
    vec_each (lane, &trace->lanes)
        has_streams |= lane->stream;
    for (size_t group = 0; has_streams && group < trace->groups.count; group++)
        linker_note(linker, &ranks, trace->groups.at[group].rank, group);
    linker_sort(linker, &ranks);
    for (size_t i = 1; i < ranks.count; i++)
        if (ranks.at[i].time_ns == ranks.at[i - 1].time_ns)
            unite(links, (uint32_t)ranks.at[i].index, (uint32_t)ranks.at[i - 1].index);
    vec_free(&ranks);
}

static void unite_groups(struct linker *linker, uint32_t *links) {
    const struct trace *trace = linker->trace;
    for (uint32_t group = 0; group < trace->groups.count; group++)
        links[group] = group;
    for (uint32_t group = 0; group < trace->groups.count; group++)
        unite(links, group, trace->groups.at[group].owner);
    vec_each (slot, &trace->slots)
        unite(links, slot->owner, trace->slots.at[trace->teams.at[slot->team].first].owner);
    unite_sites(linker, links);
    struct edge edge;
    for (enum edge_partition partition = THREAD_EDGES; partition <= WORK_EDGES; partition++)
        for (size_t run = 0, id = 0; scope_next_edge(linker->scope, trace, partition, &run, &id, &edge); id++)
            if (edge.from.group != edge.to.group) unite(links, edge.from.group, edge.to.group);
}

/* Loaders take neighbouring domains, with about the same number of intervals. */
static void deal_domains(struct linker *linker) {
    struct graph *graph = linker->graph;
    struct dealt_domain {
        int64_t count;
        uint32_t loader;
    } *domains = linker_allocate(linker, graph->domains, sizeof *domains);
    int64_t all = 1, before = 0;
    if (!domains) return;
    for (size_t id = 0; id < graph->lanes.count; id++) {
        domains[graph->lanes.at[id].domain].count += linker->trace->lanes.at[id].count + 1;
        all += linker->trace->lanes.at[id].count + 1;
    }
    for (struct dealt_domain *domain = domains; domain < domains + graph->domains; before += domain++->count)
        domain->loader = (uint32_t)((int128)(before + domain->count / 2) * graph->communicator->size / all);
    vec_each (lane, &graph->lanes)
        lane->loader = domains[lane->domain].loader;
    free(domains);
}

static void number_domains(struct linker *linker) {
    const struct trace *trace = linker->trace;
    struct graph *graph = linker->graph;
    uint32_t *links = linker_allocate(linker, trace->groups.count, sizeof *links),
             *numbers = linker_allocate(linker, trace->groups.count, sizeof *numbers); /* 1 + the domain */
    if (links && numbers) {
        unite_groups(linker, links);
        vec_each (lane, &trace->lane_order) {
            uint32_t *number = &numbers[first_group(links, linker_group(linker, *lane))];
            if (!*number) *number = ++graph->domains;
            graph->lanes.at[*lane].domain = *number - 1;
        }
    }
    free(links);
    free(numbers);
}

void linker_find_domains(struct linker *linker) {
    struct graph *graph = linker->graph;
    if (!all_are_one(linker->trace)) number_domains(linker);
    graph->domains = (uint32_t)max_size(graph->domains, 1);
    if (!graph->communicator) return;
    if (graph->domains > 1)
        deal_domains(linker);
    else
        linker->indivisible = true;
}

void linker_unite_domains(struct linker *linker) {
    struct graph *graph = linker->graph;
    for (size_t id = 0; graph->domains > 1 && id < graph->lanes.count; id++)
        graph->lanes.at[id].domain = 0;
    graph->domains = 1;
}
