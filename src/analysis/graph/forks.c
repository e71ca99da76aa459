/* forks.c - threads, teams and tasks depend on their creation, and a join on their ends. */
#include "analysis/graph/linker.h"

/* What the threads of one process did, each by time. */
struct process {
    timed_index_vec team_forks, thread_forks, ends; /* with their lanes */
    timed_index_vec joins;                          /* with their waits */
    timed_index_vec members; /* by index into team_forks: the lanes whose wait each ended */
};

static void link_recorded(struct linker *linker, struct edge source, struct edge_end follower, bool joins) {
    uint32_t id = linker_wait_until(linker, follower.lane, follower.time_ns);
    if (id == NO_ID) return;
    struct wait *wait = &linker->waits.at[id];
    wait->explained |= source.from.lane != source.to.lane || wait->span.start_ns < source.from.time_ns;
    if (joins && source.object == ANY_CHILD) wait->object = ANY_CHILD;
    linker_add(linker, dependency_on(joins                      ? DEPENDS_ON_JOIN
                                     : source.type == EDGE_WAKE ? DEPENDS_ON_SIGNAL
                                                                : DEPENDS_ON_FORK,
                                     source.from.lane, source.from.time_ns, id, false));
}

/* An edge leads to the thread that goes on, or shares its object with an edge there. */
static void add_records(struct linker *linker, struct process *processes) {
    timed_index_vec order = {0};
    struct dict ids = {0};
    id_vec sources = {0}; /* 1 + the latest record that lets each thread or task begin, and that ends it */
    for (int pass = 0; pass < 2; pass++)
        each_edge_in_scope (edge, i, linker, THREAD_EDGES) {
            bool follows = edge.type == EDGE_BEGIN || edge.type == EDGE_WAITED;
            if (edge.type == EDGE_TAKE || pass != follows) continue;
            if (edge.from.lane != edge.to.lane && edge.type != EDGE_WAKE)
                link_recorded(linker, edge, edge.to, follows);
            if (edge.from.lane != edge.to.lane || span_ns(edge_span(edge)) ||
                !span_holds(linker->graph->range, edge.from.time_ns))
                continue;
            if (edge.type == EDGE_FORK)
                linker_note(linker, &processes[edge.from.group].team_forks, edge.from.time_ns, edge.from.lane);
            if (edge.type >= EDGE_CREATE) linker_note(linker, &order, edge.from.time_ns, i);
        }
    linker_sort(linker, &order);
    vec_each (entry, &order) {
        struct edge edge = edge_at(linker->trace, THREAD_EDGES, entry->index);
        uint64_t key[] = {edge.from.group, (uint64_t)edge.object,
                          edge.type == EDGE_END || edge.type == EDGE_WAITED};
        uint32_t *source = dict_value(&ids, &sources, key, sizeof key);
        if (!source) linker->failed = true;
        if (!source) break;
        bool follows = edge.type == EDGE_BEGIN || edge.type == EDGE_WAITED;
        struct edge before = follows && *source ? edge_at(linker->trace, THREAD_EDGES, *source - 1) : edge;
        before.object = 0;
        if (before.from.lane != edge.from.lane)
            link_recorded(linker, before, edge.from, edge.type == EDGE_WAITED);
        *source = follows ? 0 : (uint32_t)entry->index + 1;
    }
    vec_free(&order);
    vec_free(&sources);
    dict_free(&ids);
}

/* A worker waits for the next region in a gap, or in a barrier. A new thread follows the last call that could
 * have made it. */
static void link_start(struct linker *linker, struct process *process, uint32_t id) {
    struct wait *wait = &linker->waits.at[id];
    bool birth = id == linker->lanes[wait->lane].first_wait && !wait->explained &&
                 linker->trace->lanes.at[wait->lane].life.start_ns >= linker->graph->range.start_ns;
    if ((wait->kind != NO_ID && kind_meaning(linker->trace, wait->kind).part != PART_BARRIER) ||
        wait->span.end_ns == linker->graph->range.end_ns)
        return;
    size_t teams = count_until(&process->team_forks, wait->span.end_ns),
           threads = birth ? count_until(&process->thread_forks, wait->span.end_ns) : 0;
    bool by_team = teams && process->team_forks.at[teams - 1].time_ns >= wait->span.start_ns &&
                   process->team_forks.at[teams - 1].index != wait->lane;
    if (!by_team && !threads) return;
    struct timed_index fork =
        by_team ? process->team_forks.at[teams - 1] : process->thread_forks.at[threads - 1];
    if (fork.index == wait->lane) return;
    wait->explained =
        linker_add(linker, dependency_on(DEPENDS_ON_FORK, (uint32_t)fork.index, fork.time_ns, id, !by_team));
    if (by_team) linker_note(linker, &process->members, (int64_t)teams - 1, wait->lane);
}

/* The index of the lane's own last fork of a team by that time; -1 if it lies before the range. */
static int64_t own_fork(const struct process *process, uint32_t lane, int64_t time_ns) {
    size_t count = count_until(&process->team_forks, time_ns);
    for (size_t passed = 0; count && process->team_forks.at[count - 1].index != lane; count--)
        if (++passed == MOST_SEARCHED) return -1;
    return (int64_t)count - 1;
}

/* The rest of a parallel call waits until each worker of its team has stopped. */
static void link_team_end(struct linker *linker, struct process *process, uint32_t id) {
    struct wait *wait = &linker->waits.at[id];
    if (wait->part != PART_PARALLEL) return;
    int64_t team = own_fork(process, wait->lane, wait->span.start_ns);
    for (size_t i = count_until(&process->members, team - 1); i < count_until(&process->members, team); i++) {
        uint32_t lane = (uint32_t)process->members.at[i].index,
                 gap = linker_wait_at(linker, lane, wait->span.end_ns);
        if (gap != NO_ID && lane != wait->lane)
            linker_add(linker,
                       dependency_on(DEPENDS_ON_BARRIER, lane, linker->waits.at[gap].span.start_ns, id, false));
        wait->explained = true;
    }
}

static void list_calls(struct linker *linker, struct process *process, uint32_t lane) {
    vec_each (action, &linker->lanes[lane].actions)
        if (action->part == PART_FORK || action->part == PART_PARALLEL)
            linker_note(linker, action->part == PART_FORK ? &process->thread_forks : &process->team_forks,
                        action->time_ns, lane);
    for (uint32_t id = linker->lanes[lane].first_wait; id < linker->lanes[lane].end_wait; id++)
        if (linker->waits.at[id].part == PART_JOIN && linker->waits.at[id].latest_ns == INT64_MIN &&
            !linker->waits.at[id].explained)
            linker_note(linker, &process->joins, linker->waits.at[id].span.end_ns, id);
    struct span life = linker->trace->lanes.at[lane].life;
    if (!linker_has(linker, lane) || !span_exists(life) || life.end_ns < linker->graph->range.start_ns) return;
    /* A thread that ends in a join must not wait for its own end. */
    uint32_t last = linker_call_at(linker, lane, life.end_ns, true);
    linker_note(linker, &process->ends,
                life.end_ns + (last != NO_ID && linker->waits.at[last].part == PART_JOIN), lane);
}

/* A join without a record waits for all that had ended by then. */
static void link_joins(struct linker *linker, const struct process *process) {
    if (!process->joins.count || !process->ends.count) return;
    if (!vec_append(&linker->arrivals, process->ends.at, process->ends.count) ||
        !vec_append(&linker->waiters, process->joins.at, process->joins.count))
        linker->failed = true;
    linker_meet(linker, dependency_on(DEPENDS_ON_JOIN, NO_ID, 0, NO_ID, true));
}

static void each_wait_of_forkers(struct linker *linker, struct process *processes,
                                 void (*link)(struct linker *, struct process *, uint32_t)) {
    for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++) {
        struct process *process = &processes[linker_group(linker, lane)];
        for (uint32_t id = linker->lanes[lane].first_wait;
             process->team_forks.count + process->thread_forks.count && id < linker->lanes[lane].end_wait; id++)
            link(linker, process, id);
    }
}

void linker_add_forks(struct linker *linker) {
    size_t count = linker->trace->groups.count;
    struct process *processes = linker_allocate(linker, count, sizeof *processes);
    if (!processes) return;
    add_records(linker, processes);
    for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++)
        list_calls(linker, &processes[linker_group(linker, lane)], lane);
    for (struct process *process = processes; process < processes + count; process++) {
        linker_sort(linker, &process->team_forks);
        linker_sort(linker, &process->thread_forks);
        link_joins(linker, process);
    }
    each_wait_of_forkers(linker, processes, link_start);
    for (struct process *process = processes; process < processes + count; process++)
        linker_sort(linker, &process->members);
    each_wait_of_forkers(linker, processes, link_team_end);
    for (struct process *process = processes; process < processes + count; process++) {
        void *arrays[] = {process->team_forks.at, process->thread_forks.at, process->ends.at, process->joins.at,
                          process->members.at};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            free(arrays[i]);
    }
    free(processes);
}
