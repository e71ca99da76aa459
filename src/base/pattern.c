#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    int failure;                  /* of the library */
    pcre2_match_context *watcher; /* NULL unless it is watched */
    const atomic_bool *cancel;
    int64_t steps_left;
    char text[];
};

enum { FREE_STEPS = 20000000, STEPS_PER_BYTE = 100 };

static int count_step(pcre2_callout_block *block, void *context) {
    (void)block;
    struct pattern *pattern = context;
    return pattern->steps_left-- < 0 || cancelled(pattern->cancel) ? PCRE2_ERROR_CALLOUT : 0;
}

static struct pattern *compile(const char *expression, unsigned flags, uint32_t options, struct error *error) {
    options |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (flags & PATTERN_ANY_CASE ? PCRE2_CASELESS : 0) |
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

struct pattern *pattern_create(const char *expression, unsigned flags, struct error *error) {
    return compile(expression, flags, 0, error);
}

struct pattern *pattern_create_watched(const char *expression, unsigned flags, const atomic_bool *cancel) {
    struct error ignored;
    struct pattern *pattern = compile(expression, flags, PCRE2_AUTO_CALLOUT, &ignored);
    if (pattern && (pattern->watcher = pcre2_match_context_create(NULL))) {
        pcre2_set_callout(pattern->watcher, count_step, pattern);
        pattern->cancel = cancel;
        pattern->steps_left = FREE_STEPS;
        return pattern;
    }
    pattern_free(pattern);
    return NULL;
}

void pattern_free(struct pattern *pattern) {
    if (!pattern) return;
    pcre2_match_context_free(pattern->watcher);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool pattern_matches(const struct pattern *pattern, const char *text) {
    if (!pattern || pattern->failure) return !pattern;
    struct pattern *state = (struct pattern *)pattern; /* what changes is no part of what it means */
    size_t size = strlen(text);
    state->steps_left += (int64_t)size * STEPS_PER_BYTE;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)text, size, 0, 0, pattern->match, pattern->watcher);
    if (result < PCRE2_ERROR_NOMATCH) state->failure = result;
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
