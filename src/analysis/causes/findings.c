#include "analysis/causes/findings.h"

#include "analysis/causes/losses.h"

const char *const FINDING_NAMES[FINDING_TYPES] = {"straggler",   "serial",        "gap",
                                                  "granularity", "late-sender",   "collective-wait",
                                                  "runtime",     "late-receiver", "starved"};

/* Moves the worst episode into a loss of its own if it is most of the whole. */
static bool split_off_worst(struct loss *loss, struct loss *alone) {
    if (loss->count < 2 || loss->symptom.type == FINDING_GRANULARITY || loss->symptom.type == FINDING_RUNTIME ||
        loss->worst.lost_ns < part_of_ns(loss->lost_ns, MOST_SHARE))
        return false;
    *alone = (struct loss){loss->symptom, 1, loss->worst.lost_ns, .worst = loss->worst};
    loss->count--;
    loss->lost_ns -= loss->worst.lost_ns;
    loss->worst = loss->second;
    return true;
}

static bool is_granular(const struct graph *graph, uint32_t lane, const struct loss *loss) {
    each_portion(portion, graph,
                 graph_node_at(graph, lane,
                               loss->worst.span.start_ns +
                                   span_ns(loss->worst.span) / 2)) if (graph_owner(graph, portion->context) ==
                                                                       loss->symptom.kind) return true;
    return false;
}

static bool list_lanes(struct finding *finding, const struct graph *graph, const struct loss *loss) {
    const struct episode *worst = &loss->worst;
    if (finding->type != FINDING_GAP && !vec_push(&finding->lanes, worst->lane)) return false;
    if (finding->type != FINDING_GAP && finding->type != FINDING_GRANULARITY)
        return worst->other == NO_ID || vec_push(&finding->lanes, worst->other);
    vec_each (id, &graph->trace->lane_order) {
        const struct lane *lane = &graph->trace->lanes.at[*id];
        if (lane_works(lane) && graph->trace->slots.at[lane->slot].team == worst->team &&
            (finding->type == FINDING_GAP || (*id != worst->lane && is_granular(graph, *id, loss))) &&
            !vec_push(&finding->lanes, *id))
            return false;
    }
    return true;
}

static int compare_losses(const void *a, const void *b) {
    const struct loss *first = a, *second = b;
    return first->lost_ns != second->lost_ns
               ? compare64(second->lost_ns, first->lost_ns)
               : compare64(first->worst.span.start_ns, second->worst.span.start_ns);
}

static bool rank(struct findings *findings, struct losses *losses, const struct totals *totals) {
    const struct trace *trace = losses->graph->trace;
    struct loss alone;
    for (size_t i = 0, count = losses->list.count; i < count; i++)
        if (split_off_worst(&losses->list.at[i], &alone) && !vec_push(&losses->list, alone)) return false;
    vec_sort(&losses->list, compare_losses);
    int64_t listed_ns = 0;
    vec_each (loss, &losses->list) {
        if (findings->list.count == MOST_FINDINGS ||
            loss->lost_ns < part_of_ns(findings->capacity_ns, NEGLIGIBLE_SHARE / 2))
            break;
        struct finding finding = {(enum finding_type)loss->symptom.type, .lost_ns = loss->lost_ns,
                                  .count = loss->count, .span = loss->worst.span, .cause = NO_ID};
        if (finding.type != FINDING_GAP && finding.type != FINDING_STARVED)
            finding.subject = loss->symptom.kind != NO_ID   ? trace->kinds.at[loss->symptom.kind].name
                              : loss->symptom.text != NO_ID ? trace_name(trace, loss->symptom.text)
                                                            : NULL;
        finding_tell(&finding, loss, trace, totals);
        if (!vec_push(&findings->list, finding) || !list_lanes(&vec_last(&findings->list), losses->graph, loss))
            return false;
        listed_ns = sum64(listed_ns, finding.lost_ns);
    }
    /* Where more lanes work at once than the capacity allows, more idle time is found than subtraction gives.
     */
    findings->lost_ns = max64(findings->lost_ns, listed_ns);
    findings->remainder_ns = findings->lost_ns - listed_ns;
    return true;
}

bool findings_compute(struct findings *findings, const struct graph *graph, const struct totals *totals,
                      const atomic_bool *cancel) {
    *findings = (struct findings){.capacity_ns = totals_thread_ns(totals, graph->trace),
                                  .useful_ns = totals_class_ns(totals, graph->trace, CLASS_WORK)};
    findings->lost_ns = max64(findings->capacity_ns - findings->useful_ns, 0);
    struct losses losses = {graph, cancel};
    losses_add_nodes(&losses);
    losses_add_idle_time(&losses);
    bool ok = !losses.failed && !cancelled(cancel) && rank(findings, &losses, totals);
    dict_free(&losses.symptoms);
    vec_free(&losses.list);
    return ok;
}

void findings_free(struct findings *findings) {
    vec_each (finding, &findings->list)
        vec_free(&finding->lanes);
    vec_free(&findings->list);
}
