/* assumptions.h - what a path or a replay takes for granted, in plain words. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_ASSUMPTIONS_H
#define LANEVIEW_ANALYSIS_CAUSES_ASSUMPTIONS_H

#include "model/links/links.h"

enum { MOST_ASSUMPTIONS = LINK_TYPES + 3, ASSUMPTION_BYTES = 300 };

struct assumptions {
    char texts[MOST_ASSUMPTIONS][ASSUMPTION_BYTES];
    size_t count;
};

/* Those of the links; with `replayed`, those of a replay too. */
void assumptions_list(struct assumptions *assumptions, const struct links *links, bool replayed);

/* What is wrong with the recorded links, or an empty text. */
void links_warning(const struct links *links, char *text, size_t size);

#endif
