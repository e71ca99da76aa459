/* timeline.h - the chart of lanes over time: where it looks, how its lanes are arranged, and where that puts
 * things. It reads its document and never changes it. */
#ifndef LANEVIEW_VIEW_TIMELINE_TIMELINE_H
#define LANEVIEW_VIEW_TIMELINE_TIMELINE_H

#include "view/common/canvas.h"
#include "view/document/asking.h"
#include "view/timeline/axis.h"
#include "view/timeline/viewport.h"

/* What a group sets aside in one band, until that is opened. */
enum aside { ASIDE_NAMED, ASIDE_EMPTY, ASIDE_COUNTERS, ASIDES };

/* A band of the chart. */
struct strip {
    enum strip_type {
        STRIP_ROW,
        STRIP_LANES,  /* a lane's rows from `row` on, folded into one; or several whole lanes */
        STRIP_HEADER, /* of a group; a collapsed one has its lanes */
        STRIP_ASIDE,
        STRIP_COUNTER,
    } type;
    struct box box;
    uint32_t group, lane, row, counter; /* those that its type has; `lane` is otherwise NO_ID */
    enum aside aside;
    size_t first, count; /* the lanes whose bars it shows, as a part of the layout's order */
    size_t slots;        /* how many of them can be busy at once */
    bool pinned;
};

struct arrow {
    struct point from, to;
    uint32_t message;
};

struct heights {
    double row_px, summary_px, small_px, aside_px, counter_px, opened_px;
    double header_px; /* 0 if there are none, so that lanes bear their group's name */
    double band_px;   /* of a collapsed group */
    uint32_t depth;   /* the most rows that a lane has, unless it is opened */
    bool banded;      /* there are so many groups that they start collapsed */
    bool counters_aside;
};

/* A group's part of the order has the lanes that stand alone, and then those of each aside. */
struct group_parts {
    size_t asides[ASIDES]; /* how many lanes or counters each has */
    int64_t busiest_ns;
    double top_px; /* without the scroll */
};

struct lane_place_px {
    double y; /* the middle of its first row, in view or not */
    float row_px;
    uint32_t rows; /* 0 if it is part of a band */
};

enum lane_order { LANES_BY_ID, LANES_BY_NAME, LANES_BY_BUSY, LANE_ORDERS };

enum wish { AS_IT_FITS, OPENED, CLOSED };

/* What the user has opened, closed and pinned. */
struct wishes {
    enum wish all_groups, all_lanes;
    char_vec groups, lanes, asides; /* an enum wish for each; ASIDES of the last for each group */
    bool_vec pinned;
};

static inline enum wish wish_at(const char_vec *wishes, size_t index) {
    return index < wishes->count ? (enum wish)wishes->at[index] : AS_IT_FITS;
}

static inline void wish_set(char_vec *wishes, size_t index, bool open) {
    if (vec_extend(wishes, index + 1)) wishes->at[index] = (char)(open ? OPENED : CLOSED);
}

/* All that decides how the lanes are arranged and how high they are. That is linear in the lanes, so it is
 * worked out only when one of these changes. */
struct premises {
    struct trace *shown, *source; /* retained, so that no other takes their addresses */
    uint64_t totals_serial;
    int64_t run_ns; /* without what is folded */
    double wanted_row_px;
    float scale;
    int top, height;
    enum purpose purpose;
    enum lane_order lane_order;
    bool loading, heat;
    struct wishes wishes;
};

/* Where things are, as of the last frame. */
struct layout {
    struct box caption, overview, ruler, busy, labels, chart, iterations;
    float scale;
    struct axis axis;

    id_vec order; /* the trace's lane_order, sorted within each group as the user wishes */
    VEC(struct group_parts) parts;
    VEC(struct strip) strips;
    VEC(struct lane_place_px) places; /* without the scroll: see timeline_place */
    struct premises premises;
    bool measured;         /* the places follow from them */
    struct box stacked_in; /* the strips are for this chart, */
    double stacked_at_px;  /* and this scroll */
    size_t rows_in_view;
    int pinned_px;
    bool any_nested, any_cut; /* some lane has several rows; and some of them folded away */
    bool any_open;            /* of the groups */
    VEC(struct arrow) arrows;
    int64_t arrow_stride; /* one message in this many is drawn */
    struct heights heights;
    double content_px;
};

/* False when out of memory. */
bool wishes_copy(struct wishes *copy, const struct wishes *wishes);
bool wishes_equal(const struct wishes *a, const struct wishes *b);

enum { LEAST_NAMES_PX = 40 };

struct timeline {
    const struct document *document;

    struct timeline *other; /* that it is compared with, or NULL */
    int64_t lead_ns;        /* what is at its time 0 is lined up with this time of the other */

    struct viewport viewport;
    double scroll_px;
    double wanted_row_px;    /* 0 to fit */
    uint32_t lane_to_reveal; /* once the next layout knows where it is; or NO_ID */
    bool moving;             /* frames may be approximate, and slow figures wait */

    int names_width; /* in design pixels, once the user has chosen it; or 0 */
    bool heat, arrows_off, folds_idle;
    const struct heat *fixed_heat; /* a figure's own */
    enum lane_order lane_order;
    struct wishes wishes;

    struct layout layout;
};

void timeline_init(struct timeline *timeline, const struct document *document);
void timeline_free(struct timeline *timeline);

/* For when the document has been closed. */
void timeline_reset(struct timeline *timeline, bool keep_place);

/* The next frame arranges the lanes anew. */
void timeline_forget_premises(struct timeline *timeline);

/* Makes rows higher or lower, keeping what is at anchor_y in place. */
void timeline_scale_rows(struct timeline *timeline, double factor, int anchor_y);

/* That of such a view, in the last frame's chart. */
struct axis timeline_axis(const struct timeline *timeline, struct span view);

/* What it needs worked out, once it has been divided into its areas. */
struct interest timeline_interest(const struct timeline *timeline);

/* The heat map that it shows; NULL if none, or none yet. */
const struct heat *timeline_heat(const struct timeline *timeline);

static inline const struct trace *timeline_trace(const struct timeline *timeline) {
    return timeline->document->shown;
}

/* A power of ten: times that differ by less fall into one column. */
int64_t timeline_resolution_ns(const struct timeline *timeline);

static inline struct lane_place_px timeline_place(const struct timeline *timeline, uint32_t lane) {
    struct lane_place_px place = timeline->layout.places.at[lane];
    if (!flag_at(&timeline->wishes.pinned, lane)) place.y -= timeline->layout.stacked_at_px;
    return place;
}

static inline bool timeline_collapsed(const struct timeline *timeline, uint32_t group) {
    enum wish wish = wish_at(&timeline->wishes.groups, group);
    if (wish == AS_IT_FITS) wish = timeline->wishes.all_groups;
    return wish == AS_IT_FITS
               ? timeline->layout.heights.banded || timeline_trace(timeline)->groups.at[group].collapsed
               : wish == CLOSED;
}

static inline bool timeline_aside_open(const struct timeline *timeline, uint32_t group, enum aside aside) {
    return wish_at(&timeline->wishes.asides, (size_t)group * ASIDES + aside) == OPENED;
}

#endif
