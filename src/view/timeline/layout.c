#include "view/timeline/layout.h"

#include <math.h>

#include "model/facts/counters.h"
#include "view/timeline/arrange.h"
#include "view/timeline/heights.h"
#include "view/timeline/labels.h"

static bool has_iterations(const struct timeline *timeline) {
    const struct answer *whole = document_answer(timeline->document, TOPIC_WHOLE);
    return timeline->document->profile && whole && whole->balance.iterated.max_elapsed > 0;
}

static bool premises_equal(const struct premises *a, const struct premises *b) {
    return a->shown == b->shown && a->source == b->source && a->totals_serial == b->totals_serial &&
           a->run_ns == b->run_ns && a->wanted_row_px == b->wanted_row_px && a->scale == b->scale &&
           a->top == b->top && a->height == b->height && a->purpose == b->purpose &&
           a->lane_order == b->lane_order && a->loading == b->loading && a->heat == b->heat &&
           wishes_equal(&a->wishes, &b->wishes);
}

/* False if there is no trace, or no memory. */
static bool arrange(struct timeline *timeline, const struct draw_list *list, enum purpose purpose) {
    const struct document *document = timeline->document;
    const struct answer *whole =
        timeline->lane_order == LANES_BY_BUSY ? document_answer(document, TOPIC_WHOLE) : NULL;
    struct layout *layout = &timeline->layout;
    struct premises now = {
        (struct trace *)document->shown,
        document->source,
        whole ? whole->serial + 1 : 0,
        document->shown ? viewport_unfolded_ns(&timeline->viewport, trace_span(document->shown)) : 0,
        timeline->wanted_row_px,
        list->scale,
        layout->chart.y,
        layout->chart.height,
        purpose,
        timeline->lane_order,
        document->loading,
        timeline->heat,
        timeline->wishes};
    if (now.shown && premises_equal(&layout->premises, &now)) return true;
    timeline_forget_premises(timeline);
    if (!now.shown) return false;
    now.wishes = (struct wishes){AS_IT_FITS};
    layout->premises = now;
    trace_retain(now.shown);
    trace_retain(now.source);
    if (wishes_copy(&layout->premises.wishes, &timeline->wishes) && heights_choose(timeline, list, purpose))
        return true;
    timeline_forget_premises(timeline);
    return false;
}

void layout_divide(struct timeline *timeline, struct box area, const struct draw_list *list,
                   enum purpose purpose) {
    struct layout *layout = &timeline->layout;
    bool roomy = list->height >= PX(480) && !timeline->other;
    bool tracks = purpose != FOR_FIGURE && roomy && !timeline->document->profile;
    box_cut_right(&area, PX(12));
    layout->caption = box_cut_top(&area, timeline->other && area.height > PX(80) ? PX(26) : 0);
    layout->caption.width += PX(12);
    layout->overview = box_cut_top(&area, tracks ? PX(34) : 0);
    layout->iterations = box_cut_bottom(&area, roomy && has_iterations(timeline) ? area.height * 3 / 10 : 0);
    layout->ruler = box_cut_top(&area, PX(26));
    layout->busy = box_cut_top(&area, tracks ? PX(40) : 0);
    layout->chart = area;
    layout->scale = list->scale;
    bool arranged = arrange(timeline, list, purpose);
    int fitting = min_int(timeline->other ? labels_width_of_pair(timeline, list)
                          : arranged      ? labels_width(timeline, list)
                                          : PX(120),
                          list->width / 4);
    layout->labels = box_cut_left(
        &layout->chart, timeline->names_width ? min_int(PX(timeline->names_width), area.width / 2) : fitting);
    layout->axis = timeline_axis(timeline, timeline->viewport.span);
    struct box *bands[] = {&layout->overview, &layout->iterations, &layout->ruler, &layout->busy};
    for (size_t i = 0; i < COUNT_OF(bands); i++)
        box_cut_left(bands[i], layout->labels.width);
}

struct stacking {
    struct timeline *timeline;
    double y;
    int top;        /* nothing shows above this */
    bool measuring; /* only the lanes' places are wanted, and no strips */
};

/* Lanes and bands that share a row of pixels become one strip. */
static void stack(struct stacking *stacking, struct strip strip, double height_px, bool last_of_lane) {
    struct layout *layout = &stacking->timeline->layout;
    double from = stacking->y;
    stacking->y += height_px;
    if (stacking->measuring || stacking->y <= stacking->top || from >= box_bottom(layout->chart)) return;
    int top = (int)floor(from), height = (int)floor(stacking->y) - top, gap = 0;
    if (height_px >= 4) gap = last_of_lane ? clamp_int((int)(height_px / 9), 1, 6) : 1;
    strip.box = (struct box){layout->chart.x, top, layout->chart.width, max_int(height - gap, 1)};
    if (layout->pinned_px && !strip.pinned) box_cut_top(&strip.box, stacking->top - top);
    struct strip *last = layout->strips.count ? &vec_last(&layout->strips) : NULL;
    if (last && last->count && strip.count && last->type != STRIP_ROW &&
        last->first + last->count == strip.first && last->box.y == top && height_px < 1) {
        last->count += strip.count;
        last->slots += strip.slots;
    } else if (strip.box.height && !vec_push(&layout->strips, strip)) {
        layout->strips.count = 0;
    }
}

static void stack_lane(struct stacking *stacking, size_t index, bool in_aside) {
    struct timeline *timeline = stacking->timeline;
    uint32_t id = timeline->layout.order.at[index];
    const struct lane *lane = &timeline_trace(timeline)->lanes.at[id];
    struct lane_place_px *place = &timeline->layout.places.at[id];
    if (stacking->measuring) {
        *place = lane_shape(timeline, id, in_aside);
        place->y = stacking->y + place->row_px / 2;
        timeline->layout.any_cut |= place->rows < lane->row_count && !lane_nearly_empty(timeline, id);
    }
    for (uint32_t row = 0; row < place->rows; row++) {
        bool last = row + 1 == place->rows;
        stack(stacking,
              (struct strip){(last && place->rows < lane->row_count) || place->row_px < 1 ? STRIP_LANES
                                                                                          : STRIP_ROW,
                             .group = lane->group, .lane = id, .row = row, .first = index, .count = 1,
                             .slots = 1, .pinned = flag_at(&timeline->wishes.pinned, id)},
              place->row_px, last);
    }
}

static void stack_band(struct stacking *stacking, struct strip strip, double height_px) {
    struct timeline *timeline = stacking->timeline;
    for (size_t i = strip.first; stacking->measuring && i < strip.first + strip.count; i++)
        if (!flag_at(&timeline->wishes.pinned, timeline->layout.order.at[i]))
            timeline->layout.places.at[timeline->layout.order.at[i]] =
                (struct lane_place_px){stacking->y + height_px / 2, (float)height_px, 0};
    strip.lane = NO_ID;
    stack(stacking, strip, height_px, true);
}

/* A band of lanes is as full as the threads among them; one of others shows any activity in full. */
static size_t slots_among(const struct timeline *timeline, size_t first, size_t count) {
    size_t slots = 0;
    for (size_t i = first; i < first + count; i++)
        slots += timeline_trace(timeline)->lanes.at[timeline->layout.order.at[i]].role == ROLE_THREAD;
    return slots ? slots : count;
}

static void stack_counters(struct stacking *stacking, uint32_t group) {
    const struct timeline *timeline = stacking->timeline;
    const struct heights *heights = &timeline->layout.heights;
    size_t left = timeline->layout.parts.at[group].asides[ASIDE_COUNTERS];
    bool aside = counters_set_aside(timeline, group);
    if (aside)
        stack_band(stacking, (struct strip){STRIP_ASIDE, .group = group, .aside = ASIDE_COUNTERS},
                   heights->aside_px);
    if (aside && !timeline_aside_open(timeline, group, ASIDE_COUNTERS)) return;
    for (uint32_t id = 0; left; id++) {
        if (counter_at(timeline_trace(timeline), id)->group != group) continue;
        stack(stacking, (struct strip){STRIP_COUNTER, .group = group, .lane = NO_ID, .counter = id},
              heights->counter_px, true);
        left--;
    }
}

static void stack_group(struct stacking *stacking, uint32_t id) {
    struct timeline *timeline = stacking->timeline;
    const struct heights *heights = &timeline->layout.heights;
    const struct group *group = &timeline_trace(timeline)->groups.at[id];
    if (timeline_collapsed(timeline, id)) {
        stack_band(stacking,
                   (struct strip){STRIP_HEADER, .group = id, .first = group->first, .count = group->count,
                                  .slots = group->capacity ? group->capacity
                                                           : slots_among(timeline, group->first, group->count)},
                   heights->band_px);
        return;
    }
    if (heights->header_px > 0)
        stack_band(stacking, (struct strip){STRIP_HEADER, .group = id}, heights->header_px);
    size_t next = group->first;
    for (; next < group->first + lanes_alone(timeline, id); next++)
        if (!flag_at(&timeline->wishes.pinned, timeline->layout.order.at[next]))
            stack_lane(stacking, next, false);
    for (enum aside aside = ASIDE_NAMED; aside <= ASIDE_EMPTY; aside++) {
        size_t count = timeline->layout.parts.at[id].asides[aside];
        bool open = timeline_aside_open(timeline, id, aside);
        if (count)
            stack_band(stacking,
                       (struct strip){STRIP_ASIDE, .group = id, .aside = aside, .first = next,
                                      .count = open ? 0 : count, .slots = slots_among(timeline, next, count)},
                       heights->aside_px);
        for (size_t i = 0; open && i < count; i++)
            stack_lane(stacking, next + i, true);
        next += count;
    }
    stack_counters(stacking, id);
}

/* Pinned lanes stay at the top, and the rest scrolls under them. */
static void stack_pinned(struct stacking *stacking, int margin_px) {
    struct timeline *timeline = stacking->timeline;
    struct layout *layout = &timeline->layout;
    stacking->y = (stacking->top = layout->chart.y) + margin_px;
    layout->pinned_px = 0;
    for (size_t i = 0; timeline->wishes.pinned.count && i < layout->order.count; i++)
        if (flag_at(&timeline->wishes.pinned, layout->order.at[i])) stack_lane(stacking, i, false);
    layout->pinned_px = (int)stacking->y - layout->chart.y - margin_px;
    if (layout->pinned_px) stacking->top = (int)stacking->y;
}

static void measure_all(struct timeline *timeline, int margin_px) {
    struct layout *layout = &timeline->layout;
    struct stacking stacking = {timeline, .measuring = true};
    layout->any_cut = layout->any_open = false;
    stack_pinned(&stacking, margin_px);
    vec_each (group, &timeline_trace(timeline)->group_order) {
        layout->parts.at[*group].top_px = stacking.y;
        layout->any_open |= !timeline_collapsed(timeline, *group);
        stack_group(&stacking, *group);
    }
    layout->content_px = round(stacking.y - layout->chart.y);
    layout->measured = true;
    layout->stacked_in = (struct box){0};
}

static void stack_in_view(struct timeline *timeline, int margin_px) {
    struct layout *layout = &timeline->layout;
    const id_vec *groups = &timeline_trace(timeline)->group_order;
    struct stacking stacking = {timeline};
    layout->strips.count = layout->rows_in_view = 0;
    stack_pinned(&stacking, margin_px);
    for (size_t i =
             FIRST_WHERE(next, 1, max_size(groups->count, 1),
                         layout->parts.at[groups->at[next]].top_px - timeline->scroll_px > stacking.top) -
             1;
         i < groups->count && (stacking.y = layout->parts.at[groups->at[i]].top_px - timeline->scroll_px) <
                                  box_bottom(layout->chart);
         i++)
        stack_group(&stacking, groups->at[i]);
    vec_each (strip, &layout->strips)
        layout->rows_in_view += strip->count;
    layout->stacked_in = layout->chart;
    layout->stacked_at_px = timeline->scroll_px;
}

static void settle_scroll(struct timeline *timeline) {
    const struct layout *layout = &timeline->layout;
    if (timeline->lane_to_reveal < layout->places.count &&
        !flag_at(&timeline->wishes.pinned, timeline->lane_to_reveal)) {
        double y = layout->places.at[timeline->lane_to_reveal].y - timeline->scroll_px;
        if (y < layout->chart.y + layout->pinned_px || y > box_bottom(layout->chart))
            timeline->scroll_px += y - box_middle(layout->chart) - layout->pinned_px / 2.0;
    }
    timeline->lane_to_reveal = NO_ID;
    timeline->scroll_px = fmax(0, fmin(round(timeline->scroll_px), layout->content_px - layout->chart.height));
}

void layout_stack(struct timeline *timeline, const struct draw_list *list) {
    struct layout *layout = &timeline->layout;
    const struct trace *trace = timeline_trace(timeline);
    if (!vec_extend(&layout->places, trace->lanes.count) || layout->order.count != trace->lane_order.count) {
        layout->strips.count = 0;
        return;
    }
    if (!layout->measured) measure_all(timeline, PX(3));
    settle_scroll(timeline);
    if (memcmp(&layout->stacked_in, &layout->chart, sizeof layout->chart) ||
        layout->stacked_at_px != timeline->scroll_px)
        stack_in_view(timeline, PX(3));
}

const struct strip *layout_strip_at(const struct layout *layout, int y) {
    const struct strip *found = NULL;
    vec_each (strip, &layout->strips)
        if (strip->box.y <= y) found = strip;
    return found && y < box_bottom(found->box) + max_int(found->box.height / 7, 2) ? found : NULL;
}

const struct strip *layout_strip_of(const struct layout *layout, uint32_t lane, uint32_t row) {
    vec_each (strip, &layout->strips) {
        if (strip->type == STRIP_ROW && strip->lane == lane && strip->row == row) return strip;
        for (size_t i = 0; strip->type != STRIP_ROW && strip->row <= row && i < strip->count; i++)
            if (layout->order.at[strip->first + i] == lane) return strip;
    }
    return NULL;
}
