#include "analysis/causes/findings.h"

#include "analysis/causes/losses.h"
#include "analysis/causes/slices.h"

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

static int64_t middle_ns(const struct loss *loss) {
    return loss->worst.span.start_ns + span_ns(loss->worst.span) / 2;
}

static bool is_granular(const struct graph *graph, uint32_t lane, const struct loss *loss) {
    each_portion(portion, graph, graph_node_at(graph, lane, middle_ns(loss))) {
        if (graph_owner(graph, portion->context) == loss->symptom.kind) return true;
    }
    return false;
}

/* Adds the team of the worst episode; with a graph, only those others of it that are granular too. */
static bool list_team(id_vec *lanes, const struct trace *trace, const struct graph *graph,
                      const struct loss *loss) {
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (lane_works(lane) && trace->slots.at[lane->slot].team == loss->worst.team &&
            (!graph || (*id != loss->worst.lane && is_granular(graph, *id, loss))) && !vec_push(lanes, *id))
            return false;
    }
    return true;
}

static bool list_lanes(struct finding *finding, struct slices *slices, const struct loss *loss) {
    const struct trace *trace = slices->trace;
    const struct episode *worst = &loss->worst;
    if (!slices_give_words(slices)) return true;
    if (finding->type == FINDING_GAP) return list_team(&finding->lanes, trace, NULL, loss);
    if (finding->type != FINDING_GRANULARITY)
        return vec_push(&finding->lanes, worst->lane) &&
               (worst->other == NO_ID || vec_push(&finding->lanes, worst->other));
    struct time_slice *slice = slices_open(slices, middle_ns(loss));
    bool ok =
        slice &&
        (!graph_has_lane(&slice->graph, worst->lane) ||
         (vec_push(&finding->lanes, worst->lane) && list_team(&finding->lanes, trace, &slice->graph, loss))) &&
        communicator_gather(slice->graph.communicator, &finding->lanes);
    slices_close(slices, slice);
    return ok;
}

static int compare_losses(const void *a, const void *b, void *context) {
    const struct loss *first = a, *second = b;
    int order = compare64(second->lost_ns, first->lost_ns);
    if (!order) order = episodes_compare(context, &first->worst, &second->worst);
    if (!order) order = compare64(first->symptom.type, second->symptom.type);
    if (order || first->symptom.kind == NO_ID || second->symptom.kind == NO_ID) return order;
    const struct trace *trace = context;
    return strcmp(trace->kinds.at[first->symptom.kind].name, trace->kinds.at[second->symptom.kind].name);
}

bool findings_rank(struct findings *findings, struct losses *losses, const struct totals *totals,
                   struct slices *slices) {
    const struct trace *trace = losses->trace;
    *findings = (struct findings){.capacity_ns = totals_thread_ns(totals, trace),
                                  .useful_ns = totals_class_ns(totals, trace, CLASS_WORK)};
    findings->lost_ns = max64(findings->capacity_ns - findings->useful_ns, 0);
    struct loss alone;
    if (!losses_close_gaps(losses)) return false;
    for (size_t i = 0, count = losses->list.count; i < count; i++)
        if (split_off_worst(&losses->list.at[i], &alone) && !vec_push(&losses->list, alone)) return false;
    vec_sort_with(&losses->list, compare_losses, trace);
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
        if (!vec_push(&findings->list, finding) || !list_lanes(&vec_last(&findings->list), slices, loss))
            return false;
        listed_ns = sum64(listed_ns, finding.lost_ns);
    }
    /* Where more lanes work at once than the capacity allows, more idle time is found than subtraction gives.
     */
    findings->lost_ns = max64(findings->lost_ns, listed_ns);
    findings->remainder_ns = findings->lost_ns - listed_ns;
    return true;
}

bool findings_summarise(const struct graph *graph, const atomic_bool *cancel, struct summary *summary) {
    struct losses losses = {graph->trace, graph, cancel};
    losses_add_nodes(&losses);
    losses_add_idle_time(&losses);
    bool ok = !losses.failed && !cancelled(cancel) && communicator_gather(graph->communicator, &losses.list) &&
              losses_put(&losses, summary);
    losses_free(&losses);
    return ok;
}

void findings_free(struct findings *findings) {
    vec_each (finding, &findings->list)
        vec_free(&finding->lanes);
    vec_free(&findings->list);
}
