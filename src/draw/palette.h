/* palette.h - colours for a run's largest kinds that are easy to tell apart on both themes. Each keeps the
 * colour of its name unless that is too close to a larger one's. */
#ifndef LANEVIEW_DRAW_PALETTE_H
#define LANEVIEW_DRAW_PALETTE_H

#include "draw/colours.h"

enum { PALETTE_NAMES = 24 };

/* A zeroed one moves no colour. */
struct palette {
    size_t count;
    struct swatch {
        uint64_t name; /* see palette_key */
        uint32_t colour;
        bool waits;
    } swatches[PALETTE_NAMES];
};

uint64_t palette_key(const char *name);

/* Call with the largest first. A name that it has, or has no room for, changes nothing. */
void palette_add(struct palette *palette, const char *name, bool waits);

uint32_t palette_colour(const struct palette *palette, const char *name);

/* The distance in CIELAB. About 2 can just be seen side by side. */
double colour_distance(uint32_t a, uint32_t b);

#endif
