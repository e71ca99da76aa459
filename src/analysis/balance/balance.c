#include "analysis/balance/balance.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

struct efficiency efficiency_of(struct useful_times figures) {
    double ideal = figures.max_elapsed - figures.transfer, mean_ideal = figures.mean_elapsed - figures.transfer;
    struct efficiency efficiency = {
        .load_balance = ratio(figures.mean_useful, figures.max_useful),
        .communication = ratio(figures.max_useful, figures.max_elapsed),
        .parallel = ratio(figures.mean_useful, figures.max_elapsed),
        .serialisation = ratio(figures.max_useful, ideal),
        .transfer = ratio(ideal, figures.max_elapsed),
        .real_comm_eff = ratio(mean_ideal, figures.mean_elapsed),
        .ulb = ratio(mean_ideal, figures.max_elapsed),
    };
    efficiency.comm_eff = efficiency.real_comm_eff * efficiency.ulb;
    return efficiency;
}

void useful_times_add(struct useful_times *figures, int64_t *count, double useful, double elapsed) {
    ++*count;
    figures->mean_useful += (useful - figures->mean_useful) / (double)*count;
    figures->mean_elapsed += (elapsed - figures->mean_elapsed) / (double)*count;
    figures->max_useful = fmax(figures->max_useful, useful);
    figures->max_elapsed = fmax(figures->max_elapsed, elapsed);
}

bool balance_add_iteration(struct balance *balance, struct iteration iteration) {
    struct useful_times *sum = &balance->iterated, part = iteration.figures;
    if (iteration.missing)
        iteration.figures = (struct useful_times){0};
    else
        *sum = (struct useful_times){sum->mean_useful + part.mean_useful, sum->max_useful + part.max_useful,
                                     sum->mean_elapsed + part.mean_elapsed, sum->max_elapsed + part.max_elapsed,
                                     sum->transfer + part.transfer};
    return iteration.name && vec_push(&balance->iterations, iteration);
}

void balance_free(struct balance *balance) {
    vec_free(&balance->participants);
    vec_free(&balance->iterations);
    vec_free(&balance->uneven);
    dict_free(&balance->texts);
}

struct efficiency balance_efficiency(const struct balance *balance) {
    struct efficiency whole = efficiency_of(balance->whole), iterated = efficiency_of(balance->iterated);
    if (isfinite(balance->whole.transfer)) return whole;
    whole.transfer = isfinite(iterated.transfer) ? fmax(iterated.transfer, whole.communication) : NAN;
    whole.serialisation = ratio(whole.communication, whole.transfer);
    return whole;
}

static void name_loss(const struct balance *balance, char *text, size_t size) {
    struct efficiency whole = balance_efficiency(balance), iterated = efficiency_of(balance->iterated);
    const char *unit = balance->unit;
    struct label lost = format_percent(1 - whole.parallel);
    /* The share of the run that goes to waiting for each iteration's slowest, beyond the whole run's imbalance.
     */
    double shifting =
        (balance->iterated.max_useful - balance->iterated.mean_useful) / balance->whole.max_elapsed -
        (whole.communication - whole.parallel);
    if (balance->missing || !isfinite(whole.load_balance))
        snprintf(text, size, "There are no efficiencies: %s.",
                 balance->missing ? balance->missing : "nothing useful ran");
    else if (whole.parallel >= 0.95)
        snprintf(text, size, "No loss dominates: the %ss are useful for %s of the time.", unit,
                 format_percent(whole.parallel).text);
    else if (whole.load_balance <= whole.communication)
        snprintf(
            text, size,
            "Load imbalance dominates the %s that is lost: the average %s has only %s of the busiest one's work.",
            lost.text, unit, format_percent(whole.load_balance).text);
    else if (shifting > (1 - whole.communication) / 2 && iterated.load_balance < whole.load_balance)
        snprintf(
            text, size,
            "Imbalance within iterations dominates the %s that is lost: the slowest %s changes, so load balance is %s over the run but %s per iteration.",
            lost.text, unit, format_percent(whole.load_balance).text,
            format_percent(iterated.load_balance).text);
    else if (isfinite(whole.transfer))
        snprintf(text, size,
                 "%s dominates the %s that is lost: even the busiest %s is useful for only %s of the time.",
                 whole.transfer < whole.serialisation ? "Moving data (transfer)"
                                                      : "Waiting on dependencies (serialisation)",
                 lost.text, unit, format_percent(whole.communication).text);
    else
        snprintf(
            text, size,
            "Time outside useful work (communication, waiting or idling) dominates the %s that is lost: even the busiest %s is useful for only %s of the time.",
            lost.text, unit, format_percent(whole.communication).text);
}

/* A profile has no order of events, so all that can be said is what the slowest rank has more of than the mean.
 */
void balance_verdict(const struct balance *balance, char *text, size_t size) {
    enum { NOTABLE_PARTS = 50 };
    const struct uneven_timer *worst = NULL;
    name_loss(balance, text, size);
    vec_each (timer, &balance->uneven)
        if (!timer->waits && (!worst || timer->exclusive_ns.max - timer->exclusive_ns.mean >
                                            worst->exclusive_ns.max - worst->exclusive_ns.mean))
            worst = timer;
    if (!worst || balance->missing) return;
    double gain_ns = fmin(worst->exclusive_ns.max - worst->exclusive_ns.mean,
                          balance->whole.max_useful - balance->whole.mean_useful);
    if (gain_ns >= balance->whole.max_elapsed / NOTABLE_PARTS && gain_ns < 0x1p62)
        text_append(text, size, " Fix %.120s first: spread evenly, it would end the run up to %s (%s) sooner.",
                    worst->name, format_duration(llround(gain_ns)).text,
                    format_percent(gain_ns / balance->whole.max_elapsed).text);
}
