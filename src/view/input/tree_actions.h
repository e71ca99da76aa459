/* tree_actions.h - what actions do while the call tree is shown. */
#ifndef LANEVIEW_VIEW_INPUT_TREE_ACTIONS_H
#define LANEVIEW_VIEW_INPUT_TREE_ACTIONS_H

#include "view/input/request.h"

/* False if the action means the same there as anywhere, so that nothing was done. */
bool tree_perform(struct controls *controls, enum action action, struct request request);

#endif
