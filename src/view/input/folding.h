/* folding.h - the actions that open, close and pin lanes. Those of keys are for the selected lane, or else for
 * all. */
#ifndef LANEVIEW_VIEW_INPUT_FOLDING_H
#define LANEVIEW_VIEW_INPUT_FOLDING_H

#include "view/input/request.h"

void lanes_collapse_all(struct controls *controls, struct request request);
void lanes_collapse(struct controls *controls, struct request request);
void lanes_fold_all(struct controls *controls, struct request request);
void lanes_fold(struct controls *controls, struct request request);
void lanes_click_group(struct controls *controls, struct request request);
void lanes_click_lane(struct controls *controls, struct request request);
void lanes_click_aside(struct controls *controls, struct request request);
void lanes_click_pin(struct controls *controls, struct request request);
void lanes_pin(struct controls *controls, struct request request);

#endif
