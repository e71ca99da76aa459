/* json.h - just enough of a JSON scanner to stream traces: it finds the extent of keys and values without
 * building anything, and lets spare commas pass. The text must be followed by padding that starts with a NUL.
 */
#ifndef LANEVIEW_BASE_JSON_H
#define LANEVIEW_BASE_JSON_H

#include "base/bytes.h"
#include "base/scan.h"
#include "base/slice.h"

/* Passes over white space and commas. */
static inline const char *json_skip(const char *at) {
    const uint64_t spare = UINT64_C(1) << ',' | UINT64_C(1) << ' ' | 1 << '\n' | 1 << '\r' | 1 << '\t';
    while ((unsigned char)*at <= ',' && spare >> *at & 1)
        at++;
    return at;
}

/* From just after a string's opening quote to its closing quote, or to a NUL. */
static inline const char *json_string_end(const char *at) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (;;) {
        uint64_t word = load_le64(at), quotes = word ^ ones * '"', slashes = word ^ ones * '\\';
        uint64_t stops =
            (((word - ones) & ~word) | ((quotes - ones) & ~quotes) | ((slashes - ones) & ~slashes)) &
            ones * 0x80;
        at += stops ? __builtin_ctzll(stops) / 8 : 8;
        if (!stops) continue;
        if (*at != '\\') return at;
        at += at[1] ? 2 : 1;
    }
}

/* Moves past an object or array; on failure, to where it failed. */
bool json_pass_nested(const char **at);

/* Moves past any value, and gives its text, with the quotes if it is a string. */
static inline bool json_value(const char **at, struct slice *value) {
    const char *start = *at, *end = start;
    bool good;
    if (*start == '"') {
        end = json_string_end(start + 1);
        end += good = *end == '"';
    } else if (*start == '{' || *start == '[') {
        good = json_pass_nested(&end);
    } else {
        while (end += scan_count_digits(end),
               (unsigned char)*end > ',' ? *end != '}' && *end != ']' : *end == '+')
            end++;
        good = end > start && *end;
    }
    *value = (struct slice){start, (size_t)(end - start)};
    *at = end;
    return good;
}

/* Moves past `"key":` and the space after it, and gives the key without its quotes. */
static inline bool json_key(const char **at, struct slice *key) {
    if (**at != '"') return false;
    const char *end = json_string_end(*at + 1);
    *key = (struct slice){*at + 1, (size_t)(end - *at - 1)};
    *at = !*end ? end : end[1] == ':' ? end + 1 : json_skip(end + 1);
    if (**at != ':') return false;
    *at = json_skip(*at + 1);
    return true;
}

/* Takes the next member of an object that json_value gave; `at` starts at the opening brace. */
bool json_next_member(const char **at, struct slice *key, struct slice *value);
/* The same for an array, which may be cut short. `at` may be NULL. */
bool json_next_element(const char **at, struct slice *value);
/* The value of an object's member; `at` is NULL if it has none, or is no object. */
struct slice json_member(struct slice object, const char *name);

static inline struct slice json_unquote(struct slice value) {
    return value.at && value.size >= 2 && *value.at == '"' ? (struct slice){value.at + 1, value.size - 2}
                                                           : value;
}

/* Unquoted text with its escapes decoded, into the buffer if it has any. */
struct slice json_decode(struct slice text, char *buffer, size_t size);

/* A number, quoted or not, times 10^scale. */
bool json_number(struct slice value, int scale, int64_t *number);

/* Where a comma and digits follow the number just read, as some locales write decimals, adds them to it. */
bool json_take_decimals(const char **at, struct slice *value);
/* False if it is no finite number. */
bool json_real(struct slice value, double *number);
/* Whether a backslash in the text begins no escape, as in a Windows path. json_decode leaves such text as it
 * is. */
bool json_has_raw_backslash(struct slice text);

#endif
