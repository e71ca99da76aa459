#include "base/sort.h"

struct __attribute__((may_alias)) pair {
    int64_t key;
    uint64_t value;
};

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 32 };

static void insertion_sort(struct pair *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct pair item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* False if they are in order already. */
static bool find_range(const struct pair *items, size_t count, uint64_t *low, uint64_t *range) {
    int64_t least = items[0].key, most = least;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        sorted &= items[i].key >= most;
        least = min64(least, items[i].key);
        most = max64(most, items[i].key);
    }
    *low = (uint64_t)least;
    *range = (uint64_t)most - *low;
    return !sorted;
}

/* Puts the items into bins by the leading bits of their range, and sorts each bin, which by then fits the
 * cache. */
static void radix_sort(struct pair *items, struct pair *spare, size_t count, uint64_t low, uint64_t range) {
    int bits = min_int(DIGIT_BITS, 64 - __builtin_clzll(count)),
        shift = max_int(64 - __builtin_clzll(range) - bits, 0);
    size_t ends[DIGITS], bins = (size_t)(range >> shift) + 1;
    memset(ends, 0, bins * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[((uint64_t)items[i].key - low) >> shift]++;
    for (size_t bin = 0, sum = 0; bin < bins; bin++) {
        size_t here = ends[bin];
        ends[bin] = sum;
        sum += here;
    }
    for (size_t i = 0; i < count; i++)
        spare[ends[((uint64_t)items[i].key - low) >> shift]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t bin = 0, first = 0; bin < bins; first = ends[bin++]) {
        size_t size = ends[bin] - first;
        if (size <= FEW)
            insertion_sort(items + first, size);
        else if (find_range(items + first, size, &low, &range))
            radix_sort(items + first, spare, size, low, range);
    }
}

bool pairs_sort(void *items, size_t count) {
    uint64_t low, range;
    if (count <= FEW) insertion_sort(items, count);
    if (count <= FEW || !find_range(items, count, &low, &range)) return true;
    struct pair *spare = malloc(count * sizeof *spare);
    if (!spare) return false;
    radix_sort(items, spare, count, low, range);
    free(spare);
    return true;
}

static bool precedes(struct pair a, struct pair b) {
    return a.key < b.key || (a.key == b.key && a.value < b.value);
}

static void sink_from(struct pair *items, size_t count, size_t at) {
    struct pair item = items[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(items[child + 1], items[child]);
        if (!precedes(items[child], item)) break;
        items[at] = items[child];
    }
    items[at] = item;
}

void pairs_make_heap(void *items, size_t count) {
    for (size_t i = count / 2; i-- > 0;)
        sink_from(items, count, i);
}

void pairs_sink(void *items, size_t count) {
    sink_from(items, count, 0);
}

void pairs_raise(void *items, size_t count) {
    struct pair *heap = items, item = heap[count - 1];
    size_t at = count - 1;
    for (; at && precedes(item, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}
