/* row_search.c - finds a row's intervals by their kind and length. */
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
                zone_add_kind(&zone, numbers ? numbers[values[i]] : (uint32_t)values[i]);
        if (durations.bits < 62 && durations.base < zone.longest_ns - (INT64_C(1) << durations.bits)) continue;
        block_column(block, FIELD_DURATION, values);
        for (size_t i = 0; i < block->count; i++)
            zone.longest_ns = max64(zone.longest_ns, values[i]);
    }
    return zone;
}

size_t row_pass_over(const struct row *row, size_t block, const struct criteria *criteria, int64_t end_ns) {
    struct row_file *file = row->file;
    if (!file || !file->zones || !criteria || !part_is_sound(file->mapping, &file->zones_part)) return block;
    for (size_t index = block / ZONE_BLOCKS;
         index < row->block_count / ZONE_BLOCKS && !zone_may_meet(&file->zones[index], criteria) &&
         (end_ns == INT64_MAX || row_level(row, ZONE_LEVEL)[index].span.start_ns <= end_ns);)
        block = ++index * ZONE_BLOCKS;
    return block;
}

static bool meets(const struct criteria *criteria, const struct block *block, size_t index) {
    uint32_t kind = (uint32_t)block_field(block, FIELD_KIND, index);
    return (criteria->hidden ? !criteria->hidden[kind] : kind == criteria->kind) &&
           block_field(block, FIELD_DURATION, index) >= criteria->least.longest_ns;
}

struct place row_find(struct place place, const struct criteria *criteria, int64_t end_ns) {
    const struct row *row = place.row;
    for (; place_valid(&place) && block_field(place.at, FIELD_START, place.index) <= end_ns;
         place = row_place_from(row, row_pass_over(row, place.block + 1, criteria, end_ns), 0))
        for (const struct mask *mask = row_mask(row, place.block); place.index < place.at->count; place.index++)
            if (meets(criteria, place.at, place.index) && (!mask || mask_has(mask, place.index))) return place;
    return row_place_from(row, row->block_count, 0);
}
