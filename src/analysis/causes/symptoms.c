/* symptoms.c - puts a finding into words. */
#include "analysis/causes/losses.h"
#include "base/text.h"
#include "base/units.h"
#include "model/intervals/intervals.h"
#include "model/slots.h"

struct teller {
    const struct trace *trace;
    const struct totals *totals;
    const struct loss *loss;
    const struct episode *worst;
    struct finding *finding;
};

#define TELL(teller, ...) text_append((teller)->finding->text, sizeof(teller)->finding->text, __VA_ARGS__)

static const char *kind_name(const struct teller *teller, uint32_t kind) {
    return kind_label(teller->trace, kind);
}

static const char *lane_name(const struct teller *teller, uint32_t lane) {
    return teller->trace->lanes.at[lane].title;
}

/* A rank where ranks talk to each other, else the lane. */
static const char *owner_name(const struct teller *teller, uint32_t id) {
    const struct trace *trace = teller->trace;
    const struct group *group = &trace->groups.at[trace->lanes.at[id].group];
    bool apart = teller->worst->other == NO_ID ||
                 trace->lanes.at[teller->worst->other].group != trace->lanes.at[teller->worst->lane].group;
    return apart && trace->group_order.count > 1 ? group->name : lane_name(teller, id);
}

static int64_t team_size(const struct teller *teller) {
    return teller->trace->teams.at[teller->worst->team].count;
}

static void tell_straggler(const struct teller *teller) {
    const struct episode *worst = teller->worst;
    uint32_t kind = teller->loss->symptom.kind;
    int64_t count = 0,
            longest_ns = span_ns(longest_of_kind(teller->trace, worst->lane, worst->span, kind, &count));
    struct sum all = totals_of_kind(teller->totals, kind);
    TELL(teller, "%.120s was still running %.200s for %s while up to %s other thread%s waited",
         lane_name(teller, worst->lane), kind_name(teller, kind), format_rounded(span_ns(worst->span)).text,
         format_count(team_size(teller) - 1).text, plural(team_size(teller) - 1));
    if (all.count < 2 || all.total_ns <= longest_ns) return;
    double factor = (double)longest_ns * (double)(all.count - 1) / (double)(all.total_ns - longest_ns);
    if (longest_ns * 2 < span_ns(worst->span))
        TELL(teller, ", as it had %s more to do, of up to %s each", format_count(count).text,
             format_rounded(longest_ns).text);
    else
        TELL(teller, ", and that one took %s", format_rounded(longest_ns).text);
    TELL(teller, " (%s × the mean of the other %s)",
         factor < 100 ? label_printf("%.1f", factor).text
                      : format_count((int64_t)(factor < 1e18 ? factor : 1e18)).text,
         format_count(all.count - 1).text);
}

static void tell_gap(const struct teller *teller) {
    const struct symptom *symptom = &teller->loss->symptom;
    const struct episode *worst = teller->worst;
    uint32_t group = teller->trace->teams.at[worst->team].group;
    TELL(teller, "no %s%s%.120s worked for %s",
         slot_is_device(teller->trace, teller->trace->teams.at[worst->team].first) ? "stream" : "thread",
         group == NO_ID ? "" : " of ", group == NO_ID ? "" : teller->trace->groups.at[group].name,
         format_rounded(span_ns(worst->span)).text);
    if (symptom->kind != NO_ID && symptom->kind == symptom->second_kind) {
        TELL(teller, " between two stretches of %.150s", kind_name(teller, symptom->kind));
        return;
    }
    if (symptom->kind != NO_ID)
        TELL(teller, " after %.150s", kind_name(teller, symptom->kind));
    else
        TELL(teller, " at the start");
    if (symptom->second_kind != NO_ID)
        TELL(teller, "%s before %.150s", symptom->kind == NO_ID ? "," : " and",
             kind_name(teller, symptom->second_kind));
    else if (worst->span.end_ns == teller->totals->range.end_ns)
        TELL(teller, ", until the end");
}

static void tell_episode(const struct teller *teller) {
    const struct loss *loss = teller->loss;
    const struct symptom *symptom = &loss->symptom;
    const struct episode *worst = teller->worst;
    struct label length = format_rounded(span_ns(worst->span));
    switch ((enum finding_type)symptom->type) {
    case FINDING_STRAGGLER: tell_straggler(teller); break;
    case FINDING_GAP: tell_gap(teller); break;
    case FINDING_SERIAL:
        TELL(teller, "%.120s ran %.200s%s alone for %s while %s other thread%s idled",
             lane_name(teller, worst->lane), kind_name(teller, symptom->kind),
             worst->mixed ? " and other kinds" : "", length.text, format_count(team_size(teller) - 1).text,
             plural(team_size(teller) - 1));
        break;
    case FINDING_GRANULARITY:
        TELL(teller, "%s intervals of %.200s average only %s, and the gaps after them %s",
             format_count(loss->intervals).text, kind_name(teller, symptom->kind),
             format_rounded((loss->work_ns + loss->intervals / 2) / loss->intervals).text,
             format_rounded(loss->lost_ns / loss->intervals).text);
        break;
    case FINDING_LATE_SENDER:
        TELL(teller, "%.120s %s %s", owner_name(teller, worst->other),
             symptom->kind == NO_ID ? "sat idle" : "waited", length.text);
        if (symptom->kind != NO_ID) TELL(teller, " in %.120s", kind_name(teller, symptom->kind));
        TELL(teller, " for %.120s to send %.120s", owner_name(teller, worst->lane),
             symptom->text == NO_ID ? "its message" : trace_name(teller->trace, symptom->text));
        break;
    case FINDING_STARVED:
        TELL(teller, "%.120s sat idle for %s, waiting for %.120s to launch its next work",
             teller->trace->groups.at[teller->trace->lanes.at[worst->other].group].name, length.text,
             lane_name(teller, worst->lane));
        break;
    case FINDING_LATE_RECEIVER:
        TELL(teller, "%.120s waited %s in %.120s for %.120s to receive its message",
             owner_name(teller, worst->other), length.text, kind_name(teller, symptom->kind),
             owner_name(teller, worst->lane));
        break;
    case FINDING_COLLECTIVE_WAIT:
        TELL(teller, "%.120s%s waited up to %s in %.120s for %.120s, the last to arrive",
             owner_name(teller, worst->other),
             worst->waiters > 1
                 ? label_printf(" and %u other%s", worst->waiters - 1, plural(worst->waiters - 1)).text
                 : "",
             length.text, kind_name(teller, symptom->kind), owner_name(teller, worst->lane));
        break;
    default:
        if (symptom->text != NO_ID)
            TELL(teller, "%.120s waited %s for %.120s", lane_name(teller, worst->lane), length.text,
                 trace_name(teller->trace, symptom->text));
        else if (worst->lost_ns > span_ns(worst->span) &&
                 kind_meaning(teller->trace, symptom->kind).class == CLASS_WAIT)
            TELL(teller, "%.120s and others waited in %.120s for %s", lane_name(teller, worst->lane),
                 kind_name(teller, symptom->kind), length.text);
        else if (worst->lost_ns <= span_ns(worst->span))
            TELL(teller, "%.120s spent %s in %.120s", lane_name(teller, worst->lane), length.text,
                 kind_name(teller, symptom->kind));
        else
            TELL(teller, "no thread worked for %s during %.120s on %.120s", length.text,
                 kind_name(teller, symptom->kind), lane_name(teller, worst->lane));
    }
}

void finding_tell(struct finding *finding, const struct loss *loss, const struct trace *trace,
                  const struct totals *totals) {
    const struct teller *teller = &(struct teller){trace, totals, loss, &loss->worst, finding};
    tell_episode(teller);
    if (loss->count > 1 && loss->symptom.type != FINDING_GRANULARITY)
        TELL(teller, "; this is the worst of %s such cases, which together lose %s of thread time",
             format_count(loss->count).text, format_rounded(loss->lost_ns).text);
    else
        TELL(teller, ", which loses %s of thread time", format_rounded(loss->lost_ns).text);
    if (loss->symptom.type == FINDING_RUNTIME && kind_meaning(trace, loss->symptom.kind).part == PART_TRACER)
        TELL(teller, "; that is the tracer's own time, not the program's");
    if (loss->symptom.type == FINDING_GAP && trace->unrecorded_hint && !trace_has_devices(trace))
        TELL(teller, "; %s", teller->trace->unrecorded_hint);
    TELL(teller, ".");
    if (text_starts(teller->finding->text, "no thread") || text_starts(teller->finding->text, "no stream"))
        *teller->finding->text = 'N';
}
