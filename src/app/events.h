/* events.h - SDL's events as the view's. */
#ifndef LANEVIEW_APP_EVENTS_H
#define LANEVIEW_APP_EVENTS_H

#include "app/screen.h"
#include "view/view.h"

/* Call for every event first. SDL's own state is that after the last event in its queue, not this one. */
void event_track(struct screen *screen, const SDL_Event *event);

/* False if the event means nothing to the view. Text input may hold several characters: *offset, which
 * starts at 0, is moved on, so call again until it is false. */
bool event_translate(const struct screen *screen, const SDL_Event *from, size_t *offset, struct event *event);

#endif
