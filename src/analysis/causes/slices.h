/* slices.h - the graph of a range, one time slice after another, so that memory does not grow with the run. A
 * range that is one slice keeps its graph, which the loaders divide if they can; any other is built anew in
 * each pass, on all cores and loaders. The result does not depend on how many those are. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_SLICES_H
#define LANEVIEW_ANALYSIS_CAUSES_SLICES_H

#include "analysis/causes/candidates.h"

struct communicator;

struct time_slice {
    size_t index;
    struct graph graph;
    struct path path;
    struct predictor predictor;
    struct naming naming;              /* once the functions have their names */
    struct path_candidates candidates; /* once they have been asked for */
};

/* Any of these may be 0. */
struct slice_options {
    const atomic_bool *cancel;
    struct communicator *communicator; /* whose loaders all have this trace, and make the same calls */
    int64_t waits;                     /* in a slice; INT64_MAX keeps the range whole */
    bool without_paths;
};

struct slices {
    const struct trace *trace;
    struct slice_options options;
    const struct functions *functions; /* NULL until they have their names */
    scope_vec scopes;
    int64_t waits;            /* in all */
    struct time_slice *whole; /* NULL unless there is one, or slices_build_whole has been called */
};

/* For the range of the totals. All that give a bool are false when out of memory or cancelled, or if another
 * loader has failed. Free it either way. */
bool slices_plan(struct slices *slices, const struct trace *trace, const struct totals *totals,
                 struct slice_options options);
void slices_free(struct slices *slices);

struct slice_pass {
    bool (*summarise)(void *context, struct time_slice *slice, struct summary *summary); /* on any thread */
    bool (*merge)(void *context, struct summary *summary); /* in the order of the slices, on each loader */
    void *context;
};

bool slices_run(struct slices *slices, struct slice_pass pass);

/* Whether this loader takes part in finding the words: only the first does, unless the graph is divided. */
bool slices_give_words(const struct slices *slices);
/* The slice that holds the time, which the next takes back; or NULL. */
struct time_slice *slices_open(struct slices *slices, int64_t time_ns);
void slices_close(const struct slices *slices, struct time_slice *slice);

/* For what needs one graph, as a simulated trace does. */
bool slices_build_whole(struct slices *slices);

#endif
