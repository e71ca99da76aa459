/* overlays.c - what is drawn over the bars: the selection, a range, a finding, the zoom box, and the tooltip.
 */
#include <math.h>

#include "base/text.h"
#include "view/parts.h"
#include "view/readout.h"

static struct box span_box(const struct view *view, struct box area, struct span span) {
    return span_to_box(view->viewport.span, area, span, 8);
}

static void draw_band(const struct view *view, struct draw_list *list, struct span span, uint32_t colour) {
    struct box band = span_box(view, view->layout.chart, span);
    draw_rect(list, band, colour_fade(colour, 0x24));
    draw_rect(list, (struct box){band.x, band.y, 1, band.height}, colour);
    draw_rect(list, (struct box){box_right(band), band.y, 1, band.height}, colour);
}

static void draw_finding(const struct view *view, struct draw_list *list) {
    enum { FEW_LANES = 2 };
    draw_band(view, list, view->finding_span, view->theme->warning);
    for (size_t i = 0; view->finding_lanes.count <= FEW_LANES && i < view->finding_lanes.count; i++) {
        uint32_t lane = view->finding_lanes.at[i];
        size_t rows = view->trace->lanes.at[lane].rows.count;
        const struct strip *first = layout_strip_of(view, lane, 0),
                           *last = layout_strip_of(view, lane, rows ? (uint32_t)rows - 1 : 0);
        if (!first) continue;
        struct box box = span_box(view, first->box, view->finding_span);
        if (last) box.height = box_bottom(last->box) - box.y;
        draw_frame(list, box_inset(box, -1, -1), PX(2), view->theme->warning);
    }
}

/* Where the selection is drawn; of no height if it is out of view. */
static struct box selection_box(const struct view *view) {
    const struct selection *selection = &view->selection;
    const struct strip *strip = NULL;
    struct span span = selection_span(view);
    if (!span_exists(span) || span.end_ns < view->viewport.span.start_ns ||
        span.start_ns > view->viewport.span.end_ns)
        return (struct box){0};
    if (selection->type == SELECTED_MESSAGE) {
        strip = layout_strip_of(view, view->trace->annex->messages.at[selection->message].receive.lane, 0);
    } else if (selection->type == SELECTED_SAMPLE) {
        vec_each (counter, &view->layout.strips)
            if (counter->type == STRIP_COUNTER && counter->row == selection->item.row) strip = counter;
    } else {
        strip = layout_strip_of(view, selection->item.lane, selection->item.row);
    }
    return strip ? span_box(view, strip->box, span) : (struct box){0};
}

void overlays_draw(struct view *view, struct draw_list *list) {
    if (span_exists(view->finding_span)) draw_finding(view, list);
    if (span_exists(view->range) && !view->figure) draw_band(view, list, view->range, view->theme->accent);
    struct box chosen = selection_box(view);
    if (chosen.height && view->selection.type != SELECTED_MESSAGE)
        draw_frame(list,
                   box_inset(chosen, chosen.width < PX(6) ? -PX(2) : 0, chosen.height < PX(6) ? -PX(2) : 0),
                   chosen.height < PX(16) ? PX(1) : PX(2), view->theme->text);
    if (view->drag.type == DRAG_BOX) {
        struct box box = {min_int(view->drag.x, view->pointer_x), min_int(view->drag.y, view->pointer_y),
                          abs(view->pointer_x - view->drag.x), abs(view->pointer_y - view->drag.y)};
        draw_rect(list, box, colour_fade(view->theme->accent, 0x30));
        draw_frame(list, box, 1, view->theme->accent);
    }
}

/* Below the bar if there is room, else above it. */
static struct box place_tooltip(const struct view *view, const struct draw_list *list, struct box bar,
                                int width, int height) {
    int x = box_holds(box_inset(bar, -PX(4), -PX(4)), view->pointer_x, view->pointer_y)
                ? view->pointer_x
                : max_int(bar.x, view->layout.chart.x) + min_int(bar.width, PX(24));
    int y = box_bottom(bar) + PX(8);
    if (y + height > view->layout.status.y) y = max_int(bar.y - PX(8) - height, 0);
    return (struct box){max_int(min_int(x + PX(8), box_right(view->layout.chart) - width), 0), y, width,
                        height};
}

void tooltip_draw(struct view *view, struct draw_list *list) {
    struct box bar = selection_box(view);
    if (!bar.height || view->drag.type > DRAG_PENDING) return;
    struct details details;
    selection_details(view, &details);
    int width = 0, height = 0, limit = min_int(PX(460), view->width - PX(40)), heights[DETAIL_LINES];
    for (size_t i = 0; i < details.count; i++)
        width = max_int(width, min_int(draw_measure(list, i ? FONT_BODY : FONT_BOLD, details.lines[i]), limit));
    for (size_t i = 0; i < details.count; i++)
        height += heights[i] = draw_paragraph(list, (struct box){0, 0, width, PX(76)},
                                              i ? FONT_BODY : FONT_BOLD, 0, details.lines[i]) +
                               PX(2);
    struct box box = place_tooltip(view, list, bar, width + PX(24), height + PX(14));
    draw_rect(list, box, view->theme->raised);
    draw_frame(list, box, 1, view->theme->rule);
    box = box_inset(box, PX(12), PX(7));
    for (size_t i = 0; i < details.count; i++)
        draw_paragraph(list, box_cut_top(&box, heights[i]), i ? FONT_BODY : FONT_BOLD,
                       i < 2 ? view->theme->text : view->theme->dim, details.lines[i]);
}
