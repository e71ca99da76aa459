/* perform.h - what each action does. */
#ifndef LANEVIEW_VIEW_INPUT_PERFORM_H
#define LANEVIEW_VIEW_INPUT_PERFORM_H

#include "view/input/controls.h"

/* `target` is a hotspot's. Returns the action if it is the window's to do, and else ACTION_NONE. */
enum action controls_perform(struct controls *controls, enum action action, uint32_t target);
/* Does what had to wait for an answer. */
void controls_resume(struct controls *controls);

/* Makes the other of two runs the one that is acted on. */
void controls_switch_run(struct controls *controls);

#endif
