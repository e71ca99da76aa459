/* naming.h - the functions of a range, as they apply to the contexts and locks of one of its graphs. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_NAMING_H
#define LANEVIEW_ANALYSIS_CAUSES_NAMING_H

#include "analysis/causes/functions.h"

struct naming {
    const struct functions *functions;
    uint32_t *names; /* for each context */
    id_vec holders;  /* for each lock, the function that has it longest while others wait for it; or NO_ID */
};

/* False when out of memory; free it either way. */
bool naming_make(struct naming *naming, const struct functions *functions, const struct graph *graph);
void naming_free(struct naming *naming);

#endif
