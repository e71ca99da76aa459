/* swift_viewer.h - what SWIFT's own viewer prints with --verbose, in its words. */
#ifndef LANEVIEW_CLI_COMPAT_SWIFT_VIEWER_H
#define LANEVIEW_CLI_COMPAT_SWIFT_VIEWER_H

#include "model/trace.h"

void swift_viewer_print_facts(const struct trace *trace);

#endif
