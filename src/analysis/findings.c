#include "analysis/findings.h"

#include "analysis/ledger.h"
#include "base/text.h"
#include "base/units.h"

const char *const FINDING_NAMES[FINDING_TYPES] = {"straggler",   "serial",          "gap",    "granularity",
                                                  "late-sender", "collective-wait", "runtime"};

enum {
    MOST_FINDINGS = 20,
    NOTABLE_PARTS = 200, /* a finding is listed if it is at least one such part of the thread time */
    LARGE_PARTS = 10,    /* an episode stands alone if it is one such part of the lost time, */
    LARGE_FACTOR = 4,    /* and this many times the mean of its repeats */
};

void ledger_charge(struct ledger *ledger, struct cause cause, struct episode episode) {
    if (episode.lost_ns <= 0) return;
    struct account *account = dict_value(&ledger->causes, &ledger->accounts, &cause, sizeof cause);
    ledger->failed |= !account;
    if (!account) return;
    account->cause = cause;
    account->count++;
    account->lost_ns = sum64(account->lost_ns, episode.lost_ns);
    account->work_ns = sum64(account->work_ns, episode.work_ns);
    account->intervals += episode.intervals;
    if (episode.lost_ns <= account->worst[WORST_KEPT - 1].lost_ns) return;
    size_t at = WORST_KEPT - 1;
    for (; at > 0 && account->worst[at - 1].lost_ns < episode.lost_ns; at--)
        account->worst[at] = account->worst[at - 1];
    account->worst[at] = episode;
}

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

struct teller {
    const struct trace *trace;
    const struct totals *totals;
    const struct account *account;
    const struct episode *worst;
    struct finding *finding;
};

#define TELL(teller, ...) text_append((teller)->finding->text, sizeof(teller)->finding->text, __VA_ARGS__)

static const char *kind_name(const struct teller *teller, uint32_t kind) {
    return teller->trace->kinds.at[kind].name;
}

static const char *lane_name(const struct teller *teller, uint32_t lane) {
    return teller->trace->lanes.at[lane].title;
}

/* A rank where ranks talk to each other, else the lane. */
static const char *party_name(const struct teller *teller, uint32_t id) {
    const struct trace *trace = teller->trace;
    const struct group *group = &trace->groups.at[trace->lanes.at[id].group];
    bool apart = teller->worst->other == NO_ID ||
                 trace->lanes.at[teller->worst->other].group != trace->lanes.at[teller->worst->lane].group;
    return apart && trace->group_order.count > 1 ? group->name : lane_name(teller, id);
}

static int64_t team_size(const struct teller *teller) {
    return teller->worst->group == NO_ID ? trace_capacity(teller->trace)
                                         : teller->trace->groups.at[teller->worst->group].capacity;
}

/* The longest interval of the kind that the lane has in the span. */
static int64_t longest_in(const struct lane *lane, struct span span, uint32_t kind, int64_t *count) {
    int64_t longest_ns = 0;
    vec_each (row, &lane->rows) {
        struct cursor cursor = row_seek(*row, span.start_ns - lane->shift_ns);
        for (struct interval interval; cursor_before(&cursor, span.end_ns - lane->shift_ns, &interval);
             cursor_next(&cursor)) {
            *count += interval.kind == kind;
            if (interval.kind == kind) longest_ns = max64(longest_ns, span_ns(interval.span));
        }
    }
    return longest_ns;
}

static void tell_straggler(const struct teller *teller) {
    const struct episode *worst = teller->worst;
    uint32_t kind = teller->account->cause.kind;
    int64_t count = 0,
            longest_ns = longest_in(&teller->trace->lanes.at[worst->lane], worst->span, kind, &count);
    struct sum all = totals_of_kind(teller->totals, kind);
    TELL(teller, "%.120s was still running %.200s for %s while up to %s other thread%s waited",
         lane_name(teller, worst->lane), kind_name(teller, kind), format_duration(span_ns(worst->span)).text,
         format_count(team_size(teller) - 1).text, plural(team_size(teller) - 1));
    if (all.count < 2 || all.total_ns <= longest_ns) return;
    double factor = (double)longest_ns * (double)(all.count - 1) / (double)(all.total_ns - longest_ns);
    if (longest_ns * 2 < span_ns(worst->span))
        TELL(teller, ", as it had %s more to do, of up to %s each", format_count(count).text,
             format_duration(longest_ns).text);
    else
        TELL(teller, ", and that one took %s", format_duration(longest_ns).text);
    TELL(teller, " (%s × the mean of the other %s)",
         factor < 100 ? label_printf("%.1f", factor).text
                      : format_count((int64_t)(factor < 1e18 ? factor : 1e18)).text,
         format_count(all.count - 1).text);
}

static void tell_gap(const struct teller *teller) {
    const struct cause *cause = &teller->account->cause;
    const struct episode *worst = teller->worst;
    TELL(teller, "no thread%s%.120s worked for %s", worst->group == NO_ID ? "" : " of ",
         worst->group == NO_ID ? "" : teller->trace->groups.at[worst->group].name,
         format_duration(span_ns(worst->span)).text);
    if (cause->kind != NO_ID && cause->kind == cause->second_kind) {
        TELL(teller, " between two stretches of %.150s", kind_name(teller, cause->kind));
        return;
    }
    if (cause->kind != NO_ID)
        TELL(teller, " after %.150s", kind_name(teller, cause->kind));
    else
        TELL(teller, " at the start");
    if (cause->second_kind != NO_ID)
        TELL(teller, "%s before %.150s", cause->kind == NO_ID ? "," : " and",
             kind_name(teller, cause->second_kind));
    else if (worst->span.end_ns == teller->totals->range.end_ns)
        TELL(teller, ", until the end");
}

static void tell_episode(const struct teller *teller) {
    const struct account *account = teller->account;
    const struct cause *cause = &account->cause;
    const struct episode *worst = teller->worst;
    struct label length = format_duration(span_ns(worst->span));
    switch ((enum finding_type)cause->type) {
    case FINDING_STRAGGLER: tell_straggler(teller); break;
    case FINDING_GAP: tell_gap(teller); break;
    case FINDING_SERIAL:
        TELL(teller, "%.120s ran %.200s%s alone for %s while %s other thread%s idled",
             lane_name(teller, worst->lane), kind_name(teller, cause->kind), worst->mixed ? " and more" : "",
             length.text, format_count(team_size(teller) - 1).text, plural(team_size(teller) - 1));
        break;
    case FINDING_GRANULARITY:
        TELL(teller, "%s intervals of %.200s average only %s, and the gaps after them %s",
             format_count(account->intervals).text, kind_name(teller, cause->kind),
             format_duration(account->work_ns / account->intervals).text,
             format_duration(account->lost_ns / account->intervals).text);
        break;
    case FINDING_LATE_SENDER:
        TELL(teller, "%.120s %s %s", party_name(teller, worst->other),
             cause->kind == NO_ID ? "sat idle" : "waited", length.text);
        if (cause->kind != NO_ID) TELL(teller, " in %.120s", kind_name(teller, cause->kind));
        TELL(teller, " for %.120s to send %.120s", party_name(teller, worst->lane),
             cause->text == NO_ID ? "its message" : trace_name(teller->trace, cause->text));
        break;
    case FINDING_COLLECTIVE_WAIT:
        TELL(teller, "%.120s%s waited up to %s in %.120s for %.120s, the last to arrive",
             party_name(teller, worst->other),
             worst->working > 1
                 ? label_printf(" and %u other%s", worst->working - 1, plural(worst->working - 1)).text
                 : "",
             length.text, kind_name(teller, cause->kind), party_name(teller, worst->lane));
        break;
    default:
        if (cause->text != NO_ID)
            TELL(teller, "%.120s waited %s for %.120s", lane_name(teller, worst->lane), length.text,
                 trace_name(teller->trace, cause->text));
        else if (worst->lost_ns <= span_ns(worst->span))
            TELL(teller, "%.120s spent %s in %.120s", lane_name(teller, worst->lane), length.text,
                 kind_name(teller, cause->kind));
        else
            TELL(teller, "no thread worked for %s during %.120s on %.120s", length.text,
                 kind_name(teller, cause->kind), lane_name(teller, worst->lane));
    }
}

static void tell(const struct teller *teller) {
    const struct account *account = teller->account;
    tell_episode(teller);
    if (account->count > 1 && account->cause.type != FINDING_GRANULARITY)
        TELL(teller, "; this is the worst of %s such cases, which together lose %s of thread time",
             format_count(account->count).text, format_duration(account->lost_ns).text);
    else
        TELL(teller, ", which loses %s of thread time", format_duration(account->lost_ns).text);
    if (account->cause.type == FINDING_GAP && teller->trace->hole) TELL(teller, "; %s", teller->trace->hole);
    TELL(teller, ".");
    if (text_starts(teller->finding->text, "no thread")) *teller->finding->text = 'N';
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
        tell(&(struct teller){ledger->trace, totals, account, account->worst, &finding});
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
