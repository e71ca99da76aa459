/* atlas.h - glyphs that SDL2_ttf has drawn, in one image of coverage values. */
#ifndef LANEVIEW_APP_ATLAS_H
#define LANEVIEW_APP_ATLAS_H

#include <SDL_ttf.h>

#include "base/dict.h"
#include "base/error.h"
#include "draw/fallbacks.h"
#include "draw/list.h"

/* Every OpenGL 3.3 has textures of this size. The image starts with a patch of full coverage, for shapes. */
enum { ATLAS_PX = 1024, ATLAS_PATCH_PX = 4 };

struct glyph {
    bool measured, drawn;
    int advance;
    int left, top;  /* from the pen on the baseline */
    struct box box; /* in the image */
};

struct atlas {
    struct {
        void *bytes;
        size_t size;
    } files[FONT_COUNT]; /* in memory, so that a new glyph does not wait for the disk */
    struct fallbacks fallbacks;
    TTF_Font *fonts[FONT_COUNT][1 + MOST_FALLBACKS]; /* ours first */
    int sizes_px[FONT_COUNT];
    struct glyph ascii[FONT_COUNT][128];
    struct dict other_ids;
    VEC(struct glyph) others;
    struct box shelf; /* the free part of the present row of glyphs */
    bool changed, full;
    uint8_t pixels[ATLAS_PX][ATLAS_PX];
};

/* Finds the fonts through fontconfig. */
struct atlas *atlas_create(struct error *error);
void atlas_free(struct atlas *atlas);

/* Forgets all glyphs. Call it between frames when `full`. */
void atlas_clear(struct atlas *atlas);

/* With `draw`, the glyph is in the image too, unless that is full. Valid until the next call. */
const struct glyph *atlas_glyph(struct atlas *atlas, enum font font, int size_px, uint32_t character,
                                bool draw);

#endif
