#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    int failure; /* of the library */
    char text[];
};

struct pattern *pattern_create(const char *expression, unsigned flags, struct error *error) {
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (flags & PATTERN_ANY_CASE ? PCRE2_CASELESS : 0) |
                       (flags & PATTERN_LITERAL ? PCRE2_LITERAL : 0);
    int code;
    size_t offset;
    pcre2_code *compiled =
        pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (!compiled) {
        PCRE2_UCHAR reason[200];
        pcre2_get_error_message(code, reason, sizeof reason);
        error_set(error, "'%s' is not a regular expression: %s, at character %zu", expression, (char *)reason,
                  offset);
        return NULL;
    }
    struct pattern *pattern = calloc(1, sizeof *pattern + strlen(expression) + 1);
    if (pattern && (pattern->match = pcre2_match_data_create(1, NULL))) {
        pattern->code = compiled;
        memcpy(pattern->text, expression, strlen(expression) + 1);
        return pattern;
    }
    free(pattern);
    pcre2_code_free(compiled);
    error_set(error, "out of memory");
    return NULL;
}

void pattern_free(struct pattern *pattern) {
    if (!pattern) return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool pattern_matches(const struct pattern *pattern, const char *text) {
    if (!pattern || pattern->failure) return !pattern;
    int result =
        pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, pattern->match, NULL);
    if (result < PCRE2_ERROR_NOMATCH)
        ((struct pattern *)pattern)->failure = result; /* no part of what it means */
    return result >= 0;
}

bool pattern_check(const struct pattern *pattern, struct error *error) {
    if (!pattern || !pattern->failure) return true;
    if (pattern->failure == PCRE2_ERROR_NOMEMORY) return OUT_OF_MEMORY(error);
    return FAIL(
        error,
        "the pattern '%s' is too costly to match on these names; avoid a repeat inside a repeat, as in (a+)+",
        pattern->text);
}

const char *pattern_text(const struct pattern *pattern) {
    return pattern->text;
}
