/* readout.h - the selection in words. */
#ifndef LANEVIEW_VIEW_READOUT_H
#define LANEVIEW_VIEW_READOUT_H

#include <stdio.h>

#include "view/view.h"

#define DOT "  ·  " /* between the parts of a line */

enum { READOUT_BYTES = 1200, DETAIL_LINES = 12 };

/* "<name>,  tic/toc =  <start> / <end>" in milliseconds, as SWIFT's own viewer writes it. */
void readout_of_item(const struct trace *trace, const struct item *item, char text[READOUT_BYTES]);
/* That for an interval, and something like it for anything else; "none" for a miss. */
void readout_of_selection(const struct view *view, char text[READOUT_BYTES]);

/* Prints the readout of every interval that overlaps the span. False when out of memory. */
bool readout_list(FILE *out, const struct trace *trace, struct span span, const atomic_bool *cancel);

struct details {
    size_t count;
    char lines[DETAIL_LINES][READOUT_BYTES];
};

void selection_details(const struct view *view, struct details *details);

/* "4 ranks  ·  16 threads  ·  8,956 intervals  ·  1.612 s", with the separator given. */
void trace_headline(const struct trace *trace, const char *separator, char *text, size_t size);

#endif
