#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <wchar.h>

enum { REPLACEMENT = 0xFFFD, CONTROL_PICTURES = 0x2400 };

static pthread_once_t utf8_once = PTHREAD_ONCE_INIT;
static locale_t utf8;

static void open_utf8(void) {
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Traces are UTF-8 whatever the user's locale is. Returns the locale to go back to. */
static locale_t use_utf8(void) {
    pthread_once(&utf8_once, open_utf8);
    return uselocale(utf8);
}

uint32_t text_next(const char **text) {
    if ((unsigned char)**text < 0x80) return (unsigned char)*(*text)++;
    wchar_t character;
    locale_t before = use_utf8();
    size_t size = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    uselocale(before);
    bool valid = size <= 4 && character <= 0x10FFFF;
    *text += valid ? size : 1;
    return valid ? (uint32_t)character : REPLACEMENT;
}

uint32_t text_next_visible(const char **text) {
    uint32_t c = text_next(text);
    if (c < ' ') return CONTROL_PICTURES + c;
    bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return (c >= 0x7F && c < 0xA0) || reorders || c == 0xFFFE || c == 0xFFFF ? REPLACEMENT : c;
}

bool text_is_utf8(const char *text) {
    while (*text) {
        const char *before = text++;
        if ((unsigned char)*before < 0x80) continue;
        text = before;
        if (text_next(&text), text == before + 1) return false;
    }
    return true;
}

size_t text_encode(uint32_t character, char bytes[4]) {
    bytes[0] = character < 0x80 ? (char)character : '?';
    if (character < 0x80) return 1;
    locale_t before = use_utf8();
    bool valid = character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF);
    char encoded[16];
    size_t size = wcrtomb(encoded, valid ? (wchar_t)character : REPLACEMENT, &(mbstate_t){0});
    uselocale(before);
    if (size > 4) return 1;
    memcpy(bytes, encoded, size);
    return size;
}

char *text_copy_visible(char *to, size_t size, const char *text) {
    for (const char *end = to + size - sizeof(uint32_t); *text && to < end;)
        to += text_encode(text_next_visible(&text), to);
    *to = '\0';
    return to;
}

size_t text_columns(const char *text) {
    size_t columns = 0;
    locale_t before = use_utf8();
    while (*text)
        columns += (size_t)abs(wcwidth((wchar_t)text_next_visible(&text)));
    uselocale(before);
    return columns;
}

static void put_character(FILE *out, uint32_t character) {
    char bytes[4];
    for (size_t i = 0, size = text_encode(character, bytes); i < size; i++)
        putc_unlocked(bytes[i], out);
}

void text_print(FILE *out, const char *text) {
    while (*text)
        put_character(out, text_next_visible(&text));
}

void text_print_xml(FILE *out, const char *text) {
    while (*text) {
        uint32_t c = text_next_visible(&text);
        const char *entity = c == '<'   ? "&lt;"
                             : c == '>' ? "&gt;"
                             : c == '&' ? "&amp;"
                             : c == '"' ? "&quot;"
                                        : NULL;
        if (entity)
            fputs(entity, out);
        else
            put_character(out, c);
    }
}

void text_print_json(FILE *out, const char *text) {
    putc_unlocked('"', out);
    while (*text) {
        uint32_t c = text_next(&text);
        if (c == '"' || c == '\\') putc_unlocked('\\', out);
        if (c < ' ' || (c >= 0x7F && c < 0xA0))
            fprintf(out, "\\u%04x", c);
        else
            put_character(out, c);
    }
    putc_unlocked('"', out);
}

void text_print_csv(FILE *out, const char *text) {
    bool quoted = strpbrk(text, ",;\"");
    char first = text[strspn(text, " ")];
    if (quoted) putc_unlocked('"', out);
    if (first && strchr("=+-@", first)) putc_unlocked('\'', out);
    while (*text) {
        uint32_t c = text_next_visible(&text);
        if (c == '"') putc_unlocked('"', out);
        put_character(out, c);
    }
    if (quoted) putc_unlocked('"', out);
}

int text_compare_natural(const char *a, const char *b) {
    return strverscmp(a, b);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : "";
}

void text_append(char *buffer, size_t size, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

void text_append_word(char *command, size_t size, const char *word) {
    bool plain =
        *word &&
        !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%")];
    text_append(command, size, plain ? " " : " '");
    for (size_t length; *word; word += length + (word[length] == '\'')) {
        length = strcspn(word, "'");
        text_append(command, size, "%.*s%s", (int)length, word, word[length] ? "'\\''" : "");
    }
    text_append(command, size, plain ? "" : "'");
}

static bool silent;

void say_nothing(void) {
    silent = true;
}

void say(const char *format, ...) {
    if (silent) return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    fputs("laneview: ", stderr);
    text_print(stderr, message);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void text_print_markdown(FILE *out, const char *text) {
    for (const char *start = text; *text;) {
        char bytes[4];
        bool opens = text == start;
        uint32_t character = text_next_visible(&text);
        /* Forges find mentions, issue numbers and addresses after escapes are undone, so those are broken by a
         * joiner. */
        bool joined = character == '@' || (character == '#' && is_digit(*text)) ||
                      (character == ':' && *text == '/') || (character == 'w' && text_starts(text, "ww."));
        if (character < 0x80 &&
            (strchr("\\`*_[]<>|~&$", (int)character) || (opens && strchr("#+-=", (int)character))))
            fputc('\\', out);
        fwrite(bytes, 1, text_encode(character, bytes), out);
        if (joined) fputs("&#8288;", out);
    }
}
