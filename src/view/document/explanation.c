#include "view/document/explanation.h"

#include "base/sort.h"
#include "model/facts/edge_index.h"

/* A dependency keeps no message's id, but it dates from the call that sends or receives that one. */
static uint32_t message_of(const struct graph *graph, const struct edge_index *index,
                           const struct dependency *dependency) {
    enum { MOST_TRIED = 256 };
    bool sends = dependency->type == DEPENDS_ON_MESSAGE;
    struct lane_ends ends =
        ends_within(index, graph->trace, sends ? BY_FROM_TIME : BY_TO_TIME, dependency->lane,
                    (struct span){dependency->time_ns, graph->trace->extent_ns});
    for (size_t place = ends.first; place < min_size(ends.end, ends.first + MOST_TRIED); place++) {
        struct edge message = message_at(graph->trace, lane_ends_edge(ends, place));
        if (message.type != EDGE_LOST && message.name == dependency->name &&
            (sends ? message.to : message.from).lane == graph->nodes.at[dependency->to].lane)
            return lane_ends_edge(ends, place);
    }
    return NO_ID;
}

static bool find_path_messages(struct explanation *explanation, const atomic_bool *cancel) {
    if (!message_count(explanation->trace)) return true;
    const struct edge_index *index = trace_edge_index(explanation->trace, MESSAGE_EDGES, cancel);
    id_vec *found = &explanation->path_messages;
    vec_each (stretch, &explanation->diagnosis.slices.whole->path.stretches) {
        bool crosses =
            stretch->exit && !stretch->flight &&
            (stretch->exit->type == DEPENDS_ON_MESSAGE || stretch->exit->type == DEPENDS_ON_RECEIVER);
        uint32_t message = crosses && index
                               ? message_of(&explanation->diagnosis.slices.whole->graph, index, stretch->exit)
                               : NO_ID;
        if (message != NO_ID && !vec_push(found, message)) return false;
    }
    vec_sort(found, compare_ids);
    return index;
}

struct explanation *explanation_create(const struct trace *trace, struct span range,
                                       const atomic_bool *cancel) {
    struct explanation *made = allocate(1, sizeof *made);
    if (!made) return NULL;
    made->references = 1;
    made->trace = trace_retain(trace);
    if (totals_compute(&made->totals, trace, range, cancel) &&
        diagnosis_compute(&made->diagnosis, trace, &made->totals,
                          (struct slice_options){cancel, .waits = INT64_MAX}) &&
        find_path_messages(made, cancel)) {
        assumptions_list(&made->assumptions, &made->diagnosis.census, true);
        return made;
    }
    explanation_release(made);
    return NULL;
}

struct explanation *explanation_retain(struct explanation *explanation) {
    if (explanation) explanation->references++;
    return explanation;
}

void explanation_release(struct explanation *explanation) {
    if (!explanation || --explanation->references) return;
    diagnosis_free(&explanation->diagnosis);
    totals_free(&explanation->totals);
    vec_free(&explanation->path_messages);
    trace_release(explanation->trace);
    free(explanation);
}

bool explanation_has_on_path(const struct explanation *explanation, uint32_t message) {
    const id_vec *ids = &explanation->path_messages;
    size_t index = FIRST_WHERE(i, 0, ids->count, ids->at[i] >= message);
    return index < ids->count && ids->at[index] == message;
}
