/* steps.h - going from one iteration to the next. */
#ifndef LANEVIEW_VIEW_INPUT_STEPS_H
#define LANEVIEW_VIEW_INPUT_STEPS_H

#include "view/input/request.h"

/* False where the steps are files, which the window must load. */
bool steps_are_in_trace(const struct controls *controls);
void steps_go(struct controls *controls, struct request request);

#endif
