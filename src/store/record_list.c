#include "store/record_list.h"

#include "base/sort.h"
#include "store/block.h"
#include "store/spill.h"

/* One write or allocation takes as many blocks as fit the buffer. */
bool record_list_pack(const struct record_list *list, const int64_t *records, size_t count,
                      struct block **blocks, struct node *roots) {
    _Alignas(8) char buffer[4 * MOST_BLOCK_BYTES];
    for (size_t done = 0; done < count;) {
        size_t size = 0, first = done / BLOCK_INTERVALS;
        for (; done < count && size + MOST_BLOCK_BYTES <= sizeof buffer; done += BLOCK_INTERVALS) {
            struct block *block = (struct block *)(buffer + size);
            block_write(block, records + done * list->fields, min_size(BLOCK_INTERVALS, count - done),
                        list->fields, list->indexed ? &roots[done / BLOCK_INTERVALS] : NULL);
            if (list->spill && !list->spill->scratch) block->checksum = block_checksum(block);
            size += block->size;
        }
        const char *place = list->spill ? spill_add(list->spill, buffer, size) : blocks_copy(buffer, size);
        while (!place && first && !list->spill)
            block_release(blocks[--first]);
        if (!place) return false;
        for (size_t offset = 0; offset < size; offset += ((const struct block *)(buffer + offset))->size)
            blocks[first++] = (struct block *)(place + offset);
    }
    return true;
}

static bool reserve_block(struct record_list *list) {
    return vec_reserve(&list->blocks, list->blocks.count + 1) &&
           (!list->indexed || vec_reserve(&list->roots, list->blocks.count + 1));
}

static bool close_tail(struct record_list *list) {
    if (!list->tail.count) return true;
    if (!reserve_block(list) || !record_list_pack(list, list->tail.at, list->tail.count / list->fields,
                                                  list->blocks.at + list->blocks.count,
                                                  list->indexed ? list->roots.at + list->roots.count : NULL))
        return false;
    list->blocks.count++;
    list->roots.count += list->indexed;
    list->tail.count = 0;
    return true;
}

bool record_list_make_room(struct record_list *list) {
    /* The tail doubles from one record, so it is full at exactly one block. */
    if (list->tail.count == BLOCK_INTERVALS * list->fields) return close_tail(list);
    return vec_reserve(&list->tail, list->tail.count + list->fields);
}

bool record_list_take(struct record_list *list, struct block *block, const struct node *root) {
    if (!close_tail(list) || !reserve_block(list)) {
        block_release(block);
        return false;
    }
    list->blocks.at[list->blocks.count++] = block;
    list->roots.at[list->roots.count++] = *root;
    list->count += root->count;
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
    struct record_key *order = allocate(list->count, sizeof *order);
    for (size_t i = 0; order && i < list->count; i++) {
        record_list_get(list, i, record);
        order[i] = (struct record_key){record[0], i};
    }
    bool sorted = order && sort_pairs(order, list->count);
    for (size_t i = 0; sorted && i < list->count; i++) {
        record_list_get(list, order[i].index, record);
        visit(context, record);
    }
    free(order);
    return sorted;
}

bool record_list_copy(struct record_list *copy, const struct record_list *list) {
    *copy = (struct record_list){list->fields, list->count, list->indexed, list->spill};
    if (!vec_copy(&copy->blocks, &list->blocks)) return false;
    vec_each (block, &copy->blocks)
        block_retain(*block);
    /* The tail's room must hold whole records. */
    copy->tail.at = list->tail.capacity ? malloc(list->tail.capacity * sizeof *list->tail.at) : NULL;
    copy->tail.capacity = copy->tail.at ? list->tail.capacity : 0;
    return copy->tail.capacity == list->tail.capacity &&
           vec_append(&copy->tail, list->tail.at, list->tail.count) && vec_copy(&copy->roots, &list->roots);
}

void record_list_free(struct record_list *list) {
    vec_each (block, &list->blocks)
        if (!list->spill || !spill_holds(list->spill, *block)) block_release(*block);
    vec_free(&list->blocks);
    vec_free(&list->tail);
    vec_free(&list->roots);
    list->count = 0;
}
