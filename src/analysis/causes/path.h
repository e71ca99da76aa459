/* path.h - the critical path: back from the end of a range, crossing at each wait to whoever ended it. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_PATH_H
#define LANEVIEW_ANALYSIS_CAUSES_PATH_H

#include "analysis/causes/excerpt.h"

/* A stay on one lane, or a message's flight to it. */
struct stretch {
    struct span span;
    uint32_t lane;
    bool flight;
    const struct graph_node *first; /* of a stay */
    const struct dependency *exit;  /* by which the path goes on to the next lane; NULL at the end */
};

/* The stretches are in order, and cover the range without gap or overlap; there are none if no lane takes part.
 * They point into `graph`. */
struct path {
    const struct graph *graph;
    VEC(struct stretch) stretches;
    stay_vec stays;
    struct graph *excerpt; /* of a divided graph, and then the same as `graph`: see excerpt.h */
    int64_t circular;      /* this loader's dependencies that led in a circle, and were left out */
};

/* Linear in the nodes. False when out of memory; free it either way. */
bool path_compute(struct path *path, const struct graph *graph);
void path_free(struct path *path);

/* The stretch that holds the time, or the nearest. There must be one. */
const struct stretch *path_stretch_at(const struct path *path, int64_t time_ns);

/* NOLINTBEGIN(bugprone-macro-parentheses): a declarator */
#define each_path_node(node, stretch)                                                                          \
    for (const struct graph_node *node = (stretch)->first; node && node->start_ns < (stretch)->span.end_ns;    \
         node++)
/* NOLINTEND(bugprone-macro-parentheses) */

enum doing { DOING_WORK, DOING_CALL, DOING_FLIGHT, DOING_NOTHING, DOING_UNRECORDED, DOING_RUNNABLE, DOINGS };

extern const char *const DOING_NAMES[DOINGS];

struct segment {
    struct span span;
    uint32_t kind; /* the function that it is put down to, or the call; NO_ID for the other doings */
    enum doing doing;
};

/* Visits the parts of a stretch in order. False when out of memory. */
bool path_visit(const struct path *path, const struct stretch *stretch,
                void (*visit)(void *context, const struct stretch *stretch, struct segment segment),
                void *context);

/* The path as users get it: neighbouring segments that are alike are one. */
struct lane_segment {
    struct segment segment;
    uint32_t lane;
    const char *message; /* what is in flight, or NULL */
};

/* False when out of memory. */
bool path_list(const struct path *path, void (*visit)(void *context, struct lane_segment segment),
               void *context);

/* What makes up the path. */
struct path_share {
    const char *name, *label; /* whole, and for display */
    int64_t path_ns;
    enum doing doing; /* DOING_WORK for any kind */
    bool of_step;
};
typedef VEC(struct path_share) path_share_vec;

/* The time of each doing that belongs to no kind, and after DOINGS that of each kind; they add up to the path.
 * For the caller to free; NULL when out of memory. */
int64_t *path_times(const struct path *path);
/* Those times, the largest first. What belongs to no kind is named in brackets. False when out of memory. */
bool path_shares(const struct trace *trace, const int64_t *times_ns, path_share_vec *shares);

#endif
