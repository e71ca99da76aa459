/* ghc_svg.c - the heat map of ghc-events-analyze, in its layout and colours. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/compat/ghc_rows.h"
#include "draw/colours.h"
#include "draw/paint.h"

/* The draw list has whole pixels and the options have tenths. */
enum { SCALE = 10, LONG_TICK_EVERY = 5 };

#define BLACK 0xFF000000
#define WHITE 0xFFFFFFFF
#define GHOST_WHITE 0xFFF8F8FF

struct picture {
    struct draw_list list;
    struct ghc_rows *rows;
    int left, cell_width, cell_height, border;
};

/* An estimate serves: no text here is cut or centred on another. */
static float advance(void *context, enum font font, int size_px, uint32_t character) {
    (void)context, (void)font;
    return (float)size_px * (character >= 0x1100 ? 1.1F : 0.66F);
}

static uint32_t colour_of_row(const struct ghc_rows *rows, const struct ghc_row *row) {
    static const uint32_t USERS[] = {0x8A2BE2, 0xA52A2A, 0x5F9EA0, 0xFF7F50, 0x6495ED, 0xDC143C, 0x00FFFF,
                                     0x008B8B, 0xB8860B, 0x006400, 0xFF8C00, 0xDAA520, 0x008000};
    enum ghc_key_type type = rows->log->keys.at[rows->members.at[row->first]].type;
    return type == KEY_GC       ? 0xFF0000
           : type == KEY_THREAD ? 0x0000FF
                                : USERS[(size_t)(row - rows->rows.at) % COUNT_OF(USERS)];
}

/* From the first creation of the row's threads to their last end; NO_TIME unless all its keys are threads. */
static struct span lifetime_of(const struct ghc_rows *rows, const struct ghc_row *row) {
    struct span life = NO_TIME, range = span_shift(rows->grid.range, rows->trace->zero_ns);
    for (size_t i = row->first; i < row->first + row->count; i++) {
        const struct ghc_key *key = &rows->log->keys.at[rows->members.at[i]];
        if (key->type != KEY_THREAD) return NO_TIME;
        life = span_union(
            life, (struct span){key->created_ns, key->finished_ns < 0 ? range.end_ns : key->finished_ns});
    }
    return span_exists(life) && life.start_ns <= range.end_ns && life.end_ns >= range.start_ns
               ? span_shift(span_clip(life, range), -range.start_ns)
               : NO_TIME;
}

static struct box cells_box(const struct picture *picture, struct box line, size_t first, size_t end) {
    return (struct box){picture->left + (int)first * picture->cell_width, line.y,
                        (int)(end - first) * picture->cell_width, line.height};
}

static void draw_row(struct picture *picture, const struct ghc_row *row, struct box line) {
    struct draw_list *list = &picture->list;
    struct ghc_rows *rows = picture->rows;
    int64_t bucket_ns = rows->grid.bucket_ns;
    draw_rect(list, line, (row - rows->rows.at) % 2 ? WHITE : GHOST_WHITE);
    draw_text(list, (struct box){SCALE, line.y, picture->left - SCALE, line.height}, FONT_SMALL, ALIGN_LEFT,
              BLACK, row->name);
    struct span life = lifetime_of(rows, row);
    if (span_exists(life))
        draw_rect(list,
                  cells_box(picture, line, (size_t)(life.start_ns / bucket_ns),
                            (size_t)(life.end_ns / bucket_ns) + 1),
                  colour_fade(BLACK, 26));
    list->failed |= !ghc_rows_measure(rows, row);
    for (size_t i = 0; i < rows->cells.count; i++) {
        if (!rows->cells.at[i]) continue;
        float strength = heat_strength((float)((double)rows->cells.at[i] / (double)bucket_ns));
        draw_rect(list, cells_box(picture, line, i, i + 1),
                  colour_fade(colour_of_row(rows, row), (uint32_t)lroundf(strength * 255)));
    }
    for (size_t first = 0, end; picture->border && first < rows->cells.count; first = end + 1) {
        for (end = first; end < rows->cells.count && rows->cells.at[end];)
            end++;
        if (end > first) draw_frame(list, cells_box(picture, line, first, end), picture->border, BLACK);
        for (size_t i = first + 1; i < end; i++)
            draw_rect(list,
                      (struct box){cells_box(picture, line, i, i).x, line.y, picture->border, line.height},
                      BLACK);
    }
}

/* Labels have one decimal, or as many as it takes to tell them apart. */
static void draw_axis(struct picture *picture, struct box band, const struct ghc_look *look) {
    struct grid grid = picture->rows->grid;
    double unit_ns = look->milliseconds ? 1e6 : 1e9,
           step = (double)grid.bucket_ns * (double)look->tick_every * LONG_TICK_EVERY / unit_ns;
    int decimals = max_int((int)ceil(-log10(step)), 1), free_x = 0;
    struct box ticks = box_cut_bottom(&band, band.height / 3);
    for (int64_t bucket = 0; bucket <= grid_count(grid); bucket += look->tick_every) {
        bool labelled = bucket / look->tick_every % LONG_TICK_EVERY == 0;
        struct box tick = {cells_box(picture, ticks, (size_t)bucket, 0).x, ticks.y, SCALE / 2, ticks.height};
        draw_rect(&picture->list, labelled ? tick : box_cut_bottom(&tick, ticks.height / 2), BLACK);
        struct label label = label_printf("%.*f%s", decimals, (double)bucket * (double)grid.bucket_ns / unit_ns,
                                          look->milliseconds ? "ms" : "s");
        if (labelled && tick.x >= free_x)
            free_x = tick.x +
                     draw_text(&picture->list,
                               (struct box){tick.x, band.y, picture->list.width - tick.x, band.height},
                               FONT_SMALL, ALIGN_LEFT, BLACK, label.text) +
                     SCALE;
    }
}

bool ghc_write_timed_svg(FILE *out, struct ghc_rows *rows, const struct ghc_look *look) {
    struct picture picture = {.list.measurer = {advance, NULL},
                              .rows = rows,
                              .cell_width = max_int((int)lround(look->cell_width * SCALE), 1),
                              .cell_height = max_int((int)lround(look->cell_height * SCALE), 1),
                              .border = (int)ceil(look->border_width * SCALE)};
    struct draw_list *list = &picture.list;
    draw_begin(list, INT32_MAX / 2, 0, SCALE, 0);
    list->font_px[FONT_SMALL] = max_int(picture.cell_height * 7 / 10, 1);
    list->font_px[FONT_BOLD] = picture.cell_height;
    int64_t lines = 2;
    int headings = 0;
    vec_each (row, &rows->rows) {
        lines += 1 + row->heading;
        if (row->heading)
            headings = max_int(headings, draw_measure(list, FONT_BOLD, row->name));
        else
            picture.left = max_int(picture.left, draw_measure(list, FONT_SMALL, row->name));
    }
    picture.left += picture.cell_height + SCALE;
    int64_t width = picture.left + (grid_count(rows->grid) + 1) * picture.cell_width,
            height = lines * picture.cell_height;
    if (width > INT32_MAX / 2 || height > INT32_MAX / 2) return false;
    struct box rest = {0, 0, (int)width, (int)height};
    list->width = max_int((int)width + 4 * picture.cell_height, headings + SCALE);
    list->height = (int)height;
    draw_axis(&picture, box_cut_top(&rest, 2 * picture.cell_height), look);
    vec_each (row, &rows->rows) {
        struct box line = box_cut_top(&rest, picture.cell_height * (1 + row->heading));
        if (row->heading)
            draw_text(list, (struct box){SCALE, line.y, list->width, line.height}, FONT_BOLD, ALIGN_LEFT, BLACK,
                      row->name);
        else
            draw_row(&picture, row, line);
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    bool ok = !list->failed && paint_svg(list, out, 0);
    draw_free(list);
    return ok;
}
