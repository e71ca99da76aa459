/* row.h - one row of a lane: intervals in time order that never overlap, and the index over them. A row never
 * changes, so any thread may read it. Times here are as the reader gave them. */
#ifndef LANEVIEW_STORE_ROW_H
#define LANEVIEW_STORE_ROW_H

#include "store/block.h"
#include "store/mapping.h"
#include "store/record_list.h"
#include "store/zone.h"

/* The intervals of a block that a filter has left. */
struct mask {
    uint64_t words[BLOCK_INTERVALS / 64];
};

static inline bool mask_has(const struct mask *mask, size_t index) {
    return mask->words[index / 64] >> index % 64 & 1;
}

/* What a row in a file needs to check its parts. */
struct row_file {
    const struct mapping *mapping;
    size_t fields;
    int64_t limits[MAX_FIELDS]; /* where one is not 0, the field's values must be below it, and not negative */
    struct mapped_part offsets; /* of its blocks */
    const struct zone *zones;   /* for each whole ZONE_BLOCKS; or NULL */
    struct mapped_part zones_part;
    _Atomic(enum part_state) *states;      /* for each block */
    _Atomic(const struct node *) *rebuilt; /* for each level: what stands in for it, if it is damaged */
    struct mapped_part levels[];
};

struct row {
    atomic_uint references;
    int64_t count; /* of intervals */
    size_t block_count;
    size_t spilled_count;   /* of the first blocks. To release those would only bring their pages back */
    struct block **blocks;  /* NULL in a file; see row_block */
    struct mask *masks;     /* for each block; NULL unless it is filtered. Its nodes are of what is left */
    struct row_file *file;  /* NULL unless it is in one */
    _Atomic(void *) *memos; /* see row_memo */
    /* Level 0 has each block's root; each further level summarises the one before; the last has one node. */
    size_t level_count;
    struct level {
        const struct node *nodes; /* see row_level */
        size_t count;
    } levels[];
};

/* A row of all that an indexed list holds, sharing its blocks; O(blocks). NULL when out of memory, as for the
 * next. */
struct row *row_create(const struct record_list *list);
/* Shares the blocks in which `choose` leaves anything; it is given the intervals that the row has, and clears
 * some. Blocks that begin after end_ns are left out. It may be spared blocks in which nothing meets the
 * criteria, if there are any. NULL also if it is false. */
struct row *row_filter(const struct row *row, const struct criteria *criteria, int64_t end_ns,
                       bool (*choose)(void *context, const struct block *block, struct mask *mask),
                       void *context);
/* Of that many blocks, for the caller to point its levels and its `file` at a mapping. */
struct row *row_allocate_mapped(size_t block_count);
struct row *row_retain(struct row *row);
void row_release(struct row *row);

/* A stretch is what a node of this level stands for. */
enum { STRETCH_LEVEL = 3, STRETCH_BLOCKS = FANOUT * FANOUT * FANOUT };

/* What has been worked out about a stretch that has all its blocks, or NULL. */
static inline const void *row_memo(const struct row *row, size_t stretch) {
    return row->memos[stretch];
}

/* Takes over the allocation, and returns it, or the one that another thread has left first. */
const void *row_keep_memo(const struct row *row, size_t stretch, void *memo);

bool row_root_is_sound(const struct row *row);
/* A damaged level is made anew from what lies below it. A damaged block is given as one without intervals. */
const struct node *row_check_level(const struct row *row, size_t level);
const struct block *row_check_block(const struct row *row, size_t index);

static inline const struct node *row_level(const struct row *row, size_t level) {
    return !row->file ||
                   atomic_load_explicit(&row->file->levels[level].state, memory_order_relaxed) == PART_SOUND
               ? row->levels[level].nodes
               : row_check_level(row, level);
}

static inline const struct block *row_block(const struct row *row, size_t index) {
    return row->file ? row_check_block(row, index) : row->blocks[index];
}

/* NULL if the row has all of that block. */
static inline const struct mask *row_mask(const struct row *row, size_t index) {
    return row->masks && row->levels[0].nodes[index].count != row->blocks[index]->count ? &row->masks[index]
                                                                                        : NULL;
}

/* The summary of all its intervals. Its span is NO_TIME if there are none. */
static inline struct node row_root(const struct row *row) {
    return row->count ? *row_level(row, row->level_count - 1) : (struct node){.span = NO_TIME};
}

/* A place in a row: at an interval, or past the last one. */
struct place {
    const struct row *row;
    size_t block, index;
    const struct block *at; /* NULL past the last */
};

/* At the first interval that the row has from there on. */
struct place row_place_from(const struct row *row, size_t block, size_t index);

/* The same, and quicker, where the index is that of an interval that the row has or that is lost. */
static inline struct place row_place(const struct row *row, size_t block, size_t index) {
    const struct block *at = block < row->block_count ? row_block(row, block) : NULL;
    return !at || at->count ? (struct place){row, block, index, at} : row_place_from(row, block, index);
}

/* The first interval that is not over by time_ns; one of no length at time_ns counts. O(log n). */
struct place row_seek(const struct row *row, int64_t time_ns);

enum { ZONE_LEVEL = 2, ZONE_BLOCKS = FANOUT * FANOUT };

/* Of one that has all its blocks. `numbers` may give each kind another id. */
struct zone row_zone(const struct row *row, size_t index, const uint32_t *numbers);
/* The first block from that one on that may meet the criteria, which may be NULL; or one that begins after
 * end_ns. */
size_t row_pass_over(const struct row *row, size_t block, const struct criteria *criteria, int64_t end_ns);
/* The first interval that meets them from the place on. It is looked for only in blocks that begin by end_ns.
 */
struct place row_find(struct place place, const struct criteria *criteria, int64_t end_ns);

/* The interval that holds time_ns, or else the nearest within reach_ns. O(log n). */
bool row_pick(const struct row *row, int64_t time_ns, int64_t reach_ns, struct place *found);

/* The exact time that intervals cover inside the window. O(log n). */
int64_t row_busy_ns(const struct row *row, struct span window);

static inline bool place_valid(const struct place *place) {
    return place->at;
}

static inline struct interval place_interval(const struct place *place) {
    return block_interval(place->at, place->index);
}

static inline void place_record(const struct place *place, int64_t *record) {
    block_record(place->at, place->index, record);
}

static inline void place_next(struct place *place) {
    if (++place->index >= place->at->count || place->row->masks)
        *place = row_place_from(place->row, place->block, place->index);
}

/* False, and no move, at the first interval. */
bool place_previous(struct place *place);

/* Reads the interval at the place if it belongs to a window that ends at end_ns, as one of no length right at
 * the end does. After row_seek, this and place_next visit all that overlap a window. */
static inline bool place_before(const struct place *place, int64_t end_ns, struct interval *interval) {
    if (!place_valid(place)) return false;
    *interval = place_interval(place);
    return interval->span.start_ns < end_ns || interval->span.end_ns == end_ns;
}

#endif
