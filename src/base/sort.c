#include "base/sort.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 96 };

static void insertion_sort(struct keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void radix_pass(const struct keyed *from, struct keyed *to, size_t count, uint64_t low, unsigned shift) {
    size_t starts[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[((uint64_t)from[i].key - low) >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0, sum = 0; digit < DIGITS; digit++) {
        size_t here = starts[digit];
        starts[digit] = sum;
        sum += here;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[((uint64_t)from[i].key - low) >> shift & (DIGITS - 1)]++] = from[i];
}

bool sort_keyed(struct keyed *items, size_t count) {
    if (count <= FEW) {
        insertion_sort(items, count);
        return true;
    }
    int64_t low = items[0].key, high = low;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        sorted &= items[i].key >= high;
        low = min64(low, items[i].key);
        high = max64(high, items[i].key);
    }
    if (sorted) return true;

    struct keyed *spare = malloc(count * sizeof *spare), *from = items, *to = spare;
    if (!spare) return false;
    uint64_t range = (uint64_t)high - (uint64_t)low;
    for (unsigned shift = 0; shift < 64 && range >> shift; shift += DIGIT_BITS) {
        radix_pass(from, to, count, (uint64_t)low, shift);
        struct keyed *filled = to;
        to = from;
        from = filled;
    }
    if (from != items) memcpy(items, from, count * sizeof *items);
    free(spare);
    return true;
}

size_t search_keyed(const struct keyed *items, size_t count, int64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static bool precedes(struct keyed a, struct keyed b) {
    return a.key < b.key || (a.key == b.key && a.value < b.value);
}

static void sink_from(keyed_vec *heap, size_t at) {
    struct keyed *items = heap->at, item = items[at];
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && precedes(items[child + 1], items[child]);
        if (!precedes(items[child], item)) break;
        items[at] = items[child];
    }
    items[at] = item;
}

void heap_build(keyed_vec *heap) {
    for (size_t i = heap->count / 2; i-- > 0;)
        sink_from(heap, i);
}

void heap_sink(keyed_vec *heap) {
    sink_from(heap, 0);
}

void heap_pop(keyed_vec *heap) {
    heap->at[0] = heap->at[--heap->count];
    sink_from(heap, 0);
}
