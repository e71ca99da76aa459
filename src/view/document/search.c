#include "view/document/search.h"

#include <stdio.h>

#include "base/text.h"
#include "base/units.h"
#include "model/filter/conditions.h"
#include "model/filter/filter.h"

enum { MOST_WHERES = 8 };

/* The text, taken apart. The filters are spelt as on the command line, or as >5ms, KEY=REGEX and subtype:REGEX.
 */
struct terms {
    char words[SEARCH_BYTES], name[SEARCH_BYTES];
    const char *subtype, *wheres[MOST_WHERES];
    size_t where_count;
    bool timed;
    int64_t longer_ns;
};

static bool take_filter(struct terms *terms, const char *option, const char *word) {
    const char *sign = strchr(word, '=');
    if (!strcmp(option, "--longer") || *word == '>') {
        bool timed = parse_time(word + (*word == '>'), &terms->longer_ns);
        terms->timed |= timed;
        return timed;
    }
    if (!strcmp(option, "--subtype") || text_starts(word, "subtype:"))
        return (terms->subtype = word + (*option ? 0 : strlen("subtype:")));
    if (!sign || sign == word || !sign[1] || strchr("?=<!", sign[-1]) || terms->where_count == MOST_WHERES)
        return false;
    return (terms->wheres[terms->where_count++] = word);
}

static void take_apart(struct terms *terms, const char *text) {
    *terms = (struct terms){.subtype = ""};
    snprintf(terms->words, sizeof terms->words, "%s", text);
    const char *option = "";
    for (char *rest, *word = strtok_r(terms->words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        bool is_option = !strcmp(word, "--longer") || !strcmp(word, "--where") || !strcmp(word, "--subtype");
        if (!is_option && !take_filter(terms, option, word))
            text_append(terms->name, sizeof terms->name, "%s%s", *terms->name ? " " : "", word);
        option = is_option ? word : "";
    }
}

bool search_subtype(const char *text, char subtype[SEARCH_BYTES]) {
    struct terms terms;
    take_apart(&terms, text);
    snprintf(subtype, SEARCH_BYTES, "%s", terms.subtype);
    return *terms.name || terms.timed || terms.where_count;
}

struct sifting {
    const struct trace *trace;
    const struct search *search;
    struct conditions conditions;
    bool_vec named_so; /* the kinds whose names hold the whole text, and need meet no condition */
};

static bool meets_conditions(void *context, const struct item *item) {
    const struct sifting *sifting = context;
    return flag_at(&sifting->named_so, item->kind) ||
           conditions_met(&sifting->conditions, sifting->trace, item);
}

static bool has_callers(void *context, const struct item *item) {
    const struct sifting *sifting = context;
    const id_vec *callers = &sifting->search->callers;
    size_t found = 0;
    if (sifting->trace->lanes.at[item->lane].role != ROLE_THREAD) return false;
    for (uint32_t row = item->row; row-- > 0 && (found < callers->count || sifting->search->rooted);) {
        struct item outer;
        if (!item_near(sifting->trace, item->lane, row, item->span.start_ns, 0, &outer) ||
            outer.span.end_ns < item->span.end_ns)
            continue;
        if (found == callers->count || callers->at[found++] != outer.kind) return false;
    }
    return found == callers->count;
}

/* What is no regular expression is plain text. */
static struct pattern *pattern_of(const char *text, const atomic_bool *cancel) {
    struct pattern *pattern = pattern_create_watched(text, PATTERN_ANY_CASE, cancel);
    struct error ignored;
    return pattern ? pattern : pattern_create(text, PATTERN_ANY_CASE | PATTERN_LITERAL, &ignored);
}

/* What is typed matches as plain text too, since names are full of brackets and dots. */
static bool match_text(struct hits *hits, struct sifting *sifting, const atomic_bool *cancel) {
    const struct trace *trace = sifting->trace;
    struct terms terms;
    struct error ignored;
    take_apart(&terms, sifting->search->text);
    struct pattern *expression = pattern_of(terms.name, cancel),
                   *literal = pattern_create(terms.name, PATTERN_ANY_CASE | PATTERN_LITERAL, &ignored);
    bool ok = expression && literal && vec_extend(&sifting->named_so, trace->kinds.count);
    sifting->conditions = (struct conditions){terms.timed, terms.longer_ns};
    for (size_t i = 0; ok && i < terms.where_count; i++) {
        const char *sign = strchr(terms.wheres[i], '=');
        struct pattern *value = pattern_of(sign + 1, cancel);
        ok = value && conditions_add(&sifting->conditions,
                                     (struct slice){terms.wheres[i], (size_t)(sign - terms.wheres[i])}, value);
    }
    for (size_t kind = 0; ok && kind < trace->kinds.count && !cancelled(cancel); kind++) {
        const char *name = trace->kinds.at[kind].name;
        sifting->named_so.at[kind] = strstr(name, sifting->search->text);
        hits->missed.at[kind] = !sifting->named_so.at[kind] && !pattern_matches(literal, name) &&
                                !pattern_matches(expression, name);
    }
    hits->too_costly = !pattern_check(expression, &ignored);
    pattern_free(expression);
    pattern_free(literal);
    return ok;
}

bool search_run(struct hits *hits, const struct trace *trace, const struct search *search, int64_t until_ns,
                const atomic_bool *cancel) {
    *hits = (struct hits){.until_ns = until_ns ? until_ns : INT64_MAX};
    struct sifting sifting = {trace, search};
    struct filter filter = {.hidden_kinds = &hits->missed, .context = &sifting, .until_ns = until_ns};
    struct error ignored;
    bool ok = vec_extend(&hits->missed, trace->kinds.count);
    if (*search->text) {
        ok = ok && match_text(hits, &sifting, cancel);
        if (conditions_any(&sifting.conditions)) filter.keeps = meets_conditions;
        if (!flag_any(&sifting.named_so)) filter.least_ns = conditions_least_ns(&sifting.conditions);
    } else {
        for (size_t kind = 0; kind < hits->missed.count; kind++)
            hits->missed.at[kind] = kind != search->kind;
        if (search->rooted || search->callers.count) filter.keeps = has_callers;
    }
    ok = ok && !cancelled(cancel) && (hits->trace = trace_filter(trace, filter, cancel));
    hits->too_costly |= !conditions_check(&sifting.conditions, &ignored);
    conditions_free(&sifting.conditions);
    vec_free(&sifting.named_so);
    return ok;
}

void hits_free(struct hits *hits) {
    trace_release(hits->trace);
    vec_free(&hits->missed);
}
