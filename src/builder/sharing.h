/* sharing.h - for a reader whose input may be shared among the loaders. Each reads its files or
 * locations into a builder of its own. A builder that is alone takes the same calls, and they cost nothing.
 *
 * All loaders must make the calls that involve the others in the same order. One whose builder has stopped may
 * leave any out: its next ends the load for all, and leaves what it was given as it was. Facts, tallies and the
 * trace's plain fields are taken from the first loader; a warning or note that several give is kept once. */
#ifndef LANEVIEW_BUILDER_SHARING_H
#define LANEVIEW_BUILDER_SHARING_H

#include "base/communicator.h"
#include "builder/builder.h"

unsigned share_loader_count(const struct builder *builder);
unsigned share_loader(const struct builder *builder);
/* Loaders take neighbouring inputs, and about the same weight each. This is the one for an input of that
 * weight, given the weights before it and of all. */
static inline unsigned share_loader_by_weight(const struct builder *builder, int64_t weight, int64_t before,
                                              int64_t total) {
    return (unsigned)((int128)(before + weight / 2) * share_loader_count(builder) / max64(total, 1));
}

/* Kinds, groups, lanes and warnings that are made from now on stand in the whole where one reader of all the
 * input would have made them: by stage, then by index, then by loader. Stage 0 is before reading. */
void share_position(struct builder *builder, int stage, int64_t index);
enum { LAST_STAGE = 100 };
/* A number that puts the present position in that order. */
int64_t share_ordinal(const struct builder *builder);

/* These involve the others. */

int64_t share_sum(struct builder *builder, int64_t value);
/* Of the loaders before this one. */
int64_t share_sum_before(struct builder *builder, int64_t value);
int64_t share_most(struct builder *builder, int64_t value);
/* The first loader's that is not negative, or -1. */
int64_t share_first(struct builder *builder, int64_t value);
static inline bool share_any(struct builder *builder, bool value) {
    return share_sum(builder, value);
}
/* Makes each the sum of all loaders'. */
void share_sums(struct builder *builder, int64_t *values, size_t count);
/* Stops the load unless all have found the same in an input. */
void share_insist(struct builder *builder, int64_t value);

/* Makes the vec that of all loaders' items, in their order: on each, or on the first alone. */
#define SHARE_WITH_ALL(builder, vec) SHARE_ITEMS(builder, vec, true)
#define SHARE_WITH_FIRST(builder, vec) SHARE_ITEMS(builder, vec, false)
#define SHARE_ITEMS(builder, vec, all)                                                                         \
    share_items(builder, &(vec)->at, &(vec)->count, &(vec)->capacity, VEC_ITEM_SIZE(vec), all)
void share_items(struct builder *builder, void *address_of_items, size_t *count, size_t *capacity, size_t size,
                 bool all);

/* As exchange_run. */
void *share_exchange(struct builder *builder, struct exchange *exchange, size_t size, size_t *count);

/* Involves the others. No lane or group may be made afterwards. The next two then give ids that mean the same
 * to all loaders, and that messages and collectives may have. */
void share_number_lanes(struct builder *builder);
uint32_t shared_lane(const struct builder *builder, uint32_t lane);
uint32_t shared_group(const struct builder *builder, uint32_t group);

/* For builder/ itself. */

/* The communicator, unless the builder is alone or the load has ended. */
struct communicator *share_communicator(struct builder *builder);
/* Stops the builder unless a call of the communicator's has succeeded, and returns that. */
bool share_check(struct builder *builder, bool succeeded);
/* The counts at the end of a position. */
struct position share_position_end(const struct builder *builder, const struct trace *trace, size_t index);

#endif
