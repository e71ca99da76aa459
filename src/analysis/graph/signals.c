/* signals.c - a wait on a condition, a semaphore or a pipe depends on the thread that ended it. */
#include "analysis/graph/linker.h"

/* The signals or posts of one process on one object; or all that have no address. */
struct signal_list {
    timed_index_vec sent; /* with their lanes, which become NO_ID once a semaphore's are used */
    size_t oldest;
};

struct signals {
    struct dict ids;
    VEC(struct signal_list) lists;
};

static struct signal_list *list_of(struct linker *linker, struct signals *signals, uint32_t lane,
                                   uint64_t object, bool counted) {
    uint64_t key[] = {linker_group(linker, lane), object, counted};
    struct signal_list *list = dict_value(&signals->ids, &signals->lists, key, sizeof key);
    if (!list) linker->failed = true;
    return list;
}

/* A condition's wait was ended by the last signal during it. A semaphore counts its posts, so a wait that did
 * not block has used the oldest. */
static void link_wait(struct linker *linker, struct signals *signals, uint32_t id) {
    const struct wait *wait = &linker->waits.at[id];
    bool counted = wait->part == PART_SEMAPHORE_WAIT;
    struct signal_list *list = list_of(linker, signals, wait->lane, wait->object, counted);
    size_t end = list ? count_until(&list->sent, wait->span.end_ns) : 0;
    if (!end) return;
    struct timed_index *sent = &list->sent.at[end - 1];
    bool during = sent->index != NO_ID && sent->time_ns >= wait->span.start_ns;
    while (list->oldest < end && list->sent.at[list->oldest].index == NO_ID)
        list->oldest++;
    if (counted && list->oldest < end && (!during || span_ns(wait->span) < linker->graph->least_gap_ns))
        sent = &list->sent.at[list->oldest];
    else if (!during)
        return;
    if (sent->index != wait->lane)
        linker_add(linker,
                   dependency_on(DEPENDS_ON_SIGNAL, (uint32_t)sent->index, sent->time_ns, id, !wait->object));
    if (counted) sent->index = NO_ID;
}

/* A barrier's own rule has said who was last; what comes after that is the start of the next parallel region.
 */
static void link_recorded(struct linker *linker, struct edge edge) {
    uint32_t id = linker_wait_until(linker, edge.to.lane, edge.to.time_ns);
    if (id == NO_ID) return;
    struct wait *wait = &linker->waits.at[id];
    wait->explained = true;
    if (wait->part == PART_BARRIER && wait->latest_ns >= edge.from.time_ns) return;
    if (wait->part != PART_BARRIER && edge.object) wait->object = (uint64_t)edge.object;
    linker_add(linker, dependency_on(wait->part == PART_BARRIER ? DEPENDS_ON_FORK : DEPENDS_ON_SIGNAL,
                                     edge.from.lane, edge.from.time_ns, id, edge.inferred));
}

/* How far a waker may run ahead of the thread that it wakes is not recorded. At the least, it cannot wake one
 * that does not wait yet. And a pipe's reader certainly cannot make room before the last write that had to wait
 * is done. */
static void link_back(struct linker *linker, struct dependency signal) {
    const struct wait wait = linker->waits.at[signal.to];
    if (signal.type != DEPENDS_ON_SIGNAL || signal.time_ns <= wait.span.start_ns) return;
    struct dependency back = dependency_on(DEPENDS_ON_RECEIVER, wait.lane, wait.span.start_ns,
                                           linker_add_wait(linker, signal.lane, signal.time_ns - 1), false);
    back.scenarios = TIGHT;
    linker->graph->open |= TIGHT;
    linker_add(linker, back);
    const struct wait *before = &linker->waits.at[signal.to - 1];
    if (wait.part != PART_BUFFER_WRITE || before->lane != wait.lane || before->kind != wait.kind ||
        before->object != wait.object)
        return;
    back.time_ns = back.ready_ns = before->span.end_ns;
    back.scenarios = LIKELY;
    linker_add(linker, back);
}

void linker_add_signals(struct linker *linker) {
    struct signals signals = {.lists = {0}};
    timed_index_vec waits = {0};
    size_t first = linker->dependencies.count;
    each_edge_in_scope (edge, i, linker, THREAD_EDGES)
        if (edge.type == EDGE_WAKE && edge.from.lane != edge.to.lane) link_recorded(linker, edge);
    for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++)
        vec_each (action, &linker->lanes[lane].actions) {
            bool counted = action->part == PART_SEMAPHORE_POST;
            struct signal_list *list = counted || action->part == PART_SIGNAL
                                           ? list_of(linker, &signals, lane, action->object, counted)
                                           : NULL;
            if (list) linker_note(linker, &list->sent, action->time_ns, lane);
        }
    vec_each (list, &signals.lists)
        linker_sort(linker, &list->sent);
    for (uint32_t id = 0; signals.lists.count && id < linker->scanned; id++) {
        const struct wait *wait = &linker->waits.at[id];
        if (!wait->explained && (wait->part == PART_CONDITION_WAIT || wait->part == PART_SEMAPHORE_WAIT))
            linker_note(linker, &waits, wait->span.end_ns, id);
    }
    linker_sort(linker, &waits);
    vec_each (wait, &waits)
        link_wait(linker, &signals, (uint32_t)wait->index);
    for (size_t i = first, end = linker->dependencies.count; i < end; i++)
        link_back(linker, linker->dependencies.at[i]);
    vec_each (list, &signals.lists)
        vec_free(&list->sent);
    vec_free(&signals.lists);
    dict_free(&signals.ids);
    vec_free(&waits);
}
