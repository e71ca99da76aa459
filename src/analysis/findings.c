#include "analysis/findings.h"

#include "analysis/ledger.h"

const char *const FINDING_NAMES[FINDING_TYPES] = {"straggler",   "serial",          "gap",    "granularity",
                                                  "late-sender", "collective-wait", "runtime"};

enum {
    MOST_FINDINGS = 20,
    NOTABLE_PARTS = 200, /* a finding is listed if it is at least one such part of the thread time */
    LARGE_PARTS = 10,    /* an episode stands alone if it is one such part of the lost time, */
    LARGE_FACTOR = 4,    /* this many times the mean of its repeats, and twice the third worst */
};

/* Moves the worst episode into an account of its own if it dwarfs its repeats. */
static bool split_off_large(struct account *account, int64_t all_lost_ns, struct account *alone) {
    struct episode worst = account->worst[0];
    if (account->count < 2 || !account->worst[1].lost_ns || account->cause.type == FINDING_GRANULARITY ||
        worst.lost_ns < all_lost_ns / LARGE_PARTS ||
        worst.lost_ns / LARGE_FACTOR < (account->lost_ns - worst.lost_ns) / (account->count - 1) ||
        worst.lost_ns / 2 < account->worst[WORST_KEPT - 1].lost_ns)
        return false;
    *alone = (struct account){account->cause, 1, worst.lost_ns, .worst = {worst}};
    account->count--;
    account->lost_ns -= worst.lost_ns;
    memmove(account->worst, account->worst + 1, (WORST_KEPT - 1) * sizeof worst);
    account->worst[WORST_KEPT - 1].lost_ns = 0;
    return true;
}

static bool list_lanes(struct finding *finding, const struct trace *trace, const struct episode *worst) {
    if (finding->type != FINDING_GAP && !vec_push(&finding->lanes, worst->lane)) return false;
    if (finding->type != FINDING_GAP && finding->type != FINDING_GRANULARITY)
        return worst->other == NO_ID || vec_push(&finding->lanes, worst->other);
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (!lane_works(lane) || (worst->group != NO_ID && lane->group != worst->group)) continue;
        struct item item;
        struct cursor cursor;
        bool affected =
            finding->type == FINDING_GAP ||
            (*id != worst->lane && lane->rows.count &&
             row_pick(vec_last(&lane->rows), worst->span.start_ns + span_ns(worst->span) / 2 - lane->shift_ns,
                      span_ns(worst->span) / 100, &cursor) &&
             (item = trace_item(trace, *id, 0, &cursor),
              span_ns(item.span) <= 4 * worst->work_ns / worst->intervals));
        if (affected && !vec_push(&finding->lanes, *id)) return false;
    }
    return true;
}

static int compare_accounts(const void *a, const void *b) {
    const struct account *first = a, *second = b;
    return first->lost_ns != second->lost_ns
               ? compare64(second->lost_ns, first->lost_ns)
               : compare64(first->worst[0].span.start_ns, second->worst[0].span.start_ns);
}

static bool rank(struct findings *findings, struct ledger *ledger, const struct totals *totals) {
    for (size_t i = 0, count = ledger->accounts.count; i < count; i++)
        for (struct account alone; split_off_large(&ledger->accounts.at[i], findings->lost_ns, &alone);)
            if (!vec_push(&ledger->accounts, alone)) return false;
    vec_sort(&ledger->accounts, compare_accounts);
    int64_t listed_ns = 0;
    vec_each (account, &ledger->accounts) {
        if (findings->list.count == MOST_FINDINGS || account->lost_ns < findings->capacity_ns / NOTABLE_PARTS)
            break;
        struct finding finding = {(enum finding_type)account->cause.type, .lost_ns = account->lost_ns,
                                  .count = account->count, .span = account->worst[0].span};
        if (finding.type != FINDING_GAP)
            finding.subject = account->cause.kind != NO_ID ? ledger->trace->kinds.at[account->cause.kind].name
                                                           : trace_name(ledger->trace, account->cause.text);
        ledger_tell(&finding, account, ledger->trace, totals);
        if (!vec_push(&findings->list, finding) ||
            !list_lanes(&vec_last(&findings->list), ledger->trace, account->worst))
            return false;
        listed_ns = sum64(listed_ns, finding.lost_ns);
    }
    /* Where more lanes work at once than the capacity allows, the sweep finds more idle time than subtraction
     * does. */
    findings->lost_ns = max64(findings->lost_ns, listed_ns);
    findings->remainder_ns = findings->lost_ns - listed_ns;
    return true;
}

bool findings_compute(struct findings *findings, const struct trace *trace, const struct totals *totals,
                      const atomic_bool *cancel) {
    *findings = (struct findings){.capacity_ns = totals_capacity_ns(totals, trace),
                                  .useful_ns = totals_class_ns(totals, trace, CLASS_WORK)};
    findings->lost_ns = max64(findings->capacity_ns - findings->useful_ns, 0);
    struct ledger ledger = {.trace = trace, .range = totals->range, .cancel = cancel};
    ledger_sweep(&ledger);
    ledger_add_waits(&ledger);
    bool whole = !ledger.failed && !cancelled(cancel) && rank(findings, &ledger, totals);
    dict_free(&ledger.causes);
    vec_free(&ledger.accounts);
    return whole;
}

void findings_free(struct findings *findings) {
    vec_each (finding, &findings->list)
        vec_free(&finding->lanes);
    vec_free(&findings->list);
}
