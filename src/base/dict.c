#include "base/dict.h"

#include "base/bytes.h"

struct dict_slot {
    const char *key; /* its size is in the four bytes before it; NULL in an empty slot */
    uint32_t hash, id;
};

static uint64_t mix(uint64_t value) {
    uint128 product = (uint128)value * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t hash_bytes(const unsigned char *key, size_t size) {
    uint64_t hash = size * UINT64_C(0xd6e8feb86659fd93), tail = 0;
    for (size_t i = 0; i + 8 < size; i += 8)
        hash = mix(hash ^ load64(key + i));
    if (size >= 8)
        tail = load64(key + size - 8);
    else if (size >= 4)
        tail = (uint64_t)load32(key) << 32 | load32(key + size - 4);
    else if (size)
        tail = (uint64_t)key[0] << 24 | (uint64_t)key[size / 2] << 16 | (uint64_t)key[size - 1] << 8;
    return (uint32_t)mix(hash ^ tail);
}

/* Most keys are a few words, for which this beats a call of memcmp. */
static inline bool same_bytes(const char *a, const char *b, size_t size) {
    if (size < 8) return !memcmp(a, b, size);
    for (size_t i = 0; i + 8 < size; i += 8)
        if (load64(a + i) != load64(b + i)) return false;
    return load64(a + size - 8) == load64(b + size - 8);
}

static inline struct dict_slot *probe(const struct dict *dict, const void *key, size_t size, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        struct dict_slot *slot = &dict->slots[i & (dict->slot_count - 1)];
        if (!slot->key) return slot;
        if (slot->hash == hash && load32(slot->key - 4) == size && same_bytes(slot->key, key, size))
            return slot;
    }
}

static bool grow_slots(struct dict *dict) {
    uint32_t count = dict->slot_count ? dict->slot_count * 2 : 16;
    struct dict_slot *slots = count ? calloc(count, sizeof *slots) : NULL;
    if (!slots) return false;
    for (uint32_t i = 0; i < dict->slot_count; i++) {
        if (!dict->slots[i].key) continue;
        uint32_t at = dict->slots[i].hash;
        while (slots[at & (count - 1)].key)
            at++;
        slots[at & (count - 1)] = dict->slots[i];
    }
    free(dict->slots);
    dict->slots = slots;
    dict->slot_count = count;
    return true;
}

static char *store_key(struct dict *dict, const void *key, size_t size) {
    uint32_t stored_size = (uint32_t)size;
    size_t needed = sizeof stored_size + size + 1;
    if (dict->page_used + needed > dict->page_size) {
        size_t page_size = needed + min_size(dict->bytes + 256, 1 << 20);
        char *page = malloc(page_size);
        if (!page || !vec_push(&dict->pages, page)) {
            free(page);
            return NULL;
        }
        dict->page_size = page_size;
        dict->page_used = 0;
    }
    char *copy = vec_last(&dict->pages) + dict->page_used + sizeof stored_size;
    memcpy(copy - sizeof stored_size, &stored_size, sizeof stored_size);
    memcpy(copy, key, size);
    copy[size] = '\0';
    dict->page_used += needed;
    dict->bytes += needed;
    return copy;
}

static unsigned shelf_of(uint32_t id) {
    return 27 - (unsigned)__builtin_clz(id + 16);
}

static uint32_t place_on_shelf(uint32_t id) {
    return id + 16 - (16U << shelf_of(id));
}

uint32_t dict_add(struct dict *dict, const void *key, size_t size) {
    if (dict->count >= dict->slot_count / 2 && !grow_slots(dict)) return NO_ID;
    uint32_t hash = hash_bytes(key, size), id = dict->count;
    struct dict_slot *slot = probe(dict, key, size, hash);
    if (slot->key) return slot->id;

    char ***shelf = &dict->shelves[shelf_of(id)];
    if (!*shelf && !(*shelf = malloc(sizeof(char *) * 16 << shelf_of(id)))) return NO_ID;
    char *copy = store_key(dict, key, size);
    if (!copy) return NO_ID;
    (*shelf)[place_on_shelf(id)] = copy;
    *slot = (struct dict_slot){copy, hash, id};
    return dict->count++;
}

uint32_t dict_find(const struct dict *dict, const void *key, size_t size) {
    const struct dict_slot *slot = dict->count ? probe(dict, key, size, hash_bytes(key, size)) : NULL;
    return slot && slot->key ? slot->id : NO_ID;
}

const char *dict_key(const struct dict *dict, uint32_t id) {
    return dict->shelves[shelf_of(id)][place_on_shelf(id)];
}

const char *dict_keep(struct dict *dict, const char *text) {
    uint32_t id = dict_add(dict, text, strlen(text));
    return id == NO_ID ? NULL : dict_key(dict, id);
}

bool dict_copy(struct dict *copy, const struct dict *dict) {
    *copy = (struct dict){0};
    for (uint32_t id = 0; id < dict->count; id++)
        if (dict_add(copy, dict_key(dict, id), load32(dict_key(dict, id) - 4)) != id) return false;
    return true;
}

void dict_free(struct dict *dict) {
    for (size_t i = 0; i < COUNT_OF(dict->shelves); i++)
        free(dict->shelves[i]);
    vec_each (page, &dict->pages)
        free(*page);
    vec_free(&dict->pages);
    free(dict->slots);
    *dict = (struct dict){0};
}
