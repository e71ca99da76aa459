/* events.h - keys and the pointer, as a function from a view and an event to the next view. */
#ifndef LANEVIEW_VIEW_INPUT_EVENTS_H
#define LANEVIEW_VIEW_INPUT_EVENTS_H

#include "view/input/controls.h"

struct event {
    enum event_type {
        EVENT_KEY,
        EVENT_PRESS,
        EVENT_RELEASE,
        EVENT_MOVE,
        EVENT_WHEEL,
        EVENT_LEAVE,
        EVENT_HOVER
    } type;
    uint32_t key;       /* see enum key; with its modifiers */
    int x, y;           /* the pointer, in device pixels; not set for keys */
    uint32_t modifiers; /* held while the pointer acts */
    bool right_button;
    double wheel_x, wheel_y; /* notches; up and right are positive */
    uint32_t latin_key;      /* what a key that types no Latin character would be on an English layout; or 0 */
    uint32_t time_ms;        /* of a turn of the wheel */
};

/* Returns what is left for the window to do, or ACTION_NONE. */
enum action controls_take(struct controls *controls, struct event event);

/* With `motion`, selects what is under the pointer. Call it whenever the picture has been laid out. True if the
 * new selection has questions to ask. */
bool controls_follow_pointer(struct controls *controls);

#endif
