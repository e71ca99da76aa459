/* headline.h - the size of a run in one line. */
#ifndef LANEVIEW_ANALYSIS_HEADLINE_H
#define LANEVIEW_ANALYSIS_HEADLINE_H

#include "model/trace.h"

/* "4 ranks, 16 threads, 8,956 intervals, 1.612 s", with the separator given. */
void trace_headline(const struct trace *trace, const char *separator, char *text, size_t size);
/* "4 threads, 12 timers, 1.612 s". A negative length is left out. */
void profile_headline(int64_t threads, int64_t timers, int64_t length_ns, const char *separator, char *text,
                      size_t size);

#endif
