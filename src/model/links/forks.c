/* forks.c - links that start threads, teams and tasks, and that wait for their ends. */
#include "model/facts/edges.h"
#include "model/links/linker.h"

/* What the threads of one process did, each by time. */
struct process {
    keyed_vec team_forks, thread_forks, ends; /* with their lanes */
    keyed_vec joins;                          /* with their waits */
    keyed_vec members;                        /* by index into team_forks: the lanes whose gap each ended */
};

static void link_created(struct linker *linker, struct edge edge, struct edge source) {
    uint32_t wait = linker->links->lanes.at[edge.from.lane].wait_count
                        ? linker_wait_until(linker, edge.from.lane, edge.from.time_ns)
                        : NO_ID;
    if (wait != NO_ID && linker->links->waits.at[wait].span.start_ns < source.from.time_ns)
        linker->facts.at[wait].settled = true;
    linker_add(linker, (struct link){.time_ns = source.from.time_ns,
                                     .lane = source.from.lane,
                                     .to = wait,
                                     .type = edge.type == EDGE_WAITED   ? LINK_JOIN
                                             : source.type == EDGE_WAKE ? LINK_SIGNAL
                                                                        : LINK_FORK});
}

static void link_directly(struct linker *linker, struct edge edge) {
    struct edge follower = {edge.type, edge.to};
    if (!span_holds(linker->links->range, edge.to.time_ns)) return;
    if (edge.from.lane != edge.to.lane) link_created(linker, follower, edge);
    uint32_t wait = linker->links->lanes.at[edge.to.lane].wait_count
                        ? links_wait_at(linker->links, edge.to.lane, edge.to.time_ns - 1)
                        : NO_ID;
    if (wait != NO_ID) linker->facts.at[wait].settled = true;
}

static void add_records(struct linker *linker, struct process *processes) {
    const struct trace *trace = linker->trace;
    keyed_vec order = {0};
    struct dict ids = {0};
    id_vec sources = {0}; /* 1 + the latest record that lets each thread or task begin, and that ends it */
    for (int pass = 0; pass < 2; pass++)
        each_edge (edge, i, trace, THREAD_EDGES) {
            bool is_direct = edge.from.lane != edge.to.lane || edge.from.time_ns != edge.to.time_ns;
            if (is_direct && !pass) link_directly(linker, edge);
            if (is_direct || !span_holds(linker->links->range, edge.from.time_ns) ||
                pass != (edge.type == EDGE_BEGIN || edge.type == EDGE_WAITED))
                continue;
            if (edge.type == EDGE_FORK)
                linker_push(linker, &processes[linker_group(linker, edge.from.lane)].team_forks,
                            edge.from.time_ns, edge.from.lane);
            if (edge.type >= EDGE_CREATE) linker_push(linker, &order, edge.from.time_ns, i);
        }
    linker_sort(linker, &order);
    vec_each (entry, &order) {
        struct edge edge = edge_at(trace, THREAD_EDGES, entry->value);
        uint64_t key[] = {linker_group(linker, edge.from.lane), (uint64_t)edge.object,
                          edge.type == EDGE_END || edge.type == EDGE_WAITED};
        uint32_t *source = dict_value(&ids, &sources, key, sizeof key);
        linker->failed |= !source;
        if (!source) break;
        bool follows = edge.type == EDGE_BEGIN || edge.type == EDGE_WAITED;
        if (follows && *source && edge_at(trace, THREAD_EDGES, *source - 1).from.lane != edge.from.lane)
            link_created(linker, edge, edge_at(trace, THREAD_EDGES, *source - 1));
        *source = follows ? 0 : (uint32_t)entry->value + 1;
    }
    vec_free(&order);
    vec_free(&sources);
    dict_free(&ids);
}

/* The index of the last that is no later than the time; SIZE_MAX if there is none. */
static size_t latest(const keyed_vec *list, int64_t time_ns) {
    return search_keyed(list->at, list->count, time_ns + 1) - 1;
}

/* A worker waits for the next region in a gap, or in the barrier that closed the last. A new thread follows the
 * last call that could have made it. */
static void link_start(struct linker *linker, struct process *process, uint32_t id) {
    struct wait wait = linker->links->waits.at[id];
    bool birth = id == linker->links->lanes.at[wait.lane].first_wait &&
                 linker->trace->lanes.at[wait.lane].life.start_ns >= linker->links->range.start_ns;
    if ((wait.kind != NO_ID && linker->facts.at[id].part != PART_BARRIER) ||
        wait.span.end_ns == linker->links->range.end_ns)
        return;
    size_t team = latest(&process->team_forks, wait.span.end_ns),
           thread = birth && !linker->facts.at[id].settled ? latest(&process->thread_forks, wait.span.end_ns)
                                                           : SIZE_MAX;
    bool by_team = team != SIZE_MAX && process->team_forks.at[team].key >= wait.span.start_ns &&
                   process->team_forks.at[team].value != wait.lane;
    if (!by_team && thread == SIZE_MAX) return;
    struct keyed fork = by_team ? process->team_forks.at[team] : process->thread_forks.at[thread];
    if (fork.value == wait.lane) return;
    linker_add(linker, (struct link){.time_ns = fork.key,
                                     .lane = (uint32_t)fork.value,
                                     .to = id,
                                     .type = LINK_FORK,
                                     .inferred = !by_team});
    linker->facts.at[id].settled = true;
    if (by_team) linker_push(linker, &process->members, (int64_t)team, wait.lane);
}

/* The index of the lane's own last fork of a team by that time; -1 if it lies before the range. */
static int64_t own_fork(const struct linker *linker, const struct process *process, uint32_t lane,
                        int64_t time_ns) {
    uint32_t deed = linker_deed_from(linker, lane, time_ns + 1);
    while (deed > linker->first_deeds.at[lane] && linker->deeds.at[deed - 1].part != PART_PARALLEL)
        deed--;
    if (deed == linker->first_deeds.at[lane]) return -1;
    size_t index =
        search_keyed(process->team_forks.at, process->team_forks.count, linker->deeds.at[deed - 1].time_ns);
    while (index < process->team_forks.count && process->team_forks.at[index].value != lane)
        index++;
    return (int64_t)index;
}

/* The rest of a parallel call waits until each worker of its team has stopped. */
static void link_team_end(struct linker *linker, const struct process *process, uint32_t id) {
    const struct links *links = linker->links;
    struct wait wait = links->waits.at[id];
    int64_t team = own_fork(linker, process, wait.lane, wait.span.start_ns);
    for (size_t i = search_keyed(process->members.at, process->members.count, team);
         i < process->members.count && process->members.at[i].key == team; i++) {
        uint32_t lane = (uint32_t)process->members.at[i].value,
                 gap = links_wait_at(links, lane, wait.span.end_ns);
        if (gap != NO_ID && lane != wait.lane)
            linker_add(linker, (struct link){.time_ns = links->waits.at[gap].span.start_ns,
                                             .lane = lane,
                                             .to = id,
                                             .type = LINK_JOIN});
        linker->facts.at[id].settled = true;
    }
}

static void list_calls(struct linker *linker, struct process *processes) {
    const struct links *links = linker->links;
    vec_each (deed, &linker->deeds) {
        struct process *process = &processes[linker_group(linker, deed->lane)];
        if (deed->part == PART_FORK || deed->part == PART_PARALLEL)
            linker_push(linker, deed->part == PART_FORK ? &process->thread_forks : &process->team_forks,
                        deed->time_ns, deed->lane);
    }
    for (uint32_t id = 0; id < links->lanes.count; id++) {
        const struct linked_lane *lane = &links->lanes.at[id];
        struct span life = linker->trace->lanes.at[id].life;
        uint32_t last = span_exists(life) ? linker_call_at(linker, id, life.end_ns, true) : NO_ID;
        /* A thread that ends in a join must not wait for its own end. */
        life.end_ns += last != NO_ID && linker->facts.at[last].part == PART_JOIN;
        if (lane->wait_count && span_exists(life) && life.end_ns >= links->range.start_ns)
            linker_push(linker, &processes[linker_group(linker, id)].ends, life.end_ns, id);
    }
    for (uint32_t id = 0; id < linker->scanned; id++)
        if (linker->facts.at[id].part == PART_JOIN && linker->facts.at[id].latest_ns == INT64_MIN)
            linker_push(linker, &processes[linker_group(linker, links->waits.at[id].lane)].joins,
                        links->waits.at[id].span.end_ns, id);
}

void linker_add_forks(struct linker *linker) {
    size_t count = linker->trace->groups.count;
    struct process *processes = allocate(count, sizeof *processes);
    linker->failed |= !processes;
    if (!processes) return;
    add_records(linker, processes);
    list_calls(linker, processes);
    for (struct process *process = processes; process < processes + count; process++) {
        linker_sort(linker, &process->team_forks);
        linker_sort(linker, &process->thread_forks);
        linker_meet(linker, &process->ends, &process->joins, LINK_JOIN, true);
    }
    for (uint32_t id = 0; id < linker->scanned; id++)
        link_start(linker, &processes[linker_group(linker, linker->links->waits.at[id].lane)], id);
    for (struct process *process = processes; process < processes + count; process++)
        linker_sort(linker, &process->members);
    for (uint32_t id = 0; id < linker->scanned; id++)
        if (linker->facts.at[id].part == PART_PARALLEL)
            link_team_end(linker, &processes[linker_group(linker, linker->links->waits.at[id].lane)], id);
    for (struct process *process = processes; process < processes + count; process++) {
        vec_free(&process->team_forks);
        vec_free(&process->thread_forks);
        vec_free(&process->ends);
        vec_free(&process->joins);
        vec_free(&process->members);
    }
    free(processes);
}
