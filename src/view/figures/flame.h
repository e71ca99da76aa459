/* flame.h - the call tree as a flame graph that hangs from its root. Its cost follows its pixels. */
#ifndef LANEVIEW_VIEW_FIGURES_FLAME_H
#define LANEVIEW_VIEW_FIGURES_FLAME_H

#include "analysis/tree/tree.h"
#include "draw/palette.h"
#include "view/common/canvas.h"

struct flame {
    const struct tree *tree;
    const struct palette *palette;
    uint32_t focus; /* the node that has the whole width; those that it is in are above it */
    bool counts;    /* the amounts are no times */
};

/* How many rows it takes, at that width. */
int flame_rows(const struct flame *flame, int width);
/* Each bar is a hotspot for its node. Returns the one under the pointer, or NO_ID. */
uint32_t flame_draw(const struct flame *flame, const struct canvas *canvas, struct box box, int row_px);

/* By its name; in a tree that has been compared, by its change. */
uint32_t flame_colour(const struct flame *flame, const struct theme *theme, uint32_t node);

void chart_flame(struct draw_list *list, const struct theme *theme, const char *title, const struct tree *tree,
                 bool counts);

#endif
