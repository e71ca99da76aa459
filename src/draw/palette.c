#include "draw/palette.h"

#include <math.h>

/* Distances that are enough. Waits are muted, so they have less room. */
#define APART 24.0
#define WAITS_APART 13.0

enum { HUES = 24, SHADES = 5 };

struct lab {
    float l, a, b;
};

static float linear(uint32_t channel) {
    float value = (float)(channel & 0xFF) / 255;
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static float perceived(float value) {
    return value > 0.008856F ? cbrtf(value) : 7.787F * value + 16.0F / 116;
}

static struct lab lab_of(uint32_t colour) {
    float r = linear(colour >> 16), g = linear(colour >> 8), b = linear(colour);
    float x = perceived((0.4124F * r + 0.3576F * g + 0.1805F * b) / 0.95047F),
          y = perceived(0.2126F * r + 0.7152F * g + 0.0722F * b),
          z = perceived((0.0193F * r + 0.1192F * g + 0.9505F * b) / 1.08883F);
    return (struct lab){116 * y - 16, 500 * (x - y), 200 * (y - z)};
}

static double lab_distance(struct lab p, struct lab q) {
    return sqrtf((p.l - q.l) * (p.l - q.l) + (p.a - q.a) * (p.a - q.a) + (p.b - q.b) * (p.b - q.b));
}

double colour_distance(uint32_t a, uint32_t b) {
    return lab_distance(lab_of(a), lab_of(b));
}

/* A swatch as the two themes show it. */
struct look {
    struct lab dark, light;
    bool waits;
};

static struct look look_of(struct swatch swatch) {
    struct lab dark = lab_of(swatch.waits ? colour_of_wait(&DARK_THEME, swatch.colour) : swatch.colour);
    return (struct look){dark, swatch.waits ? lab_of(colour_of_wait(&LIGHT_THEME, swatch.colour)) : dark,
                         swatch.waits};
}

/* The share of the wanted distance that it keeps from the nearest of the others; at most 1. */
static double clearance(struct swatch swatch, const struct look *others, size_t count) {
    struct look own = look_of(swatch);
    double least = 1;
    for (const struct look *other = others; other < others + count; other++)
        least = fmin(least, fmin(lab_distance(own.dark, other->dark), lab_distance(own.light, other->light)) /
                                (own.waits && other->waits ? WAITS_APART : APART));
    return least;
}

uint64_t palette_key(const char *name) {
    uint64_t hash = UINT64_C(14695981039346656037);
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(1099511628211);
    return hash;
}

static const struct swatch *find(const struct palette *palette, uint64_t key) {
    for (size_t i = 0; i < palette->count; i++)
        if (palette->swatches[i].name == key) return &palette->swatches[i];
    return NULL;
}

/* Of the colours that are clear enough, the nearest to its own; or else the clearest. */
void palette_add(struct palette *palette, const char *name, bool waits) {
    static const double SATURATIONS[SHADES] = {0.62, 0.7, 0.55, 0.3, 0.8},
                        LIGHTNESSES[SHADES] = {0.6, 0.76, 0.44, 0.6, 0.55};
    struct swatch own = {palette_key(name), colour_of_name(name), waits}, best = own;
    if (palette->count == PALETTE_NAMES || find(palette, own.name)) return;
    struct look others[PALETTE_NAMES];
    for (size_t i = 0; i < palette->count; i++)
        others[i] = look_of(palette->swatches[i]);
    double best_clearance = clearance(own, others, palette->count), best_distance = 0;
    for (int i = 0, count = best_clearance < 1 ? HUES * SHADES : 0; i < count; i++) {
        struct swatch other = {
            own.name, colour_of_hue((double)(i % HUES) / HUES, SATURATIONS[i / HUES], LIGHTNESSES[i / HUES]),
            waits};
        double clear = clearance(other, others, palette->count);
        if (clear < best_clearance) continue;
        double distance = colour_distance(own.colour, other.colour);
        if (clear == best_clearance && distance >= best_distance) continue;
        best = other;
        best_clearance = clear;
        best_distance = distance;
    }
    palette->swatches[palette->count++] = best;
}

uint32_t palette_colour(const struct palette *palette, const char *name) {
    const struct swatch *swatch = palette->count ? find(palette, palette_key(name)) : NULL;
    return swatch ? swatch->colour : colour_of_name(name);
}
