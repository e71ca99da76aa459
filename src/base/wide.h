/* wide.h - code for wider vectors than every processor has, chosen at run time. Each such function has a
 * portable twin, which LANEVIEW_PORTABLE=1 selects. */
#ifndef LANEVIEW_BASE_WIDE_H
#define LANEVIEW_BASE_WIDE_H

#include "base/core.h"

#ifdef __x86_64__
#define WIDE __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#else
#define WIDE
#endif

/* Set before main runs; a test may change it. */
extern bool wide_vectors_usable;

static inline bool wide_vectors(void) {
    return wide_vectors_usable;
}

#endif
