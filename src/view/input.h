/* input.h - keys and the pointer, as a function from a view and an event to the next view. */
#ifndef LANEVIEW_VIEW_INPUT_H
#define LANEVIEW_VIEW_INPUT_H

#include "view/view.h"

struct event {
    enum event_type { EVENT_KEY, EVENT_PRESS, EVENT_RELEASE, EVENT_MOVE, EVENT_WHEEL, EVENT_LEAVE } type;
    uint32_t key; /* of a key: see enum key. Of the others: just the modifiers */
    int x, y;     /* the pointer, in device pixels; not set for keys */
    bool right_button;
    double wheel_x, wheel_y; /* notches; up and right are positive */
};

/* Returns what is left for the window to do, or ACTION_NONE. */
enum action view_input(struct view *view, struct event event);

#endif
