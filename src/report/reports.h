/* reports.h - what each command reports. docs/commands.md lists the fields, which scripts rely on: add to
 * them freely, but never rename or remove one. Running out of memory sets report->failed. */
#ifndef LANEVIEW_REPORT_REPORTS_H
#define LANEVIEW_REPORT_REPORTS_H

#include "analysis/balance/balance.h"
#include "analysis/causes/causes.h"
#include "analysis/messages.h"
#include "analysis/totals/buckets.h"
#include "analysis/totals/by_argument.h"
#include "analysis/totals/timers.h"
#include "analysis/tree/tree.h"
#include "base/units.h"
#include "model/filter/conditions.h"
#include "report/report.h"

/* People get a kind's short name, and programs the whole. */
static inline struct value v_kind(const struct report *report, const struct trace *trace, uint32_t kind) {
    return v_text(report_for_people(report) ? kind_label(trace, kind) : trace->kinds.at[kind].name);
}

/* For people: the base name of its file and its line, or else its module. */
static inline struct label kind_place(const struct kind *kind) {
    const char *slash = kind->file ? strrchr(kind->file, '/') : NULL;
    return kind->file ? label_printf("%.32s:%u", slash ? slash + 1 : kind->file, kind->line)
                      : label_printf("%s", kind->module ? kind->module : "");
}

/* How the statistics of a trace and of a profile both begin. */
void report_head(struct report *report, const struct about *about, const char *headline, struct value extent,
                 struct value step);
void report_stats(struct report *report, const struct trace *trace, const struct totals *totals);
void report_kinds(struct report *report, const struct trace *trace, const struct totals *totals);
void report_values(struct report *report, const struct trace *trace, const struct value_totals *totals,
                   const char *key);
void report_memory(struct report *report, const struct trace *trace, struct span range);
void report_devices(struct report *report, const struct trace *trace, const struct totals *totals);
void report_profile(struct report *report, const struct profile *profile, const struct profile_totals *totals);

/* A table with a row for each step of a run. */
void report_steps_begin(struct report *report, const struct about *first);
void report_step(struct report *report, const struct trace *trace, const struct totals *totals);

void report_profile_as_step(struct report *report, const struct profile *profile,
                            const struct profile_totals *totals);

void report_list(struct report *report, const struct trace *trace, struct span range,
                 const bool_vec *hidden_kinds, const struct conditions *conditions, bool with_args);
/* `counts` is for a profile whose metric is no time. */
/* `trace` is NULL for a profile. */
void report_tree(struct report *report, const struct about *about, const struct trace *trace,
                 const struct tree *tree, bool counts);
/* A line for each stack, as flame graph tools read them. False when out of memory. */
bool write_folded(FILE *out, const struct tree *tree);
void report_buckets(struct report *report, const struct trace *trace, struct grid grid, bool by_class);
void report_messages(struct report *report, const struct trace *trace, const struct messages *messages);
void report_balance(struct report *report, const struct about *about, const struct balance *balance);
/* `command` is the start of the one that simulates a fix, for people. */
void report_diagnosis(struct report *report, const struct diagnosis *diagnosis, const char *command);
void report_path(struct report *report, const struct path *path);
void report_assumptions(struct report *report, const struct graph_census *census, bool simulated);

/* These four are the window's. The key of each one's table is "rows". An interval's graph may be NULL; it says
 * who woke whom. */
void report_interval(struct report *report, const struct trace *trace, const struct item *item,
                     const struct graph *graph, const atomic_bool *cancel);
void report_hits(struct report *report, const struct trace *hits, const atomic_bool *cancel);
void report_stretches(struct report *report, const struct path *path);
/* A function's lines, with their shares. Its file is looked for under the input's folder. */
void report_source(struct report *report, const struct kind *function, const struct source_lines *lines,
                   const char *input);

struct whatif {
    text_vec kinds;   /* the names of those that were changed */
    char change[900]; /* in words: with solve twice as fast */
    struct gain gain;
    struct graph_census census;
};

void report_whatif(struct report *report, const struct trace *trace, struct span whole,
                   const struct whatif *whatif);

/* The sentence that leads the causes, and the line that heads one. */
void diagnosis_summary(const struct diagnosis *diagnosis, char *text, size_t size);
void cause_heading(const struct cause *cause, const struct diagnosis *diagnosis, char *text, size_t size);

#endif
