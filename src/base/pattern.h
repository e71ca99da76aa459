/* pattern.h - Perl-style regular expressions, matched anywhere in a name. One thread at a time. */
#ifndef LANEVIEW_BASE_PATTERN_H
#define LANEVIEW_BASE_PATTERN_H

#include "base/error.h"
#include "base/threads.h"

struct pattern;

enum { PATTERN_ANY_CASE = 1, PATTERN_LITERAL = 2 };

struct pattern *pattern_create(const char *expression, unsigned flags, struct error *error);
/* One that gives up, even within a name, when it is cancelled or has taken far longer than a plain pattern
 * would. NULL if it is no regular expression. */
struct pattern *pattern_create_watched(const char *expression, unsigned flags, const atomic_bool *cancel);
void pattern_free(struct pattern *pattern);

/* A NULL pattern matches everything. One that has proved too costly matches nothing more, so check it
 * afterwards. */
bool pattern_matches(const struct pattern *pattern, const char *text);
/* False if it has, so that its answers are not to be trusted. */
bool pattern_check(const struct pattern *pattern, struct error *error);

const char *pattern_text(const struct pattern *pattern);

#endif
