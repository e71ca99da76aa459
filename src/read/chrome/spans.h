/* spans.h - a thread's begins and ends, which may come in any order, as spans. */
#ifndef LANEVIEW_READ_CHROME_SPANS_H
#define LANEVIEW_READ_CHROME_SPANS_H

#include "read/chrome/state.h"

enum { EVENT_TIME, EVENT_BEGINS, EVENT_KIND, EVENT_ARGS, EVENT_FIELDS };

/* An end's kind is NO_ID if it has no name. */
void chrome_begin_or_end(struct chrome *chrome, uint32_t id, bool begin, int64_t time_ns, uint32_t kind,
                         uint32_t args);
/* Joins the epoch of each end to that of the begin that it closes. */
void chrome_join_epochs(struct chrome *chrome, const struct chrome_thread *thread);
/* At the end of the file: takes back what was made of the thread's begins and ends, and visits the good ones by
 * time. */
void chrome_pair_anew(struct chrome *chrome, const struct chrome_thread *thread,
                      void (*visit)(void *context, const int64_t *event), void *context);
/* Once all events are read. */
void chrome_finish_thread(struct chrome *chrome, struct chrome_thread *thread, bool has_outliers);

#endif
