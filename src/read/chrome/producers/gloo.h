/* gloo.h - Gloo's collectives, which run on threads of their own. Nothing records who asked for one, or who
 * waited for it. */
#ifndef LANEVIEW_READ_CHROME_GLOO_H
#define LANEVIEW_READ_CHROME_GLOO_H

#include "read/chrome/state.h"

/* Notes a span if it asks for a collective, or is one. */
void gloo_note(struct chrome *chrome, uint32_t lane, const struct chrome_event *event,
               struct interval interval);

/* Adds the dependencies of the file that has been read, and forgets its notes. */
void gloo_end_file(struct chrome *chrome, size_t first_thread);

#endif
