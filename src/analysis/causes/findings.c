#include "analysis/causes/findings.h"

#include "analysis/causes/losses.h"

const char *const FINDING_NAMES[FINDING_TYPES] = {"straggler",   "serial",        "gap",
                                                  "granularity", "late-sender",   "collective-wait",
                                                  "runtime",     "late-receiver", "starved"};

enum {

    NOTABLE_PARTS = 200, /* a finding is listed if it is at least one such part of the thread time */
    LARGE_PARTS = 10,    /* an episode stands alone if it is one such part of the lost time, */
    LARGE_FACTOR = 4,    /* this many times the mean of its repeats, and twice the third worst */
};

/* Moves the worst episode into a loss of its own if it dwarfs its repeats. */
static bool split_off_large(struct loss *loss, int64_t all_lost_ns, struct loss *alone) {
    struct episode worst = loss->worst[0];
    if (loss->count < 2 || !loss->worst[1].lost_ns || loss->symptom.type == FINDING_GRANULARITY ||
        worst.lost_ns < all_lost_ns / LARGE_PARTS ||
        worst.lost_ns / LARGE_FACTOR < (loss->lost_ns - worst.lost_ns) / (loss->count - 1) ||
        worst.lost_ns / 2 < loss->worst[WORST_KEPT - 1].lost_ns)
        return false;
    *alone = (struct loss){.symptom = loss->symptom, .count = 1, .lost_ns = worst.lost_ns, .worst = {worst}};
    loss->count--;
    loss->lost_ns -= worst.lost_ns;
    memmove(loss->worst, loss->worst + 1, (WORST_KEPT - 1) * sizeof worst);
    loss->worst[WORST_KEPT - 1].lost_ns = 0;
    return true;
}

/* Whether the lane, in the middle of a granular episode, runs intervals about as short as the episode's. */
static bool is_as_fine(const struct trace *trace, uint32_t lane, const struct episode *episode) {
    struct item item;
    return item_near(trace, lane, trace->lanes.at[lane].row_count - 1,
                     episode->span.start_ns + span_ns(episode->span) / 2, span_ns(episode->span) / 100,
                     &item) &&
           span_ns(item.span) <= 4 * episode->work_ns / episode->intervals;
}

static bool list_lanes(struct finding *finding, const struct trace *trace, const struct episode *worst) {
    if (finding->type != FINDING_GAP && !vec_push(&finding->lanes, worst->lane)) return false;
    if (finding->type != FINDING_GAP && finding->type != FINDING_GRANULARITY)
        return worst->other == NO_ID || vec_push(&finding->lanes, worst->other);
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (!lane_works(lane) || trace->slots.at[lane->slot].team != worst->team) continue;
        bool affected = finding->type == FINDING_GAP || (*id != worst->lane && is_as_fine(trace, *id, worst));
        if (affected && !vec_push(&finding->lanes, *id)) return false;
    }
    return true;
}

static int compare_losses(const void *a, const void *b) {
    const struct loss *first = a, *second = b;
    return first->lost_ns != second->lost_ns
               ? compare64(second->lost_ns, first->lost_ns)
               : compare64(first->worst[0].span.start_ns, second->worst[0].span.start_ns);
}

static bool rank(struct findings *findings, struct losses *losses, const struct totals *totals) {
    for (size_t i = 0, count = losses->list.count; i < count; i++)
        for (struct loss alone; split_off_large(&losses->list.at[i], findings->lost_ns, &alone);)
            if (!vec_push(&losses->list, alone)) return false;
    vec_sort(&losses->list, compare_losses);
    int64_t listed_ns = 0;
    vec_each (loss, &losses->list) {
        if (findings->list.count == MOST_FINDINGS || loss->lost_ns < findings->capacity_ns / NOTABLE_PARTS)
            break;
        struct finding finding = {.type = (enum finding_type)loss->symptom.type,
                                  .lost_ns = loss->lost_ns,
                                  .count = loss->count,
                                  .span = loss->worst[0].span,
                                  .cause = NO_ID};
        if (finding.type != FINDING_GAP && finding.type != FINDING_STARVED)
            finding.subject = loss->symptom.kind != NO_ID ? losses->trace->kinds.at[loss->symptom.kind].name
                                                          : trace_name(losses->trace, loss->symptom.text);
        finding_tell(&finding, loss, losses->trace, totals);
        if (!vec_push(&findings->list, finding) ||
            !list_lanes(&vec_last(&findings->list), losses->trace, loss->worst))
            return false;
        listed_ns = sum64(listed_ns, finding.lost_ns);
    }
    /* Where more lanes work at once than the capacity allows, the sweep finds more idle time than subtraction
     * does. */
    findings->lost_ns = max64(findings->lost_ns, listed_ns);
    findings->remainder_ns = findings->lost_ns - listed_ns;
    return true;
}

bool findings_compute(struct findings *findings, const struct links *links, const struct totals *totals,
                      const atomic_bool *cancel) {
    const struct trace *trace = links->trace;
    *findings = (struct findings){.capacity_ns = totals_thread_ns(totals, trace),
                                  .useful_ns = totals_class_ns(totals, trace, CLASS_WORK)};
    findings->lost_ns = max64(findings->capacity_ns - findings->useful_ns, 0);
    struct losses losses = {.trace = trace, .links = links, .range = totals->range, .cancel = cancel};
    losses_add_idle_time(&losses);
    losses_add_waits(&losses);
    bool whole = !losses.failed && !cancelled(cancel) && rank(findings, &losses, totals);
    dict_free(&losses.symptoms);
    vec_free(&losses.list);
    return whole;
}

void findings_free(struct findings *findings) {
    vec_each (finding, &findings->list)
        vec_free(&finding->lanes);
    vec_free(&findings->list);
}
