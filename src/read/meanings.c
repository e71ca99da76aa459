#include "read/meanings.h"

#include <assert.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "base/assets.h"

enum { MOST_RULES = 500, COMPARED_BYTES = 256 };

enum rule_type { BY_NAME, BY_CATEGORY, BY_MODULE, WITHIN, CUTS_PREFIX, CUTS_SUFFIX, RULE_TYPES };

static struct rule {
    char pattern[120];
    enum rule_type type;
    struct meaning meaning;
    size_t cut; /* in characters */
} rules[MOST_RULES];
static size_t rule_count, spelling_count; /* the latter come first */
static pthread_once_t rules_once = PTHREAD_ONCE_INIT;

static unsigned index_of(struct slice word, const char *const *words, size_t count) {
    unsigned index = 0;
    while (index < count && !slice_is(word, words[index]))
        index++;
    assert(index < count);
    return index;
}

static void read_rules(void) {
    static const char *const TYPES[RULE_TYPES] = {"name", "category", "module", "within", "prefix", "suffix"};
    for (struct slice text = slice_of(asset_meanings_tsv), line; slice_next_line(&text, &line);) {
        if (!line.size || *line.at == '#') continue;
        struct slice type = slice_take_field(&line, "\t"), pattern = slice_take_field(&line, "\t"),
                     third = slice_take_field(&line, "\t");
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

/* The last of its parts, if it has that separator. */
static struct slice last_part(struct slice text, char separator) {
    const char *found = text.size ? memrchr(text.at, separator, text.size) : NULL;
    return found ? slice_from(text, (size_t)(found + 1 - text.at)) : text;
}

/* Of "Event.wait (/lib/threading.py:637)", "threading.py(637): wait" and "$threading.py:637 wait", it is
 * "threading.py:wait"; and of "<built-in method acquire of _thread.lock object at 0x1>",
 * "_thread.lock.acquire". False if it is no such name. */
static bool spell_python(struct slice name, char plain[COMPARED_BYTES]) {
    struct slice rest = name, first = slice_take_field(&rest, ".py"), second = last_part(name, ' ');
    const char *joint = ".py:";
    if (slice_starts(name, "<built-in method ")) {
        rest = slice_from(name, strlen("<built-in method "));
        second = slice_take_field(&rest, " of ");
        first = slice_take_field(&rest, " ");
        joint = ".";
    } else if (!slice_starts(rest, ":") && !slice_starts(rest, "(")) {
        return false;
    } else if (name.at[name.size - 1] == ')') {
        second = last_part(slice_take_field(&name, " ("), '.');
    }
    first = last_part(last_part(last_part(last_part(first, '/'), '\\'), '('), '$');
    return first.size && snprintf(plain, COMPARED_BYTES, "%.*s%s%.*s", (int)min_size(first.size, 100), first.at,
                                  joint, (int)min_size(second.size, 100), second.at) > 0;
}

/* Without a kernel's return type and the arguments. Go has a receiver in brackets before those. */
static struct slice bare_name(struct slice name) {
    static const char *const LEADS[] = {"void ", "(anonymous namespace)::"};
    for (size_t i = 0; i < COUNT_OF(LEADS); i++)
        if (slice_starts(name, LEADS[i])) name = slice_from(name, strlen(LEADS[i]));
    for (size_t i = 1; i < name.size; i++)
        if (name.at[i] == '(' && name.at[i - 1] != '.' && !slice_starts(slice_from(name, i), LEADS[1]))
            name.size = i;
    return slice_trim(name);
}

struct meaning meaning_of_name(struct slice name) {
    char plain[COMPARED_BYTES];
    if (!name.size || !spell_python(name, plain)) return look_up(BY_NAME, bare_name(name));
    if (!slice_starts(name, "<built-in ")) return meaning_within(slice_of("python"), slice_of(plain));
    struct meaning meaning = look_up(BY_NAME, slice_of(plain));
    return meaning.source == SOURCE_DEFAULT ? look_up(BY_NAME, bare_name(name)) : meaning;
}

struct meaning meaning_within(struct slice scope, struct slice name) {
    char text[COMPARED_BYTES];
    name = bare_name(name);
    snprintf(text, sizeof text, "%.*s/%.*s", (int)min_size(scope.size, 60), scope.size ? scope.at : "",
             (int)min_size(name.size, 180), name.size ? name.at : "");
    return look_up(WITHIN, slice_of(text));
}

struct meaning meaning_of_categories(struct slice categories) {
    struct meaning meaning = {CLASS_WORK, PART_NONE, SOURCE_DEFAULT};
    while (categories.size && meaning.source == SOURCE_DEFAULT)
        meaning = look_up(BY_CATEGORY, slice_take_field(&categories, ","));
    return meaning;
}

struct meaning meaning_of_kind(const struct kind *kind) {
    struct meaning meaning = kind->category ? meaning_within(slice_of(kind->category), slice_of(kind->name))
                                            : (struct meaning){CLASS_WORK};
    if (meaning.source == SOURCE_DEFAULT) meaning = meaning_of_name(slice_of(kind->name));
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
