/* page.h - the findings as one HTML page that needs no other file, to send to a colleague. */
#ifndef LANEVIEW_REPORT_PAGE_H
#define LANEVIEW_REPORT_PAGE_H

#include "draw/colours.h"
#include "report/reports.h"

/* False when out of memory. */
bool page_write(FILE *out, const struct totals *totals, const struct diagnosis *diagnosis);

#endif
