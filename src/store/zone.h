/* zone.h - what a stretch of intervals holds at most, so that a search can pass over it unread. */
#ifndef LANEVIEW_STORE_ZONE_H
#define LANEVIEW_STORE_ZONE_H

#include "base/vec.h"

enum { ZONE_KINDS = 256 };

/* Files hold these as they lie. Kinds whose ids differ by a multiple of ZONE_KINDS share a bit. */
struct zone {
    uint64_t kinds[ZONE_KINDS / 64];
    int64_t longest_ns;
};

static inline void set_kind_bit(uint64_t kinds[ZONE_KINDS / 64], uint32_t kind) {
    kinds[kind % ZONE_KINDS / 64] |= UINT64_C(1) << kind % 64;
}

/* The intervals that a search is for. */
struct criteria {
    uint64_t kinds[ZONE_KINDS / 64]; /* as in a zone */
    int64_t least_ns;
    const bool *hidden; /* for each kind; NULL if only `kind` is wanted */
    uint32_t kind;
};

static inline struct criteria criteria_of_kind(uint32_t kind) {
    struct criteria criteria = {.kind = kind};
    set_kind_bit(criteria.kinds, kind);
    return criteria;
}

/* `hidden` has a flag for each kind, and must outlive them. */
static inline struct criteria criteria_of_shown(const bool_vec *hidden, int64_t least_ns) {
    struct criteria criteria = {{0}, least_ns, hidden->at, NO_ID};
    for (uint32_t kind = 0; kind < hidden->count; kind++)
        if (!hidden->at[kind]) set_kind_bit(criteria.kinds, kind);
    return criteria;
}

static inline bool zone_may_meet(const struct zone *zone, const struct criteria *criteria) {
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(zone->kinds); i++)
        common |= zone->kinds[i] & criteria->kinds[i];
    return common && zone->longest_ns >= criteria->least_ns;
}

#endif
