/* typing.h - the keys while a search, a note or a query is being typed. */
#ifndef LANEVIEW_VIEW_INPUT_TYPING_H
#define LANEVIEW_VIEW_INPUT_TYPING_H

#include "view/input/request.h"

void typing_start_search(struct controls *controls, struct request request);
/* On the selected range or interval, or else on what is in view. */
void typing_start_note(struct controls *controls, struct request request);
void typing_start_query(struct controls *controls, struct request request);
void typing_run_query(struct controls *controls, struct request request);
void typing_recall_query(struct controls *controls, struct request request);

/* Returns what is left for the window to do. */
enum action typing_take(struct controls *controls, uint32_t key);

#endif
