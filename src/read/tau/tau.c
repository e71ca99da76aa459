#include "read/tau/tau.h"

#include <strings.h>

#include "base/text.h"
#include "base/units.h"

/* The best first. */
static const char *const WALL_CLOCKS[] = {"TIME", "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME", "LINUX_TIMERS"};

bool tau_begin(struct tau *tau, struct load *load) {
    *tau = (struct tau){.load = load, .builder = &load->builder, .profile = load->profile = profile_create()};
    if (!tau->profile) return builder_check(tau->builder, false);
    tau->profile->no_iterations_hint = "no timer is named \"loop [n]\"; --iteration chooses others";
    tau->profile->short_paths_hint =
        "call paths are off or too short to tie MPI calls to it; raise TAU_CALLPATH_DEPTH";
    return true;
}

static bool is_start_up(const char *name) {
    static const char *const NAMES[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"};
    size_t length = strcspn(name, "( ");
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strlen(NAMES[i]) == length && !strncmp(name, NAMES[i], length)) return true;
    return false;
}

static bool is_loop(const char *name) {
    if (!text_starts(name, "loop [")) return false;
    size_t digits = strspn(name += strlen("loop ["), "0123456789");
    return digits && !strcmp(name + digits, "]");
}

static struct timer timer_named(const char *name) {
    const char *last = timer_last_element(name);
    return (struct timer){.path = last != name,
                          .communication = text_starts(last, "MPI_") || !strcmp(last, "MPI Collective Sync"),
                          .start_up = last == name && is_start_up(name),
                          .iteration = is_loop(name)};
}

uint32_t tau_timer(struct tau *tau, struct slice name) {
    char clean[1 << 16];
    size_t size = 0;
    name = slice_trim(name);
    for (size_t i = 0; i < name.size && size < sizeof clean - 1; i++)
        if (name.at[i] && (name.at[i] != ' ' || name.at[i - 1] != ' ')) clean[size++] = name.at[i];
    clean[size] = '\0';
    struct timer *timer = dict_value(&tau->timer_ids, &tau->profile->timers, clean, size);
    if (timer && !timer->name) {
        *timer = timer_named(clean);
        timer->name = about_keep(&tau->builder->trace->about, clean);
    }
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
    builder_warn(tau->builder, "%s: rank %s (profile.%s.0.0) is missing%s", tau->builder->trace->about.title,
                 format_count(first_missing).text, label_printf("%lld", (long long)first_missing).text,
                 missing > 1 ? label_printf(", and %s more", format_count(missing - 1).text).text : "");
    tau->builder->trace->about.incomplete = true;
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
                 tau->builder->trace->about.title, first_missing.node, first_missing.node,
                 first_missing.context, first_missing.thread,
                 missing > 1 ? label_printf(", and %s more", format_count(missing - 1).text).text : "");
    tau->builder->trace->about.incomplete = true;
}

/* Ignores case; NO_ID if there is none. */
static uint32_t find_metric(const struct profile *profile, const char *name) {
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (!strcasecmp(profile->metrics.at[i].name, name)) return i;
    return NO_ID;
}

/* Returns the wall clock, or NO_ID. */
static uint32_t classify_metrics(struct profile *profile) {
    uint32_t wall_clock = NO_ID;
    vec_each (metric, &profile->metrics) {
        if (!strcasecmp(metric->name, "PAPI_TOT_INS")) metric->type = METRIC_INSTRUCTIONS;
        if (!strcasecmp(metric->name, "CPU_TIME")) metric->type = METRIC_TIME;
        for (size_t i = 0; i < COUNT_OF(WALL_CLOCKS); i++)
            if (!strcasecmp(metric->name, WALL_CLOCKS[i])) metric->type = METRIC_TIME;
    }
    for (size_t i = 0; wall_clock == NO_ID && i < COUNT_OF(WALL_CLOCKS); i++)
        wall_clock = find_metric(profile, WALL_CLOCKS[i]);
    if (wall_clock != NO_ID) profile->metrics.at[wall_clock].wall_clock = true;
    return wall_clock;
}

bool tau_choose_metric(struct tau *tau) {
    struct profile *profile = tau->profile;
    const char *wanted = tau->load->options->metric;
    uint32_t wall_clock = classify_metrics(profile),
             metric = wanted ? find_metric(profile, wanted) : wall_clock;
    profile->metric = metric == NO_ID ? 0 : metric;
    if (!wanted || metric != NO_ID) return true;
    char names[700] = "";
    vec_each (known, &profile->metrics)
        text_append(names, sizeof names, "%s%s", *names ? ", " : "", known->name);
    return FAIL(&tau->load->error, "%s has no metric %s; it has %s", tau->builder->trace->about.title, wanted,
                names);
}

bool tau_end(struct tau *tau, bool read) {
    if (read && (!tau->profile->threads.count || !tau->profile->metrics.count))
        read = FAIL(&tau->load->error, "%s: the profile has no threads", tau->builder->trace->about.title);
    read = read && tau_choose_metric(tau);
    if (read) {
        tau->profile->user_events += tau->event_ids.count;
        vec_sort(&tau->profile->threads, compare_threads);
        check_ranks(tau);
        check_threads(tau);
        if (tau->bad_values)
            builder_warn(tau->builder, "%s: values that are negative or no numbers were taken as 0: %s",
                         tau->builder->trace->about.title, format_count(tau->bad_values).text);
    }
    dict_free(&tau->timer_ids);
    dict_free(&tau->event_ids);
    dict_free(&tau->thread_ids);
    vec_free(&tau->entry_of_timer);
    return read;
}
