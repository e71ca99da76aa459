/* report.h - reads the MPI-use reports into the requests of a run. */
#ifndef LANEVIEW_READ_SWIFT_REPORT_H
#define LANEVIEW_READ_SWIFT_REPORT_H

#include "read/swift/waves.h"

bool swift_sniff_report(const char *bytes, size_t size);
/* False, with the load's error set, if the file is of no use. */
bool swift_read_report(struct swift_run *run, struct source *source, const struct swift_input *file);
/* Once all are read: drops the requests that belong to another step, and tells the ranks of their reports. */
void swift_settle_reports(struct swift_run *run);

#endif
