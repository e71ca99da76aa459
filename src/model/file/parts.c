/* parts.c - how a section refers to bytes that lie outside it. */
#include "model/file/sections.h"

uint64_t file_add(struct lanes_file *file, const void *bytes, size_t size) {
    if (!file->spill) return (file->counted_bytes += (size + 7) / 8 * 8) - (size + 7) / 8 * 8;
    const uint8_t *place = file->failed_to_write ? NULL : spill_add(file->spill, bytes, size);
    file->codec.short_of_memory |= file->failed_to_write = !place;
    return place ? (uint64_t)(place - file->spill->base) : 0;
}

/* Counting does not know offsets and checksums yet, so it takes the widest. */
uint64_t code_place(struct lanes_file *file, uint64_t value, int64_t most) {
    return (uint64_t)code_number(&file->codec, file->codec.reading || file->spill ? (int64_t)value : most, 0,
                                 most);
}

const void *code_part(struct lanes_file *file, struct mapped_part *part, const void *bytes, size_t size) {
    struct codec *codec = &file->codec;
    if (!codec->reading)
        *part = (struct mapped_part){file_add(file, bytes, size), size,
                                     file->spill ? part_checksum(bytes, size) : 0};
    part->offset = code_place(file, part->offset, INT64_MAX);
    CODE_AMOUNT(codec, part->size);
    part->checksum = (uint32_t)code_place(file, part->checksum, UINT32_MAX);
    codec->damaged |=
        codec->reading && (!part_fits(file->mapping, part) || (size != SIZE_MAX && part->size != size));
    return codec->reading && !codec->damaged ? file->mapping->base + part->offset : NULL;
}

uint32_t code_lane_id(struct lanes_file *file, uint32_t lane) {
    return (uint32_t)(file->share ? code_number(&file->codec, file->share->lanes.at[lane], 0, NO_ID)
                                  : code_number(&file->codec, lane, 0, (int64_t)file->trace->lanes.count - 1));
}

bool file_failure(const struct lanes_file *file, const char *path, struct error *error) {
    if (file->spill && file->spill->problem)
        return FAIL(error, "cannot write %s: %s", path, strerror(file->spill->problem));
    return file->codec.damaged ? FAIL(error, "the input has a value that is past what the format can hold")
                               : OUT_OF_MEMORY(error);
}
