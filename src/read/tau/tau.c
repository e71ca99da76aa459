#include "read/tau/tau.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

static const struct schema BARS = {1, {{"calls", COLUMN_NUMBER}}};

bool tau_begin(struct tau *tau, struct load *load) {
    *tau = (struct tau){load, &load->builder, .profile = calloc(1, sizeof(struct profile))};
    load->builder.annex->profile = tau->profile;
    return builder_check(tau->builder, tau->profile);
}

uint32_t tau_timer(struct tau *tau, struct slice name) {
    char clean[1 << 16];
    size_t size = 0;
    name = slice_trim(name);
    for (size_t i = 0; i < name.size && size < sizeof clean - 1; i++)
        if (name.at[i] && (name.at[i] != ' ' || name.at[i - 1] != ' ')) clean[size++] = name.at[i];
    clean[size] = '\0';
    struct timer *timer = dict_value(&tau->timer_ids, &tau->profile->timers, clean, size);
    if (timer && !timer->name)
        *timer = (struct timer){trace_keep(tau->builder->trace, clean), strstr(clean, " => "), false};
    if (timer && timer->name) return (uint32_t)(timer - tau->profile->timers.at);
    if (timer) timer->name = "?";
    builder_check(tau->builder, false);
    return NO_ID;
}

bool tau_group_duplicates(struct slice group) {
    group = slice_trim(group);
    return slice_is(group, "TAU_PARAM") || slice_is(group, "TAU_DERIVED") ||
           slice_is(group, "TAU_CALLPATH_DERIVED") || slice_starts(group, "TAU_SAMPLE");
}

void tau_user_event(struct tau *tau, struct slice name) {
    builder_check(tau->builder, dict_add(&tau->event_ids, name.at, name.size) != NO_ID);
}

bool tau_select_thread(struct tau *tau, int32_t node, int32_t context, int32_t thread) {
    int32_t key[] = {node, context, thread};
    struct profile_thread *found = tau->thread =
        dict_value(&tau->thread_ids, &tau->profile->threads, key, sizeof key);
    if (!found) return builder_check(tau->builder, false);
    found->node = node;
    found->context = context;
    found->thread = thread;
    for (uint32_t i = 0; i < found->entries.count; i++)
        tau->entry_of_timer.at[found->entries.at[i].timer] = i;
    return true;
}

static double checked(struct tau *tau, double value) {
    bool good = value >= 0 && value < 1e100;
    tau->bad_values += !good;
    return good ? value : 0;
}

void tau_add(struct tau *tau, uint32_t timer, double calls, size_t first_metric, const struct amounts *amounts,
             size_t count) {
    struct profile_thread *thread = tau->thread;
    size_t metrics = tau->profile->metrics.count;
    if (timer == NO_ID || !builder_check(tau->builder, vec_extend(&tau->entry_of_timer, (size_t)timer + 1)))
        return;
    size_t index = tau->entry_of_timer.at[timer];
    if (index >= thread->entries.count || thread->entries.at[index].timer != timer) {
        index = thread->entries.count;
        if (!builder_check(tau->builder, vec_extend(&thread->amounts, (index + 1) * metrics) &&
                                             vec_push(&thread->entries, (struct entry){timer, 0})))
            return;
        tau->entry_of_timer.at[timer] = (uint32_t)index;
    }
    thread->entries.at[index].calls += checked(tau, calls);
    for (size_t i = 0; i < count; i++) {
        struct amounts *sum = &thread->amounts.at[index * metrics + first_metric + i];
        sum->exclusive += checked(tau, amounts[i].exclusive);
        sum->inclusive += checked(tau, amounts[i].inclusive);
    }
}

static int compare_threads(const void *a, const void *b) {
    const struct profile_thread *first = a, *second = b;
    return first->node != second->node         ? compare64(first->node, second->node)
           : first->context != second->context ? compare64(first->context, second->context)
                                               : compare64(first->thread, second->thread);
}

static void check_ranks(struct tau *tau) {
    int64_t missing = 0, first_missing = -1, expected = 0;
    vec_each (thread, &tau->profile->threads) {
        if (thread->node > expected && !missing) first_missing = expected;
        missing += max64(thread->node - expected, 0);
        expected = max64(expected, (int64_t)thread->node + 1);
    }
    if (!missing) return;
    builder_warn(tau->builder, "%s: rank %s (profile.%s.0.0) is missing%s", tau->builder->trace->title,
                 format_count(first_missing).text, label_printf("%lld", (long long)first_missing).text,
                 missing > 1 ? label_printf(", and %s more", format_count(missing - 1).text).text : "");
    tau->builder->trace->incomplete = true;
}

static void check_threads(struct tau *tau) {
    struct profile_thread last = {-1}, first_missing = {0};
    int64_t missing = 0;
    vec_each (thread, &tau->profile->threads) {
        int64_t expected =
            thread->node == last.node && thread->context == last.context ? (int64_t)last.thread + 1 : 0;
        if (thread->thread > expected && !missing)
            first_missing = (struct profile_thread){thread->node, thread->context, (int32_t)expected};
        missing += max64(thread->thread - expected, 0);
        last = *thread;
    }
    if (!missing) return;
    builder_warn(tau->builder, "%s: a thread of rank %d (profile.%d.%d.%d) is missing%s",
                 tau->builder->trace->title, first_missing.node, first_missing.node, first_missing.context,
                 first_missing.thread,
                 missing > 1 ? label_printf(", and %s more", format_count(missing - 1).text).text : "");
    tau->builder->trace->incomplete = true;
}

bool tau_choose_metric(struct tau *tau) {
    struct profile *profile = tau->profile;
    const char *wanted = tau->load->options->metric;
    uint32_t metric = wanted ? profile_find_metric(profile, wanted) : profile_time_metric(profile);
    profile->metric = metric == NO_ID ? 0 : metric;
    if (!wanted || metric != NO_ID) return true;
    char names[700] = "";
    vec_each (name, &profile->metrics)
        text_append(names, sizeof names, "%s%s", *names ? ", " : "", *name);
    return FAIL(&tau->load->error, "%s has no metric %s; it has %s", tau->builder->trace->title, wanted, names);
}

static int64_t bar_length(const struct tau *tau, double value) {
    return (int64_t)fmin(round(value * (tau->builder->trace->unitless ? 1 : 1000)), (double)MAX_TIME_NS);
}

static void lay_out_thread(struct tau *tau, const struct profile_thread *thread, uint32_t group,
                           const int64_t *totals, keyed_vec *order) {
    const struct profile *profile = tau->profile;
    uint32_t lane = builder_lane(tau->builder, group, profile_thread_name(thread).text, 0, ROLE_THREAD, &BARS);
    order->count = 0;
    vec_each (entry, &thread->entries)
        if (profile_counts(profile, entry))
            builder_check(
                tau->builder,
                vec_push(order, (struct keyed){-totals[entry->timer], (uint64_t)(entry - thread->entries.at)}));
    heap_build(order);
    for (int64_t at = 0; order->count; heap_pop(order)) {
        const struct entry *entry = &thread->entries.at[order->at[0].value];
        const char *timer = profile->timers.at[entry->timer].name;
        int64_t length =
            min64(bar_length(tau, profile_amounts(profile, thread, entry, profile->metric).exclusive),
                  MAX_TIME_NS - at);
        uint32_t kind = builder_kind(tau->builder, timer, strlen(timer),
                                     timer_is_mpi(timer) ? CLASS_COMMUNICATION : CLASS_WORK);
        builder_add(tau->builder, lane,
                    (int64_t[MAX_FIELDS]){at, length, kind, (int64_t)fmin(entry->calls, 1e18)});
        at += length;
    }
}

/* Lane i has the bar of thread i, stacked by timer: the largest over all threads first. */
static void lay_out(struct tau *tau) {
    const struct profile *profile = tau->profile;
    const char *metric = profile->metrics.at[profile->metric];
    struct trace *trace = tau->builder->trace;
    trace->unitless = !metric_is_time(metric);
    trace->axis = builder_text(tau->builder, "accumulated %s, not a timeline",
                               profile->metric == profile_time_metric(profile) ? "time" : metric);
    int64_t *totals = allocate(profile->timers.count, sizeof *totals);
    if (!totals) {
        builder_check(tau->builder, false);
        return;
    }
    vec_each (thread, &profile->threads)
        vec_each (entry, &thread->entries)
            totals[entry->timer] =
                sum64(totals[entry->timer],
                      bar_length(tau, profile_amounts(profile, thread, entry, profile->metric).exclusive));
    uint32_t group = builder_group(tau->builder, "threads", 0, true);
    keyed_vec order = {0};
    vec_each (thread, &profile->threads)
        lay_out_thread(tau, thread, group, totals, &order);
    vec_free(&order);
    free(totals);
}

bool tau_end(struct tau *tau, bool read) {
    if (read && (!tau->profile->threads.count || !tau->profile->metrics.count))
        read = FAIL(&tau->load->error, "%s: the profile has no threads", tau->builder->trace->title);
    read = read && tau_choose_metric(tau);
    if (read) {
        tau->profile->user_events += tau->event_ids.count;
        vec_sort(&tau->profile->threads, compare_threads);
        check_ranks(tau);
        check_threads(tau);
        if (tau->bad_values)
            builder_warn(tau->builder, "%s: values that are negative or no numbers were taken as 0: %s",
                         tau->builder->trace->title, format_count(tau->bad_values).text);
        lay_out(tau);
    }
    dict_free(&tau->timer_ids);
    dict_free(&tau->event_ids);
    dict_free(&tau->thread_ids);
    vec_free(&tau->entry_of_timer);
    return read;
}
