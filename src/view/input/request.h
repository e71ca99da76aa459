/* request.h - what the handler of an action is given. */
#ifndef LANEVIEW_VIEW_INPUT_REQUEST_H
#define LANEVIEW_VIEW_INPUT_REQUEST_H

#include "view/input/controls.h"

struct request {
    int direction; /* -1 or 1, for an action that is one of a pair */
    uint32_t target;
    bool repeated; /* the last action was the same */
};

#endif
