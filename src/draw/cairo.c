/* cairo.c - paints the draw list into pixels, PNG or PDF. */
#include <cairo-pdf.h>
#include <cairo.h>
#include <png.h>

#include "base/text.h"
#include "draw/fallbacks.h"
#include "draw/paint.h"
#include "draw/runs.h"

enum { CACHED_CHARACTERS = 128 };

struct fonts {
    struct font_entry {
        int size_px;
        cairo_scaled_font_t *font;
        float advances[CACHED_CHARACTERS];        /* 0 until asked for */
    } entries[(1 + MOST_FALLBACKS) * FONT_COUNT]; /* ours first */
    struct fallbacks fallbacks;
};

struct fonts *fonts_create(void) {
    return calloc(1, sizeof(struct fonts));
}

void fonts_free(struct fonts *fonts) {
    for (size_t i = 0; fonts && i < COUNT_OF(fonts->entries); i++)
        cairo_scaled_font_destroy(fonts->entries[i].font);
    if (fonts) fallbacks_free(&fonts->fallbacks);
    free(fonts);
}

static struct font_entry *font_entry(struct fonts *fonts, enum font font, int size_px, uint32_t character) {
    int fallback = fallback_for(&fonts->fallbacks, character);
    struct font_entry *entry = &fonts->entries[(fallback + 1) * FONT_COUNT + (int)font];
    if (entry->size_px == size_px) return entry;
    cairo_scaled_font_destroy(entry->font);
    cairo_font_face_t *face = cairo_toy_font_face_create(
        fallback < 0 ? FONT_FAMILY : fonts->fallbacks.fonts[fallback].family, CAIRO_FONT_SLANT_NORMAL,
        font == FONT_BOLD ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_matrix_t size, identity;
    cairo_matrix_init_scale(&size, size_px, size_px);
    cairo_matrix_init_identity(&identity);
    *entry = (struct font_entry){size_px, cairo_scaled_font_create(face, &size, &identity, options), {0}};
    cairo_font_options_destroy(options);
    cairo_font_face_destroy(face);
    return entry;
}

static float advance(void *context, enum font font, int size_px, uint32_t character) {
    struct font_entry *entry = font_entry(context, font, size_px, character);
    if (character < CACHED_CHARACTERS && entry->advances[character] > 0) return entry->advances[character];
    char text[5] = {0};
    cairo_text_extents_t extents;
    text_encode(character, text);
    cairo_scaled_font_text_extents(entry->font, text, &extents);
    if (character < CACHED_CHARACTERS) entry->advances[character] = (float)extents.x_advance;
    return (float)extents.x_advance;
}

struct measurer fonts_measurer(struct fonts *fonts) {
    return (struct measurer){advance, fonts};
}

static void set_colour(cairo_t *cairo, uint32_t colour) {
    cairo_set_source_rgba(cairo, (colour >> 16 & 0xFF) / 255.0, (colour >> 8 & 0xFF) / 255.0,
                          (colour & 0xFF) / 255.0, (colour >> 24) / 255.0);
}

static void add_box(cairo_t *cairo, struct box box) {
    cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
}

/* The same rule as shaders/cells.frag, straight into the pixels. */
static void poke_cells(const struct draw_list *list, const struct draw_command *strip, struct box clip,
                       cairo_surface_t *surface) {
    const uint32_t *texels = draw_texels(list, strip->offset);
    struct box box = strip->box;
    int left = max_int(box.x, max_int(clip.x, 0)),
        right = min_int(box_right(box), min_int(box_right(clip), list->width));
    cairo_surface_flush(surface);
    for (int y = max_int(box.y, max_int(clip.y, 0));
         y < min_int(box_bottom(box), min_int(box_bottom(clip), list->height)); y++) {
        uint32_t *pixels = (uint32_t *)(cairo_image_surface_get_data(surface) +
                                        (ptrdiff_t)y * cairo_image_surface_get_stride(surface));
        uint32_t least = (uint32_t)(box_bottom(box) - y) << 24;
        for (int x = left; x < right; x++)
            pixels[x] = texels[x - box.x] >= least ? texels[x - box.x] | 0xFF000000 : pixels[x];
    }
    cairo_surface_mark_dirty(surface);
}

static bool fill_cells(const struct draw_list *list, size_t *index, cairo_t *cairo) {
    colour_run_vec runs = {0};
    bool ok = runs_gather(list, index, &runs);
    for (size_t i = 0; ok && i < runs.count; i++) {
        add_box(cairo, run_box(runs.at[i]));
        if (i + 1 < runs.count && runs.at[i + 1].colour == runs.at[i].colour) continue;
        set_colour(cairo, 0xFF000000 | (uint32_t)runs.at[i].colour);
        cairo_fill(cairo);
    }
    vec_free(&runs);
    return ok;
}

/* Each run of characters in its own font. */
static void paint_text(const struct draw_list *list, const struct draw_command *command, struct fonts *fonts,
                       cairo_t *cairo) {
    cairo_move_to(cairo, command->box.x, command->box.y);
    for (const char *text = list->strings.at + command->offset, *end = text; *text; text = end) {
        const struct font_entry *entry =
            font_entry(fonts, command->font, list->font_px[command->font], text_next(&end));
        char run[512];
        for (const char *next = end;
             *next && (size_t)(end - text) + 5 < sizeof run &&
             font_entry(fonts, command->font, list->font_px[command->font], text_next(&next)) == entry;)
            end = next;
        *(char *)mempcpy(run, text, (size_t)(end - text)) = '\0';
        cairo_set_scaled_font(cairo, entry->font);
        cairo_show_text(cairo, run);
    }
    cairo_new_path(cairo);
}

static void paint_shape(const struct draw_list *list, const struct draw_command *command, struct fonts *fonts,
                        cairo_t *cairo) {
    set_colour(cairo, command->colour);
    if (command->op == DRAW_TEXT) {
        paint_text(list, command, fonts, cairo);
        return;
    }
    if (command->op == DRAW_RECT)
        add_box(cairo, command->box);
    else
        for (size_t i = 0; i < (command->op == DRAW_LINE ? 2U : 3U); i++)
            cairo_line_to(cairo, command->points[i].x, command->points[i].y);
    (command->op == DRAW_LINE ? cairo_stroke : cairo_fill)(cairo);
}

/* Paints and finishes the surface. */
static bool paint(const struct draw_list *list, struct fonts *fonts, cairo_surface_t *surface) {
    cairo_t *cairo = cairo_create(surface);
    struct box clip = {0, 0, list->width, list->height};
    bool ok = cairo_status(cairo) == CAIRO_STATUS_SUCCESS,
         image = cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE;
    set_colour(cairo, list->background);
    cairo_paint(cairo);
    cairo_set_line_width(cairo, list->scale);
    for (size_t i = 0; ok && i < list->commands.count; i++) {
        const struct draw_command *command = &list->commands.at[i];
        if (command->op == DRAW_CLIP) {
            cairo_reset_clip(cairo);
            add_box(cairo, clip = command->box);
            cairo_clip(cairo);
        } else if (command->op != DRAW_CELLS) {
            paint_shape(list, command, fonts, cairo);
        } else if (image) {
            poke_cells(list, command, clip, surface);
        } else {
            ok = fill_cells(list, &i, cairo);
        }
    }
    ok = ok && cairo_status(cairo) == CAIRO_STATUS_SUCCESS;
    cairo_destroy(cairo);
    cairo_surface_flush(surface);
    return ok;
}

bool paint_pixels(const struct draw_list *list, struct fonts *fonts, void *pixels, int stride_bytes) {
    cairo_surface_t *surface = cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_RGB24, list->width,
                                                                   list->height, stride_bytes);
    bool painted = paint(list, fonts, surface);
    cairo_surface_destroy(surface);
    return painted;
}

static cairo_status_t write_bytes(void *out, const unsigned char *bytes, unsigned size) {
    return fwrite(bytes, 1, size, out) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

/* cairo's own PNG writer tries every filter on every row, which takes longer than loading most traces. */
static void leave_quietly(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

/* A row of a chart is mostly the one above it. As differences from that it is runs of zeros, which pack
 * quickly. */
static bool write_png(const struct draw_list *list, const uint32_t *pixels, size_t stride, FILE *out) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, leave_quietly, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info || setjmp(png_jmpbuf(png))) {
        png_destroy_write_struct(&png, &info);
        return false;
    }
    png_init_io(png, out);
    png_set_IHDR(png, info, (uint32_t)list->width, (uint32_t)list->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, 1);
    png_write_info(png, info);
    for (size_t y = 0; y < (size_t)list->height; y++)
        png_write_row(png, (const uint8_t *)pixels + 3 * stride * y);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return true;
}

bool paint_png(const struct draw_list *list, struct fonts *fonts, FILE *out) {
    int stride_bytes = cairo_format_stride_for_width(CAIRO_FORMAT_RGB24, list->width),
        stride = stride_bytes / (int)sizeof(uint32_t);
    size_t count = (size_t)stride * (size_t)list->height;
    uint32_t *pixels = allocate(count, sizeof *pixels);
    bool painted = pixels && paint_pixels(list, fonts, pixels, stride_bytes);
    uint8_t *bytes = (uint8_t *)pixels;
    for (size_t i = 0; painted && i < count; i++) {
        uint32_t pixel = pixels[i];
        *bytes++ = (uint8_t)(pixel >> 16);
        *bytes++ = (uint8_t)(pixel >> 8);
        *bytes++ = (uint8_t)pixel;
    }
    painted = painted && write_png(list, pixels, (size_t)stride, out);
    free(pixels);
    return painted;
}

bool paint_pdf(const struct draw_list *list, struct fonts *fonts, FILE *out) {
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(write_bytes, out, list->width, list->height);
    bool painted = paint(list, fonts, surface);
    cairo_surface_finish(surface);
    painted = painted && cairo_surface_status(surface) == CAIRO_STATUS_SUCCESS;
    cairo_surface_destroy(surface);
    return painted;
}
