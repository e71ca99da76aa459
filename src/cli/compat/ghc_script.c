#include "cli/compat/ghc_script.h"

#include <ctype.h>
#include <errno.h>

#include "base/text.h"

const char SCRIPT_TOTALS[] =
    "GC section \"USER EVENTS (user events are corrected for GC)\" all user by total sum user "
    "section \"THREAD EVENTS\" all thread by name sum thread";
const char SCRIPT_TIMED[] =
    "GC section \"USER EVENTS\" all user by name section \"THREAD EVENTS\" all thread by name";

const char SCRIPT_HELP[] =
    "A script is one or more commands. Line breaks mean nothing; -- and {- -} are comments.\n\n"
    "  section STRING              a heading\n"
    "  KEY [as STRING]             one row\n"
    "  all FILTER [by ORDER]       a row for each key that the filter selects\n"
    "  sum FILTER [as STRING]      one row that adds those up\n\n"
    "  KEY      GC, a thread's id, or a user event's label as a STRING\n"
    "  FILTER   a KEY; user; thread; thread \"REGEX\" (any of its names matches);\n"
    "           thread \"-REGEX\" (none does); or [FILTER, ...]\n"
    "  ORDER    name (the default), total or start\n"
    "  STRING   in double quotes, with Haskell's escapes\n\n"
    "Example:\n  section \"Workers\"  all thread \"^worker\" by total  sum [GC, \"load\"] as \"not solving\"\n";

struct parser {
    struct script *script;
    const char *name, *text, *at;
    struct error *error;
    char_vec string;
};

static bool fail_at(const struct parser *parser, const char *place, const char *problem) {
    size_t line = 1, column = 1;
    for (const char *at = parser->text; at < place; column++) {
        if (text_next(&at) != '\n') continue;
        line++;
        column = 0;
    }
    return FAIL(parser->error, "%s: line %zu, column %zu: %s", parser->name, line, column, problem);
}

/* An unclosed comment is left where it is, to be reported as what was found. */
static void skip_space(struct parser *parser) {
    for (const char *at = parser->at;; parser->at = at) {
        if (isspace((unsigned char)*at))
            at++;
        else if (text_starts(at, "--"))
            at += strcspn(at, "\n");
        else if (!text_starts(at, "{-"))
            return;
        else
            for (size_t depth = 0; at == parser->at || depth;) {
                if (!*at) return;
                int step = text_starts(at, "{-") ? 1 : text_starts(at, "-}") ? -1 : 0;
                depth += (size_t)step;
                at += step ? 2 : 1;
            }
    }
}

static bool expected(const struct parser *parser, const char *what) {
    char problem[200];
    snprintf(problem, sizeof problem,
             text_starts(parser->at, "{-") ? "this comment is never closed"
             : *parser->at                 ? "expected %s"
                                           : "expected %s, but the script ends",
             what);
    return fail_at(parser, parser->at, problem);
}

static bool take(struct parser *parser, const char *token) {
    if (!text_starts(parser->at, token)) return false;
    char next = parser->at[strlen(token)];
    if (isalpha((unsigned char)*token) && (isalnum((unsigned char)next) || next == '_' || next == '\''))
        return false;
    parser->at += strlen(token);
    skip_space(parser);
    return true;
}

/* Digits in the base; NULL if there are none or too many. */
static const char *read_number(const char *at, int base, int64_t *value) {
    const char *start = at;
    for (*value = 0; base == 16 ? isxdigit((unsigned char)*at) : *at >= '0' && *at < '0' + base; at++) {
        if (*value > INT64_MAX / 32) return NULL;
        *value = *value * base + (is_digit(*at) ? *at - '0' : tolower((unsigned char)*at) - 'a' + 10);
    }
    return at > start ? at : NULL;
}

/* From just after a backslash. The character is -1 for an escape that stands for nothing. */
static const char *read_escape(const char *at, int64_t *character) {
    static const char LETTERS[] = "abfnrtv\\\"'", MEANINGS[] = "\a\b\f\n\r\t\v\\\"'";
    static const char *const CONTROLS[] = {"NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "BEL", "BS",
                                           "HT",  "LF",  "VT",  "FF",  "CR",  "SO",  "SI",  "DLE", "DC1",
                                           "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM",  "SUB",
                                           "ESC", "FS",  "GS",  "RS",  "US",  "SP",  "DEL"};
    const char *letter = *at ? strchr(LETTERS, *at) : NULL;
    *character = letter ? MEANINGS[letter - LETTERS] : -1;
    if (letter || *at == '&') return at + 1;
    if (isspace((unsigned char)*at)) return *(at += strspn(at, " \t\r\n\f\v")) == '\\' ? at + 1 : NULL;
    if (*at == '^' && at[1] >= '@' && at[1] <= '_') return *character = at[1] - '@', at + 2;
    for (size_t i = 0; i < COUNT_OF(CONTROLS); i++)
        if (text_starts(at, CONTROLS[i]))
            return *character = i + 1 < COUNT_OF(CONTROLS) ? (int64_t)i : 0x7F, at + strlen(CONTROLS[i]);
    at = read_number(at + (*at == 'x' || *at == 'o'), *at == 'x' ? 16 : *at == 'o' ? 8 : 10, character);
    return *character <= 0x10FFFF ? at : NULL;
}

static bool parse_string(struct parser *parser, const char **string) {
    if (*parser->at != '"') return expected(parser, "a string in double quotes");
    parser->string.count = 0;
    const char *at = parser->at + 1;
    while (*at != '"') {
        if (!*at || *at == '\n') return fail_at(parser, parser->at, "this string is never closed");
        char bytes[4] = {*at};
        int64_t character = 0;
        const char *next = *at == '\\' ? read_escape(at + 1, &character) : at + 1;
        if (!next)
            return fail_at(parser, at, "unknown escape; a backslash meant for a regular expression is doubled");
        size_t size = *at != '\\' ? 1 : character < 0 ? 0 : text_encode((uint32_t)character, bytes);
        if (!vec_append(&parser->string, bytes, size)) return OUT_OF_MEMORY(parser->error);
        at = next;
    }
    uint32_t id =
        dict_add(&parser->script->strings, parser->string.count ? parser->string.at : "", parser->string.count);
    if (id == NO_ID) return OUT_OF_MEMORY(parser->error);
    *string = dict_key(&parser->script->strings, id);
    parser->at = at + 1;
    skip_space(parser);
    return true;
}

static bool parse_key(struct parser *parser, struct selector *selector, const char *what) {
    const char *at = parser->at;
    selector->type = take(parser, "GC") ? SELECT_GC : *at == '"' ? SELECT_USER : SELECT_THREAD;
    if (selector->type != SELECT_THREAD)
        return selector->type == SELECT_GC || parse_string(parser, &selector->label);
    int prefix = *at == '0' ? tolower((unsigned char)at[1]) : 0, base = prefix == 'x'   ? 16
                                                                        : prefix == 'o' ? 8
                                                                                        : 10;
    if (!(at = read_number(at + (base == 10 ? 0 : 2), base, &selector->thread))) return expected(parser, what);
    parser->at = at;
    skip_space(parser);
    return true;
}

static bool parse_selector(struct parser *parser, struct selector *selector) {
    bool users = take(parser, "user");
    if (!users && !take(parser, "thread"))
        return parse_key(parser, selector, "a filter: GC, a thread id, a string, user, thread or [");
    selector->type = users ? SELECT_ALL_USERS : SELECT_ALL_THREADS;
    const char *place = parser->at, *expression;
    if (users || *place != '"') return true;
    if (!parse_string(parser, &expression)) return false;
    selector->type = *expression == '-' ? SELECT_NOT_MATCHING : SELECT_MATCHING;
    return (selector->pattern = pattern_create(expression + (*expression == '-'), 0, parser->error)) ||
           fail_at(parser, place, parser->error->text);
}

static struct selector *add_selector(struct parser *parser) {
    struct script *script = parser->script;
    return vec_extend(&script->selectors, script->selectors.count + 1) || OUT_OF_MEMORY(parser->error)
               ? &vec_last(&script->selectors)
               : NULL;
}

/* Nested lists select what their members do, so they are flattened, and no depth can exhaust the stack. */
static bool parse_filter(struct parser *parser) {
    for (size_t depth = 0;;) {
        while (take(parser, "[") || (take(parser, "any") && take(parser, "[")))
            depth++;
        struct selector *selector = add_selector(parser);
        if (!selector || !parse_selector(parser, selector)) return false;
        while (depth && take(parser, "]"))
            depth--;
        if (!depth) return true;
        if (!take(parser, ",")) return expected(parser, "a comma or ]");
    }
}

static bool parse_statement(struct parser *parser, struct statement *statement) {
    statement->type = take(parser, "section") ? STATEMENT_SECTION
                      : take(parser, "all")   ? STATEMENT_ALL
                      : take(parser, "sum")   ? STATEMENT_SUM
                                              : STATEMENT_ONE;
    if (statement->type == STATEMENT_SECTION) return parse_string(parser, &statement->title);
    if (statement->type == STATEMENT_ONE) {
        struct selector *selector = add_selector(parser);
        if (!selector ||
            !parse_key(parser, selector, "a command: section, all, sum, GC, a thread id or a string"))
            return false;
    } else if (!parse_filter(parser)) {
        return false;
    }
    statement->count = parser->script->selectors.count - statement->first;
    if (statement->type != STATEMENT_ALL) return !take(parser, "as") || parse_string(parser, &statement->title);
    if (!take(parser, "by") || take(parser, "name")) return true;
    statement->order = take(parser, "total") ? BY_TOTAL : take(parser, "start") ? BY_START : BY_NAME;
    return statement->order != BY_NAME || expected(parser, "name, total or start");
}

bool script_parse(struct script *script, const char *name, const char *text, struct error *error) {
    *script = (struct script){.statements = {0}};
    text += text_starts(text, "\xEF\xBB\xBF") ? 3 : 0;
    struct parser parser = {.script = script, .name = name, .text = text, .at = text, .error = error};
    bool good;
    skip_space(&parser);
    do {
        struct statement statement = {.first = script->selectors.count};
        good = parse_statement(&parser, &statement) &&
               (vec_push(&script->statements, statement) || OUT_OF_MEMORY(error));
    } while (good && *parser.at);
    vec_free(&parser.string);
    return good;
}

void script_free(struct script *script) {
    vec_each (selector, &script->selectors)
        pattern_free(selector->pattern);
    vec_free(&script->selectors);
    vec_free(&script->statements);
    dict_free(&script->strings);
}
