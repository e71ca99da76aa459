/* findings.h - where thread time was lost, and why. Each idle nanosecond of the capacity is charged at most
 * once, so the findings and the remainder add up to the non-useful time. docs/analyses.md has the rules. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_FINDINGS_H
#define LANEVIEW_ANALYSIS_CAUSES_FINDINGS_H

#include "analysis/graph/graph.h"
#include "analysis/totals/totals.h"

enum finding_type {
    FINDING_STRAGGLER,
    FINDING_SERIAL,
    FINDING_GAP,
    FINDING_GRANULARITY,
    FINDING_LATE_SENDER,
    FINDING_COLLECTIVE_WAIT,
    FINDING_RUNTIME,
    FINDING_LATE_RECEIVER,
    FINDING_STARVED,
    FINDING_TYPES,
};

extern const char *const FINDING_NAMES[FINDING_TYPES];

struct finding {
    enum finding_type type;
    char text[900];
    const char *subject; /* the kind or message that it is about; NULL for a gap */
    int64_t lost_ns;
    int64_t count;    /* of the episodes that it stands for */
    struct span span; /* the worst of them */
    id_vec lanes;     /* the one to blame first */
    uint32_t cause;   /* that it is a symptom of, or NO_ID */
};

enum { MOST_FINDINGS = 20 };

struct findings {
    VEC(struct finding) list; /* largest loss first */
    int64_t capacity_ns, useful_ns, lost_ns, remainder_ns;
};

struct losses;
struct slices;
struct summary;

/* Puts the losses of one time slice into the summary, for losses_merge. False when out of memory or cancelled.
 */
bool findings_summarise(const struct graph *graph, const atomic_bool *cancel, struct summary *summary);
/* Of the losses of all slices, and the totals of their range. False when out of memory; free them either way.
 */
bool findings_rank(struct findings *findings, struct losses *losses, const struct totals *totals,
                   struct slices *slices);
void findings_free(struct findings *findings);

#endif
