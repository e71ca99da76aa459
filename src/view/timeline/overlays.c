#include "view/timeline/overlays.h"

#include <math.h>

#include "base/text.h"
#include "view/document/readout.h"
#include "view/timeline/layout.h"

static struct box span_box(const struct timeline *timeline, struct box area, struct span span) {
    return axis_box(&timeline->layout.axis, area, span, 8);
}

static void draw_band(const struct timeline *timeline, const struct canvas *canvas, struct span span,
                      uint32_t colour) {
    struct draw_list *list = canvas->list;
    struct box band = span_box(timeline, timeline->layout.chart, span);
    draw_rect(list, band, colour_fade(colour, 0x24));
    draw_rect(list, (struct box){band.x, band.y, 1, band.height}, colour);
    draw_rect(list, (struct box){box_right(band), band.y, 1, band.height}, colour);
}

static void draw_finding(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    for (size_t i = 0; i < timeline->document->finding.lanes.count; i++) {
        uint32_t lane = timeline->document->finding.lanes.at[i];
        size_t rows = timeline_trace(timeline)->lanes.at[lane].row_count;
        const struct strip *first = layout_strip_of(&timeline->layout, lane, 0),
                           *last = layout_strip_of(&timeline->layout, lane, rows ? (uint32_t)rows - 1 : 0);
        if (!first) continue;
        struct box box = span_box(timeline, first->box, timeline->document->finding.span);
        if (last) box.height = box_bottom(last->box) - box.y;
        draw_frame(list, box_inset(box, -1, -1), PX(2),
                   timeline->document->finding.critical ? canvas->theme->critical : canvas->theme->accent);
    }
}

/* A line along the top of the chart, with its text below. */
static void draw_note(const struct timeline *timeline, const struct canvas *canvas, const struct note *note) {
    struct draw_list *list = canvas->list;
    struct span seen = timeline->viewport.span;
    if (note->span.end_ns < seen.start_ns || note->span.start_ns > seen.end_ns) return;
    struct box chart = timeline->layout.chart, line = axis_box(&timeline->layout.axis, chart, note->span, 0);
    int width = min_int(draw_measure(list, FONT_SMALL, note->text) + PX(12), min_int(PX(320), chart.width));
    struct box flag = {min_int(line.x, box_right(chart) - width), chart.y + PX(3), width, PX(18)};
    draw_rect(list, (struct box){line.x, chart.y, line.width, PX(3)}, canvas->theme->accent);
    draw_rect(list, flag, canvas->theme->raised);
    draw_text(list, box_inset(flag, PX(5), 0), FONT_SMALL, ALIGN_LEFT, canvas->theme->text, note->text);
}

/* `marked` has a zero for each column, and is left so. */
static void draw_query_marks(const struct timeline *timeline, const struct canvas *canvas,
                             const struct query_result *rows, const struct strip *strip, bool *marked) {
    struct draw_list *list = canvas->list;
    struct span seen = timeline->viewport.span, span;
    struct box band = strip->box;
    for (size_t i = 0; i < strip->count; i++)
        for (int64_t from_ns = seen.start_ns;
             query_result_span_after(rows, timeline->layout.order.at[strip->first + i], from_ns, &span) &&
             span.start_ns <= seen.end_ns;) {
            struct box box = axis_box(&timeline->layout.axis, band, span, 0);
            memset(marked + (box.x - band.x), true, (size_t)box.width);
            from_ns = max64(span.end_ns + 1, axis_time(&timeline->layout.axis, box_right(box) - 0.5));
        }
    band.height = min_int(band.height, PX(4));
    for (int left = 0, right; left <= band.width; left = right + 1) {
        for (right = left; right <= band.width && marked[right];)
            marked[right++] = false;
        struct box box = {band.x + left, band.y, max_int(right - left, PX(2)), band.height};
        if (right > left)
            draw_rect(list, (struct box){box.x - 1, box.y, box.width + 2, box.height + 1},
                      canvas->theme->chart);
        if (right > left) draw_rect(list, box, canvas->theme->text);
    }
}

static void draw_query_rows(const struct timeline *timeline, const struct canvas *canvas) {
    const struct query_result *result = document_query_result(timeline->document);
    if (!result || !result->spans.count) return;
    bool *marked = allocate((size_t)timeline->layout.chart.width + 1, sizeof *marked);
    canvas->list->failed |= !marked;
    vec_each (strip, &timeline->layout.strips)
        if (marked && !strip->row) draw_query_marks(timeline, canvas, result, strip, marked);
    free(marked);
}

/* Where the selection is drawn; of no height if it is out of view. */
static struct box selection_box(const struct timeline *timeline, const struct selection *selection) {
    const struct strip *strip = NULL;
    struct span span = selection_span(selection, timeline_trace(timeline));
    if (!span_exists(span) || span.end_ns < timeline->viewport.span.start_ns ||
        span.start_ns > timeline->viewport.span.end_ns)
        return (struct box){0};
    if (selection->type == SELECTED_MESSAGE) {
        strip = layout_strip_of(&timeline->layout,
                                message_at(timeline_trace(timeline), selection->message).to.lane, 0);
    } else if (selection->type == SELECTED_SAMPLE) {
        vec_each (counter, &timeline->layout.strips)
            if (counter->type == STRIP_COUNTER && counter->counter == selection->counter) strip = counter;
    } else if (selection->type == SELECTED_MARK) {
        strip = layout_strip_of(&timeline->layout, selection->mark.lane, 0);
    } else {
        strip = layout_strip_of(&timeline->layout, selection->item.lane, selection->item.row);
    }
    return strip ? span_box(timeline, strip->box, span) : (struct box){0};
}

void overlays_draw(const struct timeline *timeline, const struct canvas *canvas, const struct box *zoom_box) {
    struct draw_list *list = canvas->list;
    draw_query_rows(timeline, canvas);
    if (span_exists(timeline->document->finding.span)) draw_finding(timeline, canvas);
    if (span_exists(timeline->document->range) && canvas->purpose != FOR_FIGURE)
        draw_band(timeline, canvas, timeline->document->range, canvas->theme->accent);
    struct box chosen = selection_box(timeline, &timeline->document->selection);
    if (chosen.height && timeline->document->selection.type != SELECTED_MESSAGE &&
        canvas->purpose == FOR_WINDOW)
        draw_frame(list,
                   box_inset(chosen, chosen.width < PX(6) ? -PX(2) : 0, chosen.height < PX(6) ? -PX(2) : 0),
                   chosen.height < PX(16) ? PX(1) : PX(2), canvas->theme->text);
    vec_each (note, &timeline->document->notes)
        draw_note(timeline, canvas, note);
    if (!zoom_box) return;
    draw_rect(list, *zoom_box, colour_fade(canvas->theme->accent, 0x30));
    draw_frame(list, *zoom_box, 1, canvas->theme->accent);
}

/* Below the bar if there is room, else above it. */
static struct box place_tooltip(const struct timeline *timeline, const struct canvas *canvas, struct box bar,
                                int width, int height, int bottom_y) {
    struct draw_list *list = canvas->list;
    int x = box_holds(box_inset(bar, -PX(4), -PX(4)), canvas->pointer.x, canvas->pointer.y)
                ? canvas->pointer.x
                : max_int(bar.x, timeline->layout.chart.x) + min_int(bar.width, PX(24));
    int y = box_bottom(bar) + PX(8);
    if (y + height > bottom_y) y = max_int(bar.y - PX(8) - height, 0);
    return (struct box){max_int(min_int(x + PX(8), box_right(timeline->layout.chart) - width), 0), y, width,
                        height};
}

void tooltip_draw(const struct timeline *timeline, const struct canvas *canvas,
                  const struct selection *selection, int bottom_y) {
    struct draw_list *list = canvas->list;
    struct box bar = selection_box(timeline, selection);
    if (!bar.height) return;
    struct details details;
    selection_details(timeline->document, selection, timeline_resolution_ns(timeline), &details);
    int width = 0, height = 0, limit = min_int(PX(460), list->width - PX(40)), heights[DETAIL_LINES];
    for (size_t i = 0; i < details.count; i++)
        width = max_int(width, min_int(draw_measure(list, i ? FONT_BODY : FONT_BOLD, details.lines[i]), limit));
    for (size_t i = 0; i < details.count; i++)
        height += heights[i] = draw_paragraph_height(list, (struct box){0, 0, width, PX(76)},
                                                     i ? FONT_BODY : FONT_BOLD, details.lines[i]) +
                               PX(2);
    struct box box = place_tooltip(timeline, canvas, bar, width + PX(24), height + PX(14), bottom_y);
    draw_rect(list, box, canvas->theme->raised);
    draw_frame(list, box, 1, canvas->theme->rule);
    box = box_inset(box, PX(12), PX(7));
    for (size_t i = 0; i < details.count; i++)
        draw_paragraph(list, box_cut_top(&box, heights[i]), i ? FONT_BODY : FONT_BOLD,
                       i < 2 ? canvas->theme->text : canvas->theme->dim, details.lines[i]);
}
