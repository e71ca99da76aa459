/* merged.h - SGLang can merge PyTorch's traces of several ranks into one file. Each pid is then led by a label:
 * "[TP01-DP00] 2101". */
#ifndef LANEVIEW_READ_CHROME_PRODUCERS_MERGED_H
#define LANEVIEW_READ_CHROME_PRODUCERS_MERGED_H

#include "read/chrome/state.h"

/* Each rank counts its calls for itself. This makes a call's number unique in the file. */
int64_t merged_number(struct chrome *chrome, uint32_t thread, int64_t number);
/* Gives each process its rank, and the file their number. */
void merged_end_file(struct chrome *chrome);

#endif
