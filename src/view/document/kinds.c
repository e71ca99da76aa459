#include "view/document/kinds.h"

#include "base/text.h"
#include "model/intervals/intervals.h"

struct sorting {
    const struct trace *trace;
    const struct totals *totals;
    enum kind_order order;
};

static int section_of(const struct sorting *sorting, uint32_t kind) {
    const struct kind_totals *totals = &sorting->totals->kinds.at[kind];
    if (sorting->trace->kinds.at[kind].hidden) return 3;
    return totals->by_role[ROLE_THREAD].count ? totals->self_ns && totals->self_ns == totals->helper_ns : 2;
}

static int compare_kinds(const void *a, const void *b, void *context) {
    const struct sorting *sorting = context;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    struct sum first = totals_of_kind(sorting->totals, i), second = totals_of_kind(sorting->totals, j);
    int order = section_of(sorting, i) - section_of(sorting, j);
    if (!order && sorting->order == KINDS_BY_SELF)
        order = compare64(sorting->totals->kinds.at[j].self_ns, sorting->totals->kinds.at[i].self_ns);
    if (!order && sorting->order == KINDS_BY_COUNT) order = compare64(second.count, first.count);
    if (!order && sorting->order != KINDS_BY_NAME) order = compare64(second.total_ns, first.total_ns);
    return order ? order : text_compare_natural(kind_label(sorting->trace, i), kind_label(sorting->trace, j));
}

bool kinds_sort(id_vec *ids, const struct trace *trace, const struct totals *totals, enum kind_order order) {
    for (uint32_t id = 0; id < trace->kinds.count; id++)
        if ((trace->kinds.at[id].hidden || totals_of_kind(totals, id).count) && !vec_push(ids, id))
            return false;
    struct sorting sorting = {trace, totals, order};
    vec_sort_with(ids, compare_kinds, &sorting);
    return true;
}

/* It is large if one call lasts a quarter of the run, or if it covers half of what all threads do. */
static bool only_calls(const struct trace *trace, const struct totals *totals, uint32_t kind, int64_t all_ns) {
    const struct kind_totals *own = &totals->kinds.at[kind];
    enum part part = kind_meaning(trace, kind).part;
    int64_t covered_ns = own->covered_ns[ROLE_THREAD];
    return own->self_ns < covered_ns / 10 &&
           (own->by_role[ROLE_THREAD].max_ns >= trace->extent_ns / 4 || covered_ns >= all_ns / 2 ||
            part == PART_WRAPPER || part == PART_STEP);
}

bool shades_find(char_vec *shades, const struct trace *trace, const struct totals *totals, bool timeline,
                 const atomic_bool *cancel) {
    int64_t all_ns = 0;
    bool communicates = false;
    if (!vec_extend(shades, trace->kinds.count)) return false;
    vec_each (kind, &totals->kinds)
        all_ns = sum64(all_ns, kind->self_ns);
    for (uint32_t kind = 0; kind < trace->kinds.count; kind++) {
        enum shade shade = shade_by_meaning(kind_meaning(trace, kind), timeline);
        communicates |= shade == SHADE_WAIT && kind_meaning(trace, kind).class == CLASS_COMMUNICATION;
        shades->at[kind] =
            (char)(shade == SHADE_FULL && only_calls(trace, totals, kind, all_ns) ? SHADE_CALLER : shade);
    }
    for (uint32_t lane = 0; communicates && lane < trace->lanes.count; lane++)
        for (uint32_t row = 0; trace->lanes.at[lane].stream && row < trace->lanes.at[lane].row_count; row++) {
            struct cursor cursor = {trace, lane, row, 0};
            for (struct interval interval;
                 !cancelled(cancel) && cursor_take(&cursor, trace->extent_ns, &interval);)
                if (kind_meaning(trace, interval.kind).class == CLASS_COMMUNICATION)
                    shades->at[interval.kind] = SHADE_FULL;
        }
    return true;
}

static void add_leader(struct leaders *leaders, const char *name, bool waits) {
    size_t place = 0;
    while (name && place < PALETTE_NAMES && leaders->names[place] && strcmp(leaders->names[place], name))
        place++;
    if (!name || place == PALETTE_NAMES) return;
    leaders->names[place] = name;
    leaders->waits[place] = waits;
}

bool leaders_find(struct leaders *leaders, const struct trace *trace, const struct totals *totals,
                  const char_vec *shades) {
    *leaders = (struct leaders){{NULL}};
    id_vec by_self = {0};
    bool ok = kinds_sort(&by_self, trace, totals, KINDS_BY_SELF);
    for (size_t i = 0; ok && by_self.at && i < min_size(2 * totals->ranking.count, PALETTE_NAMES); i++) {
        uint32_t kind = i % 2 ? (uint32_t)totals->ranking.at[i / 2].kind : by_self.at[i / 2];
        add_leader(leaders, trace->kinds.at[kind].name, shades->at[kind] == SHADE_WAIT);
    }
    vec_free(&by_self);
    return ok;
}

struct leaders leaders_merge(const struct leaders *first, const struct leaders *second) {
    struct leaders both = {{NULL}};
    for (size_t i = 0; i < PALETTE_NAMES; i++) {
        add_leader(&both, first->names[i], first->waits[i]);
        add_leader(&both, second->names[i], second->waits[i]);
    }
    return both;
}

struct palette leaders_palette(const struct leaders *leaders) {
    struct palette palette = {0};
    for (size_t i = 0; i < PALETTE_NAMES && leaders->names[i]; i++)
        palette_add(&palette, leaders->names[i], leaders->waits[i]);
    return palette;
}

bool tints_compute(struct tints *tints, const struct trace *trace, const struct leaders *leaders,
                   const atomic_bool *cancel) {
    *tints = (struct tints){leaders_palette(leaders)};
    for (size_t i = 0; i < CLASS_COUNT; i++)
        tints->classes[i] = colour_of_name(CLASS_NAMES[i]);
    for (size_t kind = 0; kind < trace->kinds.count; kind++) {
        const char *name = trace->kinds.at[kind].name;
        if (cancelled(cancel) || !vec_push(&tints->colours, palette_colour(&tints->palette, name)) ||
            !vec_push(&tints->by_name, (struct hashed_kind){(int64_t)palette_key(name), kind}))
            return false;
    }
    return sort_pairs(tints->by_name.at, tints->by_name.count);
}

void tints_free(struct tints *tints) {
    vec_free(&tints->colours);
    vec_free(&tints->by_name);
}

uint32_t tints_kind_named(const struct tints *tints, const char *name) {
    int64_t key = (int64_t)palette_key(name);
    size_t index = FIRST_WHERE(i, 0, tints->by_name.count, tints->by_name.at[i].hash >= key);
    return index < tints->by_name.count && tints->by_name.at[index].hash == key
               ? (uint32_t)tints->by_name.at[index].kind
               : NO_ID;
}
