/* work.h - lets a function use a given time on a core, however fast or busy the machine is. */
#ifndef LANEVIEW_TESTS_WORK_H
#define LANEVIEW_TESTS_WORK_H

#include <time.h>

static inline long cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* The clock is seldom read. On a busy machine each reading lets the kernel switch threads between its ticks,
 * and only at a tick can it send a sample. */
static inline long steps_left(long start_us, long ms, long done) {
    long used_us = cpu_us() - start_us + 1, fitting = done * (ms * 1000 - used_us) / used_us;
    return used_us >= ms * 1000 ? 0 : 100000 + fitting * 3 / 4;
}

#define WORK(ms)                                                                                               \
    for (long start_us = cpu_us(), done = 0, steps; (steps = steps_left(start_us, ms, done)); done += steps)   \
        for (volatile long step = 0; step < steps; step = step + 1)

#endif
