/* bars.c - the strips of the chart as texels. A column shows the share that intervals cover as its height,
 * or, in a strip too low for that, as the strength of its colour. */
#include <math.h>

#include "view/parts.h"

enum { LOWEST_GAUGE_PX = 4, NAMED_BAR_PX = 13, QUICK_ROWS = 160 };

struct sampling {
    struct view *view;
    struct draw_list *list;
    size_t first_texel_row;
    double blur_px;
    const struct trace *matches;
    const struct heat *heat;
    struct wide_bar *wide; /* for each strip, `wide_room` of them, ended by one of no width */
    size_t wide_room;
};

/* Returns the number of lanes that the cells are a sum of. */
static int sample(const struct sampling *sampling, const struct trace *trace, const struct strip *strip,
                  struct cells *cells) {
    const struct view *view = sampling->view;
    int lanes = 0;
    memset(cells->at, 0, (size_t)cells->count * sizeof *cells->at);
    for (size_t i = 0; i < strip->count; i++) {
        const struct lane *lane = &trace->lanes.at[view->layout.order.at[strip->first + i]];
        struct span window = span_shift(view->viewport.span, -lane->shift_ns);
        if (strip->type == STRIP_HEADER && lane->role != ROLE_THREAD) continue;
        lanes++;
        if (strip->type != STRIP_ROW)
            cells_add_folded(cells, lane->rows.at, lane->rows.count, window, cells->at + cells->count);
        else if (strip->row < lane->rows.count)
            cells_add_row(cells, lane->rows.at[strip->row], window);
    }
    return lanes;
}

static void shade(const struct view *view, const struct cells *cells, int lanes, int height_px, int least_px,
                  uint32_t *texels) {
    float per_lane = 1.0F / (float)max_int(lanes, 1);
    for (int x = 0; x < cells->count; x++) {
        const struct cell *cell = &cells->at[x];
        if (!cell->flags) continue;
        uint32_t colour = view_colour(view, cell->kind);
        float share = cell->flags & CELL_SOLID || cell->cover * per_lane > 1 ? 1 : cell->cover * per_lane;
        if (cell->flags & CELL_SEAM) colour = colour_mix(colour, view->theme->chart, 0.55F);
        if (height_px >= LOWEST_GAUGE_PX)
            texels[x] = texel_of(colour, max_int((int)(share * (float)height_px + 0.5F), least_px));
        else
            texels[x] = texel_of(
                colour_mix(view->theme->chart, colour, (float)max_int((int)(share * 16 + 0.5F), 3) / 16),
                height_px);
    }
}

static void shade_heat(const struct sampling *sampling, const struct strip *strip, uint32_t *texels) {
    const struct view *view = sampling->view;
    const struct heat *heat = sampling->heat;
    struct box box = strip->box;
    int64_t buckets = grid_count(heat->grid);
    bool apart = (double)heat->grid.bucket_ns * box.width / (double)span_ns(view->viewport.span) >= 5;
    for (int x = 0; x < box.width; x++) {
        int64_t from_ns = x_to_time(view->viewport.span, box, box.x + x),
                to_ns = x_to_time(view->viewport.span, box, box.x + x + 1);
        if (to_ns <= heat->grid.range.start_ns || from_ns >= heat->grid.range.end_ns) continue;
        int64_t first = max64(from_ns - heat->grid.range.start_ns, 0) / heat->grid.bucket_ns,
                last = min64((to_ns - heat->grid.range.start_ns) / heat->grid.bucket_ns, buckets - 1);
        if (apart && first != last) continue;
        struct heat_cell strongest = {0, 0};
        float sum = 0;
        for (size_t i = 0; i < strip->count; i++) {
            uint32_t lane = view->layout.order.at[strip->first + i];
            for (int64_t bucket = first; lane < heat->lanes.count && heat->lanes.at[lane] && bucket <= last;
                 bucket++) {
                struct heat_cell cell = heat->lanes.at[lane][bucket];
                sum += cell.share;
                if (cell.share > strongest.share) strongest = cell;
            }
        }
        if (!(sum > 0)) continue;
        uint32_t colour = view->heat_of_classes ? colour_of_name(CLASS_NAMES[strongest.kind])
                                                : view_colour(view, strongest.kind);
        float share = roundf(32 * sum / (float)strip->count / (float)(last - first + 1)) / 32;
        texels[x] = texel_of(colour_mix(view->theme->chart, colour, heat_strength(share)),
                             min_int(box.height, TALLEST_CELL_PX));
    }
}

static void fill_strip(void *context, size_t index, unsigned worker) {
    const struct sampling *sampling = context;
    const struct view *view = sampling->view;
    const struct strip *strip = &view->layout.strips.at[index];
    uint32_t *texels = draw_texels(sampling->list, sampling->first_texel_row + index);
    int width = strip->box.width, height = min_int(strip->box.height, TALLEST_CELL_PX);
    if (strip->type == STRIP_COUNTER) tracks_draw_counter(view, strip, texels);
    if (!strip->count) return;
    if (view->heat) {
        if (sampling->heat) shade_heat(sampling, strip, texels);
        return;
    }
    struct cells cells = {view->scratch.at + (size_t)worker * 3 * (size_t)width,
                          width,
                          sampling->blur_px,
                          strip->type == STRIP_ROW,
                          NULL,
                          0};
    if (height >= draw_px(sampling->list, NAMED_BAR_PX))
        cells.wide = sampling->wide + index * sampling->wide_room;
    int least_px = height >= 16 ? draw_px(sampling->list, 2) : 1;
    shade(view, &cells, sample(sampling, view->trace, strip, &cells), height, least_px, texels);
    /* Hits go on top, so that a rare one shows even where another kind has most of the column. */
    cells.wide = NULL;
    if (sampling->matches)
        shade(view, &cells, sample(sampling, sampling->matches, strip, &cells), height,
              max_int(least_px, height / 4), texels);
}

static void draw_names(const struct sampling *sampling, size_t index) {
    const struct view *view = sampling->view;
    struct draw_list *list = sampling->list;
    struct box strip = view->layout.strips.at[index].box;
    for (const struct wide_bar *bar = sampling->wide + index * sampling->wide_room; bar->right_px; bar++) {
        struct box box =
            box_inset((struct box){strip.x + bar->left_px, strip.y, bar->right_px - bar->left_px, strip.height},
                      PX(5), 0);
        const char *name = view->trace->kinds.at[bar->kind].name;
        uint32_t ink = flag_at(&view->unmatched, bar->kind) ? view->theme->faint
                                                            : colour_of_ink(view_colour(view, bar->kind));
        if (box.width >= min_int(draw_measure(list, FONT_SMALL, name), PX(70)))
            draw_text(list, box, FONT_SMALL, ALIGN_LEFT, ink, name);
    }
}

static void draw_marks(const struct view *view, struct draw_list *list, const struct strip *strip) {
    const struct trace *trace = view->trace;
    if (strip->lane >= trace->annex->marks.count || strip->row || strip->box.height < LOWEST_GAUGE_PX) return;
    const keyed_vec *marks = &trace->annex->marks.at[strip->lane];
    struct span window = span_shift(view->viewport.span, -trace->lanes.at[strip->lane].shift_ns);
    float half = (float)PX(4), top = (float)strip->box.y;
    for (size_t i = search_keyed(marks->at, marks->count, window.start_ns);
         i < marks->count && marks->at[i].key <= window.end_ns;) {
        float x = (float)time_to_x(window, strip->box, marks->at[i].key);
        draw_triangle(list, (struct point){x - half, top}, (struct point){x + half, top},
                      (struct point){x, top + half * 1.5F}, view->theme->text);
        i = search_keyed(marks->at, marks->count,
                         max64(x_to_time(window, strip->box, x + half), marks->at[i].key + 1));
    }
}

/* Exact when still. In motion, a large trace may shift activity by a column, and by more where so many
 * rows are in view, or drawn twice for a search, that a frame would be slow. */
static double choose_blur(const struct view *view) {
    if (!view->moving || !view_is_large(view)) return 0;
    size_t rows = 0;
    vec_each (strip, &view->layout.strips)
        rows += strip->count;
    return fmax(1, (double)rows / QUICK_ROWS) * (view_matches(view) ? 2 : 1);
}

void bars_draw(struct view *view, struct draw_list *list) {
    const struct layout *layout = &view->layout;
    const struct answer *answer = survey_answer(&view->survey, TOPIC_VIEW);
    size_t width = (size_t)layout->chart.width, count = layout->strips.count;
    if (!width || !count) return;
    unsigned workers = view_is_large(view) ? core_count() : 1;
    struct sampling sampling = {view,
                                list,
                                list->texels.count / width,
                                choose_blur(view),
                                view_matches(view),
                                view->fixed_heat,
                                .wide_room = width / WIDE_BAR_PX + 2};
    if (!sampling.heat && answer && answer->heat.grid.bucket_ns) sampling.heat = &answer->heat;
    sampling.wide = allocate(count * sampling.wide_room, sizeof *sampling.wide);
    list->failed |= !sampling.wide || !vec_reserve(&view->scratch, workers * 3 * width);
    vec_each (strip, &layout->strips)
        if (strip->type == STRIP_HEADER) draw_rect(list, strip->box, view->theme->panel);
    vec_each (strip, &layout->strips)
        draw_cells(list, strip->type == STRIP_HEADER && !strip->count
                             ? (struct box){strip->box.x, strip->box.y, strip->box.width, 0}
                             : strip->box);
    if (!list->failed) parallel_for(count, workers, fill_strip, &sampling);
    for (size_t i = 0; i < count && sampling.wide && !list->failed; i++) {
        draw_names(&sampling, i);
        draw_marks(view, list, &layout->strips.at[i]);
    }
    free(sampling.wide);
}
