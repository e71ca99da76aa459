/* timeline.h - the chart of lanes over time: where it looks, how its lanes are arranged, and where that puts
 * things. It reads its document and never changes it. */
#ifndef LANEVIEW_VIEW_TIMELINE_TIMELINE_H
#define LANEVIEW_VIEW_TIMELINE_TIMELINE_H

#include "view/common/canvas.h"
#include "view/document/asking.h"
#include "view/timeline/viewport.h"

/* A band of the chart. */
struct strip {
    enum strip_type {
        STRIP_ROW,
        STRIP_LANES, /* whole lanes, each folded, merged into one */
        STRIP_HEADER,
        STRIP_COUNTER,
    } type;
    struct box box;
    uint32_t group, lane, row, counter; /* those that its type has; `lane` is otherwise NO_ID */
    size_t first, count;                /* the lanes whose bars it shows, as a part of the layout's order */
};

struct arrow {
    struct point from, to;
    uint32_t message;
};

struct heights {
    double row_px, summary_px, counter_px;
    double header_px; /* 0 if there are none */
    double slim_px; /* of nested rows that hold little, and nothing that could be read; 0 if they are as high as
                       the others */
    bool thin;      /* rows are too low to tell apart, so each lane is folded into one */
};

/* Where things are, as of the last frame. */
struct layout {
    struct box caption, overview, ruler, busy, labels, chart, iterations;
    float scale;
    bool titled;  /* there are too many groups for headers, so lanes bear their group's name */
    id_vec order; /* the trace's lane_order, sorted within each group as the user wishes */
    VEC(struct strip) strips;
    VEC(float) lane_y; /* the middle of each lane's first row, in view or not */
    VEC(struct arrow) arrows;
    int64_t arrow_stride; /* one message in this many is drawn */
    struct heights heights;
    double content_px;
};

enum lane_order { LANES_BY_ID, LANES_BY_NAME, LANES_BY_BUSY, LANE_ORDERS };

struct timeline {
    const struct document *document;

    struct timeline *other; /* that it is compared with, or NULL */
    int64_t lead_ns;        /* what is at its time 0 is lined up with this time of the other */

    struct viewport viewport;
    double scroll_px;
    double wanted_row_px;    /* 0 to fit */
    uint32_t lane_to_reveal; /* once the next layout knows where it is; or NO_ID */
    bool moving;             /* frames may be approximate, and slow figures wait */

    bool heat, arrows_off;
    const struct heat *fixed_heat; /* a figure's own */
    enum lane_order lane_order;
    bool_vec flipped_groups, folded_lanes;

    struct layout layout;
};

void timeline_init(struct timeline *timeline, const struct document *document);
void timeline_free(struct timeline *timeline);

/* For when the document has been closed. */
void timeline_reset(struct timeline *timeline, bool keep_place);

/* Makes rows higher or lower, keeping what is at anchor_y in place. */
void timeline_scale_rows(struct timeline *timeline, double factor, int anchor_y);

/* What it needs worked out, once it has been divided into its areas. */
struct interest timeline_interest(const struct timeline *timeline);

/* The heat map that it shows; NULL if none, or none yet. */
const struct heat *timeline_heat(const struct timeline *timeline);

static inline const struct trace *timeline_trace(const struct timeline *timeline) {
    return timeline->document->shown;
}

static inline bool timeline_collapsed(const struct timeline *timeline, uint32_t group) {
    return timeline_trace(timeline)->groups.at[group].collapsed != flag_at(&timeline->flipped_groups, group);
}

#endif
