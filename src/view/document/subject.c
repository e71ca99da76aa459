#include "view/document/subject.h"

#include "report/reports.h"

bool pane_subjects_equal(const struct pane_subject *a, const struct pane_subject *b) {
    return a->tab == b->tab && a->sorted_by == b->sorted_by && a->reversed == b->reversed &&
           a->explained == b->explained && a->has_item == b->has_item && a->item.lane == b->item.lane &&
           a->item.row == b->item.row && span_equal(a->item.span, b->item.span) && a->cause == b->cause;
}

bool pane_subject_sort(struct tabulation *table, const struct pane_subject *subject,
                       const atomic_bool *cancel) {
    return !subject->sorted_by || tabulation_sort(table, subject->sorted_by - 1, subject->reversed, cancel);
}

static void tabulate_totals(struct report *report, enum pane_tab tab, const struct trace *trace,
                            struct span range, const atomic_bool *cancel) {
    struct totals totals = {.range = NO_TIME};
    report->csv_table = tab == PANE_DEVICES ? "devices" : "kinds";
    report->failed = !totals_compute(&totals, trace, range, cancel);
    if (!report->failed) (tab == PANE_DEVICES ? report_devices : report_kinds)(report, trace, &totals);
    totals_free(&totals);
}

static void tabulate_pairs(struct report *report, const struct trace *trace, struct span range,
                           const atomic_bool *cancel) {
    struct messages messages = {0};
    report->csv_table = "pairs";
    report->failed = !messages_compute(&messages, trace, range, NULL, cancel);
    if (!report->failed) report_messages(report, trace, &messages);
    report->table->paragraphs.count = 0; /* they speak of its other tables */
    messages_free(&messages);
}

bool pane_subject_tabulate(struct tabulation *table, const struct pane_subject *subject,
                           const struct trace *trace, struct span range, const struct diagnosis *diagnosis,
                           const atomic_bool *cancel) {
    struct report report = {.form = FORM_TABLE, .csv_table = "rows", .table = table};
    if (subject->tab == PANE_CAUSE) {
        const struct cause *cause = diagnosis ? subject->cause : NULL;
        if (cause && cause->kind != NO_ID)
            report_source(&report, &diagnosis->trace->kinds.at[cause->kind], &cause->lines, subject->input);
    } else if (subject->tab == PANE_HITS) {
        report_hits(&report, trace, cancel);
    } else if (subject->tab == PANE_PATH) {
        report_stretches(&report, &diagnosis->slices.whole->path);
    } else if (subject->tab == PANE_PAIRS) {
        tabulate_pairs(&report, trace, range, cancel);
    } else if (subject->has_item) {
        report_interval(&report, trace, &subject->item, diagnosis ? &diagnosis->slices.whole->graph : NULL,
                        cancel);
    } else {
        tabulate_totals(&report, subject->tab, trace, range, cancel);
    }
    return !report.failed && !cancelled(cancel) && pane_subject_sort(table, subject, cancel);
}
