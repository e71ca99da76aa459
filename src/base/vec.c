#include "base/vec.h"
#include "base/memory.h"

enum { LARGE_BYTES = 32 << 10 };

bool vec_grow(void *address_of_items, size_t *capacity, size_t wanted, size_t size) {
    size_t grown = *capacity * 2 > wanted ? *capacity * 2 : wanted;
    void *items;
    memcpy(&items, address_of_items, sizeof items);
    if (grown > PTRDIFF_MAX / size || !(items = realloc(items, grown * size))) return false;
    if (grown * size >= LARGE_BYTES) memory_note_allocation(items, grown * size);
    memcpy(address_of_items, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool vec_zero(void *items, size_t *count, size_t wanted, size_t size) {
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return true;
}

bool vec_put(void *items, size_t *count, const void *more, size_t more_count, size_t size) {
    if (more_count) memcpy((char *)items + *count * size, more, more_count * size);
    *count += more_count;
    return true;
}

/* What a trace lists is often in order already. */
void vec_order(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    size_t ordered = 1;
    while (ordered < count &&
           compare((char *)items + (ordered - 1) * size, (char *)items + ordered * size) <= 0)
        ordered++;
    if (ordered < count) qsort(items, count, size, compare);
}
