/* subfolders.h - some programs give each rank or step a folder, and JAX keeps its traces three levels down. */
#ifndef LANEVIEW_READ_SUBFOLDERS_H
#define LANEVIEW_READ_SUBFOLDERS_H

#include "read/reader.h"

/* Lists those below the folder that surely hold a trace of a format that is looked for there. */
void subfolders_find(struct load *load, const char *folder, text_vec *found);

#endif
