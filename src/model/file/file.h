/* file.h - a trace or a profile as a .lanes file, which is opened by mapping it. docs/lanes-format.md describes
 * the bytes. */
#ifndef LANEVIEW_MODEL_FILE_FILE_H
#define LANEVIEW_MODEL_FILE_FILE_H

#include "base/error.h"
#include "model/recording.h"

bool lanes_file_begins(const char *bytes, size_t size);
/* The descriptor stays the caller's. It reads the directory alone; see store/mapping.h for the rest. */
bool lanes_file_open(int descriptor, const char *name, struct recording *recording, struct error *error);

#endif
