/* list.h - the draw list: a picture as a few kinds of command, which GL, cairo and SVG all paint alike.
 * Coordinates are device pixels. Colours are 0xAARRGGBB. */
#ifndef LANEVIEW_DRAW_LIST_H
#define LANEVIEW_DRAW_LIST_H

#include "base/vec.h"

enum { DEFAULT_WIDTH = 1600, DEFAULT_HEIGHT = 900 }; /* of a window or a picture, in design pixels */

struct box {
    int x, y, width, height;
};

static inline int box_right(struct box box) {
    return box.x + box.width;
}
static inline int box_bottom(struct box box) {
    return box.y + box.height;
}
static inline int box_middle(struct box box) {
    return box.y + box.height / 2;
}
static inline bool box_holds(struct box box, int x, int y) {
    return x >= box.x && x < box_right(box) && y >= box.y && y < box_bottom(box);
}

/* Cut a part off the box, and return that part. */
struct box box_cut_top(struct box *box, int height);
struct box box_cut_bottom(struct box *box, int height);
struct box box_cut_left(struct box *box, int width);
struct box box_cut_right(struct box *box, int width);
struct box box_inset(struct box box, int x, int y);

struct point {
    float x, y;
};

enum font { FONT_SMALL, FONT_BODY, FONT_BOLD, FONT_COUNT };
enum align { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT };

#define FONT_FAMILY "DejaVu Sans"

struct draw_command {
    enum draw_op {
        DRAW_RECT,
        DRAW_LINE, /* from points[0] to points[1], `scale` pixels wide */
        DRAW_TRIANGLE,
        DRAW_TEXT,  /* box.x is its left end and box.y its baseline */
        DRAW_CELLS, /* a strip of columns, each a texel of row `offset` */
        DRAW_CLIP,  /* holds until the next one */
    } op;
    uint32_t colour;
    struct box box;
    struct point points[3];
    enum font font;
    enum align align; /* where a text is anchored, for a painter whose font is not the one measured */
    size_t offset;    /* of a text's string, or a strip's row of texels */
};

/* How far a character moves the pen, in the painter's font of that size. */
struct measurer {
    float (*advance)(void *context, enum font font, int size_px, uint32_t character);
    void *context;
};

/* Zero it, set `measurer`, and call draw_begin for each picture. */
struct draw_list {
    struct measurer measurer;
    int width, height;
    float scale; /* device pixels for each pixel of the design */
    int font_px[FONT_COUNT];
    uint32_t background;
    VEC(struct draw_command) commands;
    char_vec strings; /* valid UTF-8 without control characters */
    /* A texel is 0xHHRRGGBB: a column of that colour, HH pixels high, standing on the strip's bottom edge. */
    VEC(uint32_t) texels;
    int texel_width; /* of every strip */
    bool failed;     /* memory ran out, so something is missing */
};

enum { TALLEST_CELL_PX = 255 };

static inline uint32_t texel_of(uint32_t colour, int height_px) {
    return (colour & 0xFFFFFF) | (uint32_t)height_px << 24;
}

void draw_begin(struct draw_list *list, int width, int height, float scale, uint32_t background);
/* Fills `copy`, whose old contents are not its own. False when out of memory; free it either way. */
bool draw_copy(struct draw_list *copy, const struct draw_list *list);
void draw_free(struct draw_list *list);

/* Design pixels as device pixels. */
static inline int draw_px(const struct draw_list *list, int design_px) {
    return (int)((float)design_px * list->scale + 0.5F);
}

/* The same, wherever the draw list is called `list`. */
#define PX(design_px) draw_px(list, design_px)

void draw_rect(struct draw_list *list, struct box box, uint32_t colour);
void draw_frame(struct draw_list *list, struct box box, int thickness, uint32_t colour);
void draw_line(struct draw_list *list, struct point from, struct point to, uint32_t colour);
void draw_triangle(struct draw_list *list, struct point a, struct point b, struct point c, uint32_t colour);
void draw_clip(struct draw_list *list, struct box box);
void draw_unclip(struct draw_list *list);

/* Adds a strip, and returns its zeroed texels, which are valid until the next is added. NULL when out of
 * memory. */
uint32_t *draw_cells(struct draw_list *list, struct box box);

static inline uint32_t *draw_texels(const struct draw_list *list, size_t row) {
    return list->texels.at + row * (size_t)list->texel_width;
}

int draw_measure(const struct draw_list *list, enum font font, const char *text);
/* One line, centred in the box's height, and cut with an ellipsis where it is too wide. Returns its width. */
int draw_text(struct draw_list *list, struct box box, enum font font, enum align align, uint32_t colour,
              const char *text);
/* The same for a name, from the left. Names often differ only at their ends, so one that is too wide loses its
 * middle. In a low box it is raised, to keep its underscores inside. */
int draw_name(struct draw_list *list, struct box box, enum font font, uint32_t colour, const char *name);
/* Wraps at blanks, as far as the box's height allows. Returns the height used. */
int draw_paragraph(struct draw_list *list, struct box box, enum font font, uint32_t colour, const char *text);
int draw_paragraph_height(const struct draw_list *list, struct box box, enum font font, const char *text);

/* From a at 0 to b at 1; opaque. */
uint32_t colour_mix(uint32_t a, uint32_t b, float share);

static inline uint32_t colour_fade(uint32_t colour, uint32_t alpha) {
    return (colour & 0xFFFFFF) | alpha << 24;
}

#endif
