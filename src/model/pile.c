#include "model/pile.h"

#include "base/sort.h"
#include "model/packed.h"
#include "model/record.h"

struct pile_chunk {
    uint8_t *data;
    struct packed columns[];
};

bool pile_make_room(struct pile *pile) {
    size_t fields = pile->fields;
    /* The tail doubles from one record, so it is full at exactly one chunk. */
    if (pile->tail.count < PILE_CHUNK_RECORDS * fields)
        return vec_reserve(&pile->tail, pile->tail.count + fields);

    struct packed columns[MAX_FIELDS];
    size_t size = packed_plan(columns, fields, pile->tail.at, PILE_CHUNK_RECORDS);
    struct pile_chunk *chunk = malloc(sizeof *chunk + fields * sizeof *columns + size);
    if (!chunk || !vec_push(&pile->chunks, chunk)) {
        free(chunk);
        return false;
    }
    memcpy(chunk->columns, columns, fields * sizeof *columns);
    chunk->data = (uint8_t *)(chunk->columns + fields);
    packed_write(columns, fields, pile->tail.at, PILE_CHUNK_RECORDS, chunk->data);
    pile->tail.count = 0;
    return true;
}

void pile_get(const struct pile *pile, size_t index, int64_t *record) {
    size_t number = index / PILE_CHUNK_RECORDS, place = index % PILE_CHUNK_RECORDS;
    const struct pile_chunk *chunk = number < pile->chunks.count ? pile->chunks.at[number] : NULL;
    for (size_t i = 0; i < pile->fields; i++)
        record[i] = chunk ? packed_get(&chunk->columns[i], chunk->data, place)
                          : pile->tail.at[place * pile->fields + i];
}

bool pile_visit_sorted(const struct pile *pile, void (*visit)(void *, const int64_t *), void *context) {
    int64_t record[MAX_FIELDS] = {0};
    struct keyed *order = allocate(pile->count, sizeof *order);
    for (size_t i = 0; order && i < pile->count; i++) {
        pile_get(pile, i, record);
        order[i] = (struct keyed){record[0], i};
    }
    bool sorted = order && sort_keyed(order, pile->count);
    for (size_t i = 0; sorted && i < pile->count; i++) {
        pile_get(pile, order[i].value, record);
        visit(context, record);
    }
    free(order);
    return sorted;
}

void pile_clear(struct pile *pile) {
    vec_each (chunk, &pile->chunks)
        free(*chunk);
    vec_free(&pile->chunks);
    vec_free(&pile->tail);
    pile->count = 0;
}
