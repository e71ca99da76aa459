#include "view/timeline/labels.h"

static void draw_disclosure(struct draw_list *list, struct box box, bool open, uint32_t colour) {
    float x = (float)box.x + (float)box.width / 2, y = (float)box_middle(box), half = 3.5F * list->scale;
    if (open)
        draw_triangle(list, (struct point){x - half, y - half + 1}, (struct point){x + half, y - half + 1},
                      (struct point){x, y + half}, colour);
    else
        draw_triangle(list, (struct point){x - half + 1, y - half}, (struct point){x - half + 1, y + half},
                      (struct point){x + half, y}, colour);
}

static void draw_header(const struct timeline *timeline, const struct canvas *canvas, const struct strip *strip,
                        struct box box) {
    struct draw_list *list = canvas->list;
    const struct group *group = &timeline_trace(timeline)->groups.at[strip->group];
    draw_rect(list, box, canvas->theme->panel);
    box.width += timeline->layout.chart.width;
    if (box_holds(timeline->layout.labels, box.x, box_middle(box)))
        canvas_hotspot(canvas, box, ACTION_CLICK_GROUP, strip->group);
    box_cut_left(&box, PX(6));
    draw_disclosure(list, box_cut_left(&box, PX(16)), !strip->count, canvas->theme->text);
    if (strip->count && group->capacity)
        box.width = timeline->layout.chart.x - box.x - PX(4); /* its activity is drawn beside it */
    box_cut_left(&box, draw_text(list, box, FONT_BOLD, ALIGN_LEFT, canvas->theme->text, group->name) + PX(10));
    if (strip->count && !group->capacity)
        draw_text(list, box, FONT_SMALL, ALIGN_LEFT, canvas->theme->dim,
                  label_printf("%s lanes", format_count((int64_t)group->count).text).text);
}

static void draw_counter_label(const struct timeline *timeline, const struct canvas *canvas,
                               const struct strip *strip, struct box box) {
    struct draw_list *list = canvas->list;
    const struct counter *counter = counter_at(timeline_trace(timeline), strip->counter);
    struct label peak = counter->bytes && counter->high < 0x1p62 && counter->high >= 0
                            ? format_bytes((int64_t)counter->high)
                            : format_amount(counter->high);
    box_cut_left(&box, PX(22));
    if (box.height >= PX(28))
        draw_text(list, box_cut_bottom(&box, box.height / 2), FONT_SMALL, ALIGN_LEFT, canvas->theme->faint,
                  label_printf("to %s", peak.text).text);
    if (box.height >= PX(11)) draw_text(list, box, FONT_SMALL, ALIGN_LEFT, canvas->theme->dim, counter->name);
}

static void draw_lane_label(const struct timeline *timeline, const struct canvas *canvas,
                            const struct strip *strip, struct box box) {
    struct draw_list *list = canvas->list;
    const struct lane *lane = &timeline_trace(timeline)->lanes.at[strip->lane];
    bool chosen = timeline->document->selection.type == SELECTED_ITEM &&
                  timeline->document->selection.item.lane == strip->lane,
         nested = lane->row_count > 1 && canvas->purpose != FOR_FIGURE;
    bool hovered = nested && canvas_hotspot(canvas, box, ACTION_CLICK_LANE, strip->lane);
    box_cut_left(&box, PX(6));
    struct box margin = box_cut_left(&box, PX(16));
    if (nested) draw_disclosure(list, margin, strip->type == STRIP_ROW, canvas->theme->faint);
    box.width -= PX(6);
    draw_text(list, box, FONT_SMALL, ALIGN_LEFT, chosen || hovered ? canvas->theme->text : canvas->theme->dim,
              timeline->layout.titled ? lane->title : lane->name);
}

static void draw_scroll_bar(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct layout *layout = &timeline->layout;
    if (layout->content_px <= layout->chart.height + 1) return;
    double share = layout->chart.height / layout->content_px;
    struct box thumb = {box_right(layout->chart) + PX(4), layout->chart.y + (int)(timeline->scroll_px * share),
                        PX(4), max_int((int)(layout->chart.height * share), PX(12))};
    draw_unclip(list);
    draw_rect(list, thumb, canvas->theme->faint);
}

void labels_draw(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box area = timeline->layout.labels;
    draw_clip(list, (struct box){area.x, area.y, area.width + timeline->layout.chart.width, area.height});
    int line_px = PX(11), free_y = area.y - line_px;
    vec_each (strip, &timeline->layout.strips) {
        struct box box = {area.x, strip->box.y, area.width, strip->box.height};
        if (strip->type == STRIP_HEADER) {
            draw_header(timeline, canvas, strip, box);
        } else if (strip->type == STRIP_COUNTER) {
            draw_counter_label(timeline, canvas, strip, box);
        } else {
            /* Where lanes are lower than a line of text, only some are named, each centred on its own. */
            box = (struct box){box.x, min_int(box.y, box_middle(box) - line_px / 2), box.width,
                               max_int(box.height, line_px)};
            if (strip->row || box.y < free_y) continue;
            draw_lane_label(timeline, canvas, strip, box);
        }
        free_y = box_bottom(box) + (timeline->layout.heights.row_px < line_px ? PX(3) : -PX(1));
    }
    draw_scroll_bar(timeline, canvas);
}
