#include "view/figures/flame.h"

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "view/figures/heading.h"
#include <stdio.h>

enum { MOST_CALLERS = 3, TALLEST_ROW_PX = 64, NAMED_ROW_PX = 13 };

/* Calls `visit` for each node from the focus down that is at least half a pixel wide. */
struct layout_walk {
    const struct tree *tree;
    double px_per_ns;
    void (*visit)(void *context, uint32_t node, int row, double left, double right);
    void *context;
};

static void walk(const struct layout_walk *walking, uint32_t id, int row, double left) {
    const struct tree_node *nodes = walking->tree->nodes.at;
    walking->visit(walking->context, id, row, left, left + (double)nodes[id].total_ns * walking->px_per_ns);
    for (id = nodes[id].first_child;
         id != NO_ID && row <= MAX_ROWS && (double)nodes[id].total_ns * walking->px_per_ns >= 0.5;
         id = nodes[id].next_sibling) {
        walk(walking, id, row + 1, left);
        left += (double)nodes[id].total_ns * walking->px_per_ns;
    }
}

static int caller_rows(const struct flame *flame) {
    return min_int((int)flame->tree->nodes.at[flame->focus].depth, MOST_CALLERS);
}

static double scale_of(const struct flame *flame, int width) {
    return width / (double)max64(flame->tree->nodes.at[flame->focus].total_ns, 1);
}

static void note_row(void *context, uint32_t node, int row, double left, double right) {
    (void)node, (void)left, (void)right;
    *(int *)context = max_int(*(int *)context, row + 1);
}

int flame_rows(const struct flame *flame, int width) {
    int rows = 0;
    walk(&(struct layout_walk){flame->tree, scale_of(flame, width), note_row, &rows}, flame->focus,
         caller_rows(flame), 0);
    return rows;
}

uint32_t flame_colour(const struct flame *flame, const struct theme *theme, uint32_t node) {
    const struct tree_node *own = &flame->tree->nodes.at[node];
    if (flame->tree->compared)
        return colour_of_change(theme, 2 * (double)(own->total_ns - own->old_total_ns) /
                                           (double)max64(max64(own->total_ns, own->old_total_ns), 1));
    return node == TREE_ROOT ? theme->neutral
                             : palette_colour(flame->palette, tree_name(flame->tree, node)->name);
}

struct drawing {
    const struct flame *flame;
    const struct canvas *canvas;
    struct box box;
    int row_px;
    uint32_t hovered;
};

static void draw_node(void *context, uint32_t id, int row, double left, double right) {
    struct drawing *drawing = context;
    const struct flame *flame = drawing->flame;
    const struct theme *theme = drawing->canvas->theme;
    const struct tree_node *node = &flame->tree->nodes.at[id];
    struct draw_list *list = drawing->canvas->list;
    struct box bar = {drawing->box.x + (int)(left + 0.5), drawing->box.y + row * drawing->row_px,
                      (int)(right + 0.5) - (int)(left + 0.5), drawing->row_px};
    if (box_bottom(bar) > box_bottom(drawing->box) || bar.width < 1) return;
    uint32_t colour = flame_colour(flame, theme, id);
    if (row < caller_rows(flame)) colour = colour_mix(theme->chart, colour, 0.4F);
    if (canvas_hotspot(drawing->canvas, bar, ACTION_CLICK_CALL, id)) {
        drawing->hovered = id;
        colour = colour_mix(colour, theme->text, 0.3F);
    }
    bar.width -= bar.width > 2;
    bar.height -= bar.height > 3;
    draw_rect(list, bar, colour);
    bar = box_inset(bar, PX(4), 0);
    if (bar.height < PX(NAMED_ROW_PX) || bar.width < PX(20)) return;
    box_cut_left(&bar, draw_name(list, bar, FONT_SMALL, colour_of_ink(colour),
                                 id == TREE_ROOT ? "all" : tree_name(flame->tree, id)->label) +
                           PX(12));
    struct label amount =
        flame->counts ? format_amount((double)node->total_ns) : format_duration(node->total_ns);
    if (flame->tree->compared && !flame->counts)
        text_append(amount.text, sizeof amount.text, " (%s)",
                    format_change(node->total_ns - node->old_total_ns).text);
    if (draw_measure(list, FONT_SMALL, amount.text) <= bar.width)
        draw_name(list, bar, FONT_SMALL, colour_mix(colour, colour_of_ink(colour), 0.7F), amount.text);
}

uint32_t flame_draw(const struct flame *flame, const struct canvas *canvas, struct box box, int row_px) {
    struct drawing drawing = {flame, canvas, box, row_px, NO_ID};
    uint32_t caller = flame->focus;
    for (int row = caller_rows(flame); row-- > 0;)
        draw_node(&drawing, caller = row ? flame->tree->nodes.at[caller].parent : TREE_ROOT, row, 0, box.width);
    walk(&(struct layout_walk){flame->tree, scale_of(flame, box.width), draw_node, &drawing}, flame->focus,
         caller_rows(flame), 0);
    return drawing.hovered;
}

void chart_flame(struct draw_list *list, const struct theme *theme, const char *title, const struct tree *tree,
                 bool counts) {
    struct palette palette = {0};
    for (uint32_t id = TREE_ROOT; id != NO_ID; id = tree_next(tree, id, TREE_ROOT, true))
        if (id != TREE_ROOT && tree->nodes.at[id].total_ns > tree->nodes.at[TREE_ROOT].total_ns / 20)
            palette_add(&palette, tree_name(tree, id)->name, false);
    struct flame flame = {tree, &palette, TREE_ROOT, counts};
    char words[200];
    snprintf(words, sizeof words, "%s, summed over the threads%s",
             tree->inverted ? "self time, with the callers below" : "total time, with the calls below",
             tree->compared ? DOT "red takes longer than in the old run, blue less" : "");
    struct box box = box_inset(draw_heading(list, theme, title, words), PX(14), PX(10));
    flame_draw(&flame, &(struct canvas){.list = list, .theme = theme, .purpose = FOR_FIGURE}, box,
               clamp_int(box.height / flame_rows(&flame, box.width), 1, PX(TALLEST_ROW_PX)));
}
