/* ghc_script.h - the script language of ghc-events-analyze, which says what rows a report has. */
#ifndef LANEVIEW_CLI_COMPAT_GHC_SCRIPT_H
#define LANEVIEW_CLI_COMPAT_GHC_SCRIPT_H

#include "base/dict.h"
#include "base/pattern.h"

/* A filter is a list of these; it selects what any of them does. */
struct selector {
    enum {
        SELECT_GC,
        SELECT_THREAD,
        SELECT_USER,
        SELECT_ALL_USERS,
        SELECT_ALL_THREADS,
        SELECT_MATCHING,
        SELECT_NOT_MATCHING
    } type;
    int64_t thread;
    const char *label;
    struct pattern *pattern;
};

struct statement {
    enum { STATEMENT_SECTION, STATEMENT_ONE, STATEMENT_ALL, STATEMENT_SUM } type;
    const char *title; /* NULL if none is given */
    enum { BY_NAME, BY_TOTAL, BY_START } order;
    size_t first, count; /* its selectors */
};

struct script {
    VEC(struct statement) statements;
    VEC(struct selector) selectors;
    struct dict strings;
};

extern const char SCRIPT_TOTALS[], SCRIPT_TIMED[], SCRIPT_HELP[];

/* An error gives the name, line and column. Free the script either way. */
bool script_parse(struct script *script, const char *name, const char *text, struct error *error);
void script_free(struct script *script);

#endif
