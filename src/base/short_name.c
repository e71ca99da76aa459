#include "base/short_name.h"

#include "base/slice.h"
#include "base/text.h"

enum { SHORT_BYTES = 48, WANTED_BYTES = 64, MOST_ARGUMENTS = 2 };

static bool is_name_byte(char c) {
    return is_digit(c) || c == '_' || c == '~' || (unsigned)((c | 0x20) - 'a') < 26;
}

static bool says_little(struct slice word) {
    static const char *const WORDS[] = {"void",     "bool",      "char",     "short",    "int",   "long",
                                        "float",    "double",    "signed",   "unsigned", "const", "true",
                                        "false",    "lambda",    "operator", "Array",    "array", "Half",
                                        "BFloat16", "allocator", "decltype"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (slice_is(word, WORDS[i])) return true;
    return is_digit(*word.at);
}

struct scanning {
    const char *at;
    int angles, brackets; /* that are open */
};

/* The next word that is outside round brackets and is no namespace. */
static bool next_word(struct scanning *scan, struct slice *word) {
    while (*scan->at) {
        const char *start = scan->at;
        while (is_name_byte(*scan->at))
            scan->at++;
        *word = (struct slice){start, (size_t)(scan->at - start)};
        if (word->size && !scan->brackets && !text_starts(scan->at, "::") && !says_little(*word)) return true;
        if (word->size) continue;
        scan->brackets += (*start == '(') - (*start == ')');
        scan->angles += scan->brackets ? 0 : (*start == '<') - (*start == '>');
        scan->at++;
    }
    return false;
}

/* Of a function that is followed by its place in the source, such as `int f(char *) C [{f.c} {1,1}-{9,1}]`. */
static bool brief_placed(const char *name, char short_name[SHORT_NAME_BYTES]) {
    const char *place = strstr(name, " [{"), *bracket = strchr(name, '(');
    if (!place || strchr(place, ']')[1] || memmem(name, (size_t)(place - name), ": ", 2) ||
        strstr(name, " => "))
        return false;
    const char *end = bracket && bracket < place ? bracket : place, *start = end;
    while (start > name && is_name_byte(start[-1]))
        start--;
    if (end == place && start > name && start[-1] != ':') return false;
    return start < end &&
           snprintf(short_name, SHORT_NAME_BYTES, "%.*s", (int)(end - start), start) < SHORT_NAME_BYTES;
}

bool shorten_name(const char *name, char short_name[SHORT_NAME_BYTES]) {
    size_t size = strlen(name);
    if (size && name[size - 1] == ']') return brief_placed(name, short_name);
    if (size <= SHORT_BYTES || !is_name_byte(*name) || (name[size - 1] != ')' && name[size - 1] != '>') ||
        (!strchr(name, '<') && !strstr(name, "::") && !strchr(name, '*')))
        return false;
    struct scanning scan = {name, 0, 0};
    struct slice word, own = {NULL, 0}, arguments[MOST_ARGUMENTS];
    size_t count = 0;
    while (next_word(&scan, &word)) {
        /* Words with blanks between them are prose, such as a path and a function of Python. */
        if (!scan.angles && own.at && (word.at[-1] != ':' || memchr(own.at, ' ', (size_t)(word.at - own.at))))
            return false;
        if (!scan.angles)
            own = word;
        else if (count < MOST_ARGUMENTS && !(count && slice_equal(word, arguments[0])))
            arguments[count++] = word;
    }
    if (!own.at || scan.angles || scan.brackets) return false;
    size_t cut = own.size > SHORT_BYTES ? own.size - SHORT_BYTES : 0, head = (own.size - cut) / 2;
    snprintf(short_name, SHORT_NAME_BYTES, "%.*s%s%.*s", (int)head, own.at, cut ? "…" : "",
             (int)(own.size - cut - head), own.at + head + cut);
    if (!strchr(name, '<')) return true;
    text_append(short_name, SHORT_NAME_BYTES, "<");
    /* The later name is the one that a wrapper wraps. */
    for (size_t i = count == 2 && own.size + arguments[0].size + arguments[1].size > WANTED_BYTES;
         i < count && strlen(short_name) + arguments[i].size < SHORT_NAME_BYTES - 8; i++)
        text_append(short_name, SHORT_NAME_BYTES, "%.*s, ", (int)arguments[i].size, arguments[i].at);
    text_append(short_name, SHORT_NAME_BYTES, "…>");
    return true;
}
