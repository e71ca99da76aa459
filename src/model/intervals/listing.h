/* listing.h - every interval that overlaps a window, whole, from all lanes that are not hidden, by start;
 * equal starts go by lane and row. */
#ifndef LANEVIEW_MODEL_INTERVALS_LISTING_H
#define LANEVIEW_MODEL_INTERVALS_LISTING_H

#include "base/sort.h"
#include "model/intervals/intervals.h"

struct listing {
    int64_t end_ns;
    const struct criteria *criteria;
    VEC(struct cursor) cursors; /* one for each row */
    timed_index_vec heap;
};

/* False when out of memory; the listing is then empty. */
bool listing_start(struct listing *listing, const struct trace *trace, struct span window);
/* Of those that meet the criteria, which must outlive it. It looks no further than each row's next. */
bool listing_search(struct listing *listing, const struct trace *trace, struct span window,
                    const struct criteria *criteria);
bool listing_next(struct listing *listing, struct item *item);
void listing_end(struct listing *listing);

#endif
