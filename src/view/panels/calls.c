#include "view/panels/calls.h"

#include <stdio.h>

#include "base/text.h"
#include "view/figures/flame.h"

enum {
    ROW_PX = 22,
    LOWEST_FLAME_ROW_PX = 14,
    TALLEST_FLAME_ROW_PX = 34,
    MOST_ROWS = 2000,
    LISTED_PARTS = 500,
    COLUMN_PX = 82,
    SPREAD_PX = 230,
    INDENT_PX = 12
};

const struct tree *calls_tree(const struct calls *calls) {
    const struct answer *answer = document_answer(calls->document, TOPIC_TREE);
    return answer && answer->serial == calls->serial ? &answer->tree : NULL;
}

static struct flame flame_of(const struct calls *calls) {
    return (struct flame){calls_tree(calls), document_palette(calls->document), calls->focus,
                          document_counts(calls->document)};
}

/* The focus, and what has a notable part of it. */
static void list_rows(struct calls *calls) {
    const struct tree *tree = calls_tree(calls);
    const struct tree_node *nodes = tree->nodes.at;
    int64_t least_ns = nodes[calls->focus].total_ns / LISTED_PARTS;
    calls->rows.count = 0;
    for (uint32_t id = calls->focus; id != NO_ID && calls->rows.count < MOST_ROWS;) {
        bool notable = nodes[id].total_ns >= least_ns;
        if (notable && !vec_push(&calls->rows, id)) break;
        id = notable ? tree_next(tree, id, calls->focus, true)
                     : tree_next(tree, nodes[id].parent, calls->focus, false);
    }
}

void calls_focus(struct calls *calls, uint32_t node) {
    if (!calls_tree(calls) || node >= calls_tree(calls)->nodes.count) return;
    calls->focus = node;
    calls->cursor = calls->first = 0;
    list_rows(calls);
    const struct tree *tree = calls_tree(calls);
    calls->path.count = 0;
    calls->path_inverted = tree->inverted;
    bool ok = true;
    for (; ok && node != TREE_ROOT; node = tree->nodes.at[node].parent)
        ok = vec_append(&calls->path, tree_name(tree, node)->name, strlen(tree_name(tree, node)->name) + 1);
    if (!ok) calls->path.count = 0;
}

/* In another range, or a run that has grown, the same call stays wide if it is there. */
static void find_focus_again(struct calls *calls) {
    const struct tree *tree = calls_tree(calls);
    uint32_t node = tree->inverted == calls->path_inverted ? TREE_ROOT : NO_ID;
    for (size_t end = calls->path.count, start; end && node != NO_ID; end = start) {
        for (start = end - 1; start && calls->path.at[start - 1];)
            start--;
        node = tree->nodes.at[node].first_child;
        while (node != NO_ID && strcmp(tree_name(tree, node)->name, calls->path.at + start))
            node = tree->nodes.at[node].next_sibling;
    }
    int cursor = calls->cursor, first = calls->first;
    calls_focus(calls, node == NO_ID ? TREE_ROOT : node);
    if (node == NO_ID || !calls->document->followed) return;
    calls->cursor = clamp_int(cursor, 0, (int)calls->rows.count - 1);
    calls->first = first;
}

void calls_move_cursor(struct calls *calls, int by) {
    calls->cursor = clamp_int(calls->cursor + by, 0, (int)calls->rows.count - 1);
    calls->first = clamp_int(calls->first, calls->cursor - max_int(calls->visible_rows, 1) + 1, calls->cursor);
}

uint32_t calls_chosen(const struct calls *calls) {
    return calls_tree(calls) && (size_t)calls->cursor < calls->rows.count ? calls->rows.at[calls->cursor]
                                                                          : NO_ID;
}

void calls_lay_out(struct calls *calls, struct box area, const struct draw_list *list) {
    const struct answer *answer = document_answer(calls->document, TOPIC_TREE);
    calls->area = area;
    area = box_inset(area, PX(14), PX(4));
    calls->heading = box_cut_top(&area, PX(28));
    if (answer && answer->serial != calls->serial) {
        calls->serial = answer->serial;
        find_focus_again(calls);
    }
    if (!answer) return;
    struct flame flame = flame_of(calls);
    int rows = flame_rows(&flame, area.width),
        room = max_int(area.height * 3 / 5, area.height - PX(ROW_PX) * ((int)calls->rows.count + 2));
    calls->flame_row_px = clamp_int(room / rows, PX(LOWEST_FLAME_ROW_PX), PX(TALLEST_FLAME_ROW_PX));
    calls->flame = box_cut_top(&area, min_int(rows * calls->flame_row_px, room));
    box_cut_top(&area, PX(8));
    calls->table = area;
    calls->visible_rows = area.height / PX(ROW_PX) - 1;
    calls->first = clamp_int(calls->first, 0, (int)calls->rows.count - calls->visible_rows);
}

void calls_free(struct calls *calls) {
    vec_free(&calls->rows);
    vec_free(&calls->path);
}

static const char *label_of(const struct tree *tree, uint32_t node) {
    return node == TREE_ROOT ? "all" : tree_name(tree, node)->label;
}

/* Of the node under the pointer, or else the chosen one. */
static void draw_heading(const struct calls *calls, const struct canvas *canvas, uint32_t id) {
    struct draw_list *list = canvas->list;
    const struct document *document = calls->document;
    const struct tree *tree = calls_tree(calls);
    const struct tree_node *node = &tree->nodes.at[id];
    struct box box = calls->heading;
    if (canvas->purpose == FOR_WINDOW && calls_chosen(calls) != TREE_ROOT) {
        const char *words = "Show its intervals (G)";
        struct box button = box_cut_right(&box, draw_measure(list, FONT_BODY, words) + PX(12));
        draw_text(list, button, FONT_BODY, ALIGN_RIGHT,
                  canvas_hotspot(canvas, button, ACTION_FOLLOW, 0) ? canvas->theme->text
                                                                   : canvas->theme->accent,
                  words);
    }
    char text[900];
    snprintf(text, sizeof text, "%s" DOT "%s of the %s", document_amount(document, node->total_ns).text,
             format_percent((double)node->total_ns / (double)max64(tree->nodes.at[TREE_ROOT].total_ns, 1)).text,
             span_exists(document->range) && !document->profile ? "range" : "run");
    if (tree->compared)
        text_append(text, sizeof text, DOT "was %s", document_amount(document, node->old_total_ns).text);
    if (node->threads > 1) text_append(text, sizeof text, DOT "most on %.300s", node->max_thread);
    box_cut_left(&box, draw_name(list, (struct box){box.x, box.y, box.width / 2, box.height}, FONT_BOLD,
                                 canvas->theme->text, label_of(tree, id)) +
                           PX(16));
    draw_text(list, box, FONT_BODY, ALIGN_LEFT, canvas->theme->dim, text);
}

/* A bar up to the mean of the threads that have the call, and a line from their least to their most. */
static void draw_spread(const struct calls *calls, const struct canvas *canvas, struct box box,
                        const struct tree_node *node) {
    struct draw_list *list = canvas->list;
    if (!box.width || !node->threads) return;
    struct label text = node->threads == 1
                            ? label_printf("one thread")
                            : label_printf("%s to %s", document_amount(calls->document, node->min_ns).text,
                                           document_amount(calls->document, node->max_ns).text);
    draw_text(list, box_cut_right(&box, PX(146)), FONT_SMALL, ALIGN_RIGHT, canvas->theme->dim, text.text);
    if (node->threads == 1 || !node->max_ns) return;
    box = box_inset(box, PX(10), PX(6));
    int least = (int)(box.width * (double)node->min_ns / (double)node->max_ns);
    draw_rect(
        list,
        (struct box){box.x, box.y,
                     (int)(box.width * (double)node->total_ns / (double)node->threads / (double)node->max_ns),
                     box.height},
        canvas->theme->neutral);
    draw_rect(list, (struct box){box.x + least, box_middle(box), box.width - least, 1}, canvas->theme->text);
    draw_rect(list, (struct box){box_right(box), box.y, 1, box.height}, canvas->theme->text);
}

enum { FIGURES = 4 };

/* An empty figure takes no column. Returns the room for the name. */
static struct box draw_figures(const struct canvas *canvas, struct box row, const struct label figures[FIGURES],
                               uint32_t colour) {
    struct draw_list *list = canvas->list;
    for (size_t i = FIGURES; i-- > 0;)
        if (*figures[i].text && (!i || row.width > PX(220)))
            draw_text(list, box_cut_right(&row, PX(COLUMN_PX)), FONT_SMALL, ALIGN_RIGHT,
                      i ? canvas->theme->dim : colour, figures[i].text);
    return row;
}

static void draw_row(const struct calls *calls, const struct canvas *canvas, struct box row, uint32_t id) {
    struct draw_list *list = canvas->list;
    struct flame flame = flame_of(calls);
    if (!flame.tree) return;
    const struct tree_node *node = &flame.tree->nodes.at[id];
    draw_spread(calls, canvas, box_cut_right(&row, row.width > PX(760) ? PX(SPREAD_PX) : 0), node);
    struct label figures[FIGURES] = {document_amount(calls->document, node->total_ns),
                                     {""},
                                     id == TREE_ROOT ? label_printf(" ") : format_count(node->count),
                                     {""}};
    if (!flame.tree->inverted) figures[1] = document_amount(calls->document, node->self_ns);
    if (flame.tree->compared)
        figures[3] = (flame.counts ? format_count : format_change)(node->total_ns - node->old_total_ns);
    row = draw_figures(canvas, row, figures, canvas->theme->text);
    box_cut_left(&row, min_int(PX(INDENT_PX) * (int)(node->depth - flame.tree->nodes.at[calls->focus].depth),
                               row.width / 2));
    struct box swatch = box_cut_left(&row, PX(18));
    draw_rect(list, (struct box){swatch.x, box_middle(swatch) - PX(5), PX(10), PX(10)},
              flame_colour(&flame, canvas->theme, id));
    draw_name(list, row, FONT_SMALL, canvas->theme->text, label_of(flame.tree, id));
}

static void draw_table(const struct calls *calls, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct tree *tree = calls_tree(calls);
    struct box area = calls->table, head = box_cut_top(&area, PX(ROW_PX));
    draw_text(list, box_cut_right(&head, head.width > PX(760) ? PX(SPREAD_PX) : 0), FONT_SMALL, ALIGN_RIGHT,
              canvas->theme->dim, "spread over threads");
    const struct label titles[FIGURES] = {label_printf(tree->inverted ? "self" : "total"),
                                          label_printf("%s", tree->inverted ? "" : "self"),
                                          {"count"},
                                          label_printf("%s", tree->compared ? "change" : "")};
    draw_text(list, draw_figures(canvas, head, titles, canvas->theme->dim), FONT_SMALL, ALIGN_LEFT,
              canvas->theme->dim, tree->inverted ? "calls, with their callers below" : "calls");
    for (int i = calls->first; i < (int)calls->rows.count && area.height >= PX(ROW_PX); i++) {
        struct box row = box_cut_top(&area, PX(ROW_PX));
        if (canvas_hotspot(canvas, row, ACTION_CLICK_CALL, calls->rows.at[i]) || i == calls->cursor)
            draw_rect(list, box_inset(row, -PX(6), 0), canvas->theme->raised);
        draw_row(calls, canvas, row, calls->rows.at[i]);
    }
}

void calls_draw(const struct calls *calls, const struct canvas *canvas) {
    struct flame flame = flame_of(calls);
    if (!flame.tree) {
        bool failed = questions_current(&calls->document->questions, TOPIC_TREE);
        draw_text(canvas->list, calls->heading, FONT_BODY, ALIGN_LEFT, canvas->theme->dim,
                  failed ? "The tree is too large; select a range, or hide some lanes." : "Working it out…");
        return;
    }
    uint32_t hovered = flame_draw(&flame, canvas, calls->flame, calls->flame_row_px),
             chosen = calls_chosen(calls);
    draw_heading(calls, canvas, hovered != NO_ID ? hovered : chosen != NO_ID ? chosen : TREE_ROOT);
    draw_table(calls, canvas);
}

bool calls_highlight(const struct calls *calls, uint32_t node, struct document *document) {
    const struct tree *tree = calls_tree(calls);
    struct search *search = &document->highlight.search;
    if (node == NO_ID || node == TREE_ROOT) return false;
    uint32_t own = node;
    while (tree->inverted && tree->nodes.at[own].depth > 1)
        own = tree->nodes.at[own].parent;
    uint32_t kind = document_kind_named(document, tree_name(tree, own)->name);
    if (kind == NO_ID) return false;
    document_highlight(document, "", kind);
    if (document->profile || document->shown != document->source ||
        !vec_extend(&search->callers, tree->nodes.at[node].depth - 1))
        return true;
    search->rooted = !tree->inverted;
    for (size_t i = 0, count = search->callers.count; i < count; i++, node = tree->nodes.at[node].parent)
        search->callers.at[tree->inverted ? count - 1 - i : i] =
            tree_name(tree, tree->inverted ? node : tree->nodes.at[node].parent)->kind;
    return true;
}
