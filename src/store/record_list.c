#include "store/record_list.h"

#include "base/sort.h"
#include "store/block.h"

struct block *record_list_pack_tail(const struct record_list *list) {
    return block_create(list->tail.at, list->tail.count / list->fields, list->fields, list->indexed);
}

static bool close_tail(struct record_list *list) {
    if (!list->tail.count) return true;
    struct block *block =
        vec_reserve(&list->blocks, list->blocks.count + 1) ? record_list_pack_tail(list) : NULL;
    if (!block) return false;
    list->blocks.at[list->blocks.count++] = block;
    list->tail.count = 0;
    return true;
}

bool record_list_make_room(struct record_list *list) {
    /* The tail doubles from one record, so it is full at exactly one block. */
    if (list->tail.count == BLOCK_INTERVALS * list->fields) return close_tail(list);
    return vec_reserve(&list->tail, list->tail.count + list->fields);
}

bool record_list_share(struct record_list *list, struct block *block) {
    if (!close_tail(list) || !vec_push(&list->blocks, block)) return false;
    list->count += block_retain(block)->count;
    return true;
}

void record_list_get(const struct record_list *list, size_t index, int64_t *record) {
    size_t number = index / BLOCK_INTERVALS, place = index % BLOCK_INTERVALS;
    if (number < list->blocks.count)
        block_record(list->blocks.at[number], place, record);
    else
        memcpy(record, list->tail.at + place * list->fields, list->fields * sizeof *record);
}

bool record_list_visit_sorted(const struct record_list *list, void (*visit)(void *, const int64_t *),
                              void *context) {
    int64_t record[MAX_FIELDS] = {0};
    struct keyed *order = allocate(list->count, sizeof *order);
    for (size_t i = 0; order && i < list->count; i++) {
        record_list_get(list, i, record);
        order[i] = (struct keyed){record[0], i};
    }
    bool sorted = order && sort_keyed(order, list->count);
    for (size_t i = 0; sorted && i < list->count; i++) {
        record_list_get(list, order[i].value, record);
        visit(context, record);
    }
    free(order);
    return sorted;
}

void record_list_free(struct record_list *list) {
    vec_each (block, &list->blocks)
        block_release(*block);
    vec_free(&list->blocks);
    vec_free(&list->tail);
    list->count = 0;
}
