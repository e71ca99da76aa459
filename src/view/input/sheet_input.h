/* sheet_input.h - keys and clicks while a sheet is open. Both return what is left for the window to do. */
#ifndef LANEVIEW_VIEW_INPUT_SHEET_INPUT_H
#define LANEVIEW_VIEW_INPUT_SHEET_INPUT_H

#include "view/input/controls.h"

/* The action is the key's own. */
enum action sheet_take_key(struct controls *controls, uint32_t key, enum action action);
enum action sheet_take_press(struct controls *controls);

#endif
