/* readout.h - the selection in words. */
#ifndef LANEVIEW_VIEW_DOCUMENT_READOUT_H
#define LANEVIEW_VIEW_DOCUMENT_READOUT_H

#include <stdio.h>

#include "view/common/canvas.h"
#include "view/document/document.h"

enum { READOUT_BYTES = 1200, DETAIL_LINES = 12 };

/* For an interval, "<name>,  tic/toc =  <start> / <end>" in milliseconds, the form that scripts know, and
 * something like it for anything else; "none" for a miss. */
void readout_of_selection(const struct document *document, char text[READOUT_BYTES]);

/* Prints the readout of every interval that overlaps the span. `counts` is as for document_counts. Any thread;
 * false when out of memory. */
bool readout_list(FILE *out, const struct trace *trace, bool counts, struct span span,
                  const atomic_bool *cancel);

struct details {
    size_t count;
    char lines[DETAIL_LINES][READOUT_BYTES];
};

/* Of the document's own selection, or any other. Moments are as exact as the resolution. */
void selection_details(const struct document *document, const struct selection *selection,
                       int64_t resolution_ns, struct details *details);

#endif
