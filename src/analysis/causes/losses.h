/* losses.h - the episodes of lost time that findings are made of, gathered by what they have in common. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_LOSSES_H
#define LANEVIEW_ANALYSIS_CAUSES_LOSSES_H

#include "analysis/causes/findings.h"
#include "analysis/causes/summary.h"

struct episode {
    struct span span;
    int64_t lost_ns;
    uint32_t lane;              /* to blame; NO_ID for a gap */
    uint32_t other;             /* the lane that waited, or NO_ID */
    uint32_t team;              /* NO_ID for a wait for a partner */
    uint32_t waiters;           /* of a collective */
    bool mixed;                 /* other kinds took more than a small share of it */
    int64_t intervals, work_ns; /* of a granular stretch */
};

/* The earlier first; or else that of the upper lanes. */
int episodes_compare(const struct trace *trace, const struct episode *first, const struct episode *second);

/* Episodes with equal symptoms are repeats of each other. */
struct symptom {
    uint32_t type;                    /* an enum finding_type */
    uint32_t kind, second_kind, text; /* NO_ID where they do not apply; the text is a name of the trace's */
    uint32_t from, to;                /* groups, or lanes where there is one group */
};

#define SYMPTOM(type, kind) ((struct symptom){type, kind, NO_ID, NO_ID, NO_ID, NO_ID})

/* All episodes of one symptom. */
struct loss {
    struct symptom symptom;
    int64_t count, lost_ns, intervals, work_ns;
    struct episode worst, second;
};

/* A team's gap at an end of a time slice, which may go on in the next. */
struct cut_gap {
    struct symptom symptom;
    struct episode episode;
};

struct losses {
    const struct trace *trace;
    const struct graph *graph; /* NULL where those of several are merged */
    const atomic_bool *cancel;
    struct dict symptoms;
    VEC(struct loss) list;
    VEC(struct cut_gap) cut_gaps; /* of a slice; or, where several are merged, the last of each team */
    size_t recent;                /* the loss that was last added to */
    bool failed;
};

void losses_add(struct losses *losses, struct symptom symptom, struct episode episode);

/* The first puts those of a time slice into the summary, and the second adds them. After the last slice, the
 * third adds the gaps that it was waiting to continue. All are false when out of memory. */
bool losses_put(const struct losses *losses, struct summary *summary);
bool losses_merge(struct losses *losses, struct summary *summary);
bool losses_close_gaps(struct losses *losses);
void losses_free(struct losses *losses);

/* Charges what each node loses by itself: overhead, tiny gaps, and waiting for a partner in a communication
 * call. */
void losses_add_nodes(struct losses *losses);
/* Charges the time in which threads idle or are blocked, to what their team does meanwhile. */
void losses_add_idle_time(struct losses *losses);

/* Writes the finding's text. */
void finding_tell(struct finding *finding, const struct loss *loss, const struct trace *trace,
                  const struct totals *totals);

#endif
