/* titles.h - the names that lanes and kinds are shown under. Both are false when out of memory. */
#ifndef LANEVIEW_BUILDER_TITLES_H
#define LANEVIEW_BUILDER_TITLES_H

#include "model/trace.h"

/* Gives each lane of a settled trace without a filter a title that no other has. */
bool lanes_give_titles(struct trace *trace);
/* Gives the kind a short name, if its own is one of C++'s long ones. */
bool kind_abbreviate(struct kind *kind, struct about *about);

#endif
