#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

struct pattern *pattern_create(const char *expression, unsigned flags, struct error *error) {
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (flags & PATTERN_ANY_CASE ? PCRE2_CASELESS : 0) |
                       (flags & PATTERN_LITERAL ? PCRE2_LITERAL : 0);
    int code;
    size_t offset;
    struct pattern made = {
        pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL), NULL};
    if (!made.code) {
        PCRE2_UCHAR reason[200];
        pcre2_get_error_message(code, reason, sizeof reason);
        error_set(error, "'%s' is not a regular expression: %s, at character %zu", expression, (char *)reason,
                  offset);
        return NULL;
    }
    made.match = pcre2_match_data_create(1, NULL);
    struct pattern *pattern = made.match ? malloc(sizeof *pattern) : NULL;
    if (pattern) {
        *pattern = made;
    } else {
        pcre2_match_data_free(made.match);
        pcre2_code_free(made.code);
        error_set(error, "out of memory");
    }
    return pattern;
}

void pattern_free(struct pattern *pattern) {
    if (!pattern) return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool pattern_matches(const struct pattern *pattern, const char *text) {
    return !pattern ||
           pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, pattern->match, NULL) >= 0;
}
