/* text.h - names come from traces and may hold any bytes. These functions keep them text. */
#ifndef LANEVIEW_BASE_TEXT_H
#define LANEVIEW_BASE_TEXT_H

#include <stdarg.h>
#include <stdio.h>

#include "base/core.h"

/* Decodes the UTF-8 character at *text and moves past it. An invalid byte gives U+FFFD. */
uint32_t text_next(const char **text);

/* The same, but a character that would steer a terminal or break XML gives a visible stand-in. */
uint32_t text_next_visible(const char **text);

bool text_is_utf8(const char *text);

/* Returns the number of bytes written. */
size_t text_encode(uint32_t character, char bytes[4]);

/* Copies as many visible characters as fit into `size`, which is at least 4. Returns the end, where it puts a
 * NUL. */
char *text_copy_visible(char *to, size_t size, const char *text);

/* Terminal columns that text_print takes. */
size_t text_columns(const char *text);

void text_print(FILE *out, const char *text);
void text_print_xml(FILE *out, const char *text);
/* On one line, and with nothing that makes markup, a link or a mention. */
void text_print_markdown(FILE *out, const char *text);
/* With the quotes. */
void text_print_json(FILE *out, const char *text);
/* Quoted where needed. What a spreadsheet would run as a formula gets an apostrophe in front. */
void text_print_csv(FILE *out, const char *text);

/* Like strcmp, but runs of digits compare as numbers: "rank 9" precedes "rank 10". */
int text_compare_natural(const char *a, const char *b);

static inline bool text_starts(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

/* The part of a path after its last slash, and the part of that after its last dot ("" if none). */
const char *path_name(const char *path);
const char *path_extension(const char *path);

/* Adds to the string in buffer, as far as its size allows. */
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Adds a blank and the word, quoted for a shell if need be. */
void text_append_word(char *command, size_t size, const char *word);

/* Writes "laneview: " and the message as one line of standard error. */
void say(const char *format, ...) PRINTF_LIKE(1);
/* For a process that another speaks for. Call it before any thread is started. */
void say_nothing(void);

/* In a variadic function: prints its arguments into the array. */
#define FORMAT_INTO(buffer, format)                                                                            \
    do {                                                                                                       \
        va_list arguments;                                                                                     \
        va_start(arguments, format);                                                                           \
        vsnprintf(buffer, sizeof(buffer), format, arguments);                                                  \
        va_end(arguments);                                                                                     \
    } while (0)

#endif
