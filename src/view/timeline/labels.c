#include "view/timeline/labels.h"

#include "base/text.h"
#include "base/units.h"
#include "model/facts/counters.h"
#include "view/timeline/arrange.h"

enum { LINE_PX = 11 };

static const char *lane_label(const struct timeline *timeline, uint32_t id) {
    const struct trace *trace = timeline_trace(timeline);
    bool under_header = (timeline->layout.heights.header_px > 0 && !flag_at(&timeline->wishes.pinned, id)) ||
                        trace->group_order.count < 2;
    return under_header ? trace->lanes.at[id].name : trace->lanes.at[id].title;
}

enum { MEASURED = 300, WIDEST_PX = 220 };

int labels_width_of_pair(const struct timeline *timeline, const struct draw_list *list) {
    const struct trace *both[] = {timeline_trace(timeline), timeline_trace(timeline->other)};
    int widest = PX(104);
    for (size_t run = 0; run < COUNT_OF(both); run++)
        for (size_t i = 0, count = both[run] ? both[run]->lane_order.count : 0; i < count;
             i += count / MEASURED + 1)
            widest = max_int(
                widest, draw_measure(list, FONT_SMALL, both[run]->lanes.at[both[run]->lane_order.at[i]].title));
    return min_int(widest + PX(36), PX(WIDEST_PX));
}

int labels_width(const struct timeline *timeline, const struct draw_list *list) {
    const struct trace *trace = timeline_trace(timeline);
    int widest = PX(84);
    for (size_t i = 0, count = trace->lane_order.count; i < count; i += count / MEASURED + 1) {
        uint32_t id = trace->lane_order.at[i], group = trace->lanes.at[id].group;
        widest = max_int(widest, timeline_collapsed(timeline, group)
                                     ? draw_measure(list, FONT_BOLD, trace->groups.at[group].name)
                                     : draw_measure(list, FONT_SMALL, lane_label(timeline, id)));
        if (timeline->layout.parts.at[group].asides[ASIDE_EMPTY]) widest = max_int(widest, PX(104));
    }
    return min_int(widest + PX(36), PX(WIDEST_PX));
}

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
    if (strip->box.height >= PX(LINE_PX)) draw_rect(list, box, canvas->theme->panel);
    if (!strip->count) box.width += timeline->layout.chart.width;
    if (box_holds(timeline->layout.labels, box.x, box_middle(box)))
        canvas_hotspot(canvas, box, ACTION_CLICK_GROUP, strip->group);
    box_cut_left(&box, PX(6));
    draw_disclosure(list, box_cut_left(&box, PX(16)), !strip->count, canvas->theme->text);
    box.width -= PX(4);
    box_cut_left(&box, draw_name(list, box, strip->box.height > PX(14) ? FONT_BOLD : FONT_SMALL,
                                 canvas->theme->text, group->name) +
                           PX(8));
    struct label lanes =
        label_printf("%s lane%s", format_count((int64_t)group->count).text, plural((int64_t)group->count));
    if (strip->count && draw_measure(list, FONT_SMALL, lanes.text) <= box.width)
        draw_text(list, box, FONT_SMALL, ALIGN_LEFT, canvas->theme->dim, lanes.text);
}

static void draw_aside_label(const struct timeline *timeline, const struct canvas *canvas,
                             const struct strip *strip, struct box box) {
    struct draw_list *list = canvas->list;
    struct label count = format_count((int64_t)timeline->layout.parts.at[strip->group].asides[strip->aside]),
                 words =
                     label_printf(strip->aside == ASIDE_EMPTY ? "%s nearly empty" : "%s counters", count.text);
    if (strip->aside == ASIDE_NAMED)
        words = label_printf("%s %s lanes", count.text,
                             timeline_trace(timeline)->lanes.at[timeline->layout.order.at[strip->first]].aside);
    bool hovered = canvas_hotspot(canvas, box, ACTION_CLICK_ASIDE, strip->group * ASIDES + strip->aside);
    box_cut_left(&box, PX(6));
    draw_disclosure(list, box_cut_left(&box, PX(16)), timeline_aside_open(timeline, strip->group, strip->aside),
                    canvas->theme->faint);
    draw_text(list, box, FONT_SMALL, ALIGN_LEFT,
              hovered ? canvas->theme->text : colour_mix(canvas->theme->dim, canvas->theme->faint, 0.4F),
              words.text);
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
    if (box.height >= PX(11)) draw_name(list, box, FONT_SMALL, canvas->theme->dim, counter->name);
}

/* Only under the pointer. */
static void draw_pin(const struct canvas *canvas, const struct strip *strip, struct box *box) {
    struct draw_list *list = canvas->list;
    if (canvas->purpose != FOR_WINDOW || !box_holds(*box, canvas->pointer.x, canvas->pointer.y)) return;
    const char *word = strip->pinned ? "unpin" : "pin";
    struct box button = box_cut_right(box, draw_measure(list, FONT_SMALL, word) + PX(12));
    draw_text(list, button, FONT_SMALL, ALIGN_CENTRE,
              canvas_hotspot(canvas, button, ACTION_CLICK_PIN, strip->lane) ? canvas->theme->text
                                                                            : canvas->theme->accent,
              word);
}

static void draw_lane_label(const struct timeline *timeline, const struct canvas *canvas,
                            const struct strip *strip, struct box box) {
    struct draw_list *list = canvas->list;
    const struct lane *lane = &timeline_trace(timeline)->lanes.at[strip->lane];
    const struct selection *selection = &timeline->document->selection;
    bool nested = lane->row_count > 1 && canvas->purpose != FOR_FIGURE,
         empty = lane_nearly_empty(timeline, strip->lane);
    bool lit = canvas_hotspot(canvas, box, ACTION_CLICK_LANE, strip->lane) ||
               (selection->type == SELECTED_ITEM && selection->item.lane == strip->lane);
    draw_pin(canvas, strip, &box);
    box_cut_left(&box, PX(6));
    struct box margin = box_cut_left(&box, PX(16));
    if (nested)
        draw_disclosure(list, margin, timeline->layout.places.at[strip->lane].rows == lane->row_count,
                        canvas->theme->faint);
    box.width -= PX(6);
    box_cut_left(&box, draw_name(list, box, FONT_SMALL, lit ? canvas->theme->text : canvas->theme->dim,
                                 lane_label(timeline, strip->lane)) +
                           PX(6));
    if (empty && !lane->count && strip->box.height >= PX(LINE_PX))
        draw_text(list, box_inset(strip->box, PX(14), 0), FONT_SMALL, ALIGN_RIGHT, canvas->theme->faint,
                  "empty");
}

/* Beside the row that a lane's deeper ones are folded into. */
static void draw_fold_label(const struct timeline *timeline, const struct canvas *canvas,
                            const struct strip *strip, struct box box) {
    struct draw_list *list = canvas->list;
    bool hovered = canvas_hotspot(canvas, box, ACTION_CLICK_LANE, strip->lane);
    box.width -= PX(8);
    draw_text(
        list, box, FONT_SMALL, ALIGN_RIGHT, hovered ? canvas->theme->text : canvas->theme->faint,
        label_printf("%u rows in one", timeline_trace(timeline)->lanes.at[strip->lane].row_count - strip->row)
            .text);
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

static void draw_label(const struct timeline *timeline, const struct canvas *canvas, const struct strip *strip,
                       struct box box) {
    switch (strip->type) {
    case STRIP_HEADER: draw_header(timeline, canvas, strip, box); break;
    case STRIP_ASIDE: draw_aside_label(timeline, canvas, strip, box); break;
    case STRIP_COUNTER: draw_counter_label(timeline, canvas, strip, box); break;
    default: (strip->row ? draw_fold_label : draw_lane_label)(timeline, canvas, strip, box);
    }
}

/* Where strips are lower than a line of text, only some are named. A tick then leads from the name to its own,
 * and the name yields to any strip that has room for one. */
void labels_draw(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct layout *layout = &timeline->layout;
    if (!layout->strips.count) return;
    struct box area = layout->labels, all = {area.x, area.y, area.width + layout->chart.width, area.height};
    draw_clip(list, all);
    int line_px = PX(LINE_PX), free_y = area.y - line_px;
    const struct strip *end = layout->strips.at + layout->strips.count, *roomy = layout->strips.at;
    vec_each (strip, &layout->strips) {
        struct box box = {area.x, strip->box.y, area.width, strip->box.height};
        if (strip > layout->strips.at && strip[-1].group != strip->group && strip->type != STRIP_HEADER &&
            box.height >= PX(4))
            draw_rect(list,
                      box.height > line_px ? (struct box){all.x, box.y - 1, all.width, 1}
                                           : (struct box){strip->box.x, box.y - 1, strip->box.width, 1},
                      canvas->theme->rule);
        if (strip->row && strip->type == STRIP_ROW) continue;
        while (roomy < end && (roomy <= strip || roomy->box.height < line_px - 1))
            roomy++;
        if (box.height < line_px - 1) {
            box = (struct box){box.x, box_middle(box) - line_px / 2, box.width, line_px};
            if (strip->row || box.y < free_y || (roomy < end && box_bottom(box) > roomy->box.y)) continue;
            draw_rect(list, (struct box){box_right(area) - PX(6), box_middle(strip->box), PX(5), 1},
                      canvas->theme->dim);
        }
        draw_label(timeline, canvas, strip, box);
        free_y = box_bottom(box) + (strip->box.height < line_px - 1 ? PX(3) : 0);
    }
    vec_each (strip, &layout->strips) {
        struct box box = {area.x, strip->box.y, area.width, strip->box.height + 1};
        if (strip->type == STRIP_HEADER && strip->box.height < line_px - 1 &&
            canvas_hotspot(canvas, box, ACTION_CLICK_GROUP, strip->group))
            draw_rect(list, box, colour_fade(canvas->theme->text, 0x30));
    }
    if (layout->pinned_px)
        draw_rect(list, (struct box){all.x, all.y + layout->pinned_px + PX(2), all.width, 1},
                  canvas->theme->accent);
    draw_scroll_bar(timeline, canvas);
}
