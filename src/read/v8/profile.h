/* profile.h - V8's sampled profile: a tree of nodes, and samples that each name one. It comes as a file of its
 * own, or in parts within a Chrome trace. */
#ifndef LANEVIEW_READ_V8_PROFILE_H
#define LANEVIEW_READ_V8_PROFILE_H

#include "base/sort.h"
#include "builder/builder.h"

struct v8_node {
    uint32_t parent; /* 1 + its index, or 0 */
    uint32_t kind;   /* 1 + its id; or 0 for the root, for idling, and for one that was never defined */
    uint32_t frame;  /* 1 + its stack, or 0 */
    uint32_t depth;
    bool defined, placed;
};

/* Zero it, and set the builder and the time at which the profile began. */
struct v8_profile {
    struct builder *builder;
    int64_t time_ns;
    struct dict ids;
    VEC(struct v8_node) nodes;
    timed_index_vec samples; /* with their nodes */
    int64_t lost;
};

/* These take JSON arrays in padded text, which may be cut short, or NULL. */
void v8_add_nodes(struct v8_profile *profile, const char *nodes);
void v8_add_samples(struct v8_profile *profile, const char *ids, const char *deltas);

/* Gives the lane, whose schema must suit a pairer, the samples and their bars, and frees the profile. A lane
 * that is `alone` has nothing else to say what the engine does outside JavaScript. Returns how many samples
 * were lost; all are, if the lane is NO_ID. */
int64_t v8_finish(struct v8_profile *profile, uint32_t lane, bool alone);
void v8_warn_of_lost(struct builder *builder, const char *file, int64_t lost);

#endif
