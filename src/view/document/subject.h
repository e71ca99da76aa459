/* subject.h - what the details pane is about, and the table that it shows of that. */
#ifndef LANEVIEW_VIEW_DOCUMENT_SUBJECT_H
#define LANEVIEW_VIEW_DOCUMENT_SUBJECT_H

#include "analysis/causes/causes.h"
#include "model/intervals/intervals.h"
#include "report/tabulation.h"

enum pane_tab {
    PANE_CAUSE,
    PANE_SELECTION,
    PANE_HITS,
    PANE_PATH,
    PANE_DEVICES,
    PANE_PAIRS,
    PANE_QUERY,
    PANE_TABS
};

struct pane_subject {
    enum pane_tab tab;
    size_t sorted_by; /* 1 + the column; or 0 */
    bool reversed;
    bool explained; /* it comes with the diagnosis */
    bool has_item;  /* else the selection is a range */
    struct item item;
    const struct cause *cause; /* one of the diagnosis'; or NULL */
    const char *input;         /* the trace's path, which must outlive the question */
};

bool pane_subjects_equal(const struct pane_subject *a, const struct pane_subject *b);

/* For hits, the trace has only those. The path and a cause need the diagnosis, and an interval may have it. Any
 * thread. False when out of memory or cancelled; free the table either way. */
bool pane_subject_tabulate(struct tabulation *table, const struct pane_subject *subject,
                           const struct trace *trace, struct span range, const struct diagnosis *diagnosis,
                           const atomic_bool *cancel);
bool pane_subject_sort(struct tabulation *table, const struct pane_subject *subject, const atomic_bool *cancel);

#endif
