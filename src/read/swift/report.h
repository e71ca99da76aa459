/* report.h - reads the MPI-use reports into the requests of a run. */
#ifndef LANEVIEW_READ_SWIFT_REPORT_H
#define LANEVIEW_READ_SWIFT_REPORT_H

#include "read/swift/run.h"

bool swift_sniff_report(const char *bytes, size_t size);

void swift_add_report(struct swift_run *run, const struct input *input);
void swift_read_reports(struct swift_run *run);
void swift_keep_reports(struct checkpoint *checkpoint, struct swift_run *run);
/* Takes the requests of those that are followed; and frees all. */
void swift_end_reports(struct swift_run *run);

/* Once all are read: drops the requests that belong to another step, and tells the ranks of their reports. */
void swift_settle_reports(struct swift_run *run);

#endif
