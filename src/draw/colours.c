#include "draw/colours.h"

#include <math.h>

#include "base/assets.h"
#include "draw/list.h"

const struct theme DARK_THEME = {.chart = 0xFF15171C,
                                 .panel = 0xFF1C1F26,
                                 .raised = 0xFF282C36,
                                 .rule = 0xFF343945,
                                 .grid = 0xFF22262E,
                                 .text = 0xFFE4E7EC,
                                 .dim = 0xFF959CAA,
                                 .faint = 0xFF5E6573,
                                 .accent = 0xFF5B9BF0,
                                 .critical = 0xFFF2B25A,
                                 .warning = 0xFFFF7D8A,
                                 .neutral = 0xFF69738B};

const struct theme LIGHT_THEME = {.chart = 0xFFFFFFFF,
                                  .panel = 0xFFF3F4F7,
                                  .raised = 0xFFE6E9EF,
                                  .rule = 0xFFCFD4DD,
                                  .grid = 0xFFEBEDF1,
                                  .text = 0xFF1B1F27,
                                  .dim = 0xFF5A6270,
                                  .faint = 0xFFA0A6B2,
                                  .accent = 0xFF2670D8,
                                  .critical = 0xFFC27200,
                                  .warning = 0xFFC0203C,
                                  .neutral = 0xFF9AA5BA};

static uint32_t channel(double hue, double offset, double saturation, double lightness) {
    double place = fmod(offset + hue * 12, 12), reach = saturation * fmin(lightness, 1 - lightness);
    return (uint32_t)lround(255 * (lightness - reach * fmax(-1, fmin(fmin(place - 3, 9 - place), 1))));
}

uint32_t colour_of_hue(double hue, double saturation, double lightness) {
    return 0xFF000000 | channel(hue, 0, saturation, lightness) << 16 |
           channel(hue, 8, saturation, lightness) << 8 | channel(hue, 4, saturation, lightness);
}

uint32_t colour_of_name(const char *name) {
    size_t length = strlen(name);
    if (length > 2 && !strcmp(name + length - 2, "()")) length -= 2; /* TAU's spelling of a function */
    for (const char *line = strchr(asset_colours_tsv, '\n'); line; line = strchr(line + 1, '\n'))
        if (line[1] == *name && length && !strncmp(line + 1, name, length) && line[1 + length] == '\t')
            return 0xFF000000 | (uint32_t)strtoul(line + length + 2, NULL, 16);

    /* Names that differ only in their last character, as numbered ones do, land a golden angle apart. */
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i + 1 < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619U;
    hash = (hash ^ hash >> 15) * 2246822519U + (length ? (unsigned char)name[length - 1] : 0U) * 2654435769U;
    double hue = hash / 4294967296.0, saturation = 0.45 + 0.09 * (hash >> 4 & 3),
           lightness = 0.52 + 0.06 * (hash >> 8 & 3);
    return colour_of_hue(hue, saturation, lightness);
}

uint32_t colour_of_ink(uint32_t background) {
    uint32_t brightness = 3 * (background >> 16 & 0xFF) + 6 * (background >> 8 & 0xFF) + (background & 0xFF);
    return brightness > 1200 ? 0xFF101318 : 0xFFF4F6FA;
}

uint32_t colour_of_wait(const struct theme *theme, uint32_t colour) {
    return colour_mix(theme->chart, colour_mix(theme->neutral, colour, 0.7F), 0.45F);
}

uint32_t colour_of_caller(const struct theme *theme, uint32_t colour) {
    return colour_mix(theme->chart, colour, 0.24F);
}

uint32_t colour_of_change(const struct theme *theme, double share) {
    return colour_mix(colour_mix(theme->chart, theme->neutral, 0.7F), share > 0 ? 0xFFF0523C : 0xFF3C96F5,
                      (float)fmin(fabs(share), 1));
}
