/* messages.c - matching, clocks, delays, and who talks to whom. */
#include "analysis/clocks.h"
#include "base/units.h"
#include "report/reports.h"

#define DELAY_FIELDS                                                                                           \
    {"count", "count"}, {"bytes", "bytes"}, {"min_delay_ns", "min delay"}, {"median_delay_ns", "median"},      \
        {"mean_delay_ns", "mean"}, {"p95_delay_ns", "95%"}, {                                                  \
        "max_delay_ns", "max"                                                                                  \
    }

static void traffic_row(struct report *report, const struct trace *trace, struct value first,
                        struct value second, const struct traffic *traffic) {
    bool timed = !trace->timeless && traffic->count;
    REPORT_ROW(report, first, second, v_count(traffic->count), v_bytes(traffic->bytes),
               v_if(timed, v_duration(traffic->min_ns)), v_if(timed, v_duration(traffic->median_ns)),
               v_if(timed, v_real_duration(traffic->mean_ns)), v_if(timed, v_duration(traffic->p95_ns)),
               v_if(timed, v_duration(traffic->max_ns)));
}

static struct value rank_of(const struct trace *trace, uint32_t group) {
    return v_number(trace->groups.at[group].number);
}

static struct value correction_of(const struct trace *trace, const struct group *group, int64_t offset_ns) {
    return !trace->timeless && offset_ns != INT64_MIN && offset_ns != INT64_MAX
               ? v_duration(clock_correction_ns(group, offset_ns))
               : v_none();
}

static int compare_ranks(const void *a, const void *b) {
    return compare64(((const struct group *)a)->number, ((const struct group *)b)->number);
}

static void report_clocks(struct report *report, const struct trace *trace) {
    static const struct field FIELDS[] = {
        {"rank", "rank"}, {"offset_ns", "added"}, {"low_ns", "at least"}, {"high_ns", "at most"}};
    VEC(struct group) ranks = {0};
    vec_each (group, &trace->groups) {
        report->failed |= group->process && !vec_push(&ranks, *group);
        if (group->process && group->rank >= 0 && ranks.count) vec_last(&ranks).number = group->rank;
    }
    vec_sort(&ranks, compare_ranks);
    size_t kept = 0; /* a rank's host and devices have one clock */
    vec_each (rank, &ranks)
        if (!kept || rank->rank < 0 || rank->rank != ranks.at[kept - 1].rank) ranks.at[kept++] = *rank;
    ranks.count = kept;
    report_open(report, "clock_offsets_ns", '[');
    vec_each (rank, &ranks)
        report_value(report, "", NULL, correction_of(trace, rank, rank->offset_ns));
    report_close(report, ']');
    report_open(report, "clock_offset_bounds_ns", '[');
    vec_each (rank, &ranks) {
        report_open(report, NULL, '[');
        report_value(report, "", NULL, correction_of(trace, rank, rank->lowest_ns));
        report_value(report, "", NULL, correction_of(trace, rank, rank->highest_ns));
        report_close(report, ']');
    }
    report_close(report, ']');
    bool notable = trace->clocks != CLOCKS_SHARED && !trace->timeless && ranks.count > 1;
    REPORT_TABLE(report, "clocks", notable ? "Clock offsets, with the bounds that causality sets" : NULL,
                 FIELDS);
    vec_each (rank, &ranks)
        REPORT_ROW(report, v_number(rank->number), correction_of(trace, rank, rank->offset_ns),
                   correction_of(trace, rank, rank->lowest_ns), correction_of(trace, rank, rank->highest_ns));
    report_table_end(report);
    vec_free(&ranks);
}

static void report_slowest(struct report *report, const struct trace *trace, const struct messages *messages) {
    enum { SHOWN = 10 };
    static const struct field FIELDS[] = {{"from", "from"},     {"to", "to"},          {"subtype", "subtype"},
                                          {"tag", "tag"},       {"bytes", "bytes"},    {"send_ns", "sent (ms)"},
                                          {"receive_ns", NULL}, {"delay_ns", "delay"}, {"from_lane", NULL},
                                          {"to_lane", NULL}};
    size_t count = trace->timeless
                       ? 0
                       : min_size(messages->slowest.count, report_for_people(report) ? SHOWN : SLOWEST_KEPT);
    REPORT_TABLE(report, "slowest", count ? "Slowest messages" : NULL, FIELDS);
    for (size_t i = 0; i < count; i++) {
        struct edge message = message_at(trace, messages->slowest.at[i]);
        struct span span = edge_span(message);
        REPORT_ROW(report, rank_of(trace, message.from.group), rank_of(trace, message.to.group),
                   v_text(trace_name(trace, message.name)), v_if(message.tag >= 0, v_number(message.tag)),
                   v_if(message.bytes >= 0, v_count(message.bytes)), v_moment(span.start_ns),
                   v_moment(span.end_ns), v_duration(span_ns(span)),
                   v_text(trace->lanes.at[message.from.lane].title),
                   v_text(trace->lanes.at[message.to.lane].title));
    }
    report_table_end(report);
}

static void report_unmatched(struct report *report, const struct trace *trace) {
    static const struct field FIELDS[] = {{"type", "what"},   {"from", "from"},   {"to", "to"},
                                          {"count", "count"}, {"bytes", "bytes"}, {"cause", "likely cause"}};
    static const char *const TYPES[] = {"send", "receive", "never completed"};
    REPORT_TABLE(report, "unmatched", trace->unmatched.count ? "Unmatched, in the whole trace" : NULL, FIELDS);
    vec_each (unmatched, &trace->unmatched)
        REPORT_ROW(report, v_text(TYPES[unmatched->type]),
                   v_if(unmatched->from >= 0, v_number(unmatched->from)),
                   v_if(unmatched->to >= 0, v_number(unmatched->to)), v_count(unmatched->count),
                   v_bytes(unmatched->bytes), v_text(unmatched->cause));
    report_table_end(report);
}

void report_messages(struct report *report, const struct trace *trace, const struct messages *messages) {
    static const struct field SUBTYPES[] = {{"subtype", "subtype"}, {NULL, NULL}, DELAY_FIELDS},
                              PAIRS[] = {{"from", "from"}, {"to", "to"}, DELAY_FIELDS};
    static const struct field ALL[] = {{NULL, NULL}, {NULL, NULL}, DELAY_FIELDS};
    bool any = messages->all.count,
         part = messages->all.count < (int64_t)message_count(trace) || !messages->whole;
    report_say(report, "%s: %s", trace->about.title,
               any || trace->unmatched.count ? "messages"
               : message_count(trace) ? "no message meets the range and has both ends on the chosen lanes"
                                      : "there are no messages");
    report_value(report, "matched", messages->launches ? NULL : "matched",
                 v_count(messages->all.count + messages->launches));
    report_value(report, "launches", messages->launches ? "launches, which are no traffic" : NULL,
                 v_count(messages->launches));
    report_value(report, "messages", messages->launches ? "messages" : NULL, v_count(messages->all.count));
    report_value(report, "unmatched_sends", part ? "unmatched sends, whole trace" : "unmatched sends",
                 v_count(messages->unmatched[UNMATCHED_SEND]));
    report_value(report, "unmatched_receives", part ? "unmatched recvs, whole trace" : "unmatched receives",
                 v_count(messages->unmatched[UNMATCHED_RECEIVE]));
    report_value(report, "never_completed", part ? "never completed, whole trace" : "requests never completed",
                 v_count(messages->unmatched[UNMATCHED_PENDING]));
    report_value(report, "unmatched_scope", NULL, v_text("whole trace"));
    report_value(report, "bytes", "bytes of those matched", v_count(messages->all.bytes));
    report_value(report, "negative_delays", "negative delays",
                 v_if(!trace->timeless, v_count(messages->negative)));
    REPORT_TABLE(report, "delays", any && !trace->timeless ? "All messages" : NULL, ALL);
    traffic_row(report, trace, v_none(), v_none(), &messages->all);
    report_table_end(report);
    REPORT_TABLE(report, "subtypes", any ? "By subtype" : NULL, SUBTYPES);
    vec_each (subtype, &messages->subtypes)
        traffic_row(report, trace, v_text(trace_name(trace, subtype->name)), v_none(), subtype);
    report_table_end(report);
    REPORT_TABLE(report, "pairs", any ? "By pair of ranks" : NULL, PAIRS);
    vec_each (pair, &messages->pairs)
        traffic_row(report, trace, rank_of(trace, pair->from), rank_of(trace, pair->to), pair);
    report_table_end(report);
    report_slowest(report, trace, messages);
    report_unmatched(report, trace);
    report_clocks(report, trace);
}
