/* pane_actions.h - what can be done in the details pane, and with the simulated run. */
#ifndef LANEVIEW_VIEW_INPUT_PANE_ACTIONS_H
#define LANEVIEW_VIEW_INPUT_PANE_ACTIONS_H

#include "view/input/controls.h"
#include "view/input/request.h"

void pane_toggle(struct controls *controls, struct request request);
void pane_next_tab(struct controls *controls, struct request request);
void pane_click_tab(struct controls *controls, struct request request);
void pane_click_path(struct controls *controls, struct request request);
void pane_step(struct controls *controls, struct request request);
void pane_open_row(struct controls *controls, struct request request);
void pane_click_row(struct controls *controls, struct request request);
void pane_next_order(struct controls *controls, struct request request);
void pane_click_heading(struct controls *controls, struct request request);
void pane_resize(struct controls *controls, struct request request);

void simulate_fix(struct controls *controls, struct request request);
void simulate_speed_up(struct controls *controls, struct request request);
void simulate_cores(struct controls *controls, struct request request);
void simulate_nothing(struct controls *controls, struct request request);

#endif
