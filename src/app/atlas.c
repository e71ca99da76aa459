#include "app/atlas.h"

#include <fontconfig/fontconfig.h>

static char *find_font(const char *name) {
    FcPattern *wanted = FcNameParse((const FcChar8 *)name);
    if (!wanted) return NULL;
    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult result;
    FcPattern *found = FcFontMatch(NULL, wanted, &result);
    FcChar8 *file;
    char *path = found && FcPatternGetString(found, FC_FILE, 0, &file) == FcResultMatch
                     ? strdup((const char *)file)
                     : NULL;
    if (found) FcPatternDestroy(found);
    FcPatternDestroy(wanted);
    return path;
}

void atlas_clear(struct atlas *atlas) {
    memset(atlas->ascii, 0, sizeof atlas->ascii);
    memset(atlas->pixels, 0, sizeof atlas->pixels);
    dict_free(&atlas->other_ids);
    vec_free(&atlas->others);
    for (int y = 0; y < ATLAS_PATCH_PX; y++)
        memset(atlas->pixels[y], 0xFF, ATLAS_PATCH_PX);
    atlas->shelf = (struct box){0, ATLAS_PATCH_PX + 2, ATLAS_PX, 0};
    atlas->changed = true;
    atlas->full = false;
}

struct atlas *atlas_create(struct error *error) {
    struct atlas *atlas = TTF_Init() ? NULL : calloc(1, sizeof *atlas);
    bool found = atlas;
    for (size_t i = 0; found && i < FONT_COUNT; i++) {
        char *path = find_font(i == FONT_BOLD ? FONT_FAMILY ",sans-serif:bold" : FONT_FAMILY ",sans-serif");
        found = path && (atlas->files[i].bytes = SDL_LoadFile(path, &atlas->files[i].size));
        free(path);
    }
    if (found) {
        atlas_clear(atlas);
        return atlas;
    }
    error_set(error, "no font was found; install DejaVu Sans");
    atlas_free(atlas);
    return NULL;
}

static void close_fonts(struct atlas *atlas, size_t font) {
    for (size_t i = 0; i < COUNT_OF(atlas->fonts[font]); i++) {
        if (atlas->fonts[font][i]) TTF_CloseFont(atlas->fonts[font][i]);
        atlas->fonts[font][i] = NULL;
    }
}

void atlas_free(struct atlas *atlas) {
    if (!atlas) return;
    for (size_t i = 0; i < FONT_COUNT; i++) {
        close_fonts(atlas, i);
        SDL_free(atlas->files[i].bytes);
    }
    dict_free(&atlas->other_ids);
    vec_free(&atlas->others);
    fallbacks_free(&atlas->fallbacks);
    free(atlas);
    TTF_Quit();
}

static TTF_Font *font_for(struct atlas *atlas, enum font font, int size_px, uint32_t character) {
    if (atlas->sizes_px[font] != size_px && atlas->fonts[font][0]) {
        close_fonts(atlas, font);
        atlas_clear(atlas);
    }
    atlas->sizes_px[font] = size_px;
    int other = fallback_for(&atlas->fallbacks, character);
    TTF_Font **face = &atlas->fonts[font][other + 1];
    if (*face) return *face;
    /* A point is a pixel at its 72 dpi. */
    *face = other < 0
                ? TTF_OpenFontRW(SDL_RWFromConstMem(atlas->files[font].bytes, (int)atlas->files[font].size),
                                 true, size_px)
                : TTF_OpenFontIndex(atlas->fallbacks.fonts[other].path, size_px,
                                    atlas->fallbacks.fonts[other].index);
    if (*face) TTF_SetFontHinting(*face, TTF_HINTING_LIGHT);
    return *face;
}

static void draw_glyph(struct atlas *atlas, TTF_Font *font, uint32_t character, struct glyph *glyph) {
    SDL_Surface *image = character == ' '
                             ? NULL
                             : TTF_RenderGlyph32_Blended(font, character, (SDL_Color){0xFF, 0xFF, 0xFF, 0xFF});
    struct box *shelf = &atlas->shelf;
    glyph->drawn = true;
    if (!image) return;
    if (image->w >= shelf->width) *shelf = (struct box){0, box_bottom(*shelf), ATLAS_PX, 0};
    shelf->height = max_int(shelf->height, image->h + 1);
    atlas->full |= box_bottom(*shelf) > ATLAS_PX || image->w >= shelf->width;
    if (!atlas->full) {
        glyph->box = (struct box){box_cut_left(shelf, image->w + 1).x, shelf->y, image->w, image->h};
        glyph->top = -TTF_FontAscent(font);
        for (int y = 0; y < image->h; y++) {
            const uint32_t *row = (const uint32_t *)((const char *)image->pixels + (ptrdiff_t)y * image->pitch);
            for (int x = 0; x < image->w; x++)
                atlas->pixels[glyph->box.y + y][glyph->box.x + x] = (uint8_t)(row[x] >> 24);
        }
        atlas->changed = true;
    }
    SDL_FreeSurface(image);
}

const struct glyph *atlas_glyph(struct atlas *atlas, enum font font, int size_px, uint32_t character,
                                bool draw) {
    static const struct glyph NOTHING = {0};
    TTF_Font *face = font_for(atlas, font, size_px, character);
    uint32_t key[] = {font, character};
    struct glyph *glyph = character < COUNT_OF(atlas->ascii[0])
                              ? &atlas->ascii[font][character]
                              : dict_value(&atlas->other_ids, &atlas->others, key, sizeof key);
    if (!face || !glyph) return &NOTHING;
    if (!glyph->measured) {
        TTF_GlyphMetrics32(face, character, &glyph->left, NULL, NULL, NULL, &glyph->advance);
        glyph->left =
            min_int(glyph->left, 0); /* its image starts at the pen, or further left if the glyph does */
        glyph->measured = true;
    }
    if (draw && !glyph->drawn) draw_glyph(atlas, face, character, glyph);
    return glyph;
}
