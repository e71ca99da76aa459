/* generate.h - each writes so many events, rows or ranks to standard output. */
#ifndef LANEVIEW_TESTS_BENCH_GENERATE_GENERATE_H
#define LANEVIEW_TESTS_BENCH_GENERATE_GENERATE_H

#include <inttypes.h>
#include <stdio.h>

#include "base/bytes.h"

static inline uint64_t hash(uint64_t value) {
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

void write_pool(uint64_t rows, const char *shape);
void write_tasks(uint64_t rows);
void write_run(uint64_t ranks, uint64_t tasks, const char *folder);
void write_diderot(uint64_t events);
void write_ghc(uint64_t events);
void write_chrome(uint64_t events);
void write_pairs(uint64_t events);
void write_perfetto(uint64_t events);
void write_flows(uint64_t events);
void write_kineto(uint64_t events);
void write_ring(uint64_t ranks, uint64_t steps);
void write_tau(uint64_t ranks);

#endif
