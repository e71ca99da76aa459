#include "read/meanings.h"

#include <assert.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "base/assets.h"

enum { MOST_RULES = 400, COMPARED_BYTES = 256 };

enum rule_type { BY_NAME, BY_CATEGORY, BY_MODULE, CUTS_PREFIX, CUTS_SUFFIX, RULE_TYPES };

static struct rule {
    char pattern[120];
    enum rule_type type;
    struct meaning meaning;
    size_t cut; /* in characters */
} rules[MOST_RULES];
static size_t rule_count, spelling_count; /* the latter come first */
static pthread_once_t rules_once = PTHREAD_ONCE_INIT;

static struct slice next_field(struct slice *text, const char *separator) {
    struct slice field = *text;
    *text = slice_after(field, separator);
    if (text->at) field.size -= text->size + strlen(separator);
    return field;
}

static unsigned index_of(struct slice word, const char *const *words, size_t count) {
    unsigned index = 0;
    while (index < count && !slice_is(word, words[index]))
        index++;
    assert(index < count);
    return index;
}

static void read_rules(void) {
    static const char *const TYPES[RULE_TYPES] = {"name", "category", "module", "prefix", "suffix"};
    for (struct slice text = slice_of(asset_meanings_tsv), line; slice_next_line(&text, &line);) {
        if (!line.size || *line.at == '#') continue;
        struct slice type = next_field(&line, "\t"), pattern = next_field(&line, "\t"),
                     third = next_field(&line, "\t");
        assert(rule_count < MOST_RULES && pattern.size < sizeof rules->pattern);
        struct rule *rule = &rules[rule_count++];
        memcpy(rule->pattern, pattern.at, pattern.size);
        rule->type = index_of(type, TYPES, RULE_TYPES);
        if (rule->type >= CUTS_PREFIX) {
            rule->cut = (size_t)(*third.at - '0');
            spelling_count = rule_count;
        } else {
            rule->meaning = (struct meaning){index_of(third, CLASS_NAMES, CLASS_COUNT),
                                             index_of(line, PART_NAMES, PART_COUNT),
                                             rule->type == BY_CATEGORY ? SOURCE_CATEGORY : SOURCE_NAME};
        }
    }
}

static bool is_mpi(const char *name) {
    return !strncasecmp(name, "MPI_", 4);
}

static bool matches(const struct rule *rule, const char *name) {
    bool any_case = is_mpi(name);
    char first = *rule->pattern;
    return (first == '*' || first == '[' || (any_case ? tolower(first) == 'm' : first == *name)) &&
           !fnmatch(rule->pattern, name, FNM_EXTMATCH | (any_case ? FNM_CASEFOLD : 0));
}

static struct meaning look_up(enum rule_type type, struct slice text) {
    char buffer[COMPARED_BYTES], *name = buffer;
    snprintf(buffer, sizeof buffer, "%.*s", (int)min_size(text.size, sizeof buffer), text.at);
    pthread_once(&rules_once, read_rules);
    for (const struct rule *rule = rules; type == BY_NAME && rule < rules + spelling_count; rule++) {
        if (!matches(rule, name)) continue;
        if (rule->type == CUTS_PREFIX)
            name += rule->cut;
        else
            name[strlen(name) - rule->cut] = '\0';
    }
    /* In lower case only the calls that the table spells out count: a user's function may well be named
     * mpi_setup. */
    for (const struct rule *rule = rules + spelling_count; rule < rules + rule_count; rule++)
        if (rule->type == type && matches(rule, name) && (!is_mpi(name) || rule->meaning.part || *name == 'M'))
            return rule->meaning;
    return (struct meaning){CLASS_WORK, PART_NONE, SOURCE_DEFAULT};
}

struct meaning meaning_of_name(struct slice name) {
    return look_up(BY_NAME, slice_trim(next_field(&name, "(")));
}

struct meaning meaning_of_categories(struct slice categories) {
    struct meaning meaning = {CLASS_WORK, PART_NONE, SOURCE_DEFAULT};
    while (categories.size && meaning.source == SOURCE_DEFAULT)
        meaning = look_up(BY_CATEGORY, next_field(&categories, ","));
    return meaning;
}

struct meaning meaning_of_kind(const struct kind *kind) {
    struct meaning meaning = meaning_of_name(slice_of(kind->name));
    if (meaning.source == SOURCE_DEFAULT && kind->module) meaning = look_up(BY_MODULE, slice_of(kind->module));
    return meaning.source == SOURCE_DEFAULT && kind->category ? meaning_of_categories(slice_of(kind->category))
                                                              : meaning;
}

void meaning_overrule(struct meaning *meaning, const char *name, const struct load_options *options) {
    for (size_t i = options->class_count; i-- > 0;) {
        const struct class_rule *rule = &options->classes[i];
        if (!pattern_matches(rule->pattern, name)) continue;
        /* What is declared work waits for nobody, and what is declared a wait is no mere library call. */
        if (rule->class == CLASS_WORK ? meaning_blocks(*meaning)
                                      : rule->class == CLASS_WAIT && meaning->part == PART_WRAPPER)
            meaning->part = PART_NONE;
        meaning->class = rule->class;
        meaning->source = SOURCE_OPTION;
        return;
    }
}
