#include "read/chrome/layout.h"

#include "base/json.h"

static const uint32_t FIELDS[LAYOUT_STEPS] = {
    offsetof(struct chrome_event, ph),  offsetof(struct chrome_event, name), offsetof(struct chrome_event, cat),
    offsetof(struct chrome_event, ts),  offsetof(struct chrome_event, dur),  offsetof(struct chrome_event, pid),
    offsetof(struct chrome_event, tid), offsetof(struct chrome_event, id),   offsetof(struct chrome_event, bp),
    offsetof(struct chrome_event, args)};

static struct slice value_at(const struct chrome_event *event, uint32_t field) {
    return *(const struct slice *)((const char *)event + field);
}

/* False unless the text is short and has one key. */
static bool learn_step(struct layout_step *step, struct slice before) {
    size_t quotes = 0;
    if (before.size > sizeof step->text) return false;
    for (size_t i = 0; i < before.size; i++)
        quotes += before.at[i] == '"';
    memcpy(step->text, before.at, step->size = (uint32_t)before.size);
    memset(step->mask, 0xFF, before.size);
    return quotes == 2;
}

void layout_learn(struct layout *layout, const char *start, const struct chrome_event *event) {
    struct layout fresh = {0};
    for (const char *at = start; !event->text.at; fresh.count++) {
        struct slice next = {NULL};
        for (size_t i = 0; i < LAYOUT_STEPS; i++) {
            struct slice value = value_at(event, FIELDS[i]);
            if (!value.at || value.at <= at || (next.at && value.at > next.at)) continue;
            next = value;
            fresh.steps[fresh.count].field = FIELDS[i];
        }
        if (!next.at) {
            *layout = fresh;
            return;
        }
        if (!learn_step(&fresh.steps[fresh.count], (struct slice){at, (size_t)(next.at - at)})) return;
        at = next.at + next.size;
    }
}

/* Where a short string or number ends; NULL for any other value. */
static inline const char *plain_end(const char *at) {
#ifdef __SSE2__
    unsigned quotes = 0, slashes = 0, numerals = 0;
    bool string = *at == '"';
#pragma GCC unroll 2
    for (int i = 0; i < 32; i += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)(at + i));
        if (string) {
            quotes |= (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'))) << i;
            slashes |= (unsigned)_mm_movemask_epi8(_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')),
                                                                _mm_cmpeq_epi8(bytes, _mm_setzero_si128())))
                       << i;
        } else { /* from '-' to '9' */
            numerals |= (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(
                            _mm_add_epi8(bytes, _mm_set1_epi8(0x80 - '-')), _mm_set1_epi8(-128 + 13)))
                        << i;
        }
    }
    quotes &= ~1U;
    if (string) return quotes && !(slashes & (quotes ^ (quotes - 1))) ? at + __builtin_ctz(quotes) + 1 : NULL;
    const char *end = at + __builtin_ctzll(~(uint64_t)numerals);
    return end > at && (*end == ',' || *end == '}') ? end : NULL;
#else
    (void)at;
    return NULL;
#endif
}

bool layout_parse(const struct layout *layout, const char **text, struct chrome_event *event) {
    static const struct chrome_event EMPTY;
    const char *at = *text;
    *event = EMPTY;
#pragma GCC unroll 10
    for (size_t i = 0; i < LAYOUT_STEPS; i++) {
        const struct layout_step *step = &layout->steps[i];
        if (i == layout->count ||
            ((load64(at) & step->mask[0]) ^ step->text[0]) | ((load64(at + 8) & step->mask[1]) ^ step->text[1]))
            break;
        struct slice *value = (struct slice *)((char *)event + step->field);
        const char *end = plain_end(at += step->size);
        if (end)
            *value = (struct slice){at, (size_t)(end - at)};
        else if (end = at, !json_value(&end, value))
            return false;
        at = end;
    }
    if (*(at = json_skip(at)) != '}') return false;
    *text = at + 1;
    return true;
}
