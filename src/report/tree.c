/* tree.c - the call tree as a table, and as folded stacks. */
#include "base/text.h"
#include "report/reports.h"

enum { SHOWN_PARTS = 500, MOST_INDENTS = 20 }; /* people are not shown less than that part of the whole */

static void write_node(struct report *report, const struct trace *trace, const struct tree *tree, uint32_t id,
                       const text_vec *path, bool counts) {
    const struct tree_node *node = &tree->nodes.at[id];
    struct value (*amount)(int64_t) = counts ? v_count : v_duration;
    static const struct kind NO_KIND = {NULL};
    const struct kind *kind =
        tree_name(tree, id)->kind == NO_ID ? &NO_KIND : &trace->kinds.at[tree_name(tree, id)->kind];
    char name[2 * MOST_INDENTS + 300 + sizeof(struct label)] = "";
    if (report_for_people(report))
        snprintf(name, sizeof name, "%*s%s%.250s%s%s", 2 * min_int((int)node->depth - 1, MOST_INDENTS), "",
                 node->depth > MOST_INDENTS + 1 ? label_printf("%u: ", node->depth).text : "",
                 tree_name(tree, id)->label, kind->file ? "  " : "", kind->file ? kind_place(kind).text : "");
    REPORT_ROW(report, v_texts(path), v_only_if(!kind_is_sampled(kind), v_count(node->count)),
               amount(node->total_ns), amount(node->self_ns),
               v_percent((double)node->total_ns / (double)tree->nodes.at[TREE_ROOT].total_ns, 1),
               v_count(node->threads), amount(node->min_ns), amount(node->total_ns / max64(node->threads, 1)),
               amount(node->max_ns), v_text(node->max_thread), amount(node->old_total_ns),
               (counts ? v_count : v_change)(node->total_ns - node->old_total_ns), v_text(name),
               v_text(kind->file), v_if(kind->line, v_number(kind->line)));
}

void report_tree(struct report *report, const struct about *about, const struct trace *trace,
                 const struct tree *tree, bool counts) {
    const struct field fields[] = {{"path", NULL},
                                   {"count", "count"},
                                   {"total_ns", tree->inverted ? "self" : "total"},
                                   {"self_ns", tree->inverted ? NULL : "self"},
                                   {"share", "share"},
                                   {"threads", "threads"},
                                   {"min_thread_ns", "least"},
                                   {"mean_thread_ns", NULL},
                                   {"max_thread_ns", "most"},
                                   {"max_thread", NULL},
                                   {tree->compared ? "old_total_ns" : NULL, NULL},
                                   {tree->compared ? "change_ns" : NULL, tree->compared ? "change" : NULL},
                                   {NULL, tree->inverted ? "call, and its callers" : "call"},
                                   {"file", NULL},
                                   {"line", NULL}};
    const struct tree_node *root = &tree->nodes.at[TREE_ROOT];
    int64_t least_ns =
        report_for_people(report) ? max64(max64(root->total_ns, root->old_total_ns) / SHOWN_PARTS, 1) : 0;
    size_t shown = 0;
    text_vec path = {0};
    report_say(report, "%s: %s on %s thread%s", about->title,
               (counts ? format_count : format_duration)(root->total_ns).text, format_count(root->threads).text,
               plural(root->threads));
    report_value(report, "total_ns", NULL, v_duration(root->total_ns));
    report_value(report, "inverted", NULL, v_flag(tree->inverted));
    REPORT_TABLE(report, "nodes", "", fields);
    for (uint32_t id = root->first_child; id != NO_ID && !report->failed && !ferror(report->out);) {
        const struct tree_node *node = &tree->nodes.at[id];
        bool large = max64(node->total_ns, node->old_total_ns) >= least_ns;
        path.count = min_size(path.count, node->depth - 1);
        report->failed |= !vec_push(&path, tree_name(tree, id)->name);
        if (large && !report->failed) write_node(report, trace, tree, id, &path, counts);
        shown += large;
        id = tree_next(tree, id, TREE_ROOT, large);
    }
    report_table_end(report);
    if (shown + 1 < tree->nodes.count)
        report_say(report, "Paths with less than 0.2%% of the time: %s. --json and --csv have all.",
                   format_count((int64_t)(tree->nodes.count - shown - 1)).text);
    vec_free(&path);
}

/* That format has no way to quote its separator. */
static bool add_frame(char_vec *stack, const char *name) {
    bool ok = vec_append(stack, ";", stack->count ? 1 : 0);
    while (ok && *name) {
        char bytes[4];
        uint32_t character = text_next_visible(&name);
        size_t size = text_encode(character == ';' ? ',' : character, bytes);
        ok = vec_append(stack, bytes, size);
    }
    return ok;
}

bool write_folded(FILE *out, const struct tree *tree) {
    char_vec stack = {0};
    size_t *sizes = allocate((size_t)tree->depth + 1, sizeof *sizes);
    bool ok = sizes;
    for (uint32_t id = tree_next(tree, TREE_ROOT, TREE_ROOT, true); ok && id != NO_ID;
         id = tree_next(tree, id, TREE_ROOT, true)) {
        const struct tree_node *node = &tree->nodes.at[id];
        stack.count = sizes[node->depth - 1];
        ok = add_frame(&stack, tree_name(tree, id)->name);
        sizes[node->depth] = stack.count;
        int64_t own_ns = node->total_ns;
        for (uint32_t child = node->first_child; child != NO_ID; child = tree->nodes.at[child].next_sibling)
            own_ns -= min64(tree->nodes.at[child].total_ns, own_ns);
        if (ok && own_ns)
            fprintf(out, "%.*s %lld\n", (int)stack.count, stack.count ? stack.at : "", (long long)own_ns);
    }
    vec_free(&stack);
    free(sizes);
    return ok;
}
