#include "view/figures/matrix.h"

#include <math.h>

#include "base/text.h"
#include "view/figures/heading.h"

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
    int64_t unmatched = messages->unmatched[UNMATCHED_SEND] + messages->unmatched[UNMATCHED_RECEIVE];
    if (unmatched)
        text_append(words, sizeof words, "  ·  %s unmatched in the whole trace, not shown",
                    format_count(unmatched).text);
    struct box box = box_inset(draw_heading(list, theme, trace->about.title, words), PX(130), PX(40));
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
