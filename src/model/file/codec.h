/* codec.h - a section of a packed file as a run of varints. One description of each thing both writes and
 * reads it, and says what its values may be, so that whatever is read is safe to use. */
#ifndef LANEVIEW_MODEL_FILE_CODEC_H
#define LANEVIEW_MODEL_FILE_CODEC_H

#include "model/about.h"

struct codec {
    bool reading;
    VEC(uint8_t) written;
    const uint8_t *at, *end;
    struct about *about; /* keeps the strings that are read */
    bool damaged, short_of_memory;
};

static inline bool codec_failed(const struct codec *codec) {
    return codec->damaged || codec->short_of_memory;
}

void codec_free(struct codec *codec);

/* Writes the value and returns it; or reads one. What is out of bounds is damage, and gives `low`. */
int64_t code_number(struct codec *codec, int64_t value, int64_t low, int64_t high);
/* Likewise; the bytes that are read stay where they are. */
const void *code_bytes(struct codec *codec, const void *bytes, size_t *size);

#define CODE(codec, place, low, high)                                                                          \
    __extension__({                                                                                            \
        int64_t coded_ = code_number(codec, (int64_t)(place), low, high);                                      \
        if ((codec)->reading) (place) = (__typeof__(place))coded_;                                             \
    })
#define CODE_ANY(codec, place) CODE(codec, place, INT64_MIN, INT64_MAX)
#define CODE_FLAG(codec, place) CODE(codec, place, 0, 1)
#define CODE_AMOUNT(codec, place) CODE(codec, place, 0, INT64_MAX)
/* An index into that many things. */
#define CODE_ID(codec, place, count) CODE(codec, place, 0, (int64_t)(count)-1)

/* Its count, of at most `most`. When reading, the vec gets that many zeroed items. */
#define CODE_COUNT(codec, vec, most)                                                                           \
    __extension__({                                                                                            \
        size_t count_ = code_count(codec, (vec)->count, most);                                                 \
        if ((codec)->reading && !vec_extend(vec, count_)) (codec)->short_of_memory = true;                     \
    })
size_t code_count(struct codec *codec, size_t count, size_t most);

/* The item is named after the vec's count has been coded; the loop ends at a failure. */
#define code_each(item, codec, vec, most)                                                                      \
    CODE_COUNT(codec, vec, most);                                                                              \
    vec_each (item, vec)                                                                                       \
        if (!codec_failed(codec))

/* It may be NO_TIME. */
void code_span(struct codec *codec, struct span *span);
void code_real(struct codec *codec, double *real);
void code_text(struct codec *codec, const char **text);
void code_optional_text(struct codec *codec, const char **text);
void code_texts(struct codec *codec, text_vec *texts);
/* The keys, which must be strings, in the order of their ids. When reading, the dict must be empty. */
void code_dict(struct codec *codec, struct dict *dict);

#endif
