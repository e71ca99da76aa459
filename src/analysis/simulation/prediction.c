#include "analysis/simulation/prediction.h"

#include "model/facts/edges.h"
#include "model/slots.h"

/* Where threads compete for nothing, it is the recorded length. */
bool predict_unedited(struct predictor *predictor, enum scenario scenario, int64_t *length_ns) {
    const struct graph *graph = predictor->graph;
    if (!graph->cores && !graph->has_semaphores && !graph->has_queues)
        return *length_ns = span_ns(graph->range), true;
    if ((*length_ns = predictor->unedited_ns[scenario] - 1) >= 0) return true;
    struct edit none;
    struct simulation simulation = {scenario};
    bool ok = edit_start(&none, predictor->graph) && simulate(&simulation, &none, predictor->cancel);
    edit_free(&none);
    if (ok) predictor->unedited_ns[scenario] = (*length_ns = simulation.length_ns) + 1;
    return ok;
}

static bool gain_in(struct predictor *predictor, const struct edit *edit, enum scenario scenario,
                    int64_t *gain_ns) {
    struct simulation simulation = {scenario};
    int64_t unedited_ns = 0;
    bool ok = simulate(&simulation, edit, predictor->cancel) &&
              predict_unedited(predictor, predictor->graph->open & scenario ? scenario : LIKELY, &unedited_ns);
    for (int64_t most = predictor->circular;
         simulation.circular > most &&
         !atomic_compare_exchange_weak(&predictor->circular, &most, simulation.circular);)
        continue;
    /* What the recording lost beyond the simulation, it lost waiting for cores. More cores end that too. */
    if (predictor->graph->cores && edit->cores > predictor->graph->cores)
        unedited_ns = span_ns(predictor->graph->range);
    *gain_ns = unedited_ns - simulation.length_ns;
    return ok;
}

bool predict_gain(struct predictor *predictor, const struct edit *edit, struct gain *gain) {
    int64_t gain_ns;
    bool ok = gain_in(predictor, edit, LIKELY, &gain_ns);
    *gain = (struct gain){gain_ns, gain_ns, gain_ns};
    return ok;
}

static void widen(struct gain *gain, int64_t end_ns, enum doubt doubt) {
    if (llabs(end_ns - gain->ns) > max64(gain->ns - gain->low_ns, gain->high_ns - gain->ns))
        gain->doubt = doubt;
    gain->low_ns = min64(gain->low_ns, end_ns);
    gain->high_ns = max64(gain->high_ns, end_ns);
}

void gain_add(struct gain *sum, int64_t *widest_ns, struct gain gain) {
    if (gain.high_ns - gain.low_ns > *widest_ns)
        *widest_ns = gain.high_ns - gain.low_ns, sum->doubt = gain.doubt;
    *sum = (struct gain){sum64(sum->ns, gain.ns), sum64(sum->low_ns, gain.low_ns),
                         sum64(sum->high_ns, gain.high_ns), sum->doubt};
}

static bool length_if_all_is_shared(const struct predictor *predictor, struct edit *edit, int64_t *length_ns) {
    struct simulation simulation = {LIKELY};
    for (size_t id = 0; id < edit->graph->contexts.count; id++)
        edit->contexts[id].shared = edit->shares = true;
    bool ok = simulate(&simulation, edit, predictor->cancel);
    for (size_t id = 0; id < edit->graph->contexts.count; id++)
        edit->contexts[id].shared = edit->shares = false;
    *length_ns = simulation.length_ns;
    return ok;
}

/* Threads that finish together may do so because they take their work from a queue that the trace does not
 * show. If they did not finish together, there is none. */
static bool try_hidden_queue(struct predictor *predictor, struct edit *edit, struct gain *gain) {
    const struct graph *graph = predictor->graph;
    struct edit none = {NULL};
    int64_t unedited_ns, shared_ns, edited_ns;
    bool faster = false;
    for (size_t id = 0; id < graph->contexts.count; id++)
        faster |= edit->contexts[id].named;
    if (!faster || edit->shares || graph->has_queues || graph->sets.count != 1 || graph->sets.at->threads < 2 ||
        graph->has_devices ||
        (trace_has_ranks(graph->trace) && message_count(graph->trace) + collective_count(graph->trace)))
        return true;
    bool ok = predict_unedited(predictor, LIKELY, &unedited_ns) && edit_start(&none, graph) &&
              length_if_all_is_shared(predictor, &none, &shared_ns);
    edit_free(&none);
    if (!ok || unedited_ns - shared_ns > part_of_ns(unedited_ns, SMALL_SHARE / 2)) return ok;
    if (!length_if_all_is_shared(predictor, edit, &edited_ns)) return false;
    widen(gain, shared_ns - edited_ns, DOUBT_QUEUES);
    return true;
}

bool predict_range(struct predictor *predictor, struct edit *edit, struct gain *gain) {
    const struct graph *graph = predictor->graph;
    bool transfers = edit->flights;
    int64_t end_ns;
    for (size_t id = 0; edit->clock_error_ns && id < graph->contexts.count; id++)
        transfers |= edit->contexts[id].wait < 1;
    if (graph->open & TIGHT || transfers) {
        if (!gain_in(predictor, edit, TIGHT, &end_ns)) return false;
        widen(gain, end_ns, graph->guesses ? DOUBT_GUESSES : transfers ? DOUBT_CLOCKS : DOUBT_QUEUES);
    }
    if (graph->open & LOOSE && !edit->yields) {
        if (!gain_in(predictor, edit, LOOSE, &end_ns)) return false;
        widen(gain, end_ns, graph->cores ? DOUBT_POLLING : DOUBT_LOCKS);
    }
    if (edit->drops[GAP_OF_THREAD] || edit->drops[GAP_OF_STREAM]) widen(gain, 0, DOUBT_GAP);
    return try_hidden_queue(predictor, edit, gain);
}
