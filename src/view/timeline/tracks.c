#include "view/timeline/tracks.h"

#include <math.h>

#include "view/figures/efficiency.h"

static int gauge_px(double share, int height) {
    return share > 0 ? clamp_int((int)(fmin(share, 1) * height + 0.5), 1, min_int(height, TALLEST_CELL_PX)) : 0;
}

static void draw_track_label(const struct canvas *canvas, struct box track, const char *name) {
    struct draw_list *list = canvas->list;
    draw_text(list, (struct box){PX(14), track.y, track.x - PX(18), track.height}, FONT_SMALL, ALIGN_LEFT,
              canvas->theme->dim, name);
}

static void draw_overview(const struct timeline *timeline, const struct canvas *canvas,
                          const struct answer *whole) {
    struct draw_list *list = canvas->list;
    struct box box = box_inset(timeline->layout.overview, 0, PX(4));
    struct axis all = axis_linear((struct span){0, max64(timeline_trace(timeline)->extent_ns, 1)}, box);
    double capacity = (double)max64(trace_capacity(timeline_trace(timeline)), 1);
    draw_track_label(canvas, box, "whole run");
    draw_rect(list, box, canvas->theme->panel);
    uint32_t *texels = whole ? draw_cells(list, box) : NULL;
    for (int x = 0; texels && x < box.width; x++) {
        double layers[SERIES_LAYERS], threads = 0;
        if (!series_mean(&whole->series, axis_column(&all, box.x + x), layers)) continue;
        for (size_t layer = 0; layer < SERIES_LAYERS; layer++)
            threads += layers[layer];
        texels[x] = texel_of(canvas->theme->neutral, gauge_px(threads / capacity, box.height - 2));
    }
    if (span_exists(timeline->document->range))
        draw_rect(list, axis_box(&all, box, timeline->document->range, 0),
                  colour_fade(canvas->theme->accent, 0x50));
    struct box window = axis_box(&all, box, timeline->viewport.span, 0);
    draw_frame(list, box_inset(window, window.width < 3 ? -1 : 0, 0), PX(1), canvas->theme->text);
}

/* The layers are strips over each other, the tallest first. */
static void draw_busy(const struct timeline *timeline, const struct canvas *canvas,
                      const struct answer *whole) {
    struct draw_list *list = canvas->list;
    const struct answer *near = document_answer(timeline->document, TOPIC_VIEW);
    struct box box = box_inset(timeline->layout.busy, 0, PX(3)), labels = box;
    int64_t capacity = max64(trace_capacity(timeline_trace(timeline)), 1);
    draw_track_label(canvas, box_cut_top(&labels, labels.height / 2 + PX(2)), "busy threads");
    draw_text(list, (struct box){PX(14), labels.y, labels.x - PX(18), PX(14)}, FONT_SMALL, ALIGN_LEFT,
              canvas->theme->faint,
              label_printf("of %s", format_count(trace_capacity(timeline_trace(timeline))).text).text);
    size_t first_row = list->texel_width ? list->texels.count / (size_t)list->texel_width : 0;
    for (size_t layer = 0; layer < SERIES_LAYERS; layer++)
        if (!draw_cells(list, box)) return;
    int tallest[SERIES_LAYERS] = {0};
    for (int x = 0; x < box.width; x++) {
        double layers[SERIES_LAYERS], threads = 0;
        struct span column = axis_column(&timeline->layout.axis, box.x + x);
        /* The last view's series serves until this one's is ready, unless it is of another trace than the whole
         * run's. */
        bool near_serves = near && (!whole || near->question.trace == whole->question.trace) &&
                           series_mean(&near->series, column, layers);
        if (!near_serves && !(whole && series_mean(&whole->series, column, layers))) continue;
        const struct series *series = near_serves ? &near->series : &whole->series;
        for (size_t layer = 0; layer < SERIES_LAYERS; layer++) {
            int below_px = gauge_px(threads / (double)capacity, box.height),
                height_px = gauge_px((threads += layers[layer]) / (double)capacity, box.height);
            if (height_px == below_px) continue;
            draw_texels(list, first_row + SERIES_LAYERS - 1 - layer)[x] =
                texel_of(document_colour(timeline->document, canvas->theme,
                                         layer + 1 < SERIES_LAYERS ? series->kinds[layer] : NO_ID),
                         height_px);
            tallest[layer] = max_int(tallest[layer], height_px);
        }
    }
    for (size_t layer = 0; layer < SERIES_LAYERS; layer++) { /* spares the painter the empty rows */
        struct box *strip = &list->commands.at[list->commands.count - 1 - layer].box;
        *strip = box_cut_bottom(strip, tallest[layer]);
    }
}

void tracks_draw(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct answer *whole = document_answer(timeline->document, TOPIC_WHOLE);
    if (timeline->layout.overview.height) draw_overview(timeline, canvas, whole);
    if (timeline->layout.busy.height) draw_busy(timeline, canvas, whole);
    struct box iterations = timeline->layout.iterations;
    if (iterations.height && whole)
        chart_iterations(list, canvas->theme,
                         (struct box){0, iterations.y, box_right(iterations), iterations.height},
                         &whole->balance);
}

/* A value holds until the next sample. A column shows the greatest that it had. */
void tracks_draw_counter(const struct timeline *timeline, const struct theme *theme, const struct strip *strip,
                         uint32_t *texels) {
    const struct trace *trace = timeline_trace(timeline);
    const struct counter *counter = counter_at(trace, strip->counter);
    double low = fmin(counter->low, 0), range = counter->high - low;
    uint32_t colour = colour_mix(theme->chart, colour_of_name(counter->name), 0.75F);
    for (int x = 0; x < strip->box.width; x++) {
        struct span column = axis_column(&timeline->layout.axis, strip->box.x + x);
        size_t first = counter_seek(trace, strip->counter, column.start_ns + 1),
               end = counter_seek(trace, strip->counter, column.end_ns);
        if (!end || column.start_ns > timeline_trace(timeline)->extent_ns) continue;
        double peak = counter_peak(trace, strip->counter, first - (first > 0), end);
        if (peak >= low)
            texels[x] = texel_of(colour, max_int(gauge_px((peak - low) / range, strip->box.height), 1));
    }
}
