#include "view/charts.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

enum { CURVES = 3 };
static const char *const CURVE_NAMES[CURVES] = {"load balance", "communication efficiency",
                                                "parallel efficiency"};
static const uint32_t CURVE_COLOURS[CURVES] = {0xFF4A8FEA, 0xFFE8913A, 0xFF35B383};

/* Where there are more iterations than points, a point stands for several, summed. */
static struct efficiency efficiency_at(const struct balance *balance, size_t point, size_t points) {
    struct load_figures sum = {0};
    for (size_t i = point * balance->iterations.count / points;
         i < (point + 1) * balance->iterations.count / points; i++) {
        const struct load_figures *part = &balance->iterations.at[i].figures;
        sum.mean_useful += part->mean_useful;
        sum.max_useful += part->max_useful;
        sum.max_elapsed += part->max_elapsed;
    }
    return efficiency_of(sum);
}

static void draw_curves(struct draw_list *list, struct box plot, const struct balance *balance) {
    size_t points = min_size(balance->iterations.count, (size_t)max_int(plot.width / 3, 1));
    struct point last[CURVES] = {{NAN, NAN}, {NAN, NAN}, {NAN, NAN}};
    int dot = points * 12 < (size_t)plot.width ? PX(2) : PX(1);
    for (size_t i = 0; i < points; i++) {
        struct efficiency efficiency = efficiency_at(balance, i, points);
        double values[CURVES] = {efficiency.load_balance, efficiency.communication, efficiency.parallel};
        for (size_t curve = CURVES; curve-- > 0;) {
            struct point point = {
                (float)(plot.x + ((double)i + 0.5) * plot.width / (double)points),
                isfinite(values[curve])
                    ? (float)(box_bottom(plot) - fmax(fmin(values[curve], 1), 0) * plot.height)
                    : NAN};
            if (isfinite(point.y) && isfinite(last[curve].y))
                draw_line(list, last[curve], point, CURVE_COLOURS[curve]);
            if (isfinite(point.y))
                draw_rect(list, (struct box){(int)point.x - dot, (int)point.y - dot, 2 * dot + 1, 2 * dot + 1},
                          CURVE_COLOURS[curve]);
            last[curve] = point;
        }
    }
}

void chart_iterations(struct draw_list *list, const struct theme *theme, struct box box,
                      const struct balance *balance) {
    draw_rect(list, box_cut_top(&box, 1), theme->rule);
    box = box_inset(box, PX(14), PX(4));
    struct box head = box_cut_top(&box, PX(28));
    box_cut_left(&head, draw_text(list, head, FONT_BOLD, ALIGN_LEFT, theme->text, "Efficiency per iteration") +
                            PX(24));
    if (!(balance->iterated.max_elapsed > 0)) {
        const char *why =
            balance->iterations.count ? balance->iterations.at[0].missing : balance->no_iterations;
        char text[300];
        snprintf(text, sizeof text, "n/a: %s", why ? why : "there are no iterations");
        draw_paragraph(list, box, FONT_BODY, theme->dim, text);
        return;
    }
    struct efficiency total = efficiency_of(balance->iterated);
    double totals[CURVES] = {total.load_balance, total.communication, total.parallel};
    for (size_t curve = 0; curve < CURVES && head.width > PX(60); curve++) {
        struct box swatch = box_cut_left(&head, PX(16));
        draw_rect(list, (struct box){swatch.x, box_middle(swatch) - PX(5), PX(10), PX(10)},
                  CURVE_COLOURS[curve]);
        box_cut_left(
            &head,
            draw_text(list, head, FONT_SMALL, ALIGN_LEFT, theme->dim,
                      label_printf("%s %s", CURVE_NAMES[curve], format_percent(totals[curve]).text).text) +
                PX(18));
    }
    box_cut_top(&box, PX(8));
    struct box names = box_cut_bottom(&box, PX(22)), axis = box_cut_left(&box, PX(46));
    box_cut_left(&names, axis.width);
    for (int percent = 0; percent <= 100; percent += box.height > PX(90) ? 25 : 50) {
        int y = box_bottom(box) - box.height * percent / 100;
        draw_rect(list, (struct box){box.x, y, box.width, 1}, percent ? theme->grid : theme->rule);
        draw_text(list, (struct box){axis.x, y - PX(8), axis.width - PX(8), PX(16)}, FONT_SMALL, ALIGN_RIGHT,
                  theme->dim, label_printf("%d%%", percent).text);
    }
    draw_curves(list, box, balance);
    draw_text(list, box_cut_left(&names, names.width / 2), FONT_SMALL, ALIGN_LEFT, theme->dim,
              balance->iterations.at[0].name);
    draw_text(list, names, FONT_SMALL, ALIGN_RIGHT, theme->dim, vec_last(&balance->iterations).name);
}

static struct box draw_heading(struct draw_list *list, const struct theme *theme, const char *title,
                               const char *words) {
    struct box box = {0, 0, list->width, list->height}, bar = box_cut_top(&box, PX(36));
    draw_rect(list, bar, theme->panel);
    bar = box_inset(bar, PX(14), 0);
    box_cut_left(&bar, draw_text(list, bar, FONT_BOLD, ALIGN_LEFT, theme->text, title) + PX(22));
    draw_text(list, bar, FONT_BODY, ALIGN_LEFT, theme->dim, words);
    return box;
}

void chart_balance(struct draw_list *list, const struct theme *theme, const char *title,
                   const struct balance *balance) {
    char verdict[400];
    balance_verdict(balance, verdict, sizeof verdict);
    struct box box = draw_heading(list, theme, title, verdict);
    chart_iterations(list, theme,
                     box_cut_bottom(&box, balance->iterated.max_elapsed > 0 ? box.height / 2 : PX(70)),
                     balance);
    box = box_inset(box, PX(14), PX(8));
    size_t count = balance->whole.max_elapsed > 0 ? balance->participants.count : 0;
    if (!count) return;
    struct label words = label_printf("Useful time of each %s, out of %s", balance->unit,
                                      format_duration((int64_t)fmin(balance->whole.max_elapsed, 0x1p62)).text);
    draw_text(list, box_cut_top(&box, PX(28)), FONT_BOLD, ALIGN_LEFT, theme->text, words.text);
    struct box names = box_cut_left(&box, PX(130));
    box_cut_right(&box, PX(70));
    size_t bars = min_size(count, (size_t)box.height);
    int free_y = 0;
    for (size_t i = 0; i < bars; i++) {
        double useful_ns = 0, pitch = fmin((double)box.height / (double)bars, PX(90));
        size_t first = i * count / bars, end = (i + 1) * count / bars;
        for (size_t j = first; j < end; j++)
            useful_ns += balance->participants.at[j].useful_ns / (double)(end - first);
        struct box bar = {box.x, box.y + (int)((double)i * pitch), box.width,
                          max_int((int)(pitch * 0.85 + 0.5), 1)};
        draw_rect(list, bar, theme->panel);
        draw_rect(
            list,
            box_cut_left(&bar, (int)(bar.width * fmax(fmin(useful_ns / balance->whole.max_elapsed, 1), 0))),
            CURVE_COLOURS[0]);
        if (bar.y < free_y) continue;
        draw_text(list, (struct box){names.x, bar.y, names.width - PX(6), bar.height}, FONT_SMALL, ALIGN_LEFT,
                  theme->dim, balance->participants.at[first].name);
        draw_text(list, (struct box){box_right(box), bar.y, PX(70), bar.height}, FONT_SMALL, ALIGN_RIGHT,
                  theme->dim, format_percent(useful_ns / balance->whole.max_elapsed).text);
        free_y = bar.y + PX(13);
    }
}

struct matrix {
    struct box box;
    size_t ranks, side; /* a cell stands for several ranks where there are more than pixels */
    struct matrix_cell {
        int64_t count, bytes;
    } * cells;
    bool by_bytes;
    int64_t most;
};

static uint32_t matrix_colour(const struct theme *theme, double share) {
    return colour_mix(theme->chart, 0xFF5B9BF0, 0.12F + 0.88F * (float)round(share * 32) / 32);
}

static void draw_matrix_cells(struct draw_list *list, const struct theme *theme, const struct matrix *matrix) {
    int pitch = matrix->box.width / (int)matrix->side;
    for (size_t i = 0; i < matrix->side * matrix->side; i++) {
        struct matrix_cell cell = matrix->cells[i];
        struct box box = {matrix->box.x + (int)(i % matrix->side) * pitch,
                          matrix->box.y + (int)(i / matrix->side) * pitch, pitch - (pitch > 8),
                          pitch - (pitch > 8)};
        if (!cell.count) continue;
        uint32_t colour =
            matrix_colour(theme, (double)(matrix->by_bytes ? cell.bytes : cell.count) / (double)matrix->most);
        draw_rect(list, box, colour);
        if (pitch < PX(64)) continue;
        box = box_inset(box, 0, (box.height - PX(matrix->by_bytes ? 36 : 18)) / 2);
        if (matrix->by_bytes)
            draw_text(list, box_cut_top(&box, PX(18)), FONT_BOLD, ALIGN_CENTRE, colour_of_ink(colour),
                      format_bytes(cell.bytes).text);
        draw_text(list, box, FONT_SMALL, ALIGN_CENTRE, colour_of_ink(colour),
                  label_printf("%s msg", format_count(cell.count).text).text);
    }
    draw_frame(list, box_inset(matrix->box, -1, -1), 1, theme->rule);
}

static void draw_matrix_axes(struct draw_list *list, const struct theme *theme, const struct matrix *matrix,
                             const struct trace *trace, const id_vec *groups) {
    struct box box = matrix->box;
    int pitch = box.width / (int)matrix->side;
    draw_text(list, (struct box){box.x, box.y - PX(46), box.width, PX(20)}, FONT_BODY, ALIGN_CENTRE,
              theme->text, "to rank");
    draw_text(list, (struct box){box.x - PX(120), box.y, PX(70), box.height}, FONT_BODY, ALIGN_RIGHT,
              theme->text, "from rank");
    for (size_t i = 0; i < matrix->side; i += (size_t)(PX(40) / pitch + 1)) {
        struct label number = label_printf(
            "%lld", (long long)trace->groups.at[groups->at[i * matrix->ranks / matrix->side]].number);
        draw_text(list,
                  (struct box){box.x + (int)i * pitch + pitch / 2 - PX(30), box.y - PX(22), PX(60), PX(20)},
                  FONT_SMALL, ALIGN_CENTRE, theme->dim, number.text);
        draw_text(list, (struct box){box.x - PX(50), box.y + (int)i * pitch, PX(42), pitch}, FONT_SMALL,
                  ALIGN_RIGHT, theme->dim, number.text);
    }
    struct box scale = {box_right(box) + PX(24), box.y, PX(14), min_int(box.height, PX(256))};
    draw_text(list, (struct box){box_right(scale) + PX(6), scale.y, PX(100), PX(14)}, FONT_SMALL, ALIGN_LEFT,
              theme->dim, (matrix->by_bytes ? format_bytes : format_count)(matrix->most).text);
    draw_text(list, (struct box){box_right(scale) + PX(6), box_bottom(scale) - PX(14), PX(100), PX(14)},
              FONT_SMALL, ALIGN_LEFT, theme->dim, "0");
    for (int step = 32; step > 0; step--)
        draw_rect(list, box_cut_top(&scale, scale.height / step), matrix_colour(theme, step / 32.0));
}

void chart_matrix(struct draw_list *list, const struct theme *theme, const struct trace *trace,
                  const struct messages *messages) {
    char words[200];
    snprintf(words, sizeof words, "%s message%s  ·  %s", format_count(messages->all.count).text,
             plural(messages->all.count), format_bytes(messages->all.bytes).text);
    int64_t unmatched = messages->strays[STRAY_SEND] + messages->strays[STRAY_RECEIVE];
    if (unmatched)
        text_append(words, sizeof words, "  ·  %s unmatched, not shown", format_count(unmatched).text);
    struct box box = box_inset(draw_heading(list, theme, trace->title, words), PX(130), PX(40));
    id_vec groups = {0};
    uint32_t *places = allocate(trace->groups.count, sizeof *places);
    int room = min_int(box.width, box.height - PX(20));
    vec_each (id, &trace->group_order) {
        if (places) places[*id] = (uint32_t)groups.count;
        list->failed |= trace->groups.at[*id].process && !vec_push(&groups, *id);
    }
    struct matrix matrix = {.ranks = groups.count,
                            .side = min_size(groups.count, (size_t)max_int(room / 2, 0)),
                            .by_bytes = messages->all.bytes > 0,
                            .most = 1};
    matrix.cells = allocate(matrix.side * matrix.side, sizeof *matrix.cells);
    list->failed |= !places || !matrix.cells;
    if (places && matrix.cells && matrix.side && !list->failed) {
        room -= room % (int)matrix.side;
        matrix.box = (struct box){box.x + (box.width - room) / 2, box.y + PX(20), room, room};
        vec_each (pair, &messages->pairs) {
            size_t from = min_size(places[pair->from], matrix.ranks - 1),
                   to = min_size(places[pair->to], matrix.ranks - 1);
            struct matrix_cell *cell =
                &matrix
                     .cells[from * matrix.side / matrix.ranks * matrix.side + to * matrix.side / matrix.ranks];
            *cell = (struct matrix_cell){cell->count + pair->count, sum64(cell->bytes, pair->bytes)};
            matrix.most = max64(matrix.most, matrix.by_bytes ? cell->bytes : cell->count);
        }
        draw_matrix_cells(list, theme, &matrix);
        draw_matrix_axes(list, theme, &matrix, trace, &groups);
    }
    free(matrix.cells);
    free(places);
    vec_free(&groups);
}
