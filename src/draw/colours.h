/* colours.h - the two themes, and the colours of kinds. A kind's colour follows from its name, so it is the
 * same in every step, rank and picture, unless a palette moves it. */
#ifndef LANEVIEW_DRAW_COLOURS_H
#define LANEVIEW_DRAW_COLOURS_H

#include "base/core.h"

struct theme {
    uint32_t chart, panel, raised, rule, grid;
    uint32_t text, dim, faint;
    uint32_t accent, neutral;
    uint32_t critical; /* amber: the critical path, and the causes on it */
    uint32_t warning;  /* something is wrong with the input, or with what was typed */
};

extern const struct theme DARK_THEME, LIGHT_THEME;

enum colouring { COLOUR_BY_KIND, COLOUR_BY_CLASS, COLOUR_BY_DURATION, COLOURINGS };

/* All three run from 0 to 1. */
uint32_t colour_of_hue(double hue, double saturation, double lightness);
uint32_t colour_of_name(const char *name);

/* Waits are greyish and close to the background, so that work stands out. */
uint32_t colour_of_wait(const struct theme *theme, uint32_t colour);

/* A frame that only holds the work keeps a little of its hue. */
uint32_t colour_of_caller(const struct theme *theme, uint32_t colour);

/* Red for more, blue for less, and grey for as much; a share of ±1 is the strongest. */
uint32_t colour_of_change(const struct theme *theme, double share);

/* Black or white, whichever can be read on the colour. */
uint32_t colour_of_ink(uint32_t background);

/* How strongly a heat map's cell shows for a share of 0 to 1: the least activity is still visible. */
static inline float heat_strength(float share) {
    return 0.3F + 0.7F * (share < 1 ? share : 1);
}

#endif
