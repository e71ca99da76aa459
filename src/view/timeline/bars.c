#include "view/timeline/bars.h"

#include <math.h>

#include "model/intervals/cells.h"
#include "view/timeline/tracks.h"

enum {
    LOWEST_GAUGE_PX = 4,
    NAMED_BAR_PX = 13,
    WIDE_BAR_PX = 26,
    QUICK_ROWS = 160,
    QUICK_LANES = 8192,
    FRAME_WORKERS = 8
};

/* Columns that are full of one kind, and have room for its name. */
struct wide_bar {
    int left_px, right_px;
    uint32_t kind, colour;
};

struct sampling {
    const struct timeline *timeline;
    const struct canvas *canvas;
    struct cell *scratch; /* three rows of cells for each worker */
    size_t first_texel_row;
    double blur_px;
    size_t lane_stride;
    const struct trace *matches;
    const float *means_ns; /* NULL unless bars are coloured by duration */
    const struct heat *heat;
    struct wide_bar *wide; /* for each strip, `wide_room` of them, ended by one of no width */
    size_t wide_room;
};

static void sample_piece(const struct sampling *sampling, const struct trace *trace, const struct strip *strip,
                         struct span window, struct cells cells, struct cell *scratch) {
    struct band band = {sampling->timeline->layout.order.at + strip->first, strip->count, sampling->lane_stride,
                        strip->row,
                        strip->count > 1 && (strip->type == STRIP_HEADER || strip->type == STRIP_ASIDE) &&
                            trace->groups.at[strip->group].capacity};
    if (strip->type != STRIP_ROW)
        cells_add_band(&cells, trace, band, window, scratch);
    else if (strip->row < trace->lanes.at[*band.lanes].row_count)
        cells_add_row(&cells, trace, *band.lanes, strip->row, window);
}

static void sample(const struct sampling *sampling, const struct trace *trace, const struct strip *strip,
                   const struct cells *cells) {
    const struct axis *axis = &sampling->timeline->layout.axis;
    memset(cells->at, 0, (size_t)cells->count * sizeof *cells->at);
    for (const struct axis_piece *piece = axis->pieces; piece < axis->pieces + axis->count; piece++) {
        struct cells part = *cells;
        part.at += piece->left - strip->box.x;
        part.count = piece->width;
        if (!piece->folded) sample_piece(sampling, trace, strip, piece->span, part, cells->at + cells->count);
    }
}

uint32_t length_colour(const struct theme *theme, enum length length) {
    static const double CHANGES[LENGTHS] = {-1, -0.5, 0, 0.55, 1};
    return length == LENGTH_UNKNOWN ? theme->rule : colour_of_change(theme, CHANGES[length]);
}

/* A sliver is drawn towards the colour of text, so that it shows on either theme. */
static void shade(const struct sampling *sampling, const struct strip *strip, const struct cells *cells,
                  int least_px, bool hits, uint32_t *texels) {
    const struct document *document = sampling->timeline->document;
    const struct theme *theme = sampling->canvas->theme;
    int height_px = min_int(strip->box.height, TALLEST_CELL_PX);
    float per_slot = 1.0F / (float)(strip->slots ? strip->slots : 1);
    bool dimmed = sampling->matches && !hits;
    uint32_t kind = NO_ID, tint = 0;
    for (int x = 0; x < cells->count; x++) {
        const struct cell *cell = &cells->at[x];
        if (!cell->flags) continue;
        if (cell->kind != kind) {
            kind = cell->kind;
            tint = cells->means_ns
                       ? length_colour(theme, (enum length)kind)
                       : (sampling->matches ? document_tint : document_colour)(document, theme, kind);
            if (dimmed) tint = colour_dimmed(theme, tint);
        }
        uint32_t colour = cell->flags & CELL_SEAM ? colour_mix(tint, theme->chart, 0.55F) : tint;
        float share = cell->flags & CELL_SOLID || cell->cover * per_slot > 1 ? 1 : cell->cover * per_slot;
        int own_px = (int)(share * (float)height_px + 0.5F);
        int sixteenths = (int)(share * 16 + 0.5F);
        if (height_px < LOWEST_GAUGE_PX)
            texels[x] = texel_of(
                colour_mix(theme->chart, sixteenths || dimmed ? colour : colour_mix(colour, theme->text, 0.6F),
                           (float)max_int(sixteenths, 3) / 16),
                height_px);
        else
            texels[x] = texel_of(own_px || dimmed || hits ? colour : colour_mix(colour, theme->text, 0.2F),
                                 max_int(own_px, least_px));
    }
}

static void find_wide_bars(const struct cells *cells, int least_px, struct wide_bar *wide) {
    for (int left = 0, right; left < cells->count; left = right) {
        const struct cell *at = cells->at;
        for (right = left + 1; right < cells->count && at[left].cover > 0.95F && at[right].cover > 0.95F &&
                               at[right].kind == at[left].kind && !(at[right].flags & CELL_SEAM);)
            right++;
        if (right - left >= least_px) *wide++ = (struct wide_bar){left, right, at[left].kind};
    }
}

static void shade_heat(const struct sampling *sampling, const struct strip *strip, uint32_t *texels) {
    const struct timeline *timeline = sampling->timeline;
    const struct canvas *canvas = sampling->canvas;
    const struct heat *heat = sampling->heat;
    struct box box = strip->box;
    int64_t buckets = grid_count(heat->grid);
    bool apart = (double)heat->grid.bucket_ns / axis_ns_per_px(&timeline->layout.axis) >= 5;
    for (int x = 0; x < box.width; x++) {
        int64_t from_ns = axis_time(&timeline->layout.axis, box.x + x),
                to_ns = axis_time(&timeline->layout.axis, box.x + x + 1);
        if (to_ns <= heat->grid.range.start_ns || from_ns >= heat->grid.range.end_ns) continue;
        int64_t first = max64(from_ns - heat->grid.range.start_ns, 0) / heat->grid.bucket_ns,
                last = min64((to_ns - heat->grid.range.start_ns) / heat->grid.bucket_ns, buckets - 1);
        if (apart && first != last) continue;
        struct heat_cell strongest = {0, 0};
        float sum = 0;
        for (size_t i = 0; i < strip->count; i++) {
            uint32_t lane = timeline->layout.order.at[strip->first + i];
            for (int64_t bucket = first; lane < heat->lanes.count && heat->lanes.at[lane] && bucket <= last;
                 bucket++) {
                struct heat_cell cell = heat->lanes.at[lane][bucket];
                sum += cell.share;
                if (cell.share > strongest.share) strongest = cell;
            }
        }
        if (!(sum > 0)) continue;
        uint32_t colour = heat->by_class ? colour_of_name(CLASS_NAMES[strongest.kind])
                                         : document_colour(timeline->document, canvas->theme, strongest.kind);
        float share = roundf(32 * sum / (float)strip->count / (float)(last - first + 1)) / 32;
        texels[x] = texel_of(colour_mix(canvas->theme->chart, colour, heat_strength(share)),
                             min_int(box.height, TALLEST_CELL_PX));
    }
}

static void fill_strip(void *context, size_t index, unsigned worker) {
    const struct sampling *sampling = context;
    const struct timeline *timeline = sampling->timeline;
    const struct strip *strip = &timeline->layout.strips.at[index];
    uint32_t *texels = draw_texels(sampling->canvas->list, sampling->first_texel_row + index);
    int width = strip->box.width, height = min_int(strip->box.height, TALLEST_CELL_PX);
    if (strip->type == STRIP_COUNTER) tracks_draw_counter(timeline, sampling->canvas->theme, strip, texels);
    if (!strip->count) return;
    if (timeline->heat) {
        if (sampling->heat) shade_heat(sampling, strip, texels);
        return;
    }
    struct cells cells = {.at = sampling->scratch + (size_t)worker * 3 * (size_t)width,
                          .count = width,
                          .blur_px = sampling->blur_px,
                          .slack = 1.0 / (height < LOWEST_GAUGE_PX ? 16 : height),
                          .snap = strip->type == STRIP_ROW};
    const struct draw_list *list = sampling->canvas->list;
    bool named = height >= PX(NAMED_BAR_PX) && strip->slots == 1;
    int least_px = height >= PX(24) ? PX(3) : height >= PX(8) ? PX(2) : 1;
    if (named || !sampling->means_ns) sample(sampling, timeline_trace(timeline), strip, &cells);
    if (named)
        find_wide_bars(&cells, max_int(PX(WIDE_BAR_PX), WIDE_BAR_PX),
                       sampling->wide + index * sampling->wide_room);
    if ((cells.means_ns = sampling->means_ns)) sample(sampling, timeline_trace(timeline), strip, &cells);
    shade(sampling, strip, &cells, least_px, false, texels);
    if (!sampling->matches) return;
    /* Hits go on top, so that a rare one shows even where another kind has most of the column. */
    sample(sampling, sampling->matches, strip, &cells);
    shade(sampling, strip, &cells, max_int(least_px, height / 4), true, texels);
}

/* A name stands at the left of its bar, of which the path may light only a part. */
static uint32_t texel_under_name(const struct sampling *sampling, size_t index, const struct wide_bar *bar) {
    struct draw_list *list = sampling->canvas->list;
    return draw_texels(list, sampling->first_texel_row +
                                 index)[min_int((bar->left_px + bar->right_px) / 2, bar->left_px + PX(24))];
}

static void dim_for_path(const struct sampling *sampling, const struct route *route, size_t index) {
    for (struct wide_bar *bar = sampling->wide + index * sampling->wide_room; bar->right_px; bar++)
        bar->colour = texel_under_name(sampling, index, bar);
    route_dim(route, sampling->timeline, sampling->canvas->theme, index,
              draw_texels(sampling->canvas->list, sampling->first_texel_row + index));
}

static void draw_names(const struct sampling *sampling, size_t index) {
    const struct timeline *timeline = sampling->timeline;
    const struct canvas *canvas = sampling->canvas;
    struct draw_list *list = canvas->list;
    struct box strip = timeline->layout.strips.at[index].box;
    for (const struct wide_bar *bar = sampling->wide + index * sampling->wide_room; bar->right_px; bar++) {
        struct box box =
            box_inset((struct box){strip.x + bar->left_px, strip.y, bar->right_px - bar->left_px, strip.height},
                      PX(3), 0);
        uint32_t colour = texel_under_name(sampling, index, bar);
        bool dimmed =
            colour != bar->colour ||
            (document_highlights(timeline->document) &&
             (colour | 0xFF000000) ==
                 colour_dimmed(canvas->theme, document_tint(timeline->document, canvas->theme, bar->kind)));
        bool quiet = timeline->document->colouring == COLOUR_BY_KIND &&
                     document_shade(timeline->document, bar->kind) != SHADE_FULL;
        uint32_t ink =
            quiet ? colour_mix(canvas->theme->dim, canvas->theme->text, 0.45F) : colour_of_ink(colour);
        draw_name(list, box, FONT_SMALL, dimmed ? canvas->theme->faint : ink,
                  kind_label(timeline_trace(timeline), bar->kind));
    }
}

static void draw_marks(const struct timeline *timeline, const struct canvas *canvas, const struct strip *strip,
                       uint32_t colour) {
    struct draw_list *list = canvas->list;
    const struct trace *trace = timeline_trace(timeline);
    if (strip->lane == NO_ID || strip->row || strip->box.height < LOWEST_GAUGE_PX) return;
    struct span window = timeline->viewport.span;
    float half = (float)PX(4), top = (float)strip->box.y;
    for (size_t i = mark_seek(trace, strip->lane, window.start_ns); i < mark_count(trace, strip->lane);) {
        struct mark mark;
        if (!mark_at(trace, strip->lane, i++, &mark)) continue;
        int64_t time_ns = mark.time_ns;
        if (time_ns > window.end_ns) break;
        float x = (float)axis_x(&timeline->layout.axis, time_ns);
        draw_triangle(list, (struct point){x - half, top}, (struct point){x + half, top},
                      (struct point){x, top + half * 1.5F}, colour);
        i = max_size(
            i, mark_seek(trace, strip->lane, max64(axis_time(&timeline->layout.axis, x + half), time_ns + 1)));
    }
}

/* Exact when still. In motion, a large trace may shift activity by a column, and by more where so many
 * rows are in view, or drawn twice for a search, that a frame would be slow. */
static double choose_blur(const struct timeline *timeline) {
    if (!timeline->moving || !document_is_large(timeline->document)) return 0;
    return fmax(1, (double)timeline->layout.rows_in_view / QUICK_ROWS) *
           (document_matches(timeline->document) ? 2 : 1);
}

static const float *means_of(const struct document *document) {
    const struct answer *whole =
        document->colouring == COLOUR_BY_DURATION ? document_answer(document, TOPIC_WHOLE) : NULL;
    return whole && whole->means_ns.count == document->shown->kinds.count ? whole->means_ns.at : NULL;
}

void bars_draw(const struct timeline *timeline, const struct canvas *canvas, const struct route *route) {
    struct draw_list *list = canvas->list;
    const struct layout *layout = &timeline->layout;

    size_t width = (size_t)layout->chart.width, count = layout->strips.count;
    if (!width || !count) return;
    unsigned workers = document_is_large(timeline->document) || layout->rows_in_view > QUICK_LANES
                           ? (unsigned)min_size(core_count(), FRAME_WORKERS)
                           : 1;
    struct sampling sampling = {.timeline = timeline,
                                .canvas = canvas,
                                .scratch = malloc(workers * 3 * width * sizeof(struct cell)),
                                .first_texel_row = list->texels.count / width,
                                .blur_px = choose_blur(timeline),
                                .lane_stride =
                                    timeline->moving ? max_size(layout->rows_in_view / QUICK_LANES, 1) : 1,
                                .matches = document_matches(timeline->document),
                                .means_ns = means_of(timeline->document),
                                .heat = timeline_heat(timeline),
                                .wide_room = width / WIDE_BAR_PX + 2};
    sampling.wide = allocate(count * sampling.wide_room, sizeof *sampling.wide);
    list->failed |= !sampling.wide || !sampling.scratch;
    vec_each (strip, &layout->strips)
        if (strip->type == STRIP_HEADER && (!strip->count || !layout->heights.banded))
            draw_rect(list, strip->box, canvas->theme->panel);
    vec_each (strip, &layout->strips)
        draw_cells(list, strip->type != STRIP_COUNTER && !strip->count
                             ? (struct box){strip->box.x, strip->box.y, strip->box.width, 0}
                             : strip->box);
    if (!list->failed) parallel_for(count, workers, fill_strip, &sampling);
    for (size_t i = 0; i < count && sampling.wide && !list->failed; i++) {
        dim_for_path(&sampling, route, i);
        draw_names(&sampling, i);
        draw_marks(timeline, canvas, &layout->strips.at[i],
                   route->marks ? route_dimmed(canvas->theme, canvas->theme->text) : canvas->theme->text);
    }
    free(sampling.wide);
    free(sampling.scratch);
}
