/* view.h - a window or a figure, put together from its parts. It knows nothing of SDL, so it can be tested
 * without a display. Its parts point at each other, so it must stay where it was made. One thread only. */
#ifndef LANEVIEW_VIEW_VIEW_H
#define LANEVIEW_VIEW_VIEW_H

#include "view/input/events.h"

struct view {
    const struct theme *theme;
    enum purpose purpose;
    int width, height;
    float scale;

    struct document document;
    struct timeline timeline;
    struct document against; /* the old run, if two are compared */
    struct timeline against_timeline;
    uint32_t shared_revisions[2]; /* of the two highlights, when one was last made like the other */
    struct trace *simulated_from; /* which the simulated run borrows from; NULL if none is shown */
    uint32_t simulation_serial;
    struct panel panel;
    struct pane pane;
    struct sheet sheet;
    struct calls calls;
    struct selection hovered;          /* what the pointer rests on, */
    const struct timeline *hovered_in; /* and where; NULL if on nothing */
    struct controls controls;
    struct box legend;   /* of a figure */
    bool keeps_answers;  /* a window is being drawn as a figure, and asks nothing new for that */
    bool asks_for_frame; /* the last one changed the selection after it had asked its questions */
};

void view_init(struct view *view, const struct theme *theme, enum purpose purpose, int width, int height);
void view_free(struct view *view);

/* Takes over a recording that has a trace: the first, or a later snapshot of the same load. */
void view_open(struct view *view, struct recording recording);
/* Call before opening a fresh reading of an input that has only grown. Lanes and kinds keep their numbers in
 * it, but args and messages do not. */
void view_carry_over(struct view *view, const struct trace *later);

/* Makes room for an old run above; and takes over its recordings. */
void view_compare(struct view *view);
void view_open_against(struct view *view, struct recording recording);
/* Forgets the traces and all that refers to them by id; keeps the place in time and the look if `keep_place`.
 */
void view_reset(struct view *view, bool keep_place);

/* Makes a frame: asks what it needs, lays it out once, and then draws it, which changes nothing more. */
void view_compose(struct view *view, struct draw_list *list);
/* What a window shows, as a light figure. The window must be composed again before it takes input. */
void view_compose_as_figure(struct view *view, struct draw_list *list);

/* Whether the pane shows a count of rows that is still rising. */
static inline bool view_shows_progress(const struct view *view) {
    return view->pane.area.height &&
           questions_working(&view->pane.document->questions, pane_topic(&view->pane));
}

#endif
