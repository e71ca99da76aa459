/* kinds.h - what the window needs to know of all kinds at once: their order, their colours and their ids by
 * name. All of it is linear in the kinds, and for background jobs. */
#ifndef LANEVIEW_VIEW_DOCUMENT_KINDS_H
#define LANEVIEW_VIEW_DOCUMENT_KINDS_H

#include "analysis/totals/totals.h"
#include "draw/palette.h"

struct hashed_kind {
    int64_t hash; /* the palette_key of its name */
    size_t kind;
};

typedef VEC(struct hashed_kind) hashed_kind_vec;

enum kind_order { KINDS_BY_NAME, KINDS_BY_SELF, KINDS_BY_TOTAL, KINDS_BY_COUNT };

/* Those that occur; then those that are only outside the capacity; then those of summary lanes alone; then the
 * hidden ones. False when out of memory. */
bool kinds_sort(id_vec *ids, const struct trace *trace, const struct totals *totals, enum kind_order order);

/* How strongly a kind is drawn. */
enum shade {
    SHADE_FULL,
    SHADE_WAIT,
    SHADE_CALLER, /* a large frame with next to no time of its own */
};

/* What its meaning alone says. `timeline` is false for the chart of a profile, which cannot tell waiting from
 * other communication. */
static inline enum shade shade_by_meaning(struct meaning meaning, bool timeline) {
    return (timeline ? meaning_blocks(meaning) : !class_busy(meaning.class)) ? SHADE_WAIT : SHADE_FULL;
}

/* An enum shade for each kind, from the totals of the whole run. What a device runs is never drawn as a wait.
 * False when out of memory. */
bool shades_find(char_vec *shades, const struct trace *trace, const struct totals *totals, bool timeline,
                 const atomic_bool *cancel);

/* The largest kinds, by self time and by total time in turns. The names are a trace's. */
struct leaders {
    const char *names[PALETTE_NAMES]; /* NULL past the last */
    bool waits[PALETTE_NAMES];
};

/* False when out of memory. */
bool leaders_find(struct leaders *leaders, const struct trace *trace, const struct totals *totals,
                  const char_vec *shades);
/* Those of two runs in turns, as far as there is room. */
struct leaders leaders_merge(const struct leaders *first, const struct leaders *second);
struct palette leaders_palette(const struct leaders *leaders);

struct tints {
    struct palette palette;
    uint32_t classes[CLASS_COUNT];
    id_vec colours;          /* for each kind */
    hashed_kind_vec by_name; /* the kinds, by palette_key */
};

/* False when out of memory or cancelled; free them either way. */
bool tints_compute(struct tints *tints, const struct trace *trace, const struct leaders *leaders,
                   const atomic_bool *cancel);
void tints_free(struct tints *tints);
/* O(log n). NO_ID if there is none. */
uint32_t tints_kind_named(const struct tints *tints, const char *name);

#endif
