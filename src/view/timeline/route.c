#include "view/timeline/route.h"

/* Columns in which the path is on one lane, as of their middles. */
struct leg {
    int left, right;
    const struct stretch *stretch;
};

typedef VEC(struct leg) leg_vec;

static bool list_legs(const struct timeline *timeline, const struct path *path, leg_vec *legs) {
    struct box chart = timeline->layout.chart;
    for (int x = chart.x; x < box_right(chart); x++) {
        int64_t time_ns = x_to_time(timeline->viewport.span, chart, x + 0.5);
        if (!span_holds(path->links->range, time_ns)) continue;
        const struct stretch *stretch = path_stretch_at(path, time_ns),
                             *last = legs->count ? vec_last(legs).stretch : NULL;
        if (last && (last == stretch || (last->lane == stretch->lane && !last->flight && !stretch->flight)))
            vec_last(legs).right = x + 1;
        else if (!vec_push(legs, (struct leg){x, x + 1, stretch}))
            return false;
    }
    return true;
}

/* Dims the strip but for the legs on its lanes, which `marks` has flagged with its number. */
static void veil(const struct timeline *timeline, const struct canvas *canvas, const struct strip *strip,
                 const leg_vec *legs, size_t *marks) {
    size_t number = (size_t)(strip - timeline->layout.strips.at) + 1;
    uint32_t colour = colour_fade(canvas->theme->chart, 0xC4);
    int left = strip->box.x;
    for (size_t i = 0; i < strip->count; i++)
        marks[timeline->layout.order.at[strip->first + i]] = number;
    vec_each (leg, legs) {
        if (marks[leg->stretch->lane] != number || leg->stretch->flight) continue;
        if (leg->left > left)
            draw_rect(canvas->list, (struct box){left, strip->box.y, leg->left - left, strip->box.height},
                      colour);
        left = leg->right;
    }
    draw_rect(canvas->list, (struct box){left, strip->box.y, box_right(strip->box) - left, strip->box.height},
              colour);
}

/* Along the top of the lane, where it crosses out no name. */
static float y_of(const struct timeline *timeline, uint32_t lane) {
    const struct layout *layout = &timeline->layout;
    if (lane >= layout->places.count) return 0;
    struct lane_place_px place = layout->places.at[lane];
    return place.y - (place.row_px > 12 ? place.row_px / 2 - 2 : 0);
}

/* A flight is a slope from its sender. Where it is cut by the edge of the chart, so is its line. */
static void draw_flight(const struct timeline *timeline, const struct canvas *canvas, const struct leg *leg) {
    const struct stretch *stretch = leg->stretch;
    float from = y_of(timeline, stretch->exit->lane), to = y_of(timeline, stretch->lane);
    struct point ends[2];
    for (size_t i = 0; i < 2; i++) {
        int x = i ? leg->right : leg->left;
        int64_t time_ns = clamp64(x_to_time(timeline->viewport.span, timeline->layout.chart, x),
                                  stretch->span.start_ns, stretch->span.end_ns);
        ends[i] =
            (struct point){(float)x, from + (to - from) * (float)((double)(time_ns - stretch->span.start_ns) /
                                                                  (double)span_ns(stretch->span))};
    }
    for (int shift = -1; shift <= 0; shift++)
        draw_line(canvas->list, (struct point){ends[0].x, ends[0].y + (float)shift},
                  (struct point){ends[1].x, ends[1].y + (float)shift}, canvas->theme->warning);
}

static void draw_legs(const struct timeline *timeline, const struct canvas *canvas, const leg_vec *legs) {
    struct draw_list *list = canvas->list;
    const struct lane *lanes = timeline_trace(timeline)->lanes.at;
    vec_each (leg, legs) {
        uint32_t lane = leg->stretch->lane, entry = leg->stretch->flight ? leg->stretch->exit->lane : lane;
        if (lanes[lane].hidden || lanes[entry].hidden) continue;
        if (leg->stretch->flight)
            draw_flight(timeline, canvas, leg);
        else
            draw_rect(list,
                      (struct box){leg->left, (int)y_of(timeline, lane) - PX(1), leg->right - leg->left, PX(3)},
                      canvas->theme->warning);
        if (leg == legs->at || lanes[leg[-1].stretch->lane].hidden) continue;
        int from = (int)y_of(timeline, leg[-1].stretch->lane), to = (int)y_of(timeline, entry);
        draw_rect(list, (struct box){leg->left, min_int(from, to), 1, abs(to - from)},
                  colour_fade(canvas->theme->warning, leg->right - leg->left < PX(3) ? 0x50 : 0xFF));
    }
}

void route_draw(const struct timeline *timeline, const struct canvas *canvas) {
    const struct diagnosis *diagnosis =
        timeline->document->shows_path ? document_diagnosis(timeline->document) : NULL;
    if (!diagnosis || !diagnosis->path.stretches.count) return;
    leg_vec legs = {0};
    size_t *marks = allocate(timeline_trace(timeline)->lanes.count, sizeof *marks);
    if (marks && list_legs(timeline, &diagnosis->path, &legs)) {
        vec_each (strip, &timeline->layout.strips)
            if (strip->count) veil(timeline, canvas, strip, &legs, marks);
        draw_legs(timeline, canvas, &legs);
    } else {
        canvas->list->failed = true;
    }
    free(marks);
    vec_free(&legs);
}
