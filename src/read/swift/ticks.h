/* ticks.h - CPU ticks as nanoseconds, and back. */
#ifndef LANEVIEW_READ_SWIFT_TICKS_H
#define LANEVIEW_READ_SWIFT_TICKS_H

#include "base/bounds.h"
#include "model/intervals/intervals.h"

/* Turns CPU ticks into nanoseconds modulo 2^64. The result depends on the tick alone, so the order of the
 * rows cannot change a figure. */
struct tick_clock {
    int64_t hz;
    uint64_t whole, fraction; /* nanoseconds a tick: whole + fraction / 2^64 */
    uint64_t last_tick;       /* the greatest that does not wrap */
};

enum { LEAST_TICK_HZ = 1000 };

struct tick_clock tick_clock_at(int64_t hz);

static inline uint64_t tick_to_ns(const struct tick_clock *clock, uint64_t tick, int *sixteenths) {
    uint128 product = (uint128)tick * clock->fraction;
    *sixteenths = (int)((uint64_t)product >> 60);
    return tick * clock->whole + (uint64_t)(product >> 64);
}

/* Sets the record's start (not yet counted from an origin), its duration and its first further value: 16 ×
 * the start's sixteenths of a nanosecond + the end's, which is enough to recover the ticks. Returns why it
 * cannot, or NULL. */
static inline const char *ticks_to_record(const struct tick_clock *clock, uint64_t tic, uint64_t toc,
                                          int64_t *record) {
    if (toc < tic) return "it ends before it starts";
    int start_part, end_part;
    uint64_t start_ns = tick_to_ns(clock, tic, &start_part),
             duration_ns = tick_to_ns(clock, toc, &end_part) - start_ns;
    record[FIELD_START] = (int64_t)start_ns;
    record[FIELD_DURATION] = (int64_t)duration_ns;
    record[FIELD_EXTRA] = start_part * 16 + end_part;
    return toc > clock->last_tick || duration_ns > MAX_TIME_NS ? "it lasts more than 18 years" : NULL;
}

/* Writes times as SWIFT's own viewer does: rounded from the ticks since zero_tick, not from whole nanoseconds.
 */
struct time_writer tick_writer(const struct tick_clock *clock, uint64_t zero_tick);
/* The same again, from its `rate` and `phase`. */
struct time_writer tick_writer_of(int64_t hz, int64_t phase);

#endif
