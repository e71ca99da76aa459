#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "base/bounds.h"
#include "base/text.h"

static const struct unit {
    const char *name;
    int digits; /* its nanoseconds are 10^digits */
} UNITS[] = {{"s", 9}, {"ms", 6}, {"µs", 3}, {"ns", 0}, {"us", 3}, {"", 6}};

static uint64_t power_of_ten(int exponent) {
    uint64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static uint64_t magnitude(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static const struct unit *unit_for(int64_t ns) {
    const struct unit *unit = UNITS;
    while (unit->digits && magnitude(ns) < power_of_ten(unit->digits))
        unit++;
    return unit;
}

struct label label_printf(const char *format, ...) {
    struct label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

struct label format_count(int64_t count) {
    struct label digits = label_printf("%" PRId64, count), label = {{0}};
    char *out = label.text;
    for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
        if (i && is_digit(digits.text[i - 1]) && (length - i) % 3 == 0) *out++ = ',';
        *out++ = digits.text[i];
    }
    return label;
}

static struct label format_fixed(int64_t ns, int digits, int decimals, const char *unit) {
    uint64_t step = power_of_ten(digits - decimals), steps = (magnitude(ns) + step / 2) / step;
    uint64_t one = power_of_ten(decimals);
    return label_printf("%s%" PRIu64 "%s%.*" PRIu64 "%s%s", ns < 0 && steps ? "-" : "", steps / one,
                        decimals ? "." : "", decimals, steps % one, *unit ? " " : "", unit);
}

struct label format_duration(int64_t ns) {
    const struct unit *unit = unit_for(ns);
    uint64_t whole = magnitude(ns) / power_of_ten(unit->digits);
    int decimals = whole >= 1000 ? 0 : whole >= 100 ? 1 : whole >= 10 ? 2 : 3;
    return format_fixed(ns, unit->digits, min_int(decimals, unit->digits), unit->name);
}

struct label format_time(int64_t ns, int64_t size_ns, int64_t step_ns) {
    const struct unit *unit = unit_for(size_ns);
    int decimals = unit->digits;
    for (; decimals > 0 && step_ns % 10 == 0; step_ns /= 10)
        decimals--;
    return format_fixed(ns, unit->digits, decimals, unit->name);
}

struct label format_exact(int64_t ns) {
    return format_time(ns, ns, ns);
}

struct label format_ms(int64_t ns, int decimals) {
    return format_fixed(ns, 6, decimals, "");
}

static struct label format_scaled(double amount, const char *const *names, size_t count) {
    size_t scale = 0;
    for (; scale + 1 < count && fabs(amount) >= 999.5; scale++)
        amount /= 1000;
    return label_printf("%.3g%s", amount, names[scale]);
}

struct label format_bytes(int64_t bytes) {
    static const char *const NAMES[] = {" B", " kB", " MB", " GB", " TB", " PB"};
    return format_scaled((double)bytes, NAMES, COUNT_OF(NAMES));
}

struct label format_amount(double amount) {
    static const char *const NAMES[] = {"", " k", " M", " G", " T", " P"};
    return format_scaled(amount, NAMES, COUNT_OF(NAMES));
}

struct label format_percent(double share) {
    return isfinite(share) ? label_printf("%.1f%%", share * 100) : label_printf("n/a");
}

int64_t round_step(int64_t least) {
    int64_t decade = 1;
    while (decade <= least / 10)
        decade *= 10;
    return product64(decade, decade >= least ? 1 : decade * 2 >= least ? 2 : decade * 5 >= least ? 5 : 10);
}

static const char *parse_exponent(const char *text, int *scale) {
    if (*text != 'e' && *text != 'E') return text;
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*at)) return text;
    int exponent = 0;
    for (; is_digit(*at); at++)
        exponent = min_int(exponent * 10 + (*at - '0'), 1 << 26);
    *scale += text[1] == '-' ? -exponent : exponent;
    return at;
}

const char *parse_decimal(const char *text, int scale, int64_t *value) {
    const uint64_t full = (UINT64_MAX - 9) / 10;
    bool negative = *text == '-', fraction = false, any = false;
    uint64_t digits = 0;
    int dropped = -1; /* the first digit that did not fit */
    for (text += negative;; text++) {
        if (*text == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (!is_digit(*text)) break;
        any = true;
        if (digits <= full) {
            digits = digits * 10 + (uint64_t)(*text - '0');
            scale -= fraction;
        } else {
            if (dropped < 0) dropped = *text - '0';
            scale += !fraction;
        }
    }
    if (!any) return NULL;
    text = parse_exponent(text, &scale);
    for (; scale > 0 && digits; scale--) {
        if (digits > full) return NULL;
        digits *= 10;
    }
    for (; scale < 0 && (digits || dropped > 0); scale++) {
        dropped = (int)(digits % 10);
        digits /= 10;
    }
    digits += dropped >= 5;
    if (digits > INT64_MAX) return NULL;
    *value = negative ? -(int64_t)digits : (int64_t)digits;
    return text;
}

bool parse_time(const char *text, int64_t *ns) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        const char *end = parse_decimal(text, UNITS[i].digits, ns);
        if (end && !strcmp(end + strspn(end, " "), UNITS[i].name)) return magnitude(*ns) <= MAX_TIME_NS;
    }
    return false;
}

bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *value >= low && *value <= high;
}

bool parse_real(const char *text, double low, double high, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && *value >= low && *value <= high;
}

struct label format_rounded(int64_t ns) {
    const struct unit *unit = unit_for(ns);
    uint64_t whole = magnitude(ns) / power_of_ten(unit->digits);
    return format_fixed(ns, unit->digits,
                        min_int(whole >= 100  ? 0
                                : whole >= 10 ? 1
                                              : 2,
                                unit->digits),
                        unit->name);
}

struct label format_change(int64_t ns) {
    return label_printf("%s%s", ns > 0 ? "+" : ns < 0 ? "−" : "", format_duration(llabs(ns)).text);
}
