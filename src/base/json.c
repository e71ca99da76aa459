#include "base/json.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"

bool json_pass_nested(const char **at) {
    size_t depth = 0;
    for (const char *next = *at;; next++) {
        if (*next == '"') next = json_string_end(next + 1);
        depth += *next == '{' || *next == '[';
        bool closed = (*next == '}' || *next == ']') && !--depth;
        if (!closed && *next) continue;
        *at = next + closed;
        return closed;
    }
}

bool json_take_decimals(const char **at, struct slice *value) {
    const char *end = value->at + value->size;
    if (!value->size || !is_digit(end[-1]) || *end != ',' || !is_digit(end[1])) return false;
    value->size += 1 + scan_count_digits(end + 1);
    *at = value->at + value->size;
    return true;
}

bool json_next_member(const char **at, struct slice *key, struct slice *value) {
    *at = json_skip(*at + (**at == '{'));
    if (!json_key(at, key) || !json_value(at, value)) return false;
    json_take_decimals(at, value);
    return true;
}

bool json_next_element(const char **at, struct slice *value) {
    if (!*at) return false;
    *at = json_skip(*at + (**at == '['));
    if (**at == ']' || !json_value(at, value) || !**at) *at = NULL;
    return *at;
}

struct slice json_member(struct slice object, const char *name) {
    struct slice key, value;
    for (const char *at = object.at; object.size && *object.at == '{' && json_next_member(&at, &key, &value);)
        if (slice_is(key, name)) return value;
    return (struct slice){0};
}

/* Takes a \uXXXX from the front of the text. */
static bool take_unit(struct slice *text, uint32_t *unit) {
    if (text->size < 6 || !slice_starts(*text, "\\u")) return false;
    char digits[5] = {0};
    memcpy(digits, text->at + 2, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4) return false;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    *text = slice_from(*text, 6);
    return true;
}

bool json_has_raw_backslash(struct slice text) {
    for (const char *at; text.size && (at = memchr(text.at, '\\', text.size));) {
        uint32_t unit;
        text = slice_from(text, (size_t)(at - text.at));
        if (take_unit(&text, &unit)) continue;
        if (text.size < 2 || !strchr("bfnrt\"\\/", text.at[1])) return true;
        text = slice_from(text, 2);
    }
    return false;
}

struct slice json_decode(struct slice text, char *buffer, size_t size) {
    if (!text.size || !memchr(text.at, '\\', text.size) || json_has_raw_backslash(text)) return text;
    static const char LETTERS[] = "bfnrt", MEANINGS[] = "\b\f\n\r\t";
    size_t used = 0;
    while (text.size && used + 4 <= size) {
        uint32_t unit, low;
        if (take_unit(&text, &unit)) {
            struct slice rest = text;
            if (unit >> 10 == 0xD800 >> 10 && take_unit(&rest, &low) && low >> 10 == 0xDC00 >> 10) {
                unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
                text = rest;
            }
            used += text_encode(unit ? unit : 0x2400, buffer + used); /* a NUL would end the name */
            continue;
        }
        bool escaped = *text.at == '\\' && text.size > 1;
        const char *letter = escaped ? strchr(LETTERS, text.at[1]) : NULL;
        buffer[used++] = *(letter ? MEANINGS + (letter - LETTERS) : text.at + escaped);
        text = slice_from(text, 1 + (size_t)escaped);
    }
    return (struct slice){buffer, used};
}

enum { NUMBER_BYTES = 64 };

/* The value without quotes; one with a decimal comma as a copy that has a point. */
static struct slice numeral_of(struct slice value, char copy[NUMBER_BYTES + TEXT_PADDING]) {
    const char *comma = value.size && *value.at != '"' ? memchr(value.at, ',', value.size) : NULL;
    if (!comma || value.size >= NUMBER_BYTES) return json_unquote(value);
    memset(copy, 0, NUMBER_BYTES + TEXT_PADDING);
    memcpy(copy, value.at, value.size);
    copy[comma - value.at] = '.';
    return (struct slice){copy, value.size};
}

bool json_real(struct slice value, double *number) {
    if (!value.at) return false;
    char copy[NUMBER_BYTES + TEXT_PADDING], *end;
    value = numeral_of(value, copy);
    *number = strtod(value.at, &end);
    return end != value.at && isfinite(*number);
}

bool json_number(struct slice written, int scale, int64_t *number) {
    struct slice value = json_unquote(written);
    /* The usual time: whole microseconds, and perhaps three decimals. */
    size_t whole = value.size && scale == 3 ? scan_count_digits(value.at) : 0;
    bool decimals = whole && whole + 4 == value.size && value.at[whole] == '.' &&
                    scan_count_digits8(value.at + whole + 1) == 3;
    if (whole && (whole < 16 || (whole == 16 && *value.at < '9')) && (decimals || whole == value.size)) {
        *number = (int64_t)(scan_digits(value.at, whole) * 1000 +
                            (decimals ? scan_digits8(value.at + whole + 1, 3) : 0));
        return true;
    }
    char copy[NUMBER_BYTES + TEXT_PADDING];
    value = numeral_of(written, copy);
    return value.size && parse_decimal(value.at, scale, number) == value.at + value.size;
}
