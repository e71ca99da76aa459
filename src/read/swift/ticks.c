#include "read/swift/ticks.h"

#include <math.h>

struct tick_clock tick_clock_at(int64_t hz) {
    const uint64_t second = 1000000000, rate = (uint64_t)hz;
    struct tick_clock clock = {hz, second / rate,
                               (uint64_t)((((uint128)(second % rate) << 64) + rate - 1) / rate), UINT64_MAX};
    if (clock.whole) clock.last_tick = UINT64_MAX / (clock.whole + (clock.fraction != 0));
    return clock;
}

static struct label write_time(const struct time_writer *writer, const struct item *item, bool end) {
    int64_t time_ns = end ? item->span.end_ns : item->span.start_ns,
            sixteenths = end ? item->values[0] % 16 : item->values[0] / 16;
    long double exact_ns = (long double)time_ns + (long double)(sixteenths - writer->phase) / 16;
    double ticks = (double)roundl(exact_ns * (long double)writer->rate / 1e9L);
    return label_printf("%.3f", fabs(ticks) / ((double)writer->rate / 1000));
}

struct time_writer tick_writer_of(int64_t hz, int64_t phase) {
    return (struct time_writer){write_time, hz, phase};
}

struct time_writer tick_writer(const struct tick_clock *clock, uint64_t zero_tick) {
    int sixteenths;
    tick_to_ns(clock, zero_tick, &sixteenths);
    return tick_writer_of(clock->hz, sixteenths);
}
