/* dict.h - gives byte strings the ids 0, 1, 2... in order of arrival: the program's one hash map.
 * A zeroed dict is empty. Keys never move, so while one thread adds, others may call dict_key on ids
 * that they were handed. */
#ifndef LANEVIEW_BASE_DICT_H
#define LANEVIEW_BASE_DICT_H

#include "base/vec.h"

struct dict_slot;

struct dict {
    uint32_t count;
    uint32_t slot_count;
    struct dict_slot *slots;
    char **shelves[28]; /* shelf k points at 16 << k keys */
    VEC(char *) pages;
    size_t page_used, page_size;
    size_t bytes; /* of all keys */
};

/* The key's id, a new one if need be; NO_ID when memory has run out. */
uint32_t dict_add(struct dict *dict, const void *key, size_t size);

/* The key's id, or NO_ID. */
uint32_t dict_find(const struct dict *dict, const void *key, size_t size);

/* The key's bytes, followed by a NUL. */
const char *dict_key(const struct dict *dict, uint32_t id);

/* The dict's own copy of the string; NULL when memory has run out. */
const char *dict_keep(struct dict *dict, const char *text);

/* Fills `copy`, whose old contents are not its own. Free it whether this succeeds or not. */
bool dict_copy(struct dict *copy, const struct dict *dict);
void dict_free(struct dict *dict);

/* For a dict whose ids index the vec `values`: the key's value, zeroed if new; NULL when out of memory. Any
 * call may move the values. */
#define dict_value(dict, values, key, size)                                                                    \
    ((__typeof__((values)->at))(vec_reserve(values, (values)->count + 1)                                       \
                                    ? dict_item((values)->at, &(values)->count, VEC_ITEM_SIZE(values),         \
                                                dict_add(dict, key, size))                                     \
                                    : NULL))

static inline void *dict_item(void *items, size_t *count, size_t size, uint32_t id) {
    if (id == NO_ID) return NULL;
    if (id == *count) vec_zero(items, count, *count + 1, size);
    return (char *)items + id * size;
}

#endif
