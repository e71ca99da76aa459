#include "model/intervals/cells.h"

#include "model/intervals/descent.h"
#include "model/storage.h"
#include <math.h>

enum { BAR_PX = 2, SEAM_PX = 4, RUN_PX = 8, RUN_KINDS = 32 };

/* Whole columns of long intervals, of which only the two ends are noted until they are added all at once. */
struct runs {
    uint32_t kinds[RUN_KINDS];
    int32_t *steps[RUN_KINDS]; /* for each column: how many more of that kind cover it than the one before */
    size_t count;
};

struct sampler {
    struct cells *cells;
    struct span window;
    double px_per_ns, width_px;
    struct runs *runs; /* or NULL */
};

static inline double to_px(const struct sampler *sampler, int64_t time_ns) {
    return (double)(time_ns - sampler->window.start_ns) * sampler->px_per_ns;
}

static inline void add(struct cell *cell, uint32_t kind, float cover, float lead, uint32_t flags) {
    if (!(cell->flags & CELL_SOLID)) {
        float next = cell->lead + (kind == cell->kind ? lead : -lead);
        if (next < 0 || cell->cover == 0) cell->kind = kind;
        cell->lead = next < 0 ? -next : next;
    }
    cell->cover += cover;
    cell->flags |= flags;
}

/* Adds `density` of cover for each pixel from left to right. */
static void spread(const struct sampler *sampler, double left, double right, uint32_t kind, double density,
                   double lead, uint32_t flags) {
    left = left < 0 ? 0 : left;
    right = right > sampler->width_px ? sampler->width_px : right;
    if (left >= right) return;
    for (int column = (int)left; column < right; column++) {
        double part = (right < column + 1 ? right : column + 1) - (left > column ? left : column);
        add(&sampler->cells->at[column], kind, (float)(part * density), (float)(part * lead), flags);
    }
}

/* NULL if there is no room for that kind. */
static int32_t *steps_of(const struct sampler *sampler, uint32_t kind) {
    struct runs *runs = sampler->runs;
    for (size_t i = 0; i < runs->count; i++)
        if (runs->kinds[i] == kind) return runs->steps[i];
    int32_t *steps =
        runs->count < RUN_KINDS ? allocate((size_t)sampler->cells->count + 1, sizeof *steps) : NULL;
    if (steps) runs->kinds[runs->count] = kind, runs->steps[runs->count++] = steps;
    return steps;
}

static void add_span(const struct sampler *sampler, double left, double right, uint32_t kind) {
    left = left < 0 ? 0 : left;
    right = right > sampler->width_px ? sampler->width_px : right;
    int32_t *steps = sampler->runs && right - left >= RUN_PX ? steps_of(sampler, kind) : NULL;
    if (steps) {
        int first = (int)left + 1, end = (int)right;
        steps[first]++, steps[end]--;
        spread(sampler, left, first, kind, 1, 1, CELL_ACTIVE);
        left = end;
    }
    spread(sampler, left, right, kind, 1, 1, CELL_ACTIVE);
}

static void add_runs(struct cells *cells, struct runs *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        for (int32_t column = 0, open = 0; column < cells->count; column++)
            if ((open += runs->steps[i][column]))
                add(&cells->at[column], runs->kinds[i], (float)open, (float)open, CELL_ACTIVE);
        free(runs->steps[i]);
    }
}

static void add_bar(const struct sampler *sampler, double left, double right, uint32_t kind) {
    struct cells *cells = sampler->cells;
    int first = left < 0 ? 0 : (int)(left + 0.5),
        end = right > sampler->width_px ? cells->count : (int)(right + 0.5);
    /* The slivers that rounding cuts off show only where their column has other activity. */
    uint32_t sliver = first < end ? 0 : CELL_ACTIVE;
    if (left < first) spread(sampler, left, first, kind, 1, 1, sliver);
    if (right > end) spread(sampler, end, right, kind, 1, 1, sliver);
    if (first >= end) return;
    for (int column = first; column < end; column++)
        cells->at[column] = (struct cell){1, 1, kind, CELL_SOLID};
    if (first && end - first >= SEAM_PX && cells->at[first - 1].cover >= 0.5F &&
        cells->at[first - 1].kind == kind)
        cells->at[first].flags |= CELL_SEAM;
}

/* The common case: all of it lies in one column. */
static inline bool add_inside(const struct sampler *sampler, double left, double right, uint32_t kind,
                              double cover, double lead) {
    if (left < 0 || left >= sampler->width_px || right > (int)left + 1) return false;
    add(&sampler->cells->at[(int)left], kind, (float)cover, (float)lead, CELL_ACTIVE);
    return true;
}

static inline uint32_t length_of(const struct sampler *sampler, uint32_t kind, double ns) {
    double mean_ns = sampler->cells->means_ns[kind];
    return (uint32_t)((ns * 4 >= mean_ns) + (ns * 2 >= mean_ns) + (ns > mean_ns * 2) + (ns > mean_ns * 4));
}

/* `chosen` has a bit for each of its intervals. */
static void add_leaf(const struct sampler *sampler, const struct block *block, size_t leaf, uint64_t chosen) {
    for (size_t i = leaf * LEAF_INTERVALS, end = min_size(block->count, i + LEAF_INTERVALS); i < end;
         i++, chosen >>= 1) {
        if (!(chosen & 1)) continue;
        struct interval interval = block_interval(block, i);
        if (sampler->cells->means_ns)
            interval.kind = length_of(sampler, interval.kind, (double)span_ns(interval.span));
        double left = to_px(sampler, interval.span.start_ns),
               width = (double)span_ns(interval.span) * sampler->px_per_ns;
        double right = to_px(sampler, interval.span.end_ns);
        if (add_inside(sampler, left, right, interval.kind, width, width) || right <= 0) continue;
        if (left >= sampler->width_px) {
            bool at_the_edge = interval.span.end_ns <= sampler->window.end_ns;
            if (at_the_edge)
                add(&sampler->cells->at[sampler->cells->count - 1], interval.kind, 0, 0, CELL_ACTIVE);
            return;
        }
        if (width >= BAR_PX && sampler->cells->snap)
            add_bar(sampler, left, right, interval.kind);
        else
            add_span(sampler, left, right, interval.kind);
    }
}

/* Whether it lies in two columns, and to share its cover between them by width can be wrong by less than the
 * slack. */
static bool hardly_matters(const struct sampler *sampler, double left, double right, double cover) {
    double width = right - left, first = floor(left) + 1 - left, second = width - first;
    if (cover > 0.5 || second > 1 || second <= 0) return false;
    double assumed = cover * first / width;
    return fmax(fmin(cover, first) - assumed, assumed - fmax(cover - second, 0)) < sampler->cells->slack;
}

/* False if the node's children must be looked at.  */
static inline bool add_node(const struct sampler *sampler, const struct node *node) {
    if (node->span.end_ns < sampler->window.start_ns || node->span.start_ns > sampler->window.end_ns)
        return true;
    double left = to_px(sampler, node->span.start_ns), right = to_px(sampler, node->span.end_ns);
    double cover = (double)node->busy_ns * sampler->px_per_ns,
           lead = (double)node->lead_ns * sampler->px_per_ns;
    uint32_t kind = node->kind;
    if (sampler->cells->means_ns) {
        if (node->count <= LEAF_INTERVALS * FANOUT) return false;
        kind = node->lead_ns == node->busy_ns ? length_of(sampler, kind, (double)node->busy_ns / node->count)
                                              : LENGTH_UNKNOWN;
        lead = cover;
    }
    if (add_inside(sampler, left, right, kind, cover, lead)) return true;
    double width = right - left;
    if (width <= 0 || (width > sampler->cells->blur_px &&
                       (node->count < BLOCK_INTERVALS || !hardly_matters(sampler, left, right, cover))))
        return false;
    double per_px = 1 / width;
    spread(sampler, left, right, kind, cover * per_px, lead * per_px, CELL_ACTIVE);
    return true;
}

/* A node stands for its intervals only if the mask has all of them. */
static void add_block(const struct sampler *sampler, const struct block *block, const struct mask *mask) {
    for (size_t first = 0; first < block->leaf_count; first += FANOUT) {
        uint64_t chosen = mask ? mask->words[first / FANOUT] : UINT64_MAX;
        struct node branch = block_branch(block, first / FANOUT);
        if (chosen == UINT64_MAX ? add_node(sampler, &branch)
                                 : !chosen || branch.span.end_ns < sampler->window.start_ns ||
                                       branch.span.start_ns > sampler->window.end_ns)
            continue;
        for (size_t leaf = first; leaf < min_size(block->leaf_count, first + FANOUT);
             leaf++, chosen >>= LEAF_INTERVALS) {
            if (!(uint16_t)chosen) continue;
            struct node node = block_leaf(block, leaf);
            if ((uint16_t)chosen != UINT16_MAX || !add_node(sampler, &node))
                add_leaf(sampler, block, leaf, chosen);
        }
    }
}

static void add_tree(const struct sampler *sampler, const struct row *row, size_t level, size_t index) {
    if (add_node(sampler, &row_level(row, level)[index])) return;
    if (!level) {
        add_block(sampler, row_block(row, index), row_mask(row, index));
        return;
    }
    for (size_t child = index * FANOUT; child < min_size(row->levels[level - 1].count, (index + 1) * FANOUT);
         child++)
        add_tree(sampler, row, level - 1, child);
}

static void add_row(struct cells *cells, struct runs *runs, const struct trace *trace, uint32_t lane,
                    uint32_t row, struct span window) {
    const struct row *stored = stored_row(trace, lane, row);
    if (!stored->count || cells->count <= 0 || span_ns(window) <= 0) return;
    struct sampler sampler = {cells, span_shift(window, -lane_shift_ns(trace, lane)),
                              cells->count / (double)span_ns(window), cells->count, runs};
    add_tree(&sampler, stored, stored->level_count - 1, 0);
}

void cells_add_row(struct cells *cells, const struct trace *trace, uint32_t lane, uint32_t row,
                   struct span window) {
    add_row(cells, NULL, trace, lane, row, window);
}

/* A column has the cover of the fullest row, and the kind of the innermost that has at least half of that. */
static void add_folded(struct cells *cells, const struct trace *trace, uint32_t lane, uint32_t first,
                       struct span window, struct cell *scratch) {
    uint32_t count = trace->lanes.at[lane].row_count;
    size_t width = (size_t)cells->count;
    struct cell *folded = memset(scratch + width, 0, width * sizeof *scratch);
    for (uint32_t row = first; row < count; row++) {
        struct cells one = {.at = memset(scratch, 0, width * sizeof *scratch),
                            .count = cells->count,
                            .blur_px = cells->blur_px,
                            .slack = cells->slack,
                            .means_ns = cells->means_ns};
        cells_add_row(&one, trace, lane, row, window);
        for (size_t i = 0; i < width; i++) {
            if (!scratch[i].flags || scratch[i].cover * 2 < folded[i].cover) continue;
            folded[i] = (struct cell){scratch[i].cover > folded[i].cover ? scratch[i].cover : folded[i].cover,
                                      0, scratch[i].kind, CELL_ACTIVE};
        }
    }
    for (size_t i = 0; i < width; i++)
        if (folded[i].flags) add(&cells->at[i], folded[i].kind, folded[i].cover, folded[i].cover, CELL_ACTIVE);
}

/* The innermost at each moment. False if it has to be folded instead. */
static bool add_innermost(const struct sampler *sampler, const struct trace *trace, uint32_t lane) {
    if (sampler->cells->means_ns || trace->storage->lanes.at[lane].unfiltered ||
        trace->lanes.at[lane].count > sampler->cells->count / RUN_PX)
        return false;
    struct descent *descent = descent_start(trace, lane, sampler->window);
    for (struct step step; descent && descent_next(descent, &step);) {
        double left = to_px(sampler, step.interval.span.start_ns),
               right = to_px(sampler, step.interval.span.end_ns);
        if (step.type == STEP_STAY)
            add_span(sampler, left, right, step.interval.kind);
        else if (!span_ns(step.interval.span))
            add_inside(sampler, left, right, step.interval.kind, 0, 0);
    }
    descent_end(descent);
    return descent;
}

void cells_add_band(struct cells *cells, const struct trace *trace, struct band band, struct span window,
                    struct cell *scratch) {
    enum { MANY_LANES = 16 };
    struct runs runs = {.count = 0};
    size_t sampled = 0;
    if (cells->count <= 0 || span_ns(window) <= 0) return;
    struct sampler sampler = {cells, window, cells->count / (double)span_ns(window), cells->count,
                              band.count >= MANY_LANES ? &runs : NULL};
    for (size_t first = 0; first < band.count; first += band.stride, sampled++) {
        size_t length = min_size(band.stride, band.count - first), run = band.lanes[first];
        uint32_t id = band.lanes[first + pick_in_run(run, length) - run * length];
        const struct lane *lane = &trace->lanes.at[id];
        if (band.only_threads && lane->role != ROLE_THREAD) continue;
        if (lane->row_count == band.first_row + 1)
            add_row(cells, sampler.runs, trace, id, band.first_row, window);
        else if (lane->row_count > band.first_row &&
                 !(sampler.runs && !band.first_row && add_innermost(&sampler, trace, id)))
            add_folded(cells, trace, id, band.first_row, window, scratch);
    }
    add_runs(cells, &runs);
    for (int column = 0; sampled < band.count && column < cells->count; column++)
        cells->at[column].cover *= (float)band.count / (float)sampled;
}
