/* comparison.h - what `compare` reports. */
#ifndef LANEVIEW_REPORT_COMPARISON_H
#define LANEVIEW_REPORT_COMPARISON_H

#include "analysis/compare/scaling.h"
#include "base/error.h"
#include "report/report.h"

/* A limit on how much slower the last run may be. */
struct gate {
    double limit;       /* a share of the old time; negative if there is none */
    const char *kinds;  /* the pattern of those whose time counts; NULL for the elapsed time */
    struct shift shift; /* of that time */
    bool exceeded;
    struct error obstacle; /* why the runs cannot be held against the limit; empty if they can */
};

struct study {
    struct scaling scaling; /* the runs; of repeats, each side's median */
    const size_t *repeats;  /* for each of those */
    struct comparison comparison;
    struct gate gate;
};

/* The two halves of the report, between which a page has its pictures. */
void report_verdict(struct report *report, const struct study *study);
void report_differences(struct report *report, const struct study *study);

#endif
