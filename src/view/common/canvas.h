/* canvas.h - what a part of the view draws on. Drawing reads the view, and writes only to this. */
#ifndef LANEVIEW_VIEW_COMMON_CANVAS_H
#define LANEVIEW_VIEW_COMMON_CANVAS_H

#include "draw/colours.h"
#include "draw/list.h"
#include "view/common/actions.h"

#define DOT "  ·  " /* between the parts of a line */

enum purpose {
    FOR_WINDOW,
    FOR_FIGURE, /* a picture for a file: a legend in place of the panels and controls */
};

/* In device pixels; negative when the pointer is outside. */
struct pointer {
    int x, y;
};

/* Something that can be clicked. */
struct hotspot {
    struct box box;
    enum action action;
    uint32_t target; /* the tab, row, lane or group that the action is for */
};

typedef VEC(struct hotspot) hotspot_vec;

struct canvas {
    struct draw_list *list;
    hotspot_vec *hotspots;
    const struct theme *theme;
    enum purpose purpose;
    struct pointer pointer;
};

/* Makes the box clickable, and returns whether the pointer is over it. */
static inline bool canvas_hotspot(const struct canvas *canvas, struct box box, enum action action,
                                  uint32_t target) {
    return canvas->purpose != FOR_FIGURE && vec_push(canvas->hotspots, (struct hotspot){box, action, target}) &&
           box_holds(box, canvas->pointer.x, canvas->pointer.y);
}

#endif
