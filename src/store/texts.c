/* A record is its shape's id and then a value for each slot of the shape, all as varints. An even value is
 * twice a number. An odd one is 1 + twice the size of a word that follows, such as a hexadecimal address. */
#include "store/texts.h"

#include "base/text.h"

enum { SLOT = 1, MOST_DIGITS = 18, LONGEST_RECORD_BYTES = 2 * LONGEST_TEXT_BYTES + 16 };

static uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

static uint64_t take_varint(const uint8_t **at) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
}

static bool continues_word(char c) {
    return is_digit(c) || (unsigned)((c | 0x20) - 'a') < 26;
}

/* Moves past the word that begins at `at`, and writes its value. */
static const char *pack_word(const char *at, const char *end, uint8_t **values) {
    const char *start = at;
    uint64_t number = 0;
    for (; at < end && is_digit(*at); at++)
        number = number * 10 + (uint64_t)(*at - '0');
    if (at > start && at - start <= (*start == '0' ? 1 : MOST_DIGITS) && (at == end || !continues_word(*at))) {
        *values = put_varint(*values, 2 * number);
        return at;
    }
    for (at += at == start; at < end && continues_word(*at);)
        at++;
    size_t size = (size_t)(at - start);
    *values = put_varint(*values, 2 * size + 1);
    memcpy(*values, start, size);
    *values += size;
    return at;
}

static bool make_room(struct texts *texts) {
    if (texts->page_count && texts->page_used + LONGEST_RECORD_BYTES <= TEXT_PAGE_BYTES) return true;
    if (texts_full(texts) || (!texts->pages && !(texts->pages = allocate(TEXT_PAGES, sizeof *texts->pages))) ||
        !(texts->pages[texts->page_count] = malloc(TEXT_PAGE_BYTES)))
        return false;
    texts->page_count++;
    texts->page_used = 0;
    return true;
}

uint32_t texts_add(struct texts *texts, struct slice text) {
    char shape[LONGEST_TEXT_BYTES];
    uint8_t values[LONGEST_RECORD_BYTES], *value = values;
    size_t size = 0;
    for (const char *at = text.at, *end = at + strnlen(at, min_size(text.size, LONGEST_TEXT_BYTES));
         at < end;) {
        shape[size] = *at;
        if (is_digit(*at) || *at == SLOT) {
            shape[size] = SLOT;
            at = pack_word(at, end, &value);
        } else {
            at++;
        }
        size++;
    }
    uint32_t id = make_room(texts) ? dict_add(&texts->shapes, size ? shape : "", size) : NO_ID;
    if (id == NO_ID) return 0;
    uint32_t number = (texts->page_count - 1) * TEXT_PAGE_BYTES + texts->page_used + 1;
    uint8_t *page = texts->pages[texts->page_count - 1], *rest = put_varint(page + texts->page_used, id);
    memcpy(rest, values, (size_t)(value - values));
    texts->page_used = (uint32_t)(rest - page + (value - values));
    return number;
}

static char *put_digits(char *at, uint64_t number) {
    char digits[MOST_DIGITS], *first = digits + MOST_DIGITS;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return mempcpy(at, first, (size_t)(digits + MOST_DIGITS - first));
}

size_t texts_read(const struct texts *texts, uint32_t number, char *text) {
    const uint8_t *record = texts->pages[(number - 1) / TEXT_PAGE_BYTES] + (number - 1) % TEXT_PAGE_BYTES;
    char *at = text;
    for (const char *shape = dict_key(&texts->shapes, (uint32_t)take_varint(&record)); *shape; shape++) {
        if (*shape != SLOT) {
            *at++ = *shape;
            continue;
        }
        uint64_t value = take_varint(&record);
        at = value % 2 ? mempcpy(at, record, value / 2) : put_digits(at, value / 2);
        record += value % 2 ? value / 2 : 0;
    }
    *at = '\0';
    return (size_t)(at - text);
}

void texts_free(struct texts *texts) {
    for (uint32_t page = 0; page < texts->page_count; page++)
        free(texts->pages[page]);
    free((void *)texts->pages);
    dict_free(&texts->shapes);
    *texts = (struct texts){.pages = NULL};
}
