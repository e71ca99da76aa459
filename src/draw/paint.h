/* paint.h - painters of the draw list that need no window. */
#ifndef LANEVIEW_DRAW_PAINT_H
#define LANEVIEW_DRAW_PAINT_H

#include <stdio.h>

#include "base/error.h"
#include "draw/list.h"

/* cairo's fonts. They measure text for its painters, and for SVG. */
struct fonts;

struct fonts *fonts_create(void);
void fonts_free(struct fonts *fonts);
struct measurer fonts_measurer(struct fonts *fonts);

/* Into 0x00RRGGBB pixels of the list's size. False when out of memory. */
bool paint_pixels(const struct draw_list *list, struct fonts *fonts, void *pixels, int stride_bytes);
bool paint_png(const struct draw_list *list, struct fonts *fonts, FILE *out);
bool paint_pdf(const struct draw_list *list, struct fonts *fonts, FILE *out);
/* An <svg> element with the list's size in design pixels. Texts stay texts; strips are one path a colour.
 * `id` must differ between the pictures of one document. */
bool paint_svg(const struct draw_list *list, FILE *out, int id);

/* Whether the extension is png, svg or pdf. */
bool is_picture_path(const char *path);

/* Writes the form that the extension names, whole or not at all. */
bool paint_file(const struct draw_list *list, struct fonts *fonts, const char *path, struct error *error);

#endif
