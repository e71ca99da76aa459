#include "read/chrome/producers/autograd.h"

#include "builder/snapshot.h"
#include "read/chrome/producers/gaps.h"

bool autograd_note(device_note_vec *forward, device_note_vec *backward, uint32_t lane,
                   const struct chrome_event *event, struct span span) {
    struct device_note note = {.span = span, .number = -1, .lane = lane};
    bool evaluates = slice_starts(event->name, "\"autograd::engine::evaluate_function"),
         numbered = slice_after(event->args, "\"Sequence number\"").at &&
                    json_number(json_member(event->args, "Sequence number"), 0, &note.number);
    int64_t forward_thread = 0;
    if (numbered && !evaluates) json_number(json_member(event->args, "Fwd thread id"), 0, &forward_thread);
    return !(evaluates || (numbered && !forward_thread)) || vec_push(evaluates ? backward : forward, note);
}

static int compare_numbers(const void *a, const void *b) {
    const struct device_note *first = a, *second = b;
    if (first->kind != second->kind) return compare64(first->kind, second->kind);
    return first->number != second->number ? compare64(first->number, second->number)
                                           : compare64(first->span.start_ns, second->span.start_ns);
}

static int compare_places(const void *a, const void *b) {
    const struct device_note *first = a, *second = b;
    return first->lane != second->lane ? compare64(first->lane, second->lane)
                                       : compare64(first->span.start_ns, second->span.start_ns);
}

/* Operators bear the number that the next node will get, so the last to bear it has made the node. */
static const struct device_note *forward_of(const struct chrome *chrome, const struct device_note *node) {
    const struct device_note *all = chrome->forward.at;
    size_t end = FIRST_WHERE(i, 0, chrome->forward.count, compare_numbers(&all[i], node) >= 0);
    return end && node->number >= 0 && all[end - 1].number == node->number && all[end - 1].kind == node->kind
               ? &all[end - 1]
               : NULL;
}

/* The nodes, from the first on, that run while the caller does nothing. Returns the one after them. */
static const struct device_note *add_pass(struct chrome *chrome, const struct trace *trace, uint32_t caller,
                                          const struct device_note *first) {
    const struct device_note *node = first, *end = chrome->backward.at + chrome->backward.count;
    int64_t until_ns = gap_around(trace, caller, first->span.start_ns).end_ns;
    struct span pass = first->span;
    for (; node < end && node->lane == first->lane && node->span.end_ns <= until_ns; node++)
        pass = span_union(pass, node->span);
    if (node == first) return first + 1;
    builder_edge(chrome->builder,
                 edge_between(EDGE_HANDOVER, caller, pass.start_ns, first->lane, pass.start_ns));
    builder_edge(chrome->builder,
                 edge_with_stall(edge_between(EDGE_RETURN, first->lane, pass.end_ns, caller, pass.end_ns),
                                 span_ns(pass)));
    return node;
}

/* A process's caller is taken to be the thread that most of its forward pass ran on. A note's kind stands for
 * its group here. */
void autograd_end_file(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    struct caller {
        uint32_t lane;
        int64_t lead, votes;
    } *callers = chrome->forward.count && chrome->backward.count
                     ? allocate(builder->trace->groups.count, sizeof *callers)
                     : NULL;
    struct trace *trace = NULL;
    if (!chrome->forward.count || !chrome->backward.count || !builder_check(builder, callers))
        chrome->forward.count = chrome->backward.count = 0;
    for (int i = 0; i < 2; i++) {
        device_note_vec *notes = i ? &chrome->backward : &chrome->forward;
        vec_each (note, notes)
            note->kind = builder->trace->lanes.at[note->lane].group;
        device_notes_sort(notes, vec_last(&chrome->files).span, i ? compare_places : compare_numbers);
    }
    for (size_t i = 0; callers && i < chrome->backward.count; i++) {
        const struct device_note *node = &chrome->backward.at[i], *forward = forward_of(chrome, node);
        struct caller *caller = &callers[node->kind];
        if (!forward) continue;
        builder_edge(builder, edge_between(EDGE_BACKWARD, forward->lane, forward->span.start_ns, node->lane,
                                           node->span.start_ns));
        if (forward->lane == node->lane) continue;
        if (!caller->lead) caller->lane = forward->lane;
        caller->lead += forward->lane == caller->lane ? 1 : -1;
        caller->votes++;
    }
    for (size_t i = 0; callers && i < chrome->backward.count && !builder->stopped;) {
        const struct device_note *node = &chrome->backward.at[i];
        bool handed = callers[node->kind].votes && callers[node->kind].lane != node->lane &&
                      (trace || (trace = builder_snapshot(builder, true)));
        i = handed ? (size_t)(add_pass(chrome, trace, callers[node->kind].lane, node) - chrome->backward.at)
                   : i + 1;
    }
    trace_release(trace);
    free(callers);
    chrome->forward.count = chrome->backward.count = 0;
}
