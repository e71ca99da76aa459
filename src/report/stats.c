/* stats.c - totals per kind and per lane, dead time, and the steps of a run. */
#include <math.h>

#include "analysis/headline.h"
#include "analysis/totals/dead_time.h"
#include "analysis/totals/scheduling.h"
#include "base/text.h"
#include "base/units.h"
#include "model/facts/samples.h"
#include "model/slots.h"
#include "report/reports.h"

static double share_of(int64_t part_ns, int64_t whole_ns) {
    return whole_ns ? (double)part_ns / (double)whole_ns : NAN;
}

static struct value mean_of(struct sum sum) {
    return sum.count ? v_real_duration((double)sum.total_ns / (double)sum.count) : v_none();
}

static void report_kinds_of(struct report *report, const struct trace *trace, const struct totals *totals,
                            enum role role) {
    static const struct field FIELDS[] = {{"name", "kind"},
                                          {"class", "class"},
                                          {"count", "count"},
                                          {"total_ns", "total"},
                                          {"self_ns", "self"},
                                          {"share", "share"},
                                          {"min_ns", "min"},
                                          {"mean_ns", "mean"},
                                          {"max_ns", "max"},
                                          {"covered_ns", "covered"},
                                          {"class_source", "class by"},
                                          {"part", NULL},
                                          {"module", NULL},
                                          {"file", NULL},
                                          {"line", NULL},
                                          {"samples", NULL}};
    static const struct field SAMPLED_FIELDS[] = {
        {NULL, "kind"}, {NULL, "class"}, {NULL, "calls"},   {NULL, NULL},      {NULL, "self"}, {NULL, "share"},
        {NULL, NULL},   {NULL, NULL},    {NULL, "longest"}, {NULL, "total"},   {NULL, NULL},   {NULL, NULL},
        {NULL, NULL},   {NULL, NULL},    {NULL, NULL},      {NULL, "samples"}, {NULL, "where"}};
    static const struct field SUMMARY_FIELDS[] = {
        {"name", "kind"},          {"class", NULL},        {"count", "count"},
        {"total_ns", "total"},     {NULL, NULL},           {NULL, NULL},
        {"min_ns", "min"},         {"mean_ns", "mean"},    {"max_ns", "max"},
        {"covered_ns", "covered"}, {"class_source", NULL}, {"part", NULL}};
    bool any = false;
    vec_each (kind, &totals->kinds)
        any |= kind->by_role[role].count;
    int64_vec samples = {0};
    report->failed |= role == ROLE_THREAD && !samples_by_kind(&samples, trace, totals->range);
    bool brief = samples.count && report_for_people(report);
    if (brief)
        REPORT_TABLE(report, "kinds",
                     "Kinds with 0.1% of the thread time of their own (--json and --csv have all)",
                     SAMPLED_FIELDS);
    else if (role == ROLE_THREAD)
        REPORT_TABLE(report, "kinds", "Kinds (share is of the thread time)", FIELDS);
    else
        REPORT_TABLE(report, "summary_kinds",
                     any ? "Kinds on summary lanes, which repeat time that the threads hold" : NULL,
                     SUMMARY_FIELDS);
    int64_t capacity_ns = totals_thread_ns(totals, trace);
    vec_each (entry, &totals->ranking) {
        const struct kind *kind = &trace->kinds.at[entry->kind];
        struct sum sum = totals->kinds.at[entry->kind].by_role[role];
        int64_t self_ns = totals->kinds.at[entry->kind].self_ns;
        bool calls = !kind_is_sampled(kind);
        report->place = (struct row_target){TARGET_KIND, (uint32_t)entry->kind};
        if (sum.count && (!brief || self_ns > capacity_ns / 1000))
            REPORT_ROW(report, v_kind(report, trace, (uint32_t)entry->kind),
                       v_text(CLASS_NAMES[kind->meaning.class]), v_only_if(calls, v_count(sum.count)),
                       v_duration(sum.total_ns), v_duration(self_ns),
                       v_percent(share_of(self_ns - totals->kinds.at[entry->kind].helper_ns, capacity_ns), 2),
                       v_only_if(calls, v_duration(sum.min_ns)), v_only_if(calls, mean_of(sum)),
                       v_only_if(calls, v_duration(sum.max_ns)),
                       v_duration(totals->kinds.at[entry->kind].covered_ns[role]),
                       v_text(CLASS_SOURCE_NAMES[kind->meaning.source]),
                       v_text(kind->meaning.part ? PART_NAMES[kind->meaning.part] : NULL), v_text(kind->module),
                       v_text(kind->file), v_if(kind->line, v_number(kind->line)),
                       entry->kind < samples.count ? v_count(samples.at[entry->kind]) : v_none(),
                       v_text(kind_place(kind).text));
    }
    report_table_end(report);
    vec_free(&samples);
}

void report_kinds(struct report *report, const struct trace *trace, const struct totals *totals) {
    report_kinds_of(report, trace, totals, ROLE_THREAD);
}

static void report_lanes(struct report *report, const struct trace *trace, const struct totals *totals) {
    bool scheduled = false, sampled = false;
    vec_each (id, &trace->lane_order) {
        scheduled |= state_count(trace, *id) > 0;
        sampled |= sample_count(trace, *id) > 0;
    }
    const struct field fields[] = {{"name", "lane"},
                                   {"group", NULL},
                                   {"role", "role"},
                                   {"intervals", "intervals"},
                                   {"busy_ns", "busy"},
                                   {"busy_share", "share"},
                                   {"useful_ns", NULL},
                                   {"overhead_ns", NULL},
                                   {"wait_ns", NULL},
                                   {"communication_ns", NULL},
                                   {"covered_ns", NULL},
                                   {"dead_ns", "dead"},
                                   {"dead_before_ns", scheduled ? NULL : "before"},
                                   {"dead_between_ns", scheduled ? NULL : "between"},
                                   {"dead_after_ns", scheduled ? NULL : "after"},
                                   {"gaps", NULL},
                                   {"gap_min_ns", NULL},
                                   {"gap_max_ns", scheduled ? NULL : "longest gap"},
                                   {"team", NULL},
                                   {"running_ns", scheduled ? "running" : NULL},
                                   {"runnable_ns", scheduled ? "wanted a core" : NULL},
                                   {"blocked_ns", scheduled ? "blocked" : NULL},
                                   {"samples", sampled ? "samples" : NULL}};
    REPORT_TABLE(report, "lanes", "Lanes", fields);
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        const struct lane_totals *sums = &totals->lanes.at[*id];
        const int64_t *class_ns = sums->class_ns;
        struct state_totals states = state_totals_of(trace, *id, totals->range);
        bool has_states = state_count(trace, *id);
        REPORT_ROW(report, v_text(lane->title), v_text(trace->groups.at[lane->group].name),
                   v_text(ROLE_NAMES[lane->role]), v_count(sums->count), v_duration(lane_busy_ns(sums)),
                   v_percent(share_of(lane_busy_ns(sums), span_ns(sums->span)), 1),
                   v_duration(class_ns[CLASS_WORK]), v_duration(class_ns[CLASS_OVERHEAD]),
                   v_duration(class_ns[CLASS_WAIT]), v_duration(class_ns[CLASS_COMMUNICATION]),
                   v_duration(sums->covered_ns), v_duration(span_ns(sums->span) - sums->covered_ns),
                   v_duration(sums->before_ns), v_duration(sums->between.total_ns), v_duration(sums->after_ns),
                   v_count(sums->between.count), v_if(sums->between.count, v_duration(sums->between.min_ns)),
                   v_if(sums->between.count, v_duration(sums->between.max_ns)),
                   lane->slot == NO_ID ? v_none() : v_number(trace->slots.at[lane->slot].team),
                   v_if(has_states, v_duration(states.ns[STATE_RUNNING])),
                   v_if(has_states, v_duration(states.ns[STATE_RUNNABLE])),
                   v_if(has_states, v_duration(states.ns[STATE_BLOCKED])),
                   v_if(sampled, v_count(samples_in(trace, *id, totals->range))));
    }
    report_table_end(report);
}

static void report_teams(struct report *report, const struct trace *trace) {
    static const struct field FIELDS[] = {
        {"team", NULL}, {"name", "team"}, {"lanes", "threads"}, {"capacity", "at once"}};
    REPORT_TABLE(report, "teams", trace->teams.count > 1 ? "Teams" : NULL, FIELDS);
    vec_each (team, &trace->teams) {
        int64_t lanes = 0, capacity = 0;
        for (const struct slot *slot = trace->slots.at + team->first;
             slot < trace->slots.at + team->first + team->count; slot++) {
            capacity += slot->shown;
            for (size_t i = 0; i < slot->count; i++)
                lanes += !trace->lanes.at[trace->slot_lanes.at[slot->first + i]].hidden;
        }
        const char *name = trace->teams.count > 1 ? "processes of one thread" : "all threads";
        if (capacity)
            REPORT_ROW(report, v_number(team - trace->teams.at),
                       v_text(team->group == NO_ID ? name : trace->groups.at[team->group].name), v_count(lanes),
                       v_count(capacity));
    }
    report_table_end(report);
}

static void report_dead_time(struct report *report, const struct trace *trace, const struct totals *totals) {
    static const struct field FIELDS[] = {{"name", "when"},   {"count", "count"}, {"total_ns", "total"},
                                          {"share", "share"}, {"min_ns", "min"},  {"mean_ns", "mean"},
                                          {"max_ns", "max"}};
    static const char *const NAMES[] = {"before first", "between", "after last", "all"};
    struct dead_time dead;
    report->failed |= !dead_time_compute(&dead, trace, totals);
    struct sum sums[COUNT_OF(NAMES)] = {dead.before, dead.between, dead.after};
    int64_t whole_ns = totals_thread_ns(totals, trace);
    REPORT_TABLE(report, "dead_time",
                 "Dead time of all threads, idle ones included (share is of the thread time)", FIELDS);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        struct sum sum = sums[i];
        REPORT_ROW(report, v_text(NAMES[i]), v_count(sum.count), v_duration(sum.total_ns),
                   v_percent(share_of(sum.total_ns, whole_ns), 2), v_if(sum.count, v_duration(sum.min_ns)),
                   mean_of(sum), v_if(sum.count, v_duration(sum.max_ns)));
        if (i + 1 < COUNT_OF(NAMES)) sum_merge(&sums[COUNT_OF(NAMES) - 1], sum);
    }
    report_table_end(report);
}

static void report_facts(struct report *report, const struct trace *trace) {
    report_open(report, "facts", '{');
    vec_each (fact, &trace->facts) {
        if (!strcmp(fact->name, FACT_OPEN_ENDED)) continue; /* a warning says so */
        int64_t number;
        struct label title = label_printf("%s", fact->name);
        for (char *at = title.text; (at = strchr(at, '_'));)
            *at = ' ';
        report_value(report, fact->name, title.text,
                     parse_integer(fact->value, INT64_MIN, INT64_MAX, &number) ? v_number(number)
                                                                               : v_text(fact->value));
    }
    report_close(report, '}');
}

/* For people, the counts of one scope share a line. */
static void report_tallies(struct report *report, const struct trace *trace) {
    static const struct field FIELDS[] = {{"of", NULL}, {"name", NULL}, {"value", NULL}},
                              LINES[] = {{NULL, "of"}, {NULL, "counts"}};

    REPORT_TABLE(report, "counts", NULL, FIELDS);
    vec_each (tally, &trace->tallies)
        REPORT_ROW(report, v_text(tally->scope), v_text(tally->name), v_count(tally->value));
    report_table_end(report);
    REPORT_TABLE(report, NULL, trace->tallies.count ? "Counts, of the whole trace" : NULL, LINES);
    char line[200] = "";
    vec_each (tally, &trace->tallies) {
        text_append(line, sizeof line, "%s%s %s", *line ? ", " : "", format_count(tally->value).text,
                    tally->name);
        if (tally != &vec_last(&trace->tallies) && tally[1].scope == tally->scope && strlen(line) < 80)
            continue;
        REPORT_ROW(report, v_text(tally->scope), v_text(line));
        *line = '\0';
    }
    report_table_end(report);
}

void report_head(struct report *report, const struct about *about, const char *headline, struct value extent,
                 struct value step) {
    report_say(report, "%s: %s", about->title, headline);
    report_value(report, "format", "format", v_text(about->format));
    report_value(report, "extent_ns", NULL, extent);
    report_value(report, "step", NULL, step);
    report_value(report, "incomplete", NULL, v_flag(about->incomplete));
}

void report_stats(struct report *report, const struct trace *trace, const struct totals *totals) {
    bool all = span_equal(totals->range, trace_span(trace));
    char headline[256];
    trace_headline(trace, ", ", headline, sizeof headline);
    report_head(report, &trace->about, headline, v_if(!trace->timeless, v_duration(trace->extent_ns)),
                v_if(trace->steps.count, v_number(trace->step)));
    report_value(report, "from_ns", all ? NULL : "from (ms)", v_moment(totals->range.start_ns));
    report_value(report, "to_ns", all ? NULL : "to (ms)", v_moment(totals->range.end_ns));
    report_value(report, "capacity", "threads at once", v_count(trace_capacity(trace)));
    int64_t cores = 0;
    vec_each (group, &trace->groups)
        cores = max64(cores, group->cores);
    report_value(report, "cores", cores ? "cores" : NULL, v_if(cores, v_count(cores)));
    int64_t unrecorded = totals_unrecorded_ns(totals, trace);
    report_value(report, "unrecorded_ns", unrecorded ? "unrecorded, and left out" : NULL,
                 v_duration(unrecorded));
    report_value(report, "thread_time_ns", "thread time", v_duration(totals_thread_ns(totals, trace)));
    report_value(report, "useful_ns", NULL, v_duration(totals_class_ns(totals, trace, CLASS_WORK)));
    report_value(report, "utilisation", "utilisation", v_percent(totals_utilisation(totals, trace), 1));
    report_facts(report, trace);
    report_devices(report, trace, totals);
    report_memory(report, trace, totals->range);
    report_kinds_of(report, trace, totals, ROLE_THREAD);
    report_lanes(report, trace, totals);
    report_teams(report, trace);
    report_dead_time(report, trace, totals);
    report_kinds_of(report, trace, totals, ROLE_SUMMARY);
    report_tallies(report, trace);
}

void report_values(struct report *report, const struct trace *trace, const struct value_totals *totals,
                   const char *key) {
    const struct field fields[] = {{NULL, "total"}, {NULL, "count"}, {NULL, "mean"},     {NULL, "kind"},
                                   {"value", key},  {"count", NULL}, {"total_ns", NULL}, {"kind", NULL}};
    REPORT_TABLE(report, "values", "", fields);
    vec_each (total, &totals->list)
        REPORT_ROW(report, v_duration(total->total_ns), v_count(total->count),
                   v_duration(total->total_ns / max64(total->count, 1)),
                   total->mixed ? v_text("(several)") : v_kind(report, trace, total->kind),
                   v_text(total->value), v_count(total->count), v_duration(total->total_ns),
                   total->mixed ? v_none() : v_kind(report, trace, total->kind));
    report_table_end(report);
}

void report_steps_begin(struct report *report, const struct about *first) {
    static const struct field FIELDS[] = {{"step", "step"},
                                          {"extent_ns", "length"},
                                          {"intervals", "intervals"},
                                          {"messages", "messages"},
                                          {"utilisation", "utilisation"},
                                          {"load_balance", "load balance"},
                                          {"largest_kind", "largest kind"}};
    report_value(report, "format", NULL, v_text(first->format));
    report_value(report, "extent_ns", NULL, v_none());
    report_value(report, "lanes", NULL, v_texts(&(text_vec){0}));
    report_value(report, "kinds", NULL, v_texts(&(text_vec){0}));
    REPORT_TABLE(report, "steps", "", FIELDS);
}

void report_step(struct report *report, const struct trace *trace, const struct totals *totals) {
    REPORT_ROW(report, v_if(trace->steps.count, v_number(trace->step)),
               v_if(!trace->timeless, v_duration(trace->extent_ns)), v_count(trace->count),
               v_count((int64_t)message_count(trace)), v_percent(totals_utilisation(totals, trace), 1),
               v_percent(efficiency_of(useful_times_of(trace, totals)).load_balance, 1),
               v_text(totals->ranking.count ? trace->kinds.at[totals->ranking.at[0].kind].name : NULL));
}
