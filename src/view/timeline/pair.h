/* pair.h - two runs, one above the other. The one that the user last touched leads, and the other follows it.
 */
#ifndef LANEVIEW_VIEW_TIMELINE_PAIR_H
#define LANEVIEW_VIEW_TIMELINE_PAIR_H

#include "view/timeline/timeline.h"

/* Makes the other timeline show the same stretch, in the same way. */
void pair_follow(struct timeline *leader);

/* Lines the other up with this one at the starts of their picked intervals. If the other has none, it gets the
 * counterpart: as many of that kind come before it on the lane of the same rank and position. Returns why that
 * cannot be done, or NULL. */
const char *pair_line_up(struct timeline *leader, struct document *document);
/* At time zero, as at first. */
void pair_reset(struct timeline *leader);

/* Says which run it is. */
void pair_draw_caption(const struct timeline *timeline, const struct canvas *canvas, bool leads);

#endif
