#include "view/timeline/axis.h"

#include <math.h>

struct axis axis_linear(struct span view, struct box box) {
    return (struct axis){1, {{view, box.x, box.width, false}}};
}

/* Each piece gets a column, and the rest is shared by length. */
static void share_columns(struct axis *axis, struct box box, int fold_px) {
    int spare = box.width, left = box.x, given = 0;
    int64_t open_ns = 0, passed_ns = 0;
    for (size_t i = 0; i < axis->count; i++) {
        spare -= axis->pieces[i].folded ? fold_px : 1;
        open_ns += axis->pieces[i].folded ? 0 : span_ns(axis->pieces[i].span);
    }
    for (struct axis_piece *piece = axis->pieces; piece < axis->pieces + axis->count; left += piece++->width) {
        passed_ns += piece->folded ? 0 : span_ns(piece->span);
        int due = (int)lround(spare * ((double)passed_ns / (double)open_ns));
        piece->left = left;
        piece->width = piece->folded ? fold_px : 1 + due - given;
        given = due;
    }
}

struct axis axis_folded(struct span view, struct box box, const struct idle_stretches *folds, int fold_px) {
    struct axis axis = {0};
    int64_t reached_ns = view.start_ns;
    int count = 0;
    for (size_t i = 0; i < folds->count; i++) {
        struct span fold = span_clip(folds->at[i], view);
        if (!span_ns(fold)) continue;
        if (fold.start_ns > reached_ns)
            axis.pieces[axis.count++] = (struct axis_piece){.span = {reached_ns, fold.start_ns}};
        axis.pieces[axis.count++] = (struct axis_piece){fold, .folded = true};
        reached_ns = fold.end_ns;
        count++;
    }
    if (reached_ns < view.end_ns)
        axis.pieces[axis.count++] = (struct axis_piece){.span = {reached_ns, view.end_ns}};
    if (!count || axis.count == (size_t)count || box.width < 4 * count) return axis_linear(view, box);
    share_columns(&axis, box, min_int(fold_px, box.width / 4 / count));
    return axis;
}

double axis_ns_per_px(const struct axis *axis) {
    double ns = 0, px = 0;
    for (const struct axis_piece *piece = axis->pieces; piece < axis->pieces + axis->count; piece++)
        if (!piece->folded) ns += (double)span_ns(piece->span), px += piece->width;
    return ns / fmax(px, 1);
}

struct box axis_box(const struct axis *axis, struct box box, struct span span, int beyond_px) {
    double low = box.x - beyond_px, high = box_right(box) + beyond_px;
    int left = (int)lround(fmax(low, fmin(axis_x(axis, span.start_ns), high)));
    int right = (int)lround(fmax(low, fmin(axis_x(axis, span.end_ns), high)));
    return (struct box){left, box.y, max_int(right - left, 1), box.height};
}
