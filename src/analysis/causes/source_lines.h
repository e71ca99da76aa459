/* source_lines.h - the source lines of a function that its time is spent on. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_SOURCE_LINES_H
#define LANEVIEW_ANALYSIS_CAUSES_SOURCE_LINES_H

#include "analysis/causes/fixes.h"

struct line_time {
    int64_t line, ns;
};

struct source_lines {
    VEC(struct line_time) times; /* by line */
    enum { LINES_OF_SAMPLES, LINES_OF_WAITS, LINES_UNDER_LOCK } basis;
};

/* Those of the time that the fix is about: a sleep's or a file's are the calls that wait, a lock's are what
 * happens under it, and any other's are all samples. False when out of memory; free them either way. */
bool source_lines_find(struct source_lines *lines, const struct graph *graph, const struct naming *naming,
                       enum fix_type type, uint32_t kind);
/* These two add those of a time slice to those of the range. */
bool source_lines_put(const struct source_lines *lines, struct summary *summary);
bool source_lines_merge(struct source_lines *lines, struct summary *summary);
/* The one with the most time; or else the function's first; or 0. */
uint32_t source_lines_heaviest(const struct source_lines *lines, const struct kind *function);

#endif
