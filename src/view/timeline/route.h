/* route.h - the critical path over the bars, with all else dimmed. It costs a search for each column. */
#ifndef LANEVIEW_VIEW_TIMELINE_ROUTE_H
#define LANEVIEW_VIEW_TIMELINE_ROUTE_H

#include "view/timeline/timeline.h"

/* Columns in which the path is on one lane, as of their middles. */
struct leg {
    int left, right;
    const struct stretch *stretch;
};

/* The path in one frame. It has no `marks` if it is not shown. */
struct route {
    VEC(struct leg) legs;
    size_t *marks; /* for each lane, 1 + the last strip that was found to have it */
};

struct route route_find(const struct timeline *timeline, const struct canvas *canvas);
void route_free(struct route *route);

/* Dims a strip's texels but for the legs on its lanes. That is far cheaper than to blend a veil over them. */
void route_dim(const struct route *route, const struct timeline *timeline, const struct theme *theme,
               size_t index, uint32_t *texels);

static inline uint32_t route_dimmed(const struct theme *theme, uint32_t colour) {
    return colour_mix(colour, theme->chart, 0.77F);
}

void route_draw(const struct route *route, const struct timeline *timeline, const struct canvas *canvas);

#endif
