/* codec.h - the directory of a packed file as a run of varints. One description of each thing both writes and
 * reads it, and says what its values may be, so that whatever is read is safe to use. */
#ifndef LANEVIEW_MODEL_FILE_CODEC_H
#define LANEVIEW_MODEL_FILE_CODEC_H

#include "model/about.h"

/* A stretch of a directory that a crew writes. Stretches are put together in the order of their keys. A time
 * counts from the one before, which may be another member's, so a piece holds its first one apart. */
struct codec_piece {
    int64_t key;
    size_t start; /* in `written`; it ends where the next begins */
    bool timed;
    int64_t first_ns, last_ns;
};

struct codec {
    bool reading;
    VEC(uint8_t) written;
    const uint8_t *at, *end;
    struct about *about; /* keeps the strings that are read */
    int64_t last_ns;     /* see code_time */
    bool in_pieces;
    uint32_t section;
    VEC(struct codec_piece) pieces;
    bool damaged, short_of_memory;
};

static inline bool codec_failed(const struct codec *codec) {
    return codec->damaged || codec->short_of_memory;
}

/* These two do nothing unless it is written in pieces. All members begin each section; what follows the second
 * stands at that place in the section. */
void codec_begin_section(struct codec *codec);
void codec_place(struct codec *codec, uint32_t place);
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
#define CODE_COUNT(codec, vec, most) CODE_LENGTH(codec, vec, code_count(codec, (vec)->count, most))
#define CODE_LENGTH(codec, vec, length)                                                                        \
    __extension__({                                                                                            \
        size_t count_ = length;                                                                                \
        if ((codec)->reading && !vec_extend(vec, count_)) (codec)->short_of_memory = true;                     \
    })
size_t code_count(struct codec *codec, size_t count, size_t most);

/* The item is named after the vec's count has been coded; the loop ends at a failure. */
#define code_each(item, codec, vec, most)                                                                      \
    CODE_COUNT(codec, vec, most);                                                                              \
    vec_each (item, vec)                                                                                       \
        if (!codec_failed(codec))

/* As its distance from the last one. */
void code_time(struct codec *codec, int64_t *time_ns);
/* It may be NO_TIME. */
void code_span(struct codec *codec, struct span *span);
void code_real(struct codec *codec, double *real);
void code_text(struct codec *codec, const char **text);
void code_optional_text(struct codec *codec, const char **text);
void code_texts(struct codec *codec, text_vec *texts);
/* The keys, which must be strings, in the order of their ids. When reading, the dict must be empty. */
void code_dict(struct codec *codec, struct dict *dict);

#endif
