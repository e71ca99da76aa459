/* query_result.h - the rows of a query and where they lie in the timeline. It never changes, so the answers for
 * all its orders share it; the last to release it frees it. */
#ifndef LANEVIEW_VIEW_DOCUMENT_QUERY_RESULT_H
#define LANEVIEW_VIEW_DOCUMENT_QUERY_RESULT_H

#include "query/tables.h"
#include "report/tabulation.h"

struct query_result {
    atomic_uint references;
    struct tabulation table; /* of a query that has failed, just the paragraph that says why */
    span_vec spans;          /* of its rows, by lane and time; those that meet are one */
    id_vec lanes;            /* of each */
};

/* The rows are gathered in `table`, which counts them meanwhile, and which is left empty. NULL when out of
 * memory or cancelled. */
struct query_result *query_result_create(struct query_input input, const char *sql, struct tabulation *table);
/* These two take NULL. */
struct query_result *query_result_retain(struct query_result *result);
void query_result_release(struct query_result *result);

/* The lane's first span that ends at or after the time. False if there is none. O(log n). */
bool query_result_span_after(const struct query_result *result, uint32_t lane, int64_t time_ns,
                             struct span *span);

#endif
