#include "view/timeline/heights.h"

#include <math.h>

#include "base/bounds.h"
#include "view/timeline/arrange.h"

/* Every lane is in view at first. Where height is short, what is given up is, in this order: lanes that are
 * nearly empty; the deepest rows, which are folded into the one above; the names on the bars; and, among many
 * groups, the single lanes. What the user opens is readable, and makes the chart scroll; but a figure shows
 * all. */

enum {
    HEADER_PX = 24,
    LOWEST_HEADER_PX = 17,
    COUNTER_PX = 34,
    READABLE_PX = 16,
    SMALL_PX = 18,
    TALLEST_ROW_PX = 120,
    BANDED_BELOW_PX = 6,
    MANY_GROUPS = 8,
    FEW_SUMMARIES = 24,
};

enum stature { STATURE_ROW, STATURE_SUMMARY, STATURE_SMALL, STATURE_OPENED, STATURES };

/* What there is to stack. */
struct contents {
    double rows[STATURES];
    double open_groups, bands, asides, counters;
};

static enum stature stature_of(const struct timeline *timeline, uint32_t id, bool in_aside, bool heeds_openings,
                               uint32_t *rows) {
    const struct wishes *wishes = &timeline->wishes;
    const struct lane *lane = &timeline_trace(timeline)->lanes.at[id];
    enum wish own = wish_at(&wishes->lanes, id), wish = own == AS_IT_FITS ? wishes->all_lanes : own;
    bool opened = heeds_openings && wish == OPENED && lane->row_count > 1,
         pinned = flag_at(&wishes->pinned, id), small = !opened && !pinned && lane_nearly_empty(timeline, id);
    uint32_t most = opened ? MAX_ROWS : timeline->layout.heights.depth;
    *rows = wish == CLOSED || small || timeline->heat || !lane->row_count
                ? 1
                : (uint32_t)min_size(lane->row_count, most);
    if (opened ||
        (heeds_openings && (in_aside || pinned || wish_at(&wishes->groups, lane->group) == OPENED) && !small))
        return STATURE_OPENED;
    if (small) return STATURE_SMALL;
    return lane->role == ROLE_SUMMARY ? STATURE_SUMMARY : STATURE_ROW;
}

static double stature_px(const struct heights *heights, enum stature stature) {
    return (double[STATURES]){heights->row_px, heights->summary_px, heights->small_px,
                              heights->opened_px}[stature];
}

struct lane_place_px lane_shape(const struct timeline *timeline, uint32_t lane, bool in_aside) {
    struct lane_place_px shape = {0};
    enum stature stature = stature_of(timeline, lane, in_aside, true, &shape.rows);
    shape.row_px =
        (float)(stature == STATURE_SMALL && in_aside ? timeline->layout.heights.aside_px
                                                     : stature_px(&timeline->layout.heights, stature));
    return shape;
}

static void count_group(const struct timeline *timeline, uint32_t id, bool heeds_openings,
                        struct contents *contents) {
    const struct group *group = &timeline_trace(timeline)->groups.at[id];
    const size_t *asides = timeline->layout.parts.at[id].asides;
    bool starts_collapsed = timeline->layout.heights.banded || group->collapsed;
    if (timeline_collapsed(timeline, id) ||
        (!heeds_openings && starts_collapsed && timeline->wishes.all_groups != OPENED)) {
        contents->bands++;
        return;
    }
    contents->open_groups++;
    size_t alone = lanes_alone(timeline, id);
    for (size_t i = 0; i < group->count; i++) {
        if (i >= alone &&
            !(heeds_openings &&
              timeline_aside_open(timeline, id, i - alone < asides[ASIDE_NAMED] ? ASIDE_NAMED : ASIDE_EMPTY)))
            continue;
        uint32_t rows;
        enum stature stature = stature_of(timeline, timeline->layout.order.at[group->first + i], i >= alone,
                                          heeds_openings, &rows);
        contents->rows[stature] += rows;
    }
    contents->asides +=
        (asides[ASIDE_NAMED] > 0) + (asides[ASIDE_EMPTY] > 0) + counters_set_aside(timeline, id);
    if (!counters_set_aside(timeline, id) ||
        (heeds_openings && timeline_aside_open(timeline, id, ASIDE_COUNTERS)))
        contents->counters += (double)asides[ASIDE_COUNTERS];
}

static struct contents count_contents(const struct timeline *timeline, bool heeds_openings) {
    struct contents contents = {{0}};
    vec_each (id, &timeline_trace(timeline)->group_order)
        count_group(timeline, *id, heeds_openings, &contents);
    return contents;
}

struct fitting {
    struct timeline *timeline;
    const struct draw_list *list;
    double room_px;
    bool scrolls; /* else what is opened gets no more room than the rest */
};

/* Sets all heights from that of a plain row, and returns what they add up to. */
static double try_height(const struct fitting *fitting, const struct contents *contents, double row_px) {
    const struct draw_list *list = fitting->list;
    struct heights *heights = &fitting->timeline->layout.heights;
    double room_px = fitting->room_px, summaries = contents->rows[STATURE_SUMMARY],
           header_px = fmin(room_px / 6 / fmax(contents->open_groups, 1), PX(HEADER_PX));
    heights->row_px = row_px;
    heights->summary_px = summaries > FEW_SUMMARIES
                              ? row_px
                              : fmax(row_px, fmin(PX(READABLE_PX), room_px / 3 / fmax(summaries, 1)));
    heights->small_px = fmin(row_px, PX(SMALL_PX));
    heights->opened_px = fitting->scrolls ? fmax(row_px, PX(READABLE_PX)) : row_px;
    heights->aside_px = fmin(fmax(row_px, room_px / 6 / fmax(contents->asides, 1)), PX(SMALL_PX));
    heights->header_px =
        timeline_trace(fitting->timeline)->group_order.count > 1 && header_px >= PX(LOWEST_HEADER_PX)
            ? floor(header_px)
            : 0;
    heights->band_px = contents->bands > contents->open_groups
                           ? row_px
                           : fmin(PX(HEADER_PX), fmax(row_px, room_px / 6 / fmax(contents->bands, 1)));
    double sum_px = contents->open_groups * heights->header_px + contents->bands * heights->band_px +
                    contents->asides * heights->aside_px + contents->counters * heights->counter_px;
    for (enum stature stature = 0; stature < STATURES; stature++)
        sum_px += contents->rows[stature] * stature_px(heights, stature);
    return sum_px;
}

static double fitting_row_px(const struct fitting *fitting, const struct contents *contents) {
    const struct draw_list *list = fitting->list;
    double low_px = 0, high_px = fmin(PX(TALLEST_ROW_PX), TALLEST_CELL_PX);
    if (try_height(fitting, contents, high_px) <= fitting->room_px) return high_px;
    for (int i = 0; i < 32; i++)
        *(try_height(fitting, contents, (low_px + high_px) / 2) <= fitting->room_px ? &low_px : &high_px) =
            (low_px + high_px) / 2;
    return low_px;
}

/* As it would be if the user had opened nothing. */
static double plain_row_px(const struct fitting *fitting) {
    struct contents contents = count_contents(fitting->timeline, false);
    return fitting_row_px(fitting, &contents);
}

static void fit_counters(const struct fitting *fitting) {
    const struct draw_list *list = fitting->list;
    struct heights *heights = &fitting->timeline->layout.heights;
    heights->counters_aside = false;
    heights->counters_aside =
        count_contents(fitting->timeline, false).counters * PX(READABLE_PX) > fitting->room_px / 4;
    double counters = count_contents(fitting->timeline, false).counters;
    heights->counter_px = fmin(PX(COUNTER_PX), fitting->room_px / 4 / fmax(counters, 1));
}

/* The greatest depth at which rows are readable. */
static void fit_depth(const struct fitting *fitting, uint32_t deepest) {
    const struct draw_list *list = fitting->list;
    struct heights *heights = &fitting->timeline->layout.heights;
    heights->depth =
        (uint32_t)FIRST_WHERE(depth, 2, (size_t)deepest + 1,
                              (heights->depth = (uint32_t)depth, plain_row_px(fitting) < PX(READABLE_PX) - 2)) -
        1;
}

bool heights_choose(struct timeline *timeline, const struct draw_list *list, enum purpose purpose) {
    const struct trace *trace = timeline_trace(timeline);
    struct heights *heights = &timeline->layout.heights;
    struct fitting fitting = {timeline, list, max_int(timeline->layout.chart.height - PX(4), 1),
                              purpose != FOR_FIGURE || timeline->wanted_row_px > 0};
    size_t rows = 0, deepest = 1, groups = trace->group_order.count;
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (!lane->aside && !trace->groups.at[lane->group].collapsed)
            rows += lane->row_count + !lane->row_count;
        if (lane->row_count > deepest) deepest = lane->row_count;
    }
    *heights = (struct heights){.depth = 1};
    timeline->layout.any_nested = deepest > 1;
    if (!arrange_lanes(timeline, (double)rows * PX(READABLE_PX) > fitting.room_px)) return false;
    fit_counters(&fitting);
    if (groups >= MANY_GROUPS && trace->lane_order.count >= 2 * groups &&
        plain_row_px(&fitting) < PX(purpose == FOR_FIGURE ? BANDED_BELOW_PX / 2 : BANDED_BELOW_PX)) {
        heights->banded = true;
        fit_counters(&fitting);
    }
    fit_depth(&fitting, (uint32_t)deepest);
    double least_px = fmax(fmin(plain_row_px(&fitting), PX(READABLE_PX)),
                           fitting.room_px / 4 / (double)(trace->lane_order.count + 1));
    struct contents contents = count_contents(timeline, true);
    try_height(&fitting, &contents,
               timeline->wanted_row_px > 0 ? timeline->wanted_row_px
                                           : fmax(fitting_row_px(&fitting, &contents),
                                                  fitting.scrolls ? fmin(least_px, PX(READABLE_PX)) : 0));
    return true;
}
