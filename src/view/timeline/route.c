#include "view/timeline/route.h"

#include <math.h>

static bool list_legs(const struct timeline *timeline, const struct path *path, struct route *route) {
    struct box chart = timeline->layout.chart;
    for (int x = chart.x; x < box_right(chart); x++) {
        int64_t time_ns = axis_time(&timeline->layout.axis, x + 0.5);
        if (!span_holds(path->graph->range, time_ns)) continue;
        const struct stretch *stretch = path_stretch_at(path, time_ns),
                             *last = route->legs.count ? vec_last(&route->legs).stretch : NULL;
        if (last && (last == stretch || (last->lane == stretch->lane && !last->flight && !stretch->flight)))
            vec_last(&route->legs).right = x + 1;
        else if (!vec_push(&route->legs, (struct leg){x, x + 1, stretch}))
            return false;
    }
    return true;
}

struct route route_find(const struct timeline *timeline, const struct canvas *canvas) {
    const struct path *path = document_path(timeline->document);
    struct route route = {.marks = NULL};
    if (!path || !path->stretches.count) return route;
    route.marks = allocate(timeline_trace(timeline)->lanes.count, sizeof *route.marks);
    canvas->list->failed |= !route.marks || !list_legs(timeline, path, &route);
    return route;
}

void route_free(struct route *route) {
    vec_free(&route->legs);
    free(route->marks);
}

static void dim_texels(const struct theme *theme, uint32_t *texel, const uint32_t *end) {
    for (uint32_t colour = 0, dimmed = route_dimmed(theme, colour); texel < end; texel++) {
        if (!*texel) continue;
        if ((*texel & 0xFFFFFF) != colour) dimmed = route_dimmed(theme, colour = *texel & 0xFFFFFF);
        *texel = texel_of(dimmed, (int)(*texel >> 24));
    }
}

void route_dim(const struct route *route, const struct timeline *timeline, const struct theme *theme,
               size_t index, uint32_t *texels) {
    const struct strip *strip = &timeline->layout.strips.at[index];
    if (!route->marks || !strip->count) return;
    for (size_t i = 0; i < strip->count; i++)
        route->marks[timeline->layout.order.at[strip->first + i]] = index + 1;
    int left = 0;
    vec_each (leg, &route->legs) {
        if (route->marks[leg->stretch->lane] != index + 1 || leg->stretch->flight) continue;
        dim_texels(theme, texels + left, texels + (leg->left - strip->box.x));
        left = leg->right - strip->box.x;
    }
    dim_texels(theme, texels + left, texels + strip->box.width);
}

/* Along the top of the lane, where it crosses out no name. */
static float y_of(const struct timeline *timeline, uint32_t lane) {
    const struct layout *layout = &timeline->layout;
    if (lane >= layout->places.count) return 0;
    struct lane_place_px place = timeline_place(timeline, lane);
    return (float)place.y - (place.row_px > 12 ? place.row_px / 2 - 2 : 0);
}

/* A click there goes to the stretch in the details. */
static void offer_stretch(const struct timeline *timeline, const struct canvas *canvas, const struct leg *leg,
                          struct box box) {
    struct draw_list *list = canvas->list;
    const struct path *path = document_path(timeline->document);
    box = box_inset(box, 0, -PX(3));
    if (!box_holds(timeline->layout.chart, box.x, box_middle(box))) return;
    const struct stretch *stretch =
        box_holds(box, canvas->pointer.x, canvas->pointer.y) && !leg->stretch->flight
            ? path_stretch_at(path, axis_time(&timeline->layout.axis, canvas->pointer.x + 0.5))
            : leg->stretch;
    if (canvas_hotspot(canvas, box, ACTION_CLICK_PATH, (uint32_t)(stretch - path->stretches.at)))
        draw_rect(list, box, colour_fade(canvas->theme->critical, 0x70));
}

/* A flight is a slope from its sender. Where it is cut by the edge of the chart, so is its line. */
static void draw_flight(const struct timeline *timeline, const struct canvas *canvas, const struct leg *leg) {
    const struct stretch *stretch = leg->stretch;
    float from = y_of(timeline, stretch->exit->lane), to = y_of(timeline, stretch->lane);
    struct point ends[2];
    for (size_t i = 0; i < 2; i++) {
        int x = i ? leg->right : leg->left;
        int64_t time_ns =
            clamp64(axis_time(&timeline->layout.axis, x), stretch->span.start_ns, stretch->span.end_ns);
        ends[i] =
            (struct point){(float)x, from + (to - from) * (float)((double)(time_ns - stretch->span.start_ns) /
                                                                  (double)span_ns(stretch->span))};
    }
    enum { STEPS = 8 };
    for (int step = 0; step < STEPS; step++) {
        float near = ends[0].y + (ends[1].y - ends[0].y) * (float)step / STEPS,
              far = near + (ends[1].y - ends[0].y) / STEPS;
        offer_stretch(timeline, canvas, leg,
                      (struct box){leg->left + (leg->right - leg->left) * step / STEPS, (int)fminf(near, far),
                                   (leg->right - leg->left) / STEPS + 2, (int)fabsf(far - near)});
    }
    for (int shift = -1; shift <= 0; shift++)
        draw_line(canvas->list, (struct point){ends[0].x, ends[0].y + (float)shift},
                  (struct point){ends[1].x, ends[1].y + (float)shift}, canvas->theme->critical);
}

/* Where the path hops every few columns, lines between its legs would only hide them. */
static bool is_crowded(const struct route *route, size_t leg, const struct draw_list *list) {
    enum { NEIGHBOURS = 4, LEAST_MEAN_PX = 6 };
    size_t first = leg - min_size(leg, NEIGHBOURS), last = min_size(leg + NEIGHBOURS, route->legs.count) - 1;
    return route->legs.at[last].right - route->legs.at[first].left <
           PX(LEAST_MEAN_PX) * (int)(last - first + 1);
}

void route_draw(const struct route *route, const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct lane *lanes = timeline_trace(timeline)->lanes.at;
    vec_each (leg, &route->legs) {
        uint32_t lane = leg->stretch->lane, entry = leg->stretch->flight ? leg->stretch->exit->lane : lane;
        if (lanes[lane].hidden || lanes[entry].hidden) continue;
        struct box line = {leg->left, (int)y_of(timeline, lane) - PX(1), leg->right - leg->left, PX(3)};
        if (leg->stretch->flight) {
            draw_flight(timeline, canvas, leg);
        } else {
            draw_rect(list, line, canvas->theme->critical);
            offer_stretch(timeline, canvas, leg, line);
        }
        if (leg == route->legs.at || lanes[leg[-1].stretch->lane].hidden ||
            is_crowded(route, (size_t)(leg - route->legs.at), list))
            continue;
        int from = (int)y_of(timeline, leg[-1].stretch->lane), to = (int)y_of(timeline, entry);
        draw_rect(list, (struct box){leg->left, min_int(from, to), 1, abs(to - from)}, canvas->theme->critical);
    }
}
