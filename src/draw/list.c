#include "draw/list.h"

#include <math.h>

#include "base/text.h"

enum { ELLIPSIS = 0x2026 };

struct box box_cut_top(struct box *box, int height) {
    struct box part = {box->x, box->y, box->width, clamp_int(height, 0, box->height)};
    box->y += part.height;
    box->height -= part.height;
    return part;
}

struct box box_cut_bottom(struct box *box, int height) {
    height = clamp_int(height, 0, box->height);
    box->height -= height;
    return (struct box){box->x, box_bottom(*box), box->width, height};
}

struct box box_cut_left(struct box *box, int width) {
    struct box part = {box->x, box->y, clamp_int(width, 0, box->width), box->height};
    box->x += part.width;
    box->width -= part.width;
    return part;
}

struct box box_cut_right(struct box *box, int width) {
    width = clamp_int(width, 0, box->width);
    box->width -= width;
    return (struct box){box_right(*box), box->y, width, box->height};
}

struct box box_inset(struct box box, int x, int y) {
    return (struct box){box.x + x, box.y + y, max_int(box.width - 2 * x, 0), max_int(box.height - 2 * y, 0)};
}

void draw_begin(struct draw_list *list, int width, int height, float scale, uint32_t background) {
    list->width = width;
    list->height = height;
    list->scale = scale;
    list->font_px[FONT_SMALL] = draw_px(list, 12);
    list->font_px[FONT_BODY] = list->font_px[FONT_BOLD] = draw_px(list, 13);
    list->background = background;
    list->commands.count = list->strings.count = list->texels.count = 0;
    list->texel_width = 0;
    list->failed = false;
}

bool draw_copy(struct draw_list *copy, const struct draw_list *list) {
    *copy = *list;
    bool copied = vec_copy(&copy->commands, &list->commands);
    copied &= vec_copy(&copy->strings, &list->strings);
    copied &= vec_copy(&copy->texels, &list->texels);
    return copied;
}

void draw_free(struct draw_list *list) {
    vec_free(&list->commands);
    vec_free(&list->strings);
    vec_free(&list->texels);
}

static void add(struct draw_list *list, struct draw_command command) {
    list->failed |= !vec_push(&list->commands, command);
}

void draw_rect(struct draw_list *list, struct box box, uint32_t colour) {
    if (box.width > 0 && box.height > 0) add(list, (struct draw_command){DRAW_RECT, colour, .box = box});
}

void draw_frame(struct draw_list *list, struct box box, int thickness, uint32_t colour) {
    draw_rect(list, box_cut_top(&box, thickness), colour);
    draw_rect(list, box_cut_bottom(&box, thickness), colour);
    draw_rect(list, box_cut_left(&box, thickness), colour);
    draw_rect(list, box_cut_right(&box, thickness), colour);
}

void draw_line(struct draw_list *list, struct point from, struct point to, uint32_t colour) {
    add(list, (struct draw_command){DRAW_LINE, colour, .points = {from, to}});
}

void draw_triangle(struct draw_list *list, struct point a, struct point b, struct point c, uint32_t colour) {
    add(list, (struct draw_command){DRAW_TRIANGLE, colour, .points = {a, b, c}});
}

void draw_clip(struct draw_list *list, struct box box) {
    add(list, (struct draw_command){DRAW_CLIP, .box = box});
}

void draw_unclip(struct draw_list *list) {
    draw_clip(list, (struct box){0, 0, list->width, list->height});
}

uint32_t *draw_cells(struct draw_list *list, struct box box) {
    if (!list->texel_width) list->texel_width = box.width;
    if (box.width <= 0) return NULL;
    size_t row = list->texels.count / (size_t)list->texel_width;
    box.y += max_int(box.height - TALLEST_CELL_PX, 0);
    box.height = min_int(box.height, TALLEST_CELL_PX);
    list->failed = list->failed || !vec_extend(&list->texels, (row + 1) * (size_t)list->texel_width);
    if (!list->failed) add(list, (struct draw_command){DRAW_CELLS, .box = box, .offset = row});
    return list->failed ? NULL : draw_texels(list, row);
}

static float advance(const struct draw_list *list, enum font font, uint32_t character) {
    return list->measurer.advance(list->measurer.context, font, list->font_px[font], character);
}

/* Where the text stops fitting into the width, or ends; and its width up to there. */
static const char *fit(const struct draw_list *list, enum font font, const char *text, float limit,
                       float *width) {
    for (*width = 0; *text;) {
        const char *next = text;
        float step = advance(list, font, text_next_visible(&next));
        if (*width + step > limit) break;
        *width += step;
        text = next;
    }
    return text;
}

int draw_measure(const struct draw_list *list, enum font font, const char *text) {
    float width;
    fit(list, font, text, (float)list->width, &width);
    return (int)ceilf(width);
}

static void add_character(struct draw_list *list, uint32_t character) {
    char bytes[4];
    size_t size = text_encode(character, bytes);
    list->failed |= !vec_append(&list->strings, bytes, size);
}

static int add_text(struct draw_list *list, struct box box, enum font font, enum align align, uint32_t colour,
                    const char *text, const char *end, bool cut, float width) {
    size_t offset = list->strings.count;
    while (text < end)
        add_character(list, text_next_visible(&text));
    if (cut) add_character(list, ELLIPSIS);
    add_character(list, 0);
    int width_px = (int)ceilf(width), spare = box.width - width_px;
    struct box place = {box.x + (align == ALIGN_LEFT     ? 0
                                 : align == ALIGN_CENTRE ? spare / 2
                                                         : spare),
                        box.y + (box.height + list->font_px[font] * 3 / 4 + 1) / 2, width_px, 0};
    if (!list->failed)
        add(list,
            (struct draw_command){DRAW_TEXT, colour, place, .font = font, .align = align, .offset = offset});
    return width_px;
}

int draw_text(struct draw_list *list, struct box box, enum font font, enum align align, uint32_t colour,
              const char *text) {
    float width, dots = advance(list, font, ELLIPSIS);
    const char *end = fit(list, font, text, (float)box.width, &width);
    bool cut = *end;
    if (cut) end = fit(list, font, text, (float)box.width - dots, &width);
    return end == text ? 0 : add_text(list, box, font, align, colour, text, end, cut, width + (cut ? dots : 0));
}

int draw_name(struct draw_list *list, struct box box, enum font font, uint32_t colour, const char *name) {
    enum { ROOM_FOR_A_START = 3, ROOM_FOR_BOTH_ENDS = 7, TAIL_BYTES = 200 };
    int size_px = list->font_px[font], baseline = (box.height + size_px * 3 / 4 + 1) / 2;
    if (box.height > size_px) box.y -= max_int(baseline + size_px / 4 - box.height, 0);
    float width, tail_width = 0, dots = advance(list, font, ELLIPSIS);
    bool fits = !*fit(list, font, name, (float)box.width, &width);
    if (!fits && box.width < ROOM_FOR_A_START * size_px) return 0;
    if (fits || box.width < ROOM_FOR_BOTH_ENDS * size_px)
        return draw_text(list, box, font, ALIGN_LEFT, colour, name);
    const char *end = name + strlen(name), *tail = end;
    for (const char *at = end; at > name && end - at < TAIL_BYTES;) {
        if ((*--at & 0xC0) == 0x80) continue;
        const char *next = at;
        float step = advance(list, font, text_next_visible(&next));
        if (tail_width + step > (float)box.width * 0.36F) break;
        tail_width += step;
        tail = at;
    }
    end = fit(list, font, name, (float)box.width - dots - tail_width - 1, &width);
    int head_px = add_text(list, box, font, ALIGN_LEFT, colour, name, end, true, width + dots);
    box_cut_left(&box, head_px);
    return head_px + draw_text(list, box, font, ALIGN_LEFT, colour, tail);
}

static int line_height(const struct draw_list *list, enum font font) {
    return list->font_px[font] * 7 / 5;
}

/* Where the text's first line ends; at its start if nothing fits. */
static const char *wrap(const struct draw_list *list, enum font font, const char *text, int limit,
                        float *width) {
    const char *end = fit(list, font, text, (float)limit, width),
               *blank = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;
    return blank && blank > text ? blank : end;
}

int draw_paragraph_height(const struct draw_list *list, struct box box, enum font font, const char *text) {
    int used_px = 0;
    float width;
    for (const char *end; used_px + line_height(list, font) <= box.height &&
                          (end = wrap(list, font, text, box.width, &width)) > text;
         text = end + strspn(end, " "))
        used_px += line_height(list, font);
    return used_px;
}

int draw_paragraph(struct draw_list *list, struct box box, enum font font, uint32_t colour, const char *text) {
    int line_px = line_height(list, font), used_px = 0;
    float width;
    for (const char *end; box.height >= line_px && (end = wrap(list, font, text, box.width, &width)) > text;
         text = end + strspn(end, " ")) {
        struct box line = box_cut_top(&box, line_px);
        if (box.height < line_px)
            draw_text(list, line, font, ALIGN_LEFT, colour, text);
        else
            add_text(list, line, font, ALIGN_LEFT, colour, text, end, false, width);
        used_px += line_px;
    }
    return used_px;
}

uint32_t colour_mix(uint32_t a, uint32_t b, float share) {
    uint32_t weight = (uint32_t)(share * 256), rest = 256 - weight;
    uint32_t red_blue = ((a & 0xFF00FF) * rest + (b & 0xFF00FF) * weight) >> 8,
             green = ((a & 0xFF00) * rest + (b & 0xFF00) * weight) >> 8;
    return 0xFF000000 | (red_blue & 0xFF00FF) | (green & 0xFF00);
}
