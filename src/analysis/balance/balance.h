/* balance.h - the POP efficiencies of a profile or a trace, for the whole run and for each iteration.
 * A figure that cannot be computed is NaN. */
#ifndef LANEVIEW_ANALYSIS_BALANCE_BALANCE_H
#define LANEVIEW_ANALYSIS_BALANCE_BALANCE_H

#include "analysis/totals/spread.h"
#include "analysis/totals/totals.h"
#include "base/pattern.h"
#include "model/profile.h"

/* What the formulas take. Over iterations, each field is summed. */
struct useful_times {
    double mean_useful, max_useful;
    double mean_elapsed, max_elapsed;
    double transfer; /* what an ideal network would gain; in a profile, the quickest rank's time in MPI. NaN
                        where that is not known */
};

struct efficiency {
    double load_balance, communication, parallel;
    double serialisation, transfer;      /* estimates; their product is `communication` */
    double real_comm_eff, ulb, comm_eff; /* PerfExplorer's, for comparison */
};

struct efficiency efficiency_of(struct useful_times figures);

struct iteration {
    const char *name;
    struct span span; /* in a trace */
    int64_t participants;
    struct useful_times figures;
    const char *missing; /* why it has no figures, or NULL */
};

/* A rank, or a thread where there is one process. */
struct participant {
    const char *name;
    double useful_ns;
};

/* A timer whose time differs between ranks. */
struct uneven_timer {
    const char *name;
    struct spread exclusive_ns;
    bool waits; /* it is no work, so it differs because others do */
};

struct balance {
    const char *unit;    /* "device", "rank" or "thread" */
    const char *missing; /* why there are no figures, or NULL */
    VEC(struct participant) participants;
    struct useful_times whole;
    VEC(struct iteration) iterations;
    const char *no_iterations;    /* why there are none */
    struct useful_times iterated; /* the sum of those that have figures */

    /* A profile's alone: */
    const char *metric;
    int64_t threads;
    struct spread computation, kernel_computation;
    struct spread kernel_instructions, useful_instructions; /* empty if they were not counted */
    VEC(struct uneven_timer) uneven;                        /* the most uneven first */

    struct dict texts;
};

/* `iterations` may be NULL for the usual ones: a profile's "loop [n]", a trace's parallel phases. These are
 * false when out of memory; free the result either way. */
bool balance_of_profile(struct balance *balance, const struct profile *profile,
                        const struct pattern *iterations);
bool balance_of_trace(struct balance *balance, const struct trace *trace, const struct totals *totals,
                      const struct pattern *iterations);
void balance_free(struct balance *balance);

/* " of devices", " of ranks" or nothing: whose the load balance is. */
const char *balance_scope(const struct trace *trace);

/* The whole-range figures alone, which take no time. */
struct useful_times useful_times_of(const struct trace *trace, const struct totals *totals);

/* The efficiencies of the whole run; the estimates come from the iterations where those have them. */
struct efficiency balance_efficiency(const struct balance *balance);

/* Says which loss dominates, and for a profile which timer to fix. */
void balance_verdict(const struct balance *balance, char *text, size_t size);

/* For the two implementations. */
void useful_times_add(struct useful_times *figures, int64_t *count, double useful, double elapsed);
bool balance_add_iteration(struct balance *balance, struct iteration iteration);

#endif
