#include "analysis/tree/growing.h"

static uint32_t name_in(struct tree *tree, struct tree_name given) {
    struct tree_name *name = dict_value(&tree->name_ids, &tree->names, given.name, strlen(given.name));
    if (!name) return NO_ID;
    uint32_t id = (uint32_t)(name - tree->names.at);
    if (!name->name) {
        name->name = dict_key(&tree->name_ids, id);
        name->label = strcmp(given.label, given.name) ? dict_keep(&tree->texts, given.label) : name->name;
        name->kind = given.kind;
    }
    return name->label ? id : NO_ID;
}

/* The root has a key too, so that the dict's ids are the nodes'. */
static uint32_t child_in(struct tree *tree, uint32_t parent, uint32_t name) {
    uint32_t key[] = {parent, name};
    size_t before = tree->nodes.count;
    tree->too_large |= before == MAX_TREE_NODES;
    struct tree_node *node =
        tree->too_large ? NULL : dict_value(&tree->children, &tree->nodes, key, sizeof key);
    if (!node) return NO_ID;
    if (tree->nodes.count > before)
        *node = (struct tree_node){
            .parent = parent, .depth = before ? tree->nodes.at[parent].depth + 1 : 0, .name = name};
    return (uint32_t)(node - tree->nodes.at);
}

void growing_begin(struct growing *growing, struct tree *tree, bool inverted) {
    *tree = (struct tree){.inverted = inverted};
    *growing = (struct growing){.tree = tree};
    growing->failed = child_in(tree, NO_ID, NO_ID) == NO_ID || child_in(&growing->calls, NO_ID, NO_ID) == NO_ID;
}

static uint32_t checked(struct growing *growing, uint32_t id) {
    growing->failed |= id == NO_ID;
    return id;
}

uint32_t growing_name(struct growing *growing, const char *name, const char *label, uint32_t kind) {
    return checked(growing, name_in(growing->tree, (struct tree_name){name, label, kind}));
}

uint32_t growing_call(struct growing *growing, uint32_t parent, uint32_t name) {
    return growing->failed
               ? NO_ID
               : checked(growing,
                         child_in(growing->tree->inverted ? &growing->calls : growing->tree, parent, name));
}

/* NULL when out of memory. */
static struct own_share *touch(struct shares *shares, uint32_t node) {
    if (!vec_extend(&shares->of_node, (size_t)node + 1)) return NULL;
    struct own_share *share = &shares->of_node.at[node];
    return share->touched || (share->touched = vec_push(&shares->touched, node)) ? share : NULL;
}

static bool add_share(struct shares *shares, uint32_t node, int64_t count, int64_t self_ns) {
    struct own_share *share = node == NO_ID ? NULL : touch(shares, node);
    if (!share) return false;
    share->count = sum64(share->count, count);
    share->self_ns = sum64(share->self_ns, self_ns);
    return true;
}

void growing_add(struct growing *growing, uint32_t call, int64_t count, int64_t self_ns) {
    growing->failed |= !add_share(&growing->own, call, count, self_ns);
}

static uint32_t inversion_of(struct growing *growing, uint32_t call) {
    if (!vec_extend(&growing->inversions, (size_t)call + 1)) return NO_ID;
    if (growing->inversions.at[call]) return growing->inversions.at[call];
    uint32_t node = TREE_ROOT;
    for (uint32_t at = call; at != TREE_ROOT && node != NO_ID; at = growing->calls.nodes.at[at].parent)
        node = child_in(growing->tree, node, growing->calls.nodes.at[at].name);
    return growing->inversions.at[call] = node;
}

static int compare_descending(const void *a, const void *b) {
    return compare64(*(const uint32_t *)b, *(const uint32_t *)a);
}

/* Hands the thread's shares up from children to parents, and adds them to the tree. */
static bool add_thread(struct tree *tree, struct shares *shares, const char *title) {
    for (size_t i = 0; i < shares->touched.count; i++)
        if (shares->touched.at[i] != TREE_ROOT && !touch(shares, tree->nodes.at[shares->touched.at[i]].parent))
            return false;
    vec_sort(&shares->touched, compare_descending);
    vec_each (id, &shares->touched) {
        struct tree_node *node = &tree->nodes.at[*id];
        struct own_share own = shares->of_node.at[*id];
        shares->of_node.at[*id] = (struct own_share){0};
        own.total_ns = sum64(own.total_ns, own.self_ns);
        if (*id != TREE_ROOT) {
            struct own_share *parent = &shares->of_node.at[node->parent];
            parent->total_ns = sum64(parent->total_ns, own.total_ns);
            if (tree->inverted) parent->count = sum64(parent->count, own.count);
        }
        if (tree->inverted) own.self_ns = node->depth == 1 ? own.total_ns : 0;
        node->count = sum64(node->count, own.count);
        node->self_ns = sum64(node->self_ns, own.self_ns);
        node->total_ns = sum64(node->total_ns, own.total_ns);
        node->min_ns = node->threads ? min64(node->min_ns, own.total_ns) : own.total_ns;
        if (!node->threads++ || own.total_ns > node->max_ns) {
            node->max_ns = own.total_ns;
            node->max_thread = title;
        }
    }
    shares->touched.count = 0;
    return true;
}

void growing_end_thread(struct growing *growing, const char *title) {
    struct tree *tree = growing->tree;
    if (growing->failed) return;
    if (tree->inverted) {
        vec_each (call, &growing->own.touched) {
            struct own_share *own = &growing->own.of_node.at[*call];
            growing->failed = growing->failed || !add_share(&growing->inverted, inversion_of(growing, *call),
                                                            own->count, own->self_ns);
            *own = (struct own_share){0};
        }
        growing->own.touched.count = 0;
    }
    growing->failed = growing->failed || !(title = dict_keep(&tree->texts, title)) ||
                      !add_thread(tree, tree->inverted ? &growing->inverted : &growing->own, title);
}

static int compare_nodes(const void *a, const void *b, void *context) {
    const struct tree *tree = context;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    int order = compare64(tree->nodes.at[i].total_ns, tree->nodes.at[j].total_ns);
    return order ? order : strcmp(tree_name(tree, j)->name, tree_name(tree, i)->name);
}

/* Each node is put in front of its siblings, the smallest first. */
static bool link_nodes(struct tree *tree) {
    uint32_t *order = allocate(tree->nodes.count, sizeof *order);
    if (!order) return false;
    for (uint32_t id = 0; id < tree->nodes.count; id++) {
        order[id] = id;
        tree->nodes.at[id].first_child = tree->nodes.at[id].next_sibling = NO_ID;
        if (tree->nodes.at[id].depth > tree->depth) tree->depth = tree->nodes.at[id].depth;
    }
    qsort_r(order + 1, tree->nodes.count - 1, sizeof *order, compare_nodes, tree);
    for (size_t i = 1; i < tree->nodes.count; i++) {
        struct tree_node *node = &tree->nodes.at[order[i]], *parent = &tree->nodes.at[node->parent];
        node->next_sibling = parent->first_child;
        parent->first_child = order[i];
    }
    free(order);
    return true;
}

bool growing_end(struct growing *growing) {
    growing->tree->too_large |= growing->calls.too_large;
    tree_free(&growing->calls);
    vec_free(&growing->inversions);
    vec_free(&growing->own.of_node);
    vec_free(&growing->own.touched);
    vec_free(&growing->inverted.of_node);
    vec_free(&growing->inverted.touched);
    return !growing->failed && link_nodes(growing->tree);
}

bool tree_set_against(struct tree *tree, const struct tree *old) {
    uint32_t *same = allocate(old->nodes.count, sizeof *same);
    bool ok = tree->compared = same;
    for (uint32_t id = 0; ok && id < old->nodes.count; id++) {
        if (id != TREE_ROOT) {
            uint32_t name =
                name_in(tree, (struct tree_name){tree_name(old, id)->name, tree_name(old, id)->label, NO_ID});
            same[id] = name == NO_ID ? NO_ID : child_in(tree, same[old->nodes.at[id].parent], name);
        }
        if ((ok = same[id] != NO_ID)) tree->nodes.at[same[id]].old_total_ns = old->nodes.at[id].total_ns;
    }
    free(same);
    return ok && link_nodes(tree);
}

void tree_free(struct tree *tree) {
    vec_free(&tree->nodes);
    vec_free(&tree->names);
    dict_free(&tree->name_ids);
    dict_free(&tree->children);
    dict_free(&tree->texts);
}

uint32_t tree_next(const struct tree *tree, uint32_t node, uint32_t top, bool descends) {
    const struct tree_node *nodes = tree->nodes.at;
    if (descends && nodes[node].first_child != NO_ID) return nodes[node].first_child;
    while (node != top && nodes[node].next_sibling == NO_ID)
        node = nodes[node].parent;
    return node == top ? NO_ID : nodes[node].next_sibling;
}
