/* units.h - times, counts and sizes as people read and type them. */
#ifndef LANEVIEW_BASE_UNITS_H
#define LANEVIEW_BASE_UNITS_H

#include "base/core.h"

/* A short string held by value, so that `format_count(n).text` can be an argument of printf. */
struct label {
    char text[64];
};

struct label label_printf(const char *format, ...) PRINTF_LIKE(1);

/* 1,234,567 */
struct label format_count(int64_t count);
/* Four significant digits in a fitting unit: 61.03 ms */
struct label format_duration(int64_t ns);
/* Three, for a sentence: 61.0 ms */
struct label format_rounded(int64_t ns);
/* Four, with its sign: −61.03 ms */
struct label format_change(int64_t ns);
/* Every nanosecond, in a fitting unit: 61.031245 ms */
struct label format_exact(int64_t ns);
/* A time in the unit that fits `size_ns`, with the decimals that tell times step_ns apart. */
struct label format_time(int64_t ns, int64_t size_ns, int64_t step_ns);
/* Milliseconds with 1 to 6 decimals and no unit, rounded half up. */
struct label format_ms(int64_t ns, int decimals);
/* 1.5 MB, in powers of 1000 */
struct label format_bytes(int64_t bytes);
/* 12.5 M */
struct label format_amount(double amount);
/* A share of 0 to 1 as 87.5%; NaN is n/a. */
struct label format_percent(double share);

/* The least of 1, 2, 5, 10, 20... that is at least `least`. */
int64_t round_step(int64_t least);

/* Reads 1.5s, 20ms, 300us, 7ns or a bare number of milliseconds. */
bool parse_time(const char *text, int64_t *ns);
bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value);
bool parse_real(const char *text, double low, double high, double *value);

/* Reads a decimal number, which may have a fraction and an exponent, times 10^scale, exactly, rounded to
 * nearest. Returns its end; NULL if there is no number or it is too large. */
const char *parse_decimal(const char *text, int scale, int64_t *value);

#endif
