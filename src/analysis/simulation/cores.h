/* cores.h - the cores of one set of threads, which all that can run share equally. Work that is shared gets the
 * idle threads too. Each change takes O(log n). */
#ifndef LANEVIEW_ANALYSIS_SIMULATION_CORES_H
#define LANEVIEW_ANALYSIS_SIMULATION_CORES_H

#include "analysis/graph/graph.h"

/* Zero it, and set `set`. Times must not go back. */
struct cores {
    struct thread_set set;
    int64_t now_ns, due_ns; /* the latter is when the next work will be done; INT64_MAX if there is none */
    int64_t spinning;
    /* For plain work and for shared: how far each thread has got since the start, and how far each must get. */
    double progress_ns[2];
    timed_index_vec goals[2];
};

/* False when out of memory. */
bool cores_add_work(struct cores *cores, int64_t now_ns, size_t thread, int64_t work_ns, bool shared);
void cores_add_spinning(struct cores *cores, int64_t now_ns, int count);
/* At `due_ns`: the thread that is done. */
size_t cores_finish(struct cores *cores);
void cores_free(struct cores *cores);

#endif
