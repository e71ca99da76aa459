#include "read/meanings.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "base/assets.h"

enum { MOST_RULES = 400, COMPARED_BYTES = 256 };

static struct rule {
    char pattern[72];
    struct meaning meaning;
} rules[MOST_RULES];
static size_t rule_count;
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
    for (struct slice text = slice_of(asset_meanings_tsv), line; slice_next_line(&text, &line);) {
        if (!line.size || *line.at == '#') continue;
        struct slice source = next_field(&line, "\t"), pattern = next_field(&line, "\t"),
                     class = next_field(&line, "\t");
        assert(rule_count < MOST_RULES && pattern.size < sizeof rules->pattern);
        struct rule *rule = &rules[rule_count++];
        memcpy(rule->pattern, pattern.at, pattern.size);
        rule->meaning =
            (struct meaning){index_of(class, CLASS_NAMES, CLASS_COUNT), index_of(line, PART_NAMES, PART_COUNT),
                             index_of(source, CLASS_SOURCE_NAMES, SOURCE_COUNT)};
    }
}

static struct meaning look_up(enum class_source source, struct slice text) {
    char name[COMPARED_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)min_size(text.size, sizeof name), text.at);
    int flags = strncasecmp(name, "MPI_", 4) ? 0 : FNM_CASEFOLD, first = flags ? 'M' : *name;
    pthread_once(&rules_once, read_rules);
    /* In lower case only the calls that the table spells out count: a user's function may well be named
     * mpi_setup. */
    for (const struct rule *rule = rules; rule < rules + rule_count; rule++)
        if ((*rule->pattern == first || *rule->pattern == '*') && rule->meaning.source == source &&
            !fnmatch(rule->pattern, name, flags) && (!flags || rule->meaning.part || *name == 'M'))
            return rule->meaning;
    return (struct meaning){CLASS_WORK, PART_NONE, SOURCE_DEFAULT};
}

struct meaning meaning_of_name(struct slice name) {
    name = slice_trim(next_field(&name, "("));
    /* Fortran's compilers put an underscore after it. */
    if (slice_starts(name, "mpi_") && name.at[name.size - 1] == '_') name.size--;
    return look_up(SOURCE_NAME, name);
}

struct meaning meaning_of_categories(struct slice categories) {
    struct meaning meaning = {CLASS_WORK, PART_NONE, SOURCE_DEFAULT};
    while (categories.size && meaning.source == SOURCE_DEFAULT)
        meaning = look_up(SOURCE_CATEGORY, next_field(&categories, ","));
    return meaning;
}

struct meaning meaning_of_kind(const struct kind *kind) {
    struct meaning meaning = meaning_of_name(slice_of(kind->name));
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
