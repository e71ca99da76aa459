/* work.h - lets a function use a given time on a core, however fast or busy the machine is. */
#ifndef LANEVIEW_TESTS_WORK_H
#define LANEVIEW_TESTS_WORK_H

#include <time.h>

static inline long cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#define WORK(ms)                                                                                               \
    for (long until_us = cpu_us() + (ms)*1000L; cpu_us() < until_us;)                                          \
        for (volatile int step = 0; step < 100000; step = step + 1)

#endif
