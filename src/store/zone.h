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

static inline void zone_add_kind(struct zone *zone, uint32_t kind) {
    zone->kinds[kind % ZONE_KINDS / 64] |= UINT64_C(1) << kind % 64;
}

/* The intervals that a search is for. */
struct criteria {
    struct zone least;  /* their kinds, and how long they are at least */
    const bool *hidden; /* for each kind; NULL if only `kind` is wanted */
    uint32_t kind;
};

static inline struct criteria criteria_of_kind(uint32_t kind) {
    struct criteria criteria = {.kind = kind};
    zone_add_kind(&criteria.least, kind);
    return criteria;
}

/* `hidden` has a flag for each kind, and must outlive them. */
static inline struct criteria criteria_without(const bool_vec *hidden, int64_t least_ns) {
    struct criteria criteria = {{.longest_ns = least_ns}, hidden->at, NO_ID};
    for (uint32_t kind = 0; kind < hidden->count; kind++)
        if (!hidden->at[kind]) zone_add_kind(&criteria.least, kind);
    return criteria;
}

static inline bool zone_may_meet(const struct zone *zone, const struct criteria *criteria) {
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(zone->kinds); i++)
        common |= zone->kinds[i] & criteria->least.kinds[i];
    return common && zone->longest_ns >= criteria->least.longest_ns;
}

#endif
