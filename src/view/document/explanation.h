/* explanation.h - the diagnosis of a range, which several questions build on at once. It never changes, and the
 * last to release it frees it. */
#ifndef LANEVIEW_VIEW_DOCUMENT_EXPLANATION_H
#define LANEVIEW_VIEW_DOCUMENT_EXPLANATION_H

#include "analysis/causes/assumptions.h"
#include "analysis/causes/causes.h"

struct explanation {
    atomic_uint references;
    struct trace *trace;
    struct totals totals;
    struct diagnosis diagnosis; /* with its whole graph */
    struct assumptions assumptions;
    id_vec path_messages; /* those by which the critical path changes lane, in the order of their ids */
};

/* Of a trace without a filter. NULL when out of memory or cancelled. */
struct explanation *explanation_create(const struct trace *trace, struct span range, const atomic_bool *cancel);
/* These two take NULL. */
struct explanation *explanation_retain(struct explanation *explanation);
void explanation_release(struct explanation *explanation);

bool explanation_has_on_path(const struct explanation *explanation, uint32_t message);

#endif
