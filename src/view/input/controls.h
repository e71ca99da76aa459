/* controls.h - the state of the keys and the pointer, and the parts of a view that they act on. */
#ifndef LANEVIEW_VIEW_INPUT_CONTROLS_H
#define LANEVIEW_VIEW_INPUT_CONTROLS_H

#include "view/panels/calls.h"
#include "view/panels/pane.h"
#include "view/panels/panel.h"
#include "view/panels/sheet.h"

struct drag {
    enum {
        DRAG_NONE,
        DRAG_PENDING,
        DRAG_PAN,
        DRAG_RANGE,
        DRAG_BOX,
        DRAG_OVERVIEW,
        DRAG_SCROLLBAR,
        DRAG_PANE_EDGE,
        DRAG_PANE_ROWS,
        DRAG_PANEL_EDGE,
        DRAG_NAMES_EDGE
    } type;
    int x, y;
    struct span span; /* the view's when it began, */
    double scroll_px; /* and its scroll */
};

/* A touchpad sends many small turns, in both directions at once. */
struct wheel {
    double rest;          /* of a notch, for what scrolls by whole rows */
    double across, along; /* how much the present gesture has gone sideways, and up or down */
    uint32_t time_ms;
};

struct controls {
    struct document *document;
    struct timeline *timeline;
    struct panel *panel;
    struct pane *pane;
    struct sheet *sheet;
    struct calls *calls;
    const struct theme **theme;

    struct pointer pointer;
    struct drag drag;
    hotspot_vec hotspots;    /* as of the last frame */
    enum action last_action; /* its repeats are one step of the view's history */
    bool motion;             /* the selection follows the pointer */
    bool chosen_by_key;      /* but not now, until the pointer or the view moves */
    bool selecting;          /* the next drag selects a range */
    bool resting;            /* the pointer has not moved for a while */
    struct wheel wheel;
    enum { TYPING_NOTHING, TYPING_SEARCH, TYPING_NOTE, TYPING_QUERY } typing;
    struct text_box line; /* the search or the note */
    struct span note_span;
    bool awaits_links;   /* to follow a wait, once they are known */
    bool on_chain;       /* the last thing followed was a link */
    int awaits_steps;    /* to go in that direction, once they are known; or 0 */
    int awaits_hits;     /* the direction in which to go to a hit, once that is known; or 0 */
    struct error notice; /* an answer to the last input; empty if there is none */
};

/* The index of the hotspot under the pointer, or -1. */
static inline int controls_hovered(const struct controls *controls) {
    for (size_t i = controls->hotspots.count; i-- > 0;)
        if (box_holds(controls->hotspots.at[i].box, controls->pointer.x, controls->pointer.y)) return (int)i;
    return -1;
}

#endif
