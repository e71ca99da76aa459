/* A record is its shape's id and then a value for each slot of the shape, all as varints. An even value is
 * twice a number. An odd one is 1 + twice the size of a word that follows, such as a hexadecimal address. */
#include "store/texts.h"

#include "base/text.h"
#include "base/varint.h"

enum { SLOT = 1, MOST_DIGITS = 18 };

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

uint32_t texts_add_packed(struct texts *texts, const void *records, size_t size) {
    if (!texts->page_count || texts->page_used + size > TEXT_PAGE_BYTES) {
        if (texts_full(texts) ||
            (!texts->pages && !(texts->pages = allocate(TEXT_PAGES, sizeof *texts->pages))) ||
            !(texts->pages[texts->page_count].bytes = malloc(TEXT_PAGE_BYTES)))
            return 0;
        if (texts->page_count) texts->pages[texts->page_count - 1].part.size = texts->page_used;
        texts->page_count++;
        texts->page_used = 0;
    }
    memcpy(texts->pages[texts->page_count - 1].bytes + texts->page_used, records, size);
    texts->page_used += (uint32_t)size;
    return (texts->page_count - 1) * TEXT_PAGE_BYTES + texts->page_used - (uint32_t)size + 1;
}

struct split {
    size_t shape_size, value_size;
    char shape[LONGEST_TEXT_BYTES];
    uint8_t values[LONGEST_RECORD_BYTES - 8];
};

static void split_text(struct split *split, struct slice text) {
    uint8_t *value = split->values;
    size_t size = 0;
    for (const char *at = text.at, *end = at + strnlen(at, min_size(text.size, LONGEST_TEXT_BYTES)); at < end;
         size++) {
        split->shape[size] = *at;
        if (is_digit(*at) || *at == SLOT) {
            split->shape[size] = SLOT;
            at = pack_word(at, end, &value);
        } else {
            at++;
        }
    }
    split->shape_size = size;
    split->value_size = (size_t)(value - split->values);
}

static size_t write_record(const struct split *split, uint32_t shape, uint8_t *record) {
    return shape == NO_ID
               ? 0
               : (size_t)((uint8_t *)mempcpy(put_varint(record, shape), split->values, split->value_size) -
                          record);
}

size_t texts_pack(const struct dict *shapes, struct slice text, uint8_t record[LONGEST_RECORD_BYTES]) {
    struct split split;
    split_text(&split, text);
    return write_record(&split, dict_find(shapes, split.shape_size ? split.shape : "", split.shape_size),
                        record);
}

uint32_t texts_add(struct texts *texts, struct slice text) {
    struct split split;
    uint8_t record[LONGEST_RECORD_BYTES];
    split_text(&split, text);
    size_t size =
        texts_full(texts)
            ? 0
            : write_record(&split,
                           dict_add(&texts->shapes, split.shape_size ? split.shape : "", split.shape_size),
                           record);
    return size ? texts_add_packed(texts, record, size) : 0;
}

static char *put_digits(char *at, uint64_t number) {
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return mempcpy(at, first, (size_t)(digits + sizeof digits - first));
}

/* A file may hold anything, so no record is trusted to stay in its page, nor its text to fit. */
size_t texts_read(const struct texts *texts, uint32_t number, char *text) {
    struct text_page *page = &texts->pages[(number - 1) / TEXT_PAGE_BYTES];
    size_t page_size = !texts->mapping                              ? TEXT_PAGE_BYTES
                       : part_is_sound(texts->mapping, &page->part) ? page->part.size
                                                                    : 0;
    const uint8_t *record = page->bytes + min_size((number - 1) % TEXT_PAGE_BYTES, page_size),
                  *end = page->bytes + page_size;
    uint64_t id = record < end ? take_varint(&record, end) : UINT64_MAX;
    char *at = text, digits[20];
    for (const char *shape =
             !texts->mapping || id < texts->shapes.count ? dict_key(&texts->shapes, (uint32_t)id) : "";
         *shape && at < text + LONGEST_TEXT_BYTES; shape++) {
        if (*shape != SLOT) {
            *at++ = *shape;
            continue;
        }
        uint64_t value = take_varint(&record, end);
        size_t size = value % 2 ? min_size(value / 2, (size_t)(end - record))
                                : (size_t)(put_digits(digits, value / 2) - digits);
        at = mempcpy(at, value % 2 ? (const char *)record : digits,
                     min_size(size, (size_t)(text + LONGEST_TEXT_BYTES - at)));
        record += value % 2 ? size : 0;
    }
    *at = '\0';
    return (size_t)(at - text);
}

static const uint8_t *skip_values(const char *shape, const uint8_t *at, const uint8_t *end) {
    for (; (shape = strchr(shape, SLOT)); shape++) {
        uint64_t value = take_varint(&at, end);
        at += value % 2 ? value / 2 : 0;
    }
    return at;
}

static bool move_page(const struct texts *texts, uint32_t page, const uint32_t *ids, struct texts *moved,
                      args_move_vec *moves) {
    const uint8_t *first = texts->pages[page].bytes, *end = first + texts_page_size(texts, page);
    for (const uint8_t *at = first; at < end;) {
        uint8_t record[LONGEST_RECORD_BYTES + LONGEST_VARINT_BYTES];
        int64_t old = (int64_t)page * TEXT_PAGE_BYTES + (at - first) + 1;
        uint32_t shape = (uint32_t)take_varint(&at, end);
        const uint8_t *values = at;
        at = skip_values(dict_key(&texts->shapes, shape), at, end);
        uint8_t *record_end = mempcpy(put_varint(record, ids[shape]), values, (size_t)(at - values));
        uint32_t number = texts_add_packed(moved, record, (size_t)(record_end - record));
        int64_t distance = number - old;
        if (!number || ((!moves->count || vec_last(moves).distance != distance) &&
                        !vec_push(moves, (struct args_move){old, distance})))
            return false;
    }
    return true;
}

bool texts_renumber_shapes(struct texts *texts, const uint32_t *ids, args_move_vec *moves) {
    struct texts moved = {.pages = NULL};
    bool ok = true;
    for (uint32_t page = 0; ok && page < texts->page_count; page++) {
        ok = move_page(texts, page, ids, &moved, moves);
        free(texts->pages[page].bytes);
        texts->pages[page].bytes = NULL;
    }
    texts_free(texts);
    *texts = moved;
    return ok;
}

void texts_free(struct texts *texts) {
    for (uint32_t page = 0; !texts->mapping && page < texts->page_count; page++)
        free(texts->pages[page].bytes);
    free(texts->pages);
    dict_free(&texts->shapes);
    *texts = (struct texts){.pages = NULL};
}
