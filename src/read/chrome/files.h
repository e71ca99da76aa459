/* files.h - what is settled at the end of each file: which stamps were good, what is still open, and how the
 * file's time lines up with the others'. */
#ifndef LANEVIEW_READ_CHROME_FILES_H
#define LANEVIEW_READ_CHROME_FILES_H

#include "read/chrome/state.h"

/* Of the inputs that have been read as one. */
void chrome_end_file(struct chrome *chrome);
/* Under MPI, once each loader has read its files, which begin with that one: takes in the others', and places
 * all. */
void chrome_meet_files(struct chrome *chrome, size_t first);
/* Gives the groups of the processes from that one on their files' offsets. */
void chrome_apply_offsets(struct chrome *chrome, size_t first_process);

#endif
