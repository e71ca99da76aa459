#include "remote/frames.h"

#include "base/bounds.h"
#include "base/text.h"

enum {
    LEVEL = 1,
    WINDOW_BITS = 23,
    MOST_PLAIN_BYTES = 128 << 20,
    FARTHEST_PX = 1 << 24,
    MOST_TEXT_BYTES = 1 << 16,
    TEXEL_BYTES = 4
};

void frames_free(struct frames *frames) {
    ZSTD_freeCCtx(frames->packer);
    ZSTD_freeDCtx(frames->unpacker);
    vec_free(&frames->plain.bytes);
    vec_free(&frames->last.bytes);
    vec_free(&frames->packed);
}

static size_t points_of(enum draw_op op) {
    return op == DRAW_LINE ? 2 : op == DRAW_TRIANGLE ? 3 : 0;
}

static void put_command(struct writer *writer, const struct draw_list *list,
                        const struct draw_command *command) {
    put_word(writer, command->op);
    put_word(writer, command->colour);
    for (size_t i = 0; i < points_of(command->op); i++) {
        put_real(writer, command->points[i].x);
        put_real(writer, command->points[i].y);
    }
    const int box[] = {command->box.x, command->box.y, command->box.width, command->box.height};
    for (size_t i = 0; !points_of(command->op) && i < COUNT_OF(box); i++)
        put_word(writer, (uint32_t)clamp_int(box[i], -FARTHEST_PX, FARTHEST_PX));
    if (command->op == DRAW_CELLS) put_word(writer, (uint32_t)command->offset);
    if (command->op != DRAW_TEXT) return;
    size_t size = strnlen(list->strings.at + command->offset, MOST_TEXT_BYTES);
    put_word(writer, command->font);
    put_word(writer, command->align);
    put_word(writer, (uint32_t)size);
    put_bytes(writer, list->strings.at + command->offset, size);
}

/* Heights vary far more than colours, so the two lie apart. */
static void put_texels(struct writer *writer, const struct draw_list *list) {
    size_t count = list->texels.count;
    if (!count || (writer->failed |= !vec_reserve(&writer->bytes, writer->bytes.count + TEXEL_BYTES * count)))
        return;
    uint8_t *heights = (uint8_t *)writer->bytes.at + writer->bytes.count, *colours = heights + count;
    vec_each (texel, &list->texels) {
        *heights++ = (uint8_t)(*texel >> 24);
        for (int shift = 0; shift < 24; shift += 8)
            *colours++ = (uint8_t)(*texel >> shift);
    }
    writer->bytes.count += TEXEL_BYTES * count;
}

void put_list(struct writer *writer, const struct draw_list *list) {
    put_word(writer, (uint32_t)list->width);
    put_word(writer, (uint32_t)list->height);
    put_real(writer, list->scale);
    put_word(writer, list->background);
    put_word(writer, (uint32_t)max_int(list->texel_width, 0));
    put_word(writer, list->texel_width > 0 ? (uint32_t)(list->texels.count / (size_t)list->texel_width) : 0);
    put_texels(writer, list);
    vec_each (command, &list->commands)
        put_command(writer, list, command);
}

static bool take_text(struct reader *reader, struct draw_list *list, struct draw_command *command) {
    command->font = (enum font)take_int(reader, 0, FONT_COUNT - 1);
    command->align = (enum align)take_int(reader, ALIGN_LEFT, ALIGN_RIGHT);
    command->offset = list->strings.count;
    struct slice bytes = take_bytes(reader, (size_t)take_int(reader, 0, MOST_TEXT_BYTES));
    char text[MOST_TEXT_BYTES + 1], character[4];
    *(char *)mempcpy(text, bytes.at, bytes.size) = '\0';
    for (const char *at = text; *at;) {
        size_t size = text_encode(text_next_visible(&at), character);
        if (!vec_append(&list->strings, character, size)) return false;
    }
    return vec_push(&list->strings, '\0');
}

static bool take_command(struct reader *reader, struct draw_list *list, int rows) {
    struct draw_command command = {.op = (enum draw_op)take_int(reader, DRAW_RECT, DRAW_CLIP)};
    command.colour = take_word(reader);
    for (size_t i = 0; i < points_of(command.op); i++) {
        command.points[i].x = take_real(reader, -0x1p30F, 0x1p30F);
        command.points[i].y = take_real(reader, -0x1p30F, 0x1p30F);
    }
    int *box[] = {&command.box.x, &command.box.y, &command.box.width, &command.box.height};
    for (size_t i = 0; !points_of(command.op) && i < COUNT_OF(box); i++)
        *box[i] = take_int(reader, -FARTHEST_PX, FARTHEST_PX);
    if (command.op == DRAW_CELLS) {
        command.offset = (size_t)take_int(reader, 0, rows - 1);
        reader->bad |= command.box.width != list->texel_width || command.box.height < 0 ||
                       command.box.height > TALLEST_CELL_PX;
    }
    return (command.op != DRAW_TEXT || take_text(reader, list, &command)) && !reader->bad &&
           vec_push(&list->commands, command);
}

bool take_list(struct reader *reader, struct draw_list *list) {
    int width = take_int(reader, 1, MAX_PICTURE_PX),
        height = take_int(reader, 1, min_int(MAX_PICTURE_PX, MAX_PICTURE_AREA_PX / width));
    float scale = take_real(reader, LEAST_SCALE, MOST_SCALE);
    draw_begin(list, width, height, scale, take_word(reader));
    list->texel_width = take_int(reader, 0, width);
    int rows = take_int(reader, 0, list->texel_width ? MAX_PICTURE_PX : 0);
    size_t count = (size_t)rows * (size_t)list->texel_width;
    const uint8_t *heights = (const uint8_t *)take_bytes(reader, TEXEL_BYTES * count).at;
    if (reader->bad || !vec_extend(&list->texels, count)) return false;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *colour = heights + count + 3 * i;
        list->texels.at[i] =
            texel_of(colour[0] | (uint32_t)colour[1] << 8 | (uint32_t)colour[2] << 16, heights[i]);
    }
    while (reader->rest.size)
        if (!take_command(reader, list, rows)) return false;
    return true;
}

static void turn(struct frames *frames) {
    struct writer spare = frames->last;
    frames->last = frames->plain;
    frames->plain = (struct writer){.bytes = spare.bytes};
    frames->plain.bytes.count = 0;
}

struct slice frames_pack(struct frames *frames, const struct draw_list *list) {
    char_vec *plain = &frames->plain.bytes;
    put_list(&frames->plain, list);
    if (frames->plain.failed || (!frames->packer && !(frames->packer = ZSTD_createCCtx())) ||
        !vec_reserve(&frames->packed, ZSTD_compressBound(plain->count)))
        return slice_of("");
    ZSTD_CCtx_setParameter(frames->packer, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(frames->packer, ZSTD_c_windowLog, WINDOW_BITS);
    ZSTD_CCtx_setParameter(frames->packer, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_refPrefix(frames->packer, frames->last.bytes.at, frames->last.bytes.count);
    size_t size =
        ZSTD_compress2(frames->packer, frames->packed.at, frames->packed.capacity, plain->at, plain->count);
    turn(frames);
    return (struct slice){frames->packed.at, ZSTD_isError(size) ? 0 : size};
}

bool frames_unpack(struct frames *frames, struct slice packed, struct draw_list *list) {
    char_vec *plain = &frames->plain.bytes;
    unsigned long long size = ZSTD_getFrameContentSize(packed.at, packed.size);
    if (!size || size > MOST_PLAIN_BYTES || (!frames->unpacker && !(frames->unpacker = ZSTD_createDCtx())) ||
        !vec_reserve(plain, size))
        return false;
    ZSTD_DCtx_refPrefix(frames->unpacker, frames->last.bytes.at, frames->last.bytes.count);
    if (ZSTD_decompressDCtx(frames->unpacker, plain->at, size, packed.at, packed.size) != size) return false;
    plain->count = size;
    turn(frames);
    return take_list(&(struct reader){written(&frames->last)}, list);
}
