#include "model/file/codec.h"

#include <math.h>

#include "base/bounds.h"
#include "base/bytes.h"
#include "base/varint.h"

enum { LONGEST_STRING_BYTES = 1 << 20 };

void codec_free(struct codec *codec) {
    vec_free(&codec->written);
}

static uint64_t code_varint(struct codec *codec, uint64_t value) {
    if (codec->reading) {
        const uint8_t *first = codec->at;
        value = take_varint(&codec->at, codec->end);
        codec->damaged |= codec->at == first || codec->at[-1] >= 0x80;
    } else if (vec_reserve(&codec->written, codec->written.count + LONGEST_VARINT_BYTES)) {
        codec->written.count =
            (size_t)(put_varint(codec->written.at + codec->written.count, value) - codec->written.at);
    } else {
        codec->short_of_memory = true;
    }
    return value;
}

/* The sign is the lowest bit. */
int64_t code_number(struct codec *codec, int64_t value, int64_t low, int64_t high) {
    uint64_t folded = code_varint(codec, (uint64_t)value << 1 ^ -((uint64_t)value >> 63));
    value = (int64_t)(folded >> 1 ^ -(folded & 1));
    codec->damaged |= value < low || value > high;
    return codec->reading && codec->damaged ? low : value;
}

/* Every item takes a byte at least, so a count cannot ask for much more memory than the file has bytes. */
size_t code_count(struct codec *codec, size_t count, size_t most) {
    return (size_t)code_number(
        codec, (int64_t)count, 0,
        (int64_t)min_size(most, codec->reading ? (size_t)(codec->end - codec->at) : INT64_MAX));
}

const void *code_bytes(struct codec *codec, const void *bytes, size_t *size) {
    *size = code_count(codec, *size, LONGEST_STRING_BYTES);
    if (!codec->reading) {
        codec->short_of_memory |= !vec_append(&codec->written, (const uint8_t *)bytes, *size);
        return bytes;
    }
    codec->damaged |= *size > (size_t)(codec->end - codec->at) || memchr(codec->at, 0, *size);
    if (codec->damaged) *size = 0;
    return (codec->at += *size) - *size;
}

void code_span(struct codec *codec, struct span *span) {
    if (!code_number(codec, span_exists(*span), 0, 1)) {
        if (codec->reading) *span = NO_TIME;
        return;
    }
    CODE(codec, span->start_ns, -3 * MAX_TIME_NS, 3 * MAX_TIME_NS);
    CODE(codec, span->end_ns, span->start_ns, 3 * MAX_TIME_NS);
}

/* With its bytes turned round, since round numbers end in zeros. */
void code_real(struct codec *codec, double *real) {
    uint64_t bits = __builtin_bswap64(code_varint(codec, __builtin_bswap64(load64(real))));
    if (codec->reading) memcpy(real, &bits, sizeof bits);
}

void code_text(struct codec *codec, const char **text) {
    const char *bytes = codec->reading || !*text ? "" : *text;
    size_t size = strlen(bytes);
    bytes = code_bytes(codec, bytes, &size);
    if (!codec->reading) return;
    uint32_t id = dict_add(&codec->about->names->dict, bytes, size);
    codec->short_of_memory |= id == NO_ID;
    *text = id == NO_ID ? "" : dict_key(&codec->about->names->dict, id);
}

void code_optional_text(struct codec *codec, const char **text) {
    if (code_number(codec, *text != NULL, 0, 1)) code_text(codec, text);
}

void code_texts(struct codec *codec, text_vec *texts) {
    code_each (text, codec, texts, SIZE_MAX)
        code_text(codec, text);
}

void code_dict(struct codec *codec, struct dict *dict) {
    for (uint32_t id = 0, count = (uint32_t)code_count(codec, dict->count, NO_ID - 1);
         id < count && !codec_failed(codec); id++) {
        const char *key = codec->reading ? "" : dict_key(dict, id);
        size_t size = strlen(key);
        key = code_bytes(codec, key, &size);
        uint32_t given = codec->reading ? dict_add(dict, key, size) : id;
        codec->short_of_memory |= given == NO_ID;
        codec->damaged |= given != NO_ID && given != id;
    }
}
