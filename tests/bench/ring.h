/* ring.h - in each step a rank works, sends to the next, receives, and meets all others. One is slow. */
#ifndef LANEVIEW_TESTS_BENCH_RING_H
#define LANEVIEW_TESTS_BENCH_RING_H

#include <stdint.h>

static const char *const RING_CALLS[] = {"work", "MPI_Send", "MPI_Recv", "MPI_Allreduce"};

struct ring_step {
    uint64_t sender, sent_us; /* of the message that the rank receives */
    uint64_t times_us[5];     /* when each call begins, and the last ends */
};

static inline uint64_t ring_send_us(uint64_t rank, uint64_t step) {
    return 1000 * step + (rank == 7 ? 600 : 100 + rank % 50);
}

static inline struct ring_step ring_step_of(uint64_t rank, uint64_t ranks, uint64_t step) {
    uint64_t sender = (rank + ranks - 1) % ranks, own_us = ring_send_us(rank, step),
             sent_us = ring_send_us(sender, step);
    return (struct ring_step){sender,
                              sent_us,
                              {1000 * step, own_us, own_us + 5,
                               (sent_us > own_us + 5 ? sent_us : own_us + 5) + 5, 1000 * step + 1000}};
}

#endif
