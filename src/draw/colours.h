/* colours.h - the two themes, and the colours of kinds. A kind's colour follows from its name alone, so it is
 * the same in every step, rank and picture. */
#ifndef LANEVIEW_DRAW_COLOURS_H
#define LANEVIEW_DRAW_COLOURS_H

#include "base/core.h"

struct theme {
    uint32_t chart, panel, raised, rule, grid;
    uint32_t text, dim, faint;
    uint32_t accent, warning, neutral;
};

extern const struct theme DARK_THEME, LIGHT_THEME;

uint32_t colour_of_name(const char *name);

/* Black or white, whichever can be read on the colour. */
uint32_t colour_of_ink(uint32_t background);

/* How strongly a heat map's cell shows for a share of 0 to 1: the least activity is still visible. */
static inline float heat_strength(float share) {
    return 0.3F + 0.7F * (share < 1 ? share : 1);
}

#endif
