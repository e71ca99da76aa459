/* growing.h - how a tree is made: thread by thread, always from the top down. */
#ifndef LANEVIEW_ANALYSIS_TREE_GROWING_H
#define LANEVIEW_ANALYSIS_TREE_GROWING_H

#include "analysis/tree/tree.h"

/* What the present thread has of a node. */
struct own_share {
    int64_t count, self_ns, total_ns;
    bool touched;
};

struct shares {
    VEC(struct own_share) of_node;
    id_vec touched;
};

struct growing {
    struct tree *tree;
    struct tree calls; /* from the top down, where the tree is inverted */
    id_vec inversions; /* for each node of that: 0, or the tree's node for its whole path */
    struct shares own, inverted;
    bool failed;
};

void growing_begin(struct growing *growing, struct tree *tree, bool inverted);
/* Sorts the tree, and frees the rest. */
bool growing_end(struct growing *growing);

/* The id of the name in the tree, which keeps copies. NO_ID when out of memory, as for the next. */
uint32_t growing_name(struct growing *growing, const char *name, const char *label, uint32_t kind);
/* The call of that name within the parent. */
uint32_t growing_call(struct growing *growing, uint32_t parent, uint32_t name);

void growing_add(struct growing *growing, uint32_t call, int64_t count, int64_t self_ns);
void growing_end_thread(struct growing *growing, const char *title);

#endif
