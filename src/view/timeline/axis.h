/* axis.h - from a time to a column of pixels and back. It is linear, except that each folded stretch takes a
 * few columns. */
#ifndef LANEVIEW_VIEW_TIMELINE_AXIS_H
#define LANEVIEW_VIEW_TIMELINE_AXIS_H

#include "analysis/totals/idle.h"
#include "draw/list.h"

struct axis_piece {
    struct span span;
    int left, width;
    bool folded;
};

struct axis {
    size_t count; /* at least one */
    struct axis_piece pieces[2 * MOST_IDLE_STRETCHES + 1];
};

struct axis axis_linear(struct span view, struct box box);
/* A view that lies within a fold is linear. */
struct axis axis_folded(struct span view, struct box box, const struct idle_stretches *folds, int fold_px);

/* A piece's start is subtracted as an integer, so these stay exact far from time zero. Outside the view they go
 * on as in the nearest piece. */
static inline double axis_x(const struct axis *axis, int64_t time_ns) {
    const struct axis_piece *piece = axis->pieces;
    while (piece + 1 < axis->pieces + axis->count && time_ns >= piece->span.end_ns)
        piece++;
    return piece->left + (double)(time_ns - piece->span.start_ns) * piece->width / (double)span_ns(piece->span);
}

static inline int64_t axis_time(const struct axis *axis, double x) {
    const struct axis_piece *piece = axis->pieces;
    while (piece + 1 < axis->pieces + axis->count && x >= piece->left + piece->width)
        piece++;
    double offset_ns = (x - piece->left) * (double)span_ns(piece->span) / max_int(piece->width, 1),
           limit_ns = 0x1p61;
    return piece->span.start_ns + (int64_t)(offset_ns < -limit_ns  ? -limit_ns
                                            : offset_ns > limit_ns ? limit_ns
                                                                   : offset_ns);
}

/* The time of the column that begins at x: at least a nanosecond. */
static inline struct span axis_column(const struct axis *axis, int x) {
    int64_t start_ns = axis_time(axis, x);
    return (struct span){start_ns, max64(axis_time(axis, x + 1), start_ns + 1)};
}

/* Of the time that is not folded. */
double axis_ns_per_px(const struct axis *axis);

/* The part of the box that the span takes: at least a pixel wide, and at most `beyond_px` outside it. */
struct box axis_box(const struct axis *axis, struct box box, struct span span, int beyond_px);

#endif
