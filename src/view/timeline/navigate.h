/* navigate.h - ways from one selection to the next. Each changes the selection, and moves the timeline so that
 * it is in view. A direction is 1 or -1. */
#ifndef LANEVIEW_VIEW_TIMELINE_NAVIGATE_H
#define LANEVIEW_VIEW_TIMELINE_NAVIGATE_H

#include "view/timeline/timeline.h"

void select_item(struct timeline *timeline, struct selection *selection, struct item item);
void select_message(struct timeline *timeline, struct selection *selection, uint32_t message);
/* The lane's interval nearest to the middle of the view. */
void select_in_lane(struct timeline *timeline, struct selection *selection, uint32_t lane);

void select_neighbour(struct timeline *timeline, struct selection *selection, int direction);
void select_row_beside(struct timeline *timeline, struct selection *selection, int direction);
/* Among the document's matches, and it wraps around. False if that hit is not known yet. */
bool select_hit(struct timeline *timeline, struct selection *selection, int direction);
/* From an arrow to its receiver; from either end's interval to the other's. False if there is no such message.
 */
bool select_other_end(struct timeline *timeline, struct selection *selection);

/* Goes to what ended the selected wait; see document_releaser. False if there is nothing to go to. */
bool select_releaser(struct timeline *timeline, struct selection *selection);
/* Goes to the cause's longest case and points it out. */
void show_cause(struct timeline *timeline, struct document *document, const struct cause *cause);

#endif
