/* page.h - the findings, or a comparison, as one HTML page that needs no other file, to send to a colleague. */
#ifndef LANEVIEW_CLI_PAGE_H
#define LANEVIEW_CLI_PAGE_H

#include "draw/colours.h"
#include "model/recording.h"
#include "report/comparison.h"
#include "report/reports.h"

/* False when out of memory. */
bool page_write(FILE *out, const struct totals *totals, const struct diagnosis *diagnosis);

/* `old` and `new` are the runs to draw, with their charts. */
bool page_write_comparison(FILE *out, const struct study *study, struct recording old, struct recording new,
                           const struct about *about, struct span home);

#endif
