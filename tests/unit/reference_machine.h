/* A slow and obvious machine that runs random programs, as the twin of the simulator. It can record what it
 * does. */
#ifndef LANEVIEW_TESTS_REFERENCE_MACHINE_H
#define LANEVIEW_TESTS_REFERENCE_MACHINE_H

#include "unit.h"

enum { THREADS = 5, FUNCTIONS = 4 };
enum { BARRIER = FUNCTIONS, LOCK, UNLOCK, SEND, SSEND, RECEIVE, ALLREDUCE, POLL, KERNEL, KINDS };

struct machine_run {
    uint64_t program;                  /* the same number gives the same one */
    int cores;                         /* 0 for one each, which the trace then does not say */
    bool competes;                     /* it has locks and dynamic loops */
    double scales[THREADS][FUNCTIONS]; /* of the work; 0 for 1 */
    double jitter;
    bool bystander, stray_kernel;

    /* Results: */
    int64_t length_ns, work_ns;
    int64_t chain_ns[FUNCTIONS]; /* on the longest chain of work */
};

void machine_run(struct machine_run *run);
/* Kind k is named by the k-th letter. */
struct trace *machine_record(struct machine_run *run);

#endif
