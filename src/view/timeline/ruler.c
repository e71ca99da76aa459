#include "view/timeline/ruler.h"

static struct label tick_label(const struct timeline *timeline, int64_t time_ns, int64_t step_ns) {
    const int64_t second_ns = 1000000000;
    int64_t size_ns = max64(llabs(timeline->viewport.span.start_ns), llabs(timeline->viewport.span.end_ns));
    if (document_counts(timeline->document))
        return product64(step_ns, 100) > size_ns ? format_amount((double)time_ns) : format_count(time_ns);
    return format_time(time_ns, size_ns < 10 * second_ns ? min64(size_ns, second_ns - 1) : size_ns, step_ns);
}

/* Where a fold's length is written: above it, and of no width if that would touch the one before. */
static struct box fold_label(const struct timeline *timeline, const struct draw_list *list,
                             const struct axis_piece *fold, int free_x, struct label *label) {
    struct box ruler = timeline->layout.ruler;
    *label = label_printf("%s folded", format_rounded(span_ns(fold->span)).text);
    int width = draw_measure(list, FONT_SMALL, label->text),
        x = clamp_int(fold->left + (fold->width - width) / 2, ruler.x, box_right(ruler) - width);
    return (struct box){x, ruler.y, x < free_x ? 0 : width, ruler.height};
}

struct taken_room {
    size_t count;
    struct box boxes[MOST_IDLE_STRETCHES];
};

static void draw_fold_labels(const struct timeline *timeline, const struct canvas *canvas,
                             struct taken_room *taken) {
    struct draw_list *list = canvas->list;
    const struct axis *axis = &timeline->layout.axis;
    for (const struct axis_piece *piece = axis->pieces; piece < axis->pieces + axis->count; piece++) {
        struct label label;
        if (!piece->folded) continue;
        struct box box = fold_label(timeline, list, piece,
                                    taken->count ? box_right(taken->boxes[taken->count - 1]) : 0, &label);
        draw_text(list, box, FONT_SMALL, ALIGN_CENTRE, canvas->theme->accent, label.text);
        if (box.width) taken->boxes[taken->count++] = box_inset(box, -PX(8), 0);
    }
}

static void draw_tick(const struct timeline *timeline, const struct canvas *canvas, int64_t time_ns,
                      int64_t step_ns, const struct taken_room *taken) {
    struct draw_list *list = canvas->list;
    struct box ruler = timeline->layout.ruler, chart = timeline->layout.chart;
    struct label label = tick_label(timeline, time_ns, step_ns);
    int x = (int)axis_x(&timeline->layout.axis, time_ns), width = draw_measure(list, FONT_SMALL, label.text),
        bottom = min_int(box_bottom(chart), chart.y + (int)timeline->layout.content_px);
    draw_rect(list, (struct box){x, box_bottom(ruler) - PX(3), 1, bottom - box_bottom(ruler) + PX(3)},
              canvas->theme->grid);
    bool fits = x + width / 2 <= box_right(ruler) + PX(10);
    for (size_t i = 0; i < taken->count; i++)
        fits &= x + width / 2 < taken->boxes[i].x || x - width / 2 > box_right(taken->boxes[i]);
    if (fits)
        draw_text(list, (struct box){x - width / 2, ruler.y, width, ruler.height}, FONT_SMALL, ALIGN_CENTRE,
                  canvas->theme->dim, label.text);
}

void ruler_draw(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct axis *axis = &timeline->layout.axis;
    struct box chart = timeline->layout.chart;
    struct span span = timeline->viewport.span;
    if (!chart.width) return;
    double ns_per_px = axis_ns_per_px(axis);
    int64_t step_ns = round_step((int64_t)(ns_per_px * min_int(PX(80), chart.width)) + 1);
    while (step_ns < span_ns(span) &&
           (double)step_ns / ns_per_px <
               draw_measure(list, FONT_SMALL, tick_label(timeline, span.end_ns, step_ns).text) + PX(28))
        step_ns = round_step(step_ns + 1);
    struct taken_room taken = {0};
    draw_fold_labels(timeline, canvas, &taken);
    for (const struct axis_piece *piece = axis->pieces; piece < axis->pieces + axis->count; piece++)
        for (int64_t time_ns = (max64(piece->span.start_ns, 0) + step_ns - 1) / step_ns * step_ns;
             !piece->folded && time_ns <= piece->span.end_ns; time_ns = sum64(time_ns, step_ns))
            draw_tick(timeline, canvas, time_ns, step_ns, &taken);
    draw_rect(list, (struct box){0, chart.y - 1, box_right(chart), 1}, canvas->theme->rule);
}

/* A band with a zigzag, as at a break in any chart's axis. */
void ruler_draw_folds(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct layout *layout = &timeline->layout;
    for (const struct axis_piece *fold = layout->axis.pieces; fold < layout->axis.pieces + layout->axis.count;
         fold++) {
        if (!fold->folded) continue;
        struct box band = {fold->left, box_bottom(layout->ruler), fold->width,
                           box_bottom(layout->chart) - box_bottom(layout->ruler)};
        draw_rect(list, band,
                  canvas_hotspot(canvas, band, ACTION_FOLD_IDLE, 0) ? canvas->theme->rule
                                                                    : canvas->theme->raised);
        float middle = (float)band.x + (float)band.width / 2, reach = (float)band.width / 4;
        for (int y = band.y; y + PX(8) <= box_bottom(band); y += PX(8), reach = -reach)
            draw_line(list, (struct point){middle - reach, (float)y},
                      (struct point){middle + reach, (float)(y + PX(8))}, canvas->theme->accent);
    }
}

void ruler_draw_ends(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box chart = timeline->layout.chart;
    int64_t ends_ns[] = {0, timeline_trace(timeline)->extent_ns};
    int bottom = min_int(box_bottom(chart), chart.y + (int)timeline->layout.content_px);
    for (size_t i = 0; i < COUNT_OF(ends_ns); i++) {
        double x = axis_x(&timeline->layout.axis, ends_ns[i]) + (i ? 1 : -1);
        for (int y = chart.y; x >= chart.x && x < box_right(chart) && y < bottom; y += PX(8))
            draw_rect(list, (struct box){(int)x, y, 1, PX(4)}, canvas->theme->faint);
    }
}
