#include "view/timeline/ruler.h"

static struct label tick_label(const struct timeline *timeline, int64_t time_ns, int64_t step_ns) {
    const int64_t second_ns = 1000000000;
    int64_t size_ns = max64(llabs(timeline->viewport.span.start_ns), llabs(timeline->viewport.span.end_ns));
    if (document_counts(timeline->document))
        return product64(step_ns, 100) > size_ns ? format_amount((double)time_ns) : format_count(time_ns);
    return format_time(time_ns, size_ns < 10 * second_ns ? min64(size_ns, second_ns - 1) : size_ns, step_ns);
}

void ruler_draw(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box ruler = timeline->layout.ruler, chart = timeline->layout.chart;
    struct span span = timeline->viewport.span;
    if (!chart.width) return;
    double ns_per_px = (double)span_ns(span) / chart.width;
    int64_t step_ns = round_step((int64_t)(ns_per_px * min_int(PX(80), chart.width)) + 1);
    while (step_ns < span_ns(span) &&
           (double)step_ns / ns_per_px <
               draw_measure(list, FONT_SMALL, tick_label(timeline, span.end_ns, step_ns).text) + PX(28))
        step_ns = round_step(step_ns + 1);
    int bottom = min_int(box_bottom(chart), chart.y + (int)timeline->layout.content_px);
    for (int64_t time_ns = (max64(span.start_ns, 0) + step_ns - 1) / step_ns * step_ns; time_ns <= span.end_ns;
         time_ns = sum64(time_ns, step_ns)) {
        int x = (int)time_to_x(span, chart, time_ns);
        struct label label = tick_label(timeline, time_ns, step_ns);
        int width = draw_measure(list, FONT_SMALL, label.text);
        draw_rect(list, (struct box){x, box_bottom(ruler) - PX(3), 1, bottom - box_bottom(ruler) + PX(3)},
                  canvas->theme->grid);
        if (x + width / 2 <= box_right(ruler) + PX(10))
            draw_text(list, (struct box){x - width / 2, ruler.y, width, ruler.height}, FONT_SMALL, ALIGN_CENTRE,
                      canvas->theme->dim, label.text);
    }
    draw_rect(list, (struct box){0, chart.y - 1, box_right(chart), 1}, canvas->theme->rule);
}

void ruler_draw_ends(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box chart = timeline->layout.chart;
    int64_t ends_ns[] = {0, timeline_trace(timeline)->extent_ns};
    int bottom = min_int(box_bottom(chart), chart.y + (int)timeline->layout.content_px);
    for (size_t i = 0; i < COUNT_OF(ends_ns); i++) {
        double x = time_to_x(timeline->viewport.span, chart, ends_ns[i]) + (i ? 1 : -1);
        for (int y = chart.y; x >= chart.x && x < box_right(chart) && y < bottom; y += PX(8))
            draw_rect(list, (struct box){(int)x, y, 1, PX(4)}, canvas->theme->faint);
    }
}
