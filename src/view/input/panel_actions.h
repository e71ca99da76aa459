/* panel_actions.h - what can be done in the side panel. */
#ifndef LANEVIEW_VIEW_INPUT_PANEL_ACTIONS_H
#define LANEVIEW_VIEW_INPUT_PANEL_ACTIONS_H

#include "view/input/request.h"

void panel_sort_lanes(struct controls *controls, struct request request);
void panel_click_tab(struct controls *controls, struct request request);
void panel_next_tab(struct controls *controls, struct request request);
void panel_step(struct controls *controls, struct request request);
void panel_open_row(struct controls *controls, struct request request);
void panel_hide_row(struct controls *controls, struct request request);
void panel_click_row(struct controls *controls, struct request request);
void panel_click_swatch(struct controls *controls, struct request request);
void panel_unhide(struct controls *controls, struct request request);
void panel_click_heading(struct controls *controls, struct request request);
void panel_next_order(struct controls *controls, struct request request);
void panel_click_longest(struct controls *controls, struct request request);
void panel_next_longest(struct controls *controls, struct request request);
void panel_resize(struct controls *controls, struct request request);

#endif
