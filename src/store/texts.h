/* texts.h - many texts that differ mostly in their numbers, as the args of spans do. What is left of a
 * text without its numbers is its shape, which is kept once; the text then costs a few bytes for each number.
 * A zeroed store is empty. Nothing moves, so while one thread adds, others may read what they were handed. */
#ifndef LANEVIEW_STORE_TEXTS_H
#define LANEVIEW_STORE_TEXTS_H

#include "base/bounds.h"
#include "base/dict.h"
#include "base/slice.h"
#include "base/sort.h"
#include "store/mapping.h"

/* The numbers from this one on, up to the next move, have grown by that much. */
struct args_move {
    int64_t from, distance;
};

typedef VEC(struct args_move) args_move_vec;

enum { LONGEST_TEXT_BYTES = MAX_ARGS_BYTES + 4, TEXT_PAGE_BYTES = 1 << 20, TEXT_PAGES = 4095 };

struct texts {
    struct dict shapes;
    struct text_page {
        uint8_t *bytes;
        struct mapped_part part; /* in a file; else only its size is set, when the next page begins */
    } * pages;                   /* room for TEXT_PAGES */
    uint32_t page_count, page_used;
    const struct mapping *mapping; /* that the pages lie in, or NULL */
};

enum { LONGEST_RECORD_BYTES = 2 * LONGEST_TEXT_BYTES + 16 };

/* For other threads to do most of texts_add: writes the text's record if these, a copy of the first of a
 * store's shapes, have its own. Returns its size, or 0. */
size_t texts_pack(const struct dict *shapes, struct slice text, uint8_t record[LONGEST_RECORD_BYTES]);
/* Keeps such records, of at most TEXT_PAGE_BYTES together. Returns the number of the first, to which the
 * others' offsets add; or 0. */
uint32_t texts_add_packed(struct texts *texts, const void *records, size_t size);

/* Keeps at most LONGEST_TEXT_BYTES, up to any NUL. Returns the text's number, which is never 0; or 0 when the
 * store is full or memory has run out. */
uint32_t texts_add(struct texts *texts, struct slice text);
/* Writes the text, into room for LONGEST_TEXT_BYTES and a NUL, and returns its size. It is empty if its page is
 * damaged. */
size_t texts_read(const struct texts *texts, uint32_t number, char *text);
void texts_free(struct texts *texts);

static inline size_t texts_page_size(const struct texts *texts, uint32_t page) {
    return texts->mapping || page + 1 < texts->page_count ? texts->pages[page].part.size : texts->page_used;
}

/* Gives each shape its id in another store, which changes the sizes of records; they can then no longer be read
 * here. `moves` gets, for each number from which on the texts have moved by another distance, that distance.
 * False when the store is full or memory has run out. */
bool texts_renumber_shapes(struct texts *texts, const uint32_t *ids, args_move_vec *moves);

static inline bool texts_full(const struct texts *texts) {
    return texts->page_count == TEXT_PAGES;
}

#endif
