/* viewport.h - the stretch of time in view, and the way back through earlier ones. */
#ifndef LANEVIEW_VIEW_TIMELINE_VIEWPORT_H
#define LANEVIEW_VIEW_TIMELINE_VIEWPORT_H

#include "analysis/totals/idle.h"

enum { SHORTEST_VIEW_NS = 20, VIEWS_KEPT = 64 };

struct viewport {
    struct span span;
    int64_t extent_ns;
    bool has_zero;
    int64_t zero_ns;             /* of the trace that its times count from; it outlives a reload */
    struct span home;            /* the first view; with an end of 0 it reaches to the end of the data */
    int64_t opening_ns;          /* where the first view starts if no home is given, */
    bool fitted;                 /* until the user asks for all */
    bool slides;                 /* a home with an end moves along with the end of the data */
    bool following;              /* it shows all the data as that grows, until the user moves it */
    struct idle_stretches folds; /* they count for nothing as it moves, so that its scale stays */
    struct span history[VIEWS_KEPT];
    int place, count; /* the present view's, and how many there are */
};

void viewport_set_extent(struct viewport *viewport, int64_t extent_ns);
/* The span's length without what is folded. */
int64_t viewport_unfolded_ns(const struct viewport *viewport, struct span span);
/* NULL unfolds all. */
void viewport_set_folds(struct viewport *viewport, const struct idle_stretches *folds);

/* Call with each snapshot. An earlier row moves time zero, and what the user is looking at must stay where it
 * is. Returns what that has added to every time. */
int64_t viewport_set_zero(struct viewport *viewport, int64_t zero_ns);

/* Shows the span, kept within reach of the data. A new step can be gone back from; otherwise it
 * replaces the present one, as the parts of a drag do. */
void viewport_show(struct viewport *viewport, struct span span, bool new_step);
/* The span with a margin of that share of its length on both sides. */
void viewport_frame(struct viewport *viewport, struct span span, double margin);
void viewport_fit(struct viewport *viewport);
/* Shows `from`, moved by that share of its width. */
void viewport_pan(struct viewport *viewport, struct span from, double share, bool new_step);
/* A factor below 1 zooms in. `anchor` is the share of the width that stays in place. */
void viewport_zoom(struct viewport *viewport, double factor, double anchor, bool new_step);
/* Makes it show what the other does, with its way back; its own times are that much later. */
void viewport_mirror(struct viewport *viewport, const struct viewport *other, int64_t by_ns);
/* -1 goes back and 1 forward. */
void viewport_travel(struct viewport *viewport, int direction);

#endif
