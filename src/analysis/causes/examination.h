/* examination.h - a diagnosis while it is being made, in four passes over the time slices. Each step is false
 * when out of memory or cancelled. Private to this folder. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_EXAMINATION_H
#define LANEVIEW_ANALYSIS_CAUSES_EXAMINATION_H

#include "analysis/causes/causes.h"

enum { MOST_CAUSES = 10, MOST_HOT_SPOTS = 4 }; /* that are listed */

/* What the simulations of one time slice gain. */
struct trial_gains {
    int64_t fixes_ns[MOST_CANDIDATES];
    int64_t shared_ns[MOST_CANDIDATES]; /* with FIX_SHARE in place of the fix */
    int64_t hot_spots_ns[MOST_HOT_SPOTS];
    int64_t circular;
};

struct candidate_lane {
    uint32_t candidate, lane; /* the former by its number */
    int64_t path_ns;
};

struct examination {
    struct diagnosis *diagnosis;
    const struct totals *totals;
    struct dict candidate_ids, lane_ids;
    candidate_vec candidates;
    VEC(struct candidate_lane) lanes;
    VEC(struct trial_gains) gains; /* for each slice */
};

/* 1: what the path is made of, and from that the names of the functions. */
bool examination_survey(struct examination *examination);
/* 2: the candidates, with the largest first; and the workloads. */
bool examination_gather(struct examination *examination);
/* 3: the gains of those and of the hot spots, after which the candidates are in the order of their gains; and
 * the findings. */
bool examination_simulate(struct examination *examination);
/* 4: the causes, with the ranges of their gains, their lines and their words. */
bool examination_conclude(struct examination *examination);

int candidates_compare_potentials(const void *a, const void *b);

/* Writes the cause's text and fix. The slice holds the candidate's longest case, and has its candidates. Beside
 * the path, others do so much work during its cases; that is needed only if cause_is_limited. */
bool cause_tell(struct cause *cause, const struct candidate *candidate, const struct diagnosis *diagnosis,
                const struct time_slice *slice, int64_t beside_ns);

/* Whether it gains much less than it takes. */
static inline bool cause_is_limited(const struct cause *cause) {
    return cause->fix.type >= FIX_HOST && cause->fix.type != FIX_YIELD && cause->type != CAUSE_START_UP &&
           cause->gain.ns < part_of_ns(cause->path_ns, MOST_SHARE);
}

#endif
