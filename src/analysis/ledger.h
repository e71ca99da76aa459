/* ledger.h - the episodes of lost time that findings are made of, gathered by cause. */
#ifndef LANEVIEW_ANALYSIS_LEDGER_H
#define LANEVIEW_ANALYSIS_LEDGER_H

#include "analysis/findings.h"

struct episode {
    struct span span;
    int64_t lost_ns;
    uint32_t lane;              /* to blame; NO_ID for a gap */
    uint32_t other;             /* the lane that waited, or NO_ID */
    uint32_t group;             /* NO_ID if it concerns the whole trace */
    uint32_t waiters;           /* of a collective */
    bool mixed;                 /* other kinds took over a tenth of it */
    int64_t intervals, work_ns; /* of a granular stretch */
};

/* Episodes with equal causes are repeats of each other. */
struct cause {
    uint32_t type;                    /* an enum finding_type */
    uint32_t kind, second_kind, text; /* NO_ID where they do not apply; the text is a name of the trace's */
    uint32_t from, to;                /* groups, or lanes where there is one group */
};

#define CAUSE(type, kind) ((struct cause){type, kind, NO_ID, NO_ID, NO_ID, NO_ID})

enum { WORST_KEPT = 3 };

struct account {
    struct cause cause;
    int64_t count, lost_ns, intervals, work_ns;
    struct episode worst[WORST_KEPT];
};

struct ledger {
    const struct trace *trace;
    struct span range;
    const atomic_bool *cancel;
    struct dict causes;
    VEC(struct account) accounts;
    bool failed;
};

void ledger_charge(struct ledger *ledger, struct cause cause, struct episode episode);

/* Charges the time in which threads do nothing, or the runtime has them. */
void ledger_sweep(struct ledger *ledger);
/* Charges the time that threads spend in communication calls, waiting for a partner. */
void ledger_add_waits(struct ledger *ledger);

/* Writes the finding's text. */
void ledger_tell(struct finding *finding, const struct account *account, const struct trace *trace,
                 const struct totals *totals);

#endif
