#include "view/timeline/hatching.h"

#include "model/facts/unrecorded.h"

/* The lines keep their places in the chart, so those of neighbouring boxes meet. */
static void hatch(const struct canvas *canvas, struct box box) {
    struct draw_list *list = canvas->list;
    int step = PX(12), bottom = box_bottom(box);
    for (int sum = (box.x + box.y) / step * step + step; sum < box_right(box) + bottom; sum += step) {
        int left = max_int(box.x, sum - bottom), right = min_int(box_right(box), sum - box.y);
        draw_line(list, (struct point){(float)left, (float)(sum - left)},
                  (struct point){(float)right, (float)(sum - right)}, canvas->theme->rule);
    }
    int width = draw_measure(list, FONT_SMALL, "unrecorded") + PX(12);
    if (box.width < 2 * width || box.height < PX(30)) return;
    struct box label = box_inset(box, (box.width - width) / 2, (box.height - PX(18)) / 2);
    draw_rect(list, label, canvas->theme->chart);
    draw_text(list, label, FONT_SMALL, ALIGN_CENTRE, canvas->theme->dim, "unrecorded");
}

static void hatch_band(const struct timeline *timeline, const struct canvas *canvas, uint32_t group,
                       struct box band) {
    struct span window = timeline->viewport.span, hole;
    for (int64_t from_ns = window.start_ns;
         unrecorded_after(timeline_trace(timeline), group, from_ns, &hole) && hole.start_ns < window.end_ns;) {
        struct box box = axis_box(&timeline->layout.axis, band, hole, 0);
        if (box.width > 1) hatch(canvas, box);
        from_ns = max64(hole.end_ns, axis_time(&timeline->layout.axis, box_right(box)));
    }
}

void hatching_draw(const struct timeline *timeline, const struct canvas *canvas) {
    const struct layout *layout = &timeline->layout;
    struct box band = {0};
    uint32_t group = NO_ID;
    for (size_t i = 0; i <= layout->strips.count; i++) {
        const struct strip *strip = i < layout->strips.count ? &layout->strips.at[i] : NULL;
        uint32_t next = strip && strip->count
                            ? timeline_trace(timeline)->lanes.at[layout->order.at[strip->first]].group
                            : NO_ID;
        if (next != group && group != NO_ID) hatch_band(timeline, canvas, group, band);
        if (!strip) break;
        if (next != group) band = strip->box;
        band.height = box_bottom(strip->box) - band.y;
        group = next;
    }
}
