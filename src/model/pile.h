/* pile.h - records of a few integers each, kept packed in order of arrival until they can be sorted. */
#ifndef LANEVIEW_MODEL_PILE_H
#define LANEVIEW_MODEL_PILE_H

#include "base/vec.h"

struct pile_chunk;

/* Zero it and set `fields`. */
struct pile {
    size_t fields, count;
    VEC(struct pile_chunk *) chunks;
    int64_vec tail;
};

enum { PILE_CHUNK_RECORDS = 256 };

bool pile_make_room(struct pile *pile);

/* False when out of memory. */
static inline bool pile_add(struct pile *pile, const int64_t *record) {
    size_t fields = pile->fields;
    if (pile->tail.count == pile->tail.capacity && !pile_make_room(pile)) return false;
    int64_t *to = pile->tail.at + pile->tail.count;
    for (size_t i = 0; i < fields; i++)
        to[i] = record[i];
    pile->tail.count += fields;
    pile->count++;
    return true;
}

void pile_get(const struct pile *pile, size_t index, int64_t *record);

/* Calls visit for each record, in a stable order by the first field. False when out of memory. */
bool pile_visit_sorted(const struct pile *pile, void (*visit)(void *context, const int64_t *record),
                       void *context);

/* Leaves it empty and usable. */
void pile_clear(struct pile *pile);

#endif
