/* row_search.c - finds a row's intervals by their kind and length, one by one or as a filtered row. */
#include "store/row.h"

struct zone row_zone(const struct row *row, size_t index, const uint32_t *numbers) {
    struct zone zone = {{0}};
    int64_t values[BLOCK_INTERVALS];
    for (size_t id = index * ZONE_BLOCKS; id < (index + 1) * ZONE_BLOCKS; id++) {
        const struct block *block = row_block(row, id);
        struct packed durations = block->columns[FIELD_DURATION];
        block_column(block, FIELD_KIND, values);
        for (size_t i = 0; i < block->count; i++)
            if (!i || values[i] != values[i - 1])
                set_kind_bit(zone.kinds, numbers ? numbers[values[i]] : (uint32_t)values[i]);
        if (durations.bits < 62 && durations.base < zone.longest_ns - (INT64_C(1) << durations.bits)) continue;
        block_column(block, FIELD_DURATION, values);
        for (size_t i = 0; i < block->count; i++)
            zone.longest_ns = max64(zone.longest_ns, values[i]);
    }
    return zone;
}

/* Damage to them loses nothing but time, so it is not counted as the mapping's is. */
static bool has_sound_zones(struct row_file *file) {
    struct mapped_part *part = &file->zones_part;
    if (file->zones && part->state == PART_UNCHECKED)
        part->state =
            checksums_agree(part->checksum, part_checksum(file->zones, part->size)) ? PART_SOUND : PART_DAMAGED;
    return part->state == PART_SOUND;
}

size_t row_pass_over(const struct row *row, size_t block, const struct criteria *criteria, int64_t end_ns) {
    struct row_file *file = row->file;
    if (!file || !criteria || !has_sound_zones(file)) return block;
    for (size_t index = block / ZONE_BLOCKS;
         index < row->block_count / ZONE_BLOCKS && !zone_may_meet(&file->zones[index], criteria) &&
         (end_ns == INT64_MAX || row_level(row, ZONE_LEVEL)[index].span.start_ns <= end_ns);)
        block = ++index * ZONE_BLOCKS;
    return block;
}

static bool meets(const struct criteria *criteria, const struct block *block, size_t index) {
    uint32_t kind = (uint32_t)block_field(block, FIELD_KIND, index);
    return (criteria->hidden ? !criteria->hidden[kind] : kind == criteria->kind) &&
           block_field(block, FIELD_DURATION, index) >= criteria->least_ns;
}

struct place row_find(struct place place, const struct criteria *criteria, int64_t end_ns) {
    const struct row *row = place.row;
    for (; place_valid(&place) && block_field(place.at, FIELD_START, place.index) <= end_ns;
         place = row_place_from(row, row_pass_over(row, place.block + 1, criteria, end_ns), 0))
        for (const struct mask *mask = row_mask(row, place.block); place.index < place.at->count; place.index++)
            if (meets(criteria, place.at, place.index) && (!mask || mask_has(mask, place.index))) return place;
    return row_place_from(row, row->block_count, 0);
}

static struct mask full_mask(size_t count) {
    struct mask mask;
    for (size_t i = 0; i < COUNT_OF(mask.words); i++)
        mask.words[i] = count >= 64 * (i + 1) ? UINT64_MAX
                        : count > 64 * i      ? (UINT64_C(1) << count % 64) - 1
                                              : 0;
    return mask;
}

/* Its count is 0 if the mask leaves nothing. */
static struct node summarise_masked(const struct block *block, const struct mask *mask) {
    struct node root = {.count = 0};
    for (size_t leaf = 0, first = 0; leaf < block->leaf_count; leaf++, first += LEAF_INTERVALS) {
        unsigned left = (uint16_t)(mask->words[first / 64] >> first % 64);
        for (; left && left != UINT16_MAX; left &= left - 1) {
            struct interval interval = block_interval(block, first + (size_t)__builtin_ctz(left));
            node_merge(&root, &(struct node){interval.span, span_ns(interval.span), span_ns(interval.span),
                                             interval.kind, 1});
        }
        if (!left) continue;
        struct node whole = block_leaf(block, leaf);
        node_merge(&root, &whole);
    }
    return root;
}

struct row *row_filter(const struct row *row, const struct criteria *criteria, int64_t end_ns,
                       bool (*choose)(void *, const struct block *, struct mask *), void *context) {
    struct record_list list = {.fields = 1, .indexed = true};
    VEC(struct mask) masks = {0};
    bool ok = true;
    for (size_t i = 0; ok && (i = row_pass_over(row, i, criteria, end_ns)) < row->block_count; i++) {
        const struct block *block = row_block(row, i);
        if (block->count && block_field(block, FIELD_START, 0) > end_ns) break;
        struct mask before = row->masks ? row->masks[i] : full_mask(block->count), mask = before;
        ok = choose(context, block, &mask);
        struct node root = !block->count || memcmp(&mask, &before, sizeof mask) ? summarise_masked(block, &mask)
                                                                                : row_level(row, 0)[i];
        ok = ok && (!root.count || (vec_push(&masks, mask) &&
                                    record_list_take(&list, block_retain((struct block *)block), &root)));
    }
    struct row *filtered = ok ? row_create(&list) : NULL;
    record_list_free(&list);
    if (filtered)
        filtered->masks = masks.at;
    else
        vec_free(&masks);
    return filtered;
}
