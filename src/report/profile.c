/* profile.c - a profile's timers. */
#include <math.h>

#include "analysis/headline.h"
#include "base/text.h"
#include "report/reports.h"

/* People read a time in a fitting unit; programs get the profile's own number. */
static struct value amount_of(const struct report *report, const struct profile *profile, double amount) {
    return report_for_people(report) && profile_is_timed(profile)
               ? v_real_duration(amount * PROFILE_NS_PER_UNIT)
               : v_real(amount, 0);
}

static void report_timers(struct report *report, const struct profile *profile,
                          const struct profile_totals *all, bool paths) {
    static const struct field FIELDS[] = {{"exclusive_sum", NULL},
                                          {"exclusive_mean", "excl. mean"},
                                          {"exclusive_min", "min"},
                                          {"exclusive_max", "max"},
                                          {"exclusive_deviation", "dev."},
                                          {"inclusive_sum", NULL},
                                          {"inclusive_mean", "incl. mean"},
                                          {"inclusive_min", "min"},
                                          {"inclusive_max", "max"},
                                          {"inclusive_deviation", "dev."},
                                          {"calls_sum", NULL},
                                          {"calls_mean", "calls mean"},
                                          {"calls_min", "min"},
                                          {"calls_max", "max"},
                                          {"calls_deviation", "dev."},
                                          {"threads", "threads"},
                                          {"duplicate", NULL},
                                          {"name", "timer"}};

    REPORT_TABLE(report, paths ? "paths" : "timers", paths ? NULL : "Timers, over the threads", FIELDS);
    vec_each (totals, &all->timers) {
        const struct timer *timer = &profile->timers.at[totals->timer];
        if (timer->path != paths) continue;
        struct value values[MAX_REPORT_FIELDS], *value = values;
        const struct spread *spreads[] = {&totals->exclusive, &totals->inclusive, &totals->calls};
        for (size_t i = 0; i < COUNT_OF(spreads); i++) {
            double figures[] = {spreads[i]->sum, spreads[i]->mean, spreads[i]->min, spreads[i]->max,
                                spread_deviation(spreads[i])};
            for (size_t j = 0; j < COUNT_OF(figures); j++)
                *value++ = spreads[i] == &totals->calls ? v_real(figures[j], j % 3 == 1)
                                                        : amount_of(report, profile, figures[j]);
        }
        *value++ = v_count(totals->threads);
        *value++ = v_flag(timer->duplicate);
        *value = v_text(timer->name);
        report_row(report, values);
    }
    report_table_end(report);
}

/* The fields that every trace has. A kind is a flat timer: its count is its calls, and its total is inclusive.
 */
static void report_common_fields(struct report *report, const struct profile *profile,
                                 const struct profile_totals *totals) {
    static const struct field LANES[] = {
        {"name", NULL}, {"role", NULL}, {"intervals", NULL}, {"busy_ns", NULL}};
    static const struct field KINDS[] = {{"name", NULL},    {"count", NULL},  {"total_ns", NULL},
                                         {"self_ns", NULL}, {"min_ns", NULL}, {"max_ns", NULL}};

    bool timed = profile_is_timed(profile);
    REPORT_TABLE(report, "lanes", NULL, LANES);
    vec_each (thread, &totals->threads)
        REPORT_ROW(report, v_text(profile_thread_name(thread->thread).text), v_text("thread"), v_none(),
                   v_if(timed, v_duration(thread->busy)));
    report_table_end(report);
    REPORT_TABLE(report, "kinds", NULL, KINDS);
    vec_each (timer, &totals->timers)
        if (!profile->timers.at[timer->timer].path)
            REPORT_ROW(report, v_text(profile->timers.at[timer->timer].name), v_real(timer->calls.sum, 0),
                       v_if(timed, v_real_duration(timer->inclusive.sum * PROFILE_NS_PER_UNIT)),
                       v_if(timed, v_real_duration(timer->exclusive.sum * PROFILE_NS_PER_UNIT)), v_none(),
                       v_none());
    report_table_end(report);
}

void report_profile(struct report *report, const struct profile *profile, const struct profile_totals *totals) {

    char headline[256], metrics[1000] = "";
    text_vec names = {0};
    vec_each (metric, &profile->metrics) {
        text_append(metrics, sizeof metrics, "%s%s", *metrics ? ", " : "", metric->name);
        report->failed |= !vec_push(&names, metric->name);
    }
    profile_headline((int64_t)totals->threads.count, totals->flat_timers,
                     profile_is_timed(profile) ? totals->longest : -1, ", ", headline, sizeof headline);
    report_head(report, &profile->about, headline, v_none(), v_none());
    if (profile->about.incomplete)
        report_value(report, NULL, "INCOMPLETE", v_text("a part of the profile is missing; see the warnings"));
    report_value(report, "metric", "metric", v_text(profile->metrics.at[profile->metric].name));
    report_value(report, "unit", NULL, v_text(profile_is_timed(profile) ? "us" : "count"));
    report_value(report, "metrics", NULL, v_texts(&names));
    if (profile->metrics.count > 1) report_value(report, NULL, "--metric chooses from", v_text(metrics));
    report_value(report, "threads", NULL, v_count((int64_t)totals->threads.count));
    report_value(report, "user_events", "user events", v_count((int64_t)profile->user_events));
    report_common_fields(report, profile, totals);
    report_timers(report, profile, totals, false);
    report_timers(report, profile, totals, true);
    vec_free(&names);
}

/* A profile has no steps, so it is one row of their table: as long as its longest thread. */
void report_profile_as_step(struct report *report, const struct profile *profile,
                            const struct profile_totals *totals) {
    struct useful_times times = {.transfer = NAN};
    int64_t count = 0, busy = 0;
    vec_each (thread, &totals->threads) {
        useful_times_add(&times, &count, (double)thread->busy, (double)totals->longest);
        busy = sum64(busy, thread->busy);
    }
    const char *largest = NULL;
    vec_each (timer, &totals->timers)
        if (!largest && profile_counts(profile, &(struct entry){timer->timer, timer->calls.sum}))
            largest = profile->timers.at[timer->timer].name;
    REPORT_ROW(report, v_none(), v_duration(totals->longest), v_count(totals->entries), v_count(0),
               v_percent((double)busy / (double)product64(count, totals->longest), 1),
               v_percent(efficiency_of(times).load_balance, 1), v_text(largest));
}
