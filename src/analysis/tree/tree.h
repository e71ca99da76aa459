/* tree.h - the call tree: time by the path of calls that led there. docs/analyses.md has the rules. */
#ifndef LANEVIEW_ANALYSIS_TREE_TREE_H
#define LANEVIEW_ANALYSIS_TREE_TREE_H

#include "base/dict.h"
#include "base/pattern.h"
#include "base/threads.h"
#include "model/profile.h"
#include "model/trace.h"

enum { TREE_ROOT, MAX_TREE_NODES = 1 << 23 };

struct tree_name {
    const char *name, *label;
    uint32_t kind; /* NO_ID for a profile's, or one that only the old run has */
};

struct tree_node {
    uint32_t parent, depth; /* a parent comes before its children; the root has a depth of 0, and no name */
    uint32_t name;
    uint32_t first_child, next_sibling; /* the largest first; NO_ID at the end */
    int64_t count, total_ns, self_ns;
    int64_t threads, min_ns, max_ns; /* that have it, and the least and the greatest of their totals */
    const char *max_thread;
    int64_t old_total_ns; /* after tree_set_against */
};

struct tree {
    bool inverted; /* the root's children are the innermost calls, and theirs the callers */
    bool compared;
    bool too_large; /* why it could not be made */
    VEC(struct tree_node) nodes;
    VEC(struct tree_name) names;
    struct dict name_ids, children, texts;
    uint32_t depth;
};

/* These are linear in the intervals of the range, or in the profile. They are false when out of memory, too
 * large or cancelled; free the tree either way. */
bool tree_of_trace(struct tree *tree, const struct trace *trace, struct span range, bool inverted,
                   const atomic_bool *cancel);
/* `threads` and `timers` choose by name, and may be NULL; so may `chart`, whose hidden lanes are left out. */
bool tree_of_profile(struct tree *tree, const struct profile *profile, const struct trace *chart,
                     const struct pattern *threads, const struct pattern *timers, bool inverted);
/* Notes the other tree's totals, path by path, and adds the paths that only it has. */
bool tree_set_against(struct tree *tree, const struct tree *old);
void tree_free(struct tree *tree);

static inline const struct tree_name *tree_name(const struct tree *tree, uint32_t node) {
    return &tree->names.at[tree->nodes.at[node].name];
}

/* The node after this one when each comes before its children, which are passed over unless `descends`. NO_ID
 * after the last below `top`. */
uint32_t tree_next(const struct tree *tree, uint32_t node, uint32_t top, bool descends);

#endif
