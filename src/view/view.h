/* view.h - the state of a window or a figure. Input changes it (input.h) and view_draw turns it into a draw
 * list. It knows nothing of SDL, so both can be tested without a display. One thread only. */
#ifndef LANEVIEW_VIEW_VIEW_H
#define LANEVIEW_VIEW_VIEW_H

#include "base/error.h"
#include "view/actions.h"
#include "view/colours.h"
#include "view/survey.h"
#include "view/viewport.h"

/* A band of the chart. */
struct strip {
    enum strip_type {
        STRIP_ROW,
        STRIP_LANES, /* `count` whole lanes from `first` of the layout's order, each folded, merged into one */
        STRIP_HEADER,
        STRIP_COUNTER,
    } type;
    struct box box;
    uint32_t group, lane, row; /* a counter's index is its `row` */
    size_t first, count;
};

/* Something that can be clicked. */
struct hotspot {
    struct box box;
    enum action action;
    uint32_t argument;
};

struct arrow {
    struct point from, to;
    uint32_t message;
};

/* Where things are, as of the last drawing. */
struct layout {
    struct box title, overview, ruler, busy, labels, chart, iterations, panel, status;
    bool titled;  /* there are too many groups for headers, so lanes bear their group's name */
    id_vec order; /* the trace's lane_order, sorted within each group as the user wishes */
    VEC(struct strip) strips;
    VEC(float) lane_y; /* the middle of each lane's first row, in view or not */
    VEC(struct hotspot) hotspots;
    VEC(struct arrow) arrows;
    int64_t arrow_stride; /* one message in this many is drawn */
    double row_px, content_px;
};

struct selection {
    enum {
        SELECTED_NOTHING,
        SELECTED_MISS,
        SELECTED_ITEM,
        SELECTED_MESSAGE,
        SELECTED_MARK,
        SELECTED_SAMPLE
    } type;
    struct item
        item; /* of a mark: its lane, time and name; of a sample: its counter as the row, and its time */
    uint32_t message;
    double value;
};

enum tab { TAB_KINDS, TAB_LANES, TAB_FINDINGS, TAB_MESSAGES, TAB_COUNT };
enum lane_order { LANES_BY_ID, LANES_BY_NAME, LANES_BY_BUSY, LANE_ORDERS };
enum { PANEL_COLUMNS = 3 };

struct panel {
    bool hidden;
    enum tab tab;
    int column[TAB_COUNT]; /* that the tab is sorted by */
    int cursor, first;     /* the chosen row, -1 for none, and the first in view */
    int visible;
    id_vec rows;       /* kinds, lanes, findings or messages */
    uint32_t revision; /* of the survey, when the rows were made; 0 to make them anew */
    uint32_t longest;  /* the next of the highlighted kind's longest intervals to go to */
};

struct drag {
    enum { DRAG_NONE, DRAG_PENDING, DRAG_PAN, DRAG_RANGE, DRAG_BOX, DRAG_OVERVIEW, DRAG_SCROLLBAR } type;
    int x, y;
    struct span span;
    double scroll_px;
};

struct view {
    struct trace *source;      /* as loaded; NULL before anything has come */
    const struct trace *trace; /* what is shown of it */
    const struct theme *theme;
    int width, height;
    float scale;
    bool figure; /* a picture for a file: no controls, and every lane fits */

    bool unadorned; /* a window's picture for a file: as it is, but without buttons and hints */

    struct viewport viewport;
    double scroll_px, row_px; /* a row height of 0 is chosen to fit */
    uint32_t lane_to_reveal;  /* once the next layout knows where it is; or NO_ID */
    bool placed;              /* the viewport counts from a time zero, */
    int64_t zero_ns;          /* this one, which outlives a reload */
    bool moving;              /* frames may be approximate, and slow figures wait */
    bool heat, arrows_off, motion;
    const struct heat *fixed_heat; /* a figure's own heat map, of kinds or */
    bool heat_of_classes;
    enum lane_order lane_order;
    bool_vec flipped_groups, folded_lanes, hidden_lanes, hidden_kinds;
    uint32_t hiding; /* rises when the last two change */

    struct selection selection;
    struct span range;        /* NO_TIME if none is selected */
    uint32_t spotlight;       /* the highlighted kind, or NO_ID */
    struct span finding_span; /* of the highlighted finding, or NO_TIME */
    id_vec finding_lanes;
    char search[256];
    bool typing, seek_hit; /* in the search field; and to go to the first hit once hits are known */
    bool_vec unmatched;    /* for each kind, while something is searched for or highlighted */
    uint32_t matching;     /* rises when that changes */

    enum { SHEET_NONE, SHEET_HELP, SHEET_WARNINGS } sheet;
    int sheet_first;
    struct panel panel;
    struct drag drag;
    int pointer_x, pointer_y; /* negative when it is outside */
    enum action last_action;

    const char *title; /* until the trace has one */
    bool loading;
    int64_t done_bytes, total_bytes;
    struct error failure, notice; /* empty if there is none */

    struct survey survey;
    struct layout layout;
    VEC(struct tint) tints; /* for each kind */
    VEC(struct cell) scratch;
};

struct tint {
    const char *name;
    uint32_t colour;
};

void view_init(struct view *view, const struct theme *theme, int width, int height);
void view_free(struct view *view);

/* Shows a later snapshot of the same load. The view takes over the caller's reference. */
void view_set_trace(struct view *view, struct trace *trace);
/* Forgets the trace and all that refers to it by id; keeps the place in time and the look if `keep_place`. */
void view_reset(struct view *view, bool keep_place);

void view_draw(struct view *view, struct draw_list *list);

/* Hides the lanes and kinds that do not match. */
void view_keep_matching(struct view *view, const struct pattern *lanes, const struct pattern *kinds);
/* Goes to the finding's worst case and highlights it. */
void view_show_finding(struct view *view, const struct finding *finding);
/* A number for what the pointer is over, which changes when the picture would. */
int view_hovered(const struct view *view);

/* Whether a frame drawn while `moving` may differ from a still one. */
bool view_is_large(const struct view *view);

/* Works out `unmatched` again. */
void view_rematch(struct view *view);
/* The trace with only the matches, or NULL. */
const struct trace *view_matches(const struct view *view);

static inline bool view_highlights(const struct view *view) {
    return *view->search || view->spotlight != NO_ID;
}

/* The selected range, or else the part of the run that is in view. */
struct span view_focus(const struct view *view);

static inline bool view_collapsed(const struct view *view, uint32_t group) {
    return view->trace->groups.at[group].collapsed != flag_at(&view->flipped_groups, group);
}

/* The kind's colour, dimmed if something else is highlighted. */
static inline uint32_t view_colour(const struct view *view, uint32_t kind) {
    uint32_t colour = kind < view->tints.count ? view->tints.at[kind].colour : view->theme->neutral;
    return flag_at(&view->unmatched, kind) ? colour_mix(view->theme->chart, colour, 0.22F) : colour;
}

#endif
