/* balance.c - the POP hierarchy, and for a profile PerfExplorer's two tables under its own labels. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/reports.h"

static void report_hierarchy(struct report *report, const struct balance *balance) {
    struct efficiency whole = balance_efficiency(balance);
    report_value(report, "parallel_efficiency", "Parallel efficiency", v_real(whole.parallel, 3));
    report_value(report, "load_balance", "  Load balance", v_real(whole.load_balance, 3));
    report_value(report, "communication_efficiency", "  Communication efficiency",
                 v_real(whole.communication, 3));
    bool estimated = isfinite(whole.transfer);
    const char *why = balance->missing            ? NULL
                      : !balance->threads         ? "it needs a whole trace with communication"
                      : balance->iterations.count ? balance->iterations.at[0].missing
                                                  : balance->no_iterations;
    report_value(report, "serialisation_efficiency", estimated ? "    Serialisation (estimate)" : NULL,
                 v_real(whole.serialisation, 3));
    report_value(report, "transfer_efficiency", estimated ? "    Transfer (estimate)" : NULL,
                 v_real(whole.transfer, 3));
    char text[300];
    snprintf(text, sizeof text, "n/a: %s", why ? why : "");
    if (!estimated && why) report_value(report, NULL, "    Serialisation, transfer", v_text(text));
    report_value(report, "iteration_load_balance",
                 balance->iterated.max_useful > 0 ? "Load balance per iteration" : NULL,
                 v_real(efficiency_of(balance->iterated).load_balance, 3));
}

static void report_participants(struct report *report, const struct balance *balance) {
    static const struct field FIELDS[] = {{"name", NULL}, {"useful_ns", NULL}};
    const struct participant *most = NULL, *least = NULL;
    REPORT_TABLE(report, "participants", NULL, FIELDS);
    vec_each (participant, &balance->participants) {
        REPORT_ROW(report, v_text(participant->name), v_real_duration(participant->useful_ns));
        if (!(fabs(participant->useful_ns) < 0x1p62)) continue;
        if (!most || participant->useful_ns > most->useful_ns) most = participant;
        if (!least || participant->useful_ns < least->useful_ns) least = participant;
    }
    report_table_end(report);
    report_value(report, "most_loaded", NULL, v_text(most ? most->name : NULL));
    report_value(report, "least_loaded", NULL, v_text(least ? least->name : NULL));
    if (most && least && most != least)
        report_say(report, "Most loaded: %s, with %s of useful time. Least loaded: %s, with %s.", most->name,
                   format_duration(llround(most->useful_ns)).text, least->name,
                   format_duration(llround(least->useful_ns)).text);
}

static void report_uneven(struct report *report, const struct balance *balance) {
    static const struct field FIELDS[] = {
        {"min_ns", "min"}, {"mean_ns", "mean"}, {"max_ns", "max"}, {"name", "timer"}};
    REPORT_TABLE(report, "uneven_timers",
                 balance->uneven.count ? "Timers that differ most between ranks (exclusive)" : NULL, FIELDS);
    vec_each (timer, &balance->uneven)
        REPORT_ROW(report, v_real_duration(timer->exclusive_ns.min), v_real_duration(timer->exclusive_ns.mean),
                   v_real_duration(timer->exclusive_ns.max), v_text(timer->name));
    report_table_end(report);
}

static double quotient(const struct spread *spread) {
    return !spread->count ? NAN : spread->max != 0 ? spread->mean / spread->max : 0;
}

static void share_row(struct report *report, const char *name, const struct spread *spread) {
    if (spread->count)
        REPORT_ROW(report, v_count(spread->count), v_text(name), v_percent(spread->mean, 2),
                   v_percent(spread->max, 2), v_percent(spread->min, 2), v_percent(spread_deviation(spread), 2),
                   v_percent(quotient(spread), 2));
}

static void report_perfexplorer(struct report *report, const struct balance *balance) {
    static const struct field FIELDS[] = {{"procs", "Procs"},    {"type", "Type"}, {"avg", "AVG"},
                                          {"max", "MAX"},        {"min", "MIN"},   {"stdev", "STDEV"},
                                          {"avg_max", "AVG/MAX"}};
    const struct spread *kernel = &balance->kernel_computation;
    struct efficiency total = efficiency_of(balance->iterated);
    bool counted = balance->kernel_instructions.count;
    report_open(report, "perfexplorer", '{');
    REPORT_TABLE(report, "shares", kernel->count ? "As PerfExplorer's script has it" : NULL, FIELDS);
    share_row(report, "Computation", &balance->computation);
    share_row(report, "Kernel Computation", kernel);
    report_table_end(report);
    if (kernel->count || counted) report_heading(report, "");
    report_value(report, "communication_efficiency",
                 kernel->count ? "Communication Efficiency (kernel only):" : NULL,
                 v_if(kernel->count, v_real(kernel->max, 3)));
    report_value(report, "load_balance", kernel->count ? "Load Balance (kernel only):            " : NULL,
                 v_real(quotient(kernel), 3));
    report_value(
        report, "kernel_instructions_mean", counted ? "Total Instructions (kernel only), mean:" : NULL,
        v_if(counted,
             v_real(balance->kernel_instructions.sum / (double)balance->kernel_instructions.count, 3)));
    report_value(report, "kernel_instructions_sum", counted ? "Total Instructions (kernel only), sum: " : NULL,
                 v_if(counted, v_real(balance->kernel_instructions.sum, 0)));
    report_value(report, "useful_instructions_sum", counted ? "Useful Instructions (outside MPI), sum:" : NULL,
                 v_if(counted, v_real(balance->useful_instructions.sum, 0)));
    report_value(report, "real_comm_eff", NULL, v_real(total.real_comm_eff, 5));
    report_value(report, "ulb", NULL, v_real(total.ulb, 5));
    report_value(report, "comm_eff", NULL, v_real(total.comm_eff, 5));
    report_close(report, '}');
}

static void iteration_row(struct report *report, const struct balance *balance,
                          const struct iteration *iteration) {
    struct efficiency figures = efficiency_of(iteration->figures);
    bool placed = !balance->threads && span_exists(iteration->span);
    REPORT_ROW(report, v_text(iteration->name), v_count(iteration->participants),
               v_if(placed, v_moment(iteration->span.start_ns)), v_if(placed, v_moment(iteration->span.end_ns)),
               v_real_duration(iteration->figures.max_elapsed), v_real(figures.real_comm_eff, 5),
               v_real(figures.ulb, 5), v_real(figures.comm_eff, 5), v_real(figures.load_balance, 5),
               v_real(figures.communication, 5), v_real(figures.parallel, 5), v_real(figures.transfer, 5),
               v_real(figures.serialisation, 5), v_text(iteration->missing));
}

enum { MOST_SHOWN = 30, WORST_SHOWN = 10 };

static double loss_of(const struct iteration *iteration) {
    return iteration->figures.max_elapsed - iteration->figures.mean_useful;
}

static double loss_of_last_shown(const struct balance *balance) {
    double worst[WORST_SHOWN + 1] = {0};
    vec_each (iteration, &balance->iterations) {
        size_t at = WORST_SHOWN;
        for (; at > 0 && worst[at - 1] < loss_of(iteration); at--)
            worst[at] = worst[at - 1];
        worst[at] = loss_of(iteration);
    }
    return worst[WORST_SHOWN - 1];
}

static void report_iterations(struct report *report, const struct balance *balance) {
    static const struct field OF_PROFILE[] = {{"name", "Loop ID"},
                                              {"participants", "ranks"},
                                              {NULL, NULL},
                                              {NULL, NULL},
                                              {"elapsed_ns", NULL},
                                              {"real_comm_eff", "RealCommEff"},
                                              {"ulb", "uLB"},
                                              {"comm_eff", "CommEff"},
                                              {"load_balance", "LB"},
                                              {"communication_efficiency", "CommE"},
                                              {"parallel_efficiency", NULL},
                                              {"transfer_efficiency", "TE"},
                                              {"serialisation_efficiency", "SerE"},
                                              {"reason", NULL}};
    static const struct field OF_TRACE[] = {{"name", "iteration"},
                                            {"participants", NULL},
                                            {"start_ns", "start (ms)"},
                                            {"end_ns", NULL},
                                            {"elapsed_ns", "length"},
                                            {NULL, NULL},
                                            {NULL, NULL},
                                            {NULL, NULL},
                                            {"load_balance", "LB"},
                                            {"communication_efficiency", "CommE"},
                                            {"parallel_efficiency", "PE"},
                                            {NULL, NULL},
                                            {NULL, NULL},
                                            {"reason", NULL}};
    const struct iteration *lacking = NULL;
    int64_t missing = 0;
    report_table_begin(report, "iterations", balance->iterations.count ? "Iterations" : NULL,
                       balance->threads ? OF_PROFILE : OF_TRACE, COUNT_OF(OF_TRACE));
    bool cut = report_for_people(report) && !balance->threads && balance->iterations.count > MOST_SHOWN;
    double least_loss = cut ? loss_of_last_shown(balance) : -1;
    int shown = 0;
    vec_each (iteration, &balance->iterations) {
        if (!cut || (loss_of(iteration) >= least_loss && shown++ < WORST_SHOWN))
            iteration_row(report, balance, iteration);
        if (iteration->missing && !missing++) lacking = iteration;
    }
    if (report_for_people(report))
        iteration_row(report, balance,
                      &(struct iteration){.name = "Total:",
                                          .span = NO_TIME,
                                          .participants = (int64_t)balance->participants.count,
                                          .figures = balance->iterated});
    report_table_end(report);
    if (cut)
        report_say(
            report,
            "These are the %d that lose most time of %s iterations; the total is of all, and --csv and --json list them.",
            WORST_SHOWN, format_count((int64_t)balance->iterations.count).text);
    if (lacking)
        report_say(report, "n/a in %s iteration%s, first %s: %s.", format_count(missing).text, plural(missing),
                   lacking->name, lacking->missing);
    if (!balance->iterations.count && !balance->missing)
        report_say(report, "There are no iterations: %s.", balance->no_iterations);
    struct efficiency total = efficiency_of(balance->iterated);
    report_open(report, "iterations_total", '{');
    report_value(report, "load_balance", NULL, v_real(total.load_balance, 5));
    report_value(report, "communication_efficiency", NULL, v_real(total.communication, 5));
    report_value(report, "transfer_efficiency", NULL, v_real(total.transfer, 5));
    report_value(report, "serialisation_efficiency", NULL, v_real(total.serialisation, 5));
    report_close(report, '}');
}

void report_balance(struct report *report, const struct about *about, const struct balance *balance) {
    char verdict[700];
    int64_t count = (int64_t)balance->participants.count;
    balance_verdict(balance, verdict, sizeof verdict);
    report_say(
        report, "%s: %s %s%s%s%s", about->title, format_count(count).text, balance->unit, plural(count),
        balance->threads
            ? label_printf(" of %s thread%s", format_count(balance->threads).text, plural(balance->threads))
                  .text
            : "",
        about->incomplete
            ? ". INCOMPLETE: a part of the input is missing, so these figures are not those of the whole run."
            : "");
    report_value(report, "incomplete", NULL, v_flag(about->incomplete));
    report_value(report, "unit", NULL, v_text(balance->unit));
    report_value(report, "metric", NULL, v_text(balance->metric));
    report_value(report, "reason", NULL, v_text(balance->missing));
    report_heading(report, "");
    report_hierarchy(report, balance);
    report_value(report, "verdict", NULL, v_text(verdict));
    report_say(report, "%s", verdict);
    report_participants(report, balance);
    if (balance->threads) {
        report_uneven(report, balance);
        report_perfexplorer(report, balance);
    }
    report_iterations(report, balance);
}
