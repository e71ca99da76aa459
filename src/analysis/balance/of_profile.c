/* of_profile.c - efficiencies from a profile, where useful time is that outside MPI. The definitions
 * are in docs/analyses.md. */
#include <math.h>

#include "analysis/balance/balance.h"
#include "base/text.h"
#include "base/units.h"
#include "model/profile.h"

enum { UNEVEN_KEPT = 5 };

struct timer_facts {

    uint32_t iteration;            /* of a flat timer that is one; else NO_ID */
    size_t first_link, link_count; /* of a path */
    struct spread exclusive;       /* over the ranks that ran it */
};

/* What a path holds of an iteration that it passes through. */
struct link {
    uint32_t iteration;
    uint32_t call; /* the MPI call that it ends in, by iteration and inner path; else NO_ID */
};

struct call {
    uint32_t iteration;
    double own, least; /* on the present rank, and over the ranks */
    int64_t ranks;
};

struct round {
    struct iteration iteration;
    bool ran;
    double elapsed, covered, communicating; /* on the present rank */
};

struct study {
    const struct profile *profile;
    struct balance *balance;
    size_t metric;
    struct timer_facts *timers;
    VEC(struct link) links;
    VEC(struct call) calls;
    VEC(struct round) rounds;
};

static bool link_path(struct study *study, uint32_t timer, const struct dict *iterations,
                      struct dict *call_ids) {
    const char *name = study->profile->timers.at[timer].name;
    study->timers[timer].first_link = study->links.count;
    for (const char *element = name, *arrow; (arrow = strstr(element, CALL_PATH_ARROW));
         element = arrow + strlen(CALL_PATH_ARROW)) {
        struct link link = {dict_find(iterations, element, (size_t)(arrow - element)), NO_ID};
        if (link.iteration == NO_ID) continue;
        if (study->profile->timers.at[timer].communication) {
            struct call *call = dict_value(call_ids, &study->calls, element, strlen(element));
            if (!call) return false;
            call->iteration = link.iteration;
            link.call = (uint32_t)(call - study->calls.at);
        }
        if (!vec_push(&study->links, link)) return false;
        study->timers[timer].link_count++;
    }
    return true;
}

static bool study_timers(struct study *study, const struct pattern *pattern) {
    const struct profile *profile = study->profile;
    struct dict iterations = {0}, call_ids = {0};
    bool ok = true;
    for (uint32_t id = 0; ok && id < profile->timers.count; id++) {
        const struct timer *timer = &profile->timers.at[id];
        study->timers[id] = (struct timer_facts){.iteration = NO_ID};
        if (timer->path || timer->duplicate ||
            !(pattern ? pattern_matches(pattern, timer->name) : timer->iteration))
            continue;
        struct round *round = dict_value(&iterations, &study->rounds, timer->name, strlen(timer->name));
        if (!(ok = round)) break;
        round->iteration.name = timer->name;
        study->timers[id].iteration = (uint32_t)(round - study->rounds.at);
    }
    for (uint32_t id = 0; ok && iterations.count && id < profile->timers.count; id++)
        ok = !profile->timers.at[id].path || profile->timers.at[id].duplicate ||
             link_path(study, id, &iterations, &call_ids);
    dict_free(&iterations);
    dict_free(&call_ids);
    return ok;
}

struct whole_run {
    bool rank; /* it calls MPI */
    double total, communicating, kernel, useful;
};

static struct whole_run whole_run(const struct study *study, const struct profile_thread *thread,
                                  size_t metric) {
    struct whole_run run = {0};
    double start_up = 0;
    vec_each (entry, &thread->entries) {
        if (!profile_counts(study->profile, entry)) continue;
        struct amounts amounts = profile_amounts(study->profile, thread, entry, metric);
        const struct timer *timer = &study->profile->timers.at[entry->timer];
        run.rank |= timer->communication;
        run.total = fmax(run.total, amounts.inclusive);
        run.communicating += timer->communication ? amounts.exclusive : 0;
        start_up += timer->start_up ? amounts.inclusive : 0;
    }
    run.kernel = run.total - start_up;
    run.useful = run.kernel - fmax(0, run.communicating - start_up);
    return run;
}

static void add_entry(struct study *study, const struct entry *entry, struct amounts amounts) {
    struct timer_facts *timer = &study->timers[entry->timer];
    if (!study->profile->timers.at[entry->timer].path)
        spread_add(&timer->exclusive, amounts.exclusive * PROFILE_NS_PER_UNIT);
    if (timer->iteration != NO_ID) {
        struct round *round = &study->rounds.at[timer->iteration];
        round->ran = true;
        round->elapsed = amounts.inclusive;
        round->covered += amounts.exclusive;
    }
    for (size_t i = 0; i < timer->link_count; i++) {
        struct link link = study->links.at[timer->first_link + i];
        study->rounds.at[link.iteration].covered += amounts.exclusive;
        if (link.call == NO_ID) continue;
        study->rounds.at[link.iteration].communicating += amounts.exclusive;
        study->calls.at[link.call].own += amounts.exclusive;
    }
}

static void add_rounds(struct study *study, const struct profile_thread *thread) {
    vec_each (entry, &thread->entries)
        if (entry->calls > 0 && !study->profile->timers.at[entry->timer].duplicate)
            add_entry(study, entry, profile_amounts(study->profile, thread, entry, study->metric));
    vec_each (call, &study->calls) {
        if (study->rounds.at[call->iteration].ran)
            call->least = call->ranks++ ? fmin(call->least, call->own) : call->own;
        call->own = 0;
    }
    vec_each (round, &study->rounds) {
        if (round->ran)
            useful_times_add(&round->iteration.figures, &round->iteration.participants,
                             (round->elapsed - round->communicating) * PROFILE_NS_PER_UNIT,
                             round->elapsed * PROFILE_NS_PER_UNIT);
        if (round->ran && round->covered < 0.99 * round->elapsed)
            round->iteration.missing = study->profile->short_paths_hint;
        *round = (struct round){.iteration = round->iteration};
    }
}

static bool add_rank(struct study *study, const struct profile_thread *thread, bool timed) {
    struct balance *balance = study->balance;
    struct whole_run run = whole_run(study, thread, study->metric);
    if (!run.rank) return true;
    size_t instructions = 0;
    while (instructions < study->profile->metrics.count &&
           study->profile->metrics.at[instructions].type != METRIC_INSTRUCTIONS)
        instructions++;
    if (instructions < study->profile->metrics.count) {
        struct whole_run counted = whole_run(study, thread, instructions);
        spread_add(&balance->kernel_instructions, counted.kernel);
        spread_add(&balance->useful_instructions, counted.useful);
    }
    struct label name = profile_thread_name(thread);
    struct participant participant = {dict_keep(&balance->texts, name.text),
                                      timed ? run.useful * PROFILE_NS_PER_UNIT : NAN};
    if (timed) {
        int64_t count = (int64_t)balance->participants.count;
        useful_times_add(&balance->whole, &count, run.useful * PROFILE_NS_PER_UNIT,
                         run.kernel * PROFILE_NS_PER_UNIT);
        if (run.total > 0) spread_add(&balance->computation, (run.total - run.communicating) / run.total);
        if (run.kernel > 0) spread_add(&balance->kernel_computation, run.useful / run.kernel);
        add_rounds(study, thread);
    }
    return participant.name && vec_push(&balance->participants, participant);
}

static int compare_rounds(const void *a, const void *b) {
    return text_compare_natural(((const struct round *)a)->iteration.name,
                                ((const struct round *)b)->iteration.name);
}

static int compare_uneven(const void *a, const void *b) {
    const struct spread *first = &((const struct uneven_timer *)a)->exclusive_ns,
                        *second = &((const struct uneven_timer *)b)->exclusive_ns;
    double difference = (second->max - second->min) - (first->max - first->min);
    return (difference > 0) - (difference < 0);
}

static bool conclude(struct study *study) {
    struct balance *balance = study->balance;
    bool ok = true;
    vec_each (call, &study->calls)
        study->rounds.at[call->iteration].iteration.figures.transfer += call->least * PROFILE_NS_PER_UNIT;
    vec_sort(&study->rounds, compare_rounds);
    vec_each (round, &study->rounds) {
        if (!(round->iteration.figures.max_elapsed > 0)) round->iteration.missing = "it took no time";
        ok = ok && (!round->iteration.participants || balance_add_iteration(balance, round->iteration));
    }
    for (size_t id = 0; id < study->profile->timers.count; id++) {
        struct uneven_timer timer = {study->profile->timers.at[id].name, study->timers[id].exclusive,
                                     study->profile->timers.at[id].communication};
        while (timer.exclusive_ns.count && timer.exclusive_ns.count < (int64_t)balance->participants.count)
            spread_add(&timer.exclusive_ns, 0);
        ok = ok && (timer.exclusive_ns.max <= timer.exclusive_ns.min || vec_push(&balance->uneven, timer));
    }
    vec_sort(&balance->uneven, compare_uneven);
    balance->uneven.count = min_size(balance->uneven.count, UNEVEN_KEPT);
    return ok;
}

bool balance_of_profile(struct balance *balance, const struct profile *profile,
                        const struct pattern *iterations) {
    bool timed = profile_is_timed(profile);
    *balance = (struct balance){.unit = "rank",
                                .whole.transfer = NAN,
                                .metric = timed ? profile->metrics.at[profile->metric].name : NULL,
                                .threads = (int64_t)profile->threads.count};
    struct study study = {.profile = profile,
                          .balance = balance,
                          .metric = profile->metric,
                          .timers = allocate(profile->timers.count, sizeof(struct timer_facts))};
    bool ok = study.timers && study_timers(&study, iterations);
    vec_each (thread, &profile->threads)
        ok = ok && add_rank(&study, thread, timed);
    ok = ok && conclude(&study);
    balance->missing = !balance->participants.count
                           ? "no thread calls MPI, so the profile does not tell work from waiting"
                       : !timed ? "the metric is not a time"
                                : NULL;
    if (!balance->iterations.count)
        balance->no_iterations = balance->missing ? balance->missing
                                 : iterations     ? "no timer matches --iteration"
                                                  : profile->no_iterations_hint;
    free(study.timers);
    vec_free(&study.links);
    vec_free(&study.calls);
    vec_free(&study.rounds);
    return ok;
}
