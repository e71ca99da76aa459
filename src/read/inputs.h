/* inputs.h - from the paths that the user named to the files of one trace. */
#ifndef LANEVIEW_READ_INPUTS_H
#define LANEVIEW_READ_INPUTS_H

#include "read/reader.h"

/* Fills load->inputs from the paths of the options. */
bool inputs_find(struct load *load);

#endif
