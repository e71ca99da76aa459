/* reports.h - what each command reports. docs/commands.md lists the fields, which scripts rely on: add to
 * them freely, but never rename or remove one. Running out of memory sets report->failed. */
#ifndef LANEVIEW_REPORT_REPORTS_H
#define LANEVIEW_REPORT_REPORTS_H

#include "analysis/balance.h"
#include "analysis/buckets.h"
#include "analysis/findings.h"
#include "analysis/messages.h"
#include "report/report.h"

void report_stats(struct report *report, const struct trace *trace, const struct totals *totals);
void report_kinds(struct report *report, const struct trace *trace, const struct totals *totals);
/* Only the timers that match `names`, unless that is NULL. */
void report_profile(struct report *report, const struct trace *trace, const struct totals *totals,
                    const struct pattern *names);

/* A table with a row for each step of a run. */
void report_steps_begin(struct report *report, const struct trace *first);
void report_step(struct report *report, const struct trace *trace, const struct totals *totals);

void report_list(struct report *report, const struct trace *trace, struct span range);
void report_buckets(struct report *report, const struct trace *trace, struct grid grid, bool by_class);
void report_messages(struct report *report, const struct trace *trace, const struct messages *messages);
void report_balance(struct report *report, const struct trace *trace, const struct balance *balance);
void report_findings(struct report *report, const struct trace *trace, const struct findings *findings);

/* The sentence that leads the findings. */
void findings_summary(const struct trace *trace, const struct findings *findings, char *text, size_t size);

#endif
