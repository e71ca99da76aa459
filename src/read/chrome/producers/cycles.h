/* cycles.h - PyTorch's profiler may be switched on several times. Each such cycle has a window, and often a
 * file of its own. The files of one process are read as one, and the time between the windows is unrecorded. */
#ifndef LANEVIEW_READ_CHROME_PRODUCERS_CYCLES_H
#define LANEVIEW_READ_CHROME_PRODUCERS_CYCLES_H

#include "read/chrome/state.h"

/* What the beginning of a file says. */
struct cycle {
    uint64_t process; /* stands for its pid, rank and base time; 0 if it is not PyTorch's */
    int64_t stamp_ns; /* of its first span */
};

typedef VEC(struct cycle) cycle_vec;

/* Gives one for each input, and puts the inputs of one process together, by time, unless they are followed. */
void cycles_find(struct load *load, cycle_vec *cycles);
/* Whether the file begins after those that are being read as one, and is of their process. */
bool cycle_continues(const struct chrome *chrome, struct cycle cycle);

/* Notes an event that only marks the time for which the profiler was on. */
void cycles_note_window(struct chrome *chrome, const struct chrome_event *event);
/* Marks the time between the windows, and the stretches in `holes`, as unrecorded. */
void cycles_end_file(struct chrome *chrome);

#endif
