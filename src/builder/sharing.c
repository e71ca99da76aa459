#include "builder/sharing.h"

#include "base/sort.h"
#include "model/share.h"

struct ordered_index {
    int64_t ordinal;
    size_t index;
};

typedef VEC(struct ordered_index) ordered_index_vec;

unsigned share_loader_count(const struct builder *builder) {
    return builder->share ? builder->share->communicator->size : 1;
}

unsigned share_loader(const struct builder *builder) {
    return builder->share ? builder->share->communicator->loader : 0;
}

struct position share_position_end(const struct builder *builder, const struct trace *trace, size_t index) {
    if (index + 1 < builder->positions.count) return builder->positions.at[index + 1];
    return (struct position){0,
                             trace->kinds.count,
                             trace->groups.count,
                             trace->lanes.count,
                             trace->about.warnings.count,
                             trace->about.notes.count};
}

/* A turn in which nothing was made is forgotten. */
void share_position(struct builder *builder, int stage, int64_t index) {
    if (!builder->share) return;
    struct position position = share_position_end(builder, builder->trace, builder->positions.count);
    position.ordinal = share_ordinal(builder);
    if (builder->positions.count && !memcmp(&position, &vec_last(&builder->positions), sizeof position))
        builder->positions.count--;
    position.ordinal = (int64_t)stage << 48 | index;
    builder_check(builder, vec_push(&builder->positions, position));
}

int64_t share_ordinal(const struct builder *builder) {
    return builder->positions.count ? vec_last(&builder->positions).ordinal : 0;
}

bool share_check(struct builder *builder, bool succeeded) {
    const struct communicator *communicator = builder->share->communicator;
    if (!succeeded && communicator->first_failed != communicator->loader)
        builder_stop(builder, "another process has failed");
    return builder_check(builder, succeeded);
}

struct communicator *share_communicator(struct builder *builder) {
    return builder->share && (!builder->stopped || communicator_agree(builder->share->communicator, false))
               ? builder->share->communicator
               : NULL;
}

/* Every loader's value; or its own alone. */
static const int64_t *poll_values(struct builder *builder, const int64_t *value, size_t *count) {
    struct communicator *communicator = share_communicator(builder);
    const int64_t *values = communicator ? communicator_poll(communicator, *value) : NULL;
    *count = communicator && share_check(builder, values) ? communicator->size : 1;
    return values ? values : value;
}

static int64_t sum_of_first(struct builder *builder, int64_t value, size_t loaders) {
    size_t count;
    const int64_t *values = poll_values(builder, &value, &count);
    int64_t sum = 0;
    for (size_t i = 0; i < min_size(count, loaders); i++)
        sum = sum64(sum, values[i]);
    return sum;
}

int64_t share_sum(struct builder *builder, int64_t value) {
    return sum_of_first(builder, value, SIZE_MAX);
}

int64_t share_sum_before(struct builder *builder, int64_t value) {
    return sum_of_first(builder, value, share_loader(builder));
}

int64_t share_most(struct builder *builder, int64_t value) {
    size_t count;
    const int64_t *values = poll_values(builder, &value, &count);
    int64_t most = value;
    for (size_t i = 0; i < count; i++)
        most = max64(most, values[i]);
    return most;
}

int64_t share_first(struct builder *builder, int64_t value) {
    size_t count;
    const int64_t *values = poll_values(builder, &value, &count);
    for (size_t i = 0; i < count; i++)
        if (values[i] >= 0) return values[i];
    return -1;
}

void share_sums(struct builder *builder, int64_t *values, size_t count) {
    struct communicator *communicator = share_communicator(builder);
    if (communicator) share_check(builder, communicator_reduce(communicator, values, count, sum64));
}

void share_insist(struct builder *builder, int64_t value) {
    if (share_most(builder, value) != value)
        builder_stop(
            builder,
            "the processes do not all see the same input; it must lie on a shared file system, and not change");
}

void share_items(struct builder *builder, void *address_of_items, size_t *count, size_t *capacity, size_t size,
                 bool all) {
    struct communicator *communicator = share_communicator(builder);
    if (communicator)
        share_check(builder,
                    communicator_gather_items(communicator, address_of_items, count, capacity, size, all));
}

void *share_exchange(struct builder *builder, struct exchange *exchange, size_t size, size_t *count) {
    struct communicator *communicator = share_communicator(builder);
    void *items = exchange_run(exchange, communicator, size, count);
    if (communicator) share_check(builder, items);
    return items;
}

/* The groups and lanes of one position, as their ids on the loader that made them. */
struct making {
    int64_t ordinal, loader;
    size_t first_group, end_group, first_lane, end_lane;
};

static void number_in_order(struct builder *builder, const struct making *all, const ordered_index_vec *order) {
    struct share *share = builder->share;
    size_t groups = builder->common_groups, lanes = 0;
    for (uint32_t id = 0; id < groups; id++)
        share->groups.at[id] = id;
    vec_each (entry, order) {
        const struct making *making = &all[entry->index];
        for (size_t id = making->first_group;
             making->loader == share->communicator->loader && id < making->end_group; id++)
            share->groups.at[id] = (uint32_t)(groups + id - making->first_group);
        for (size_t id = making->first_lane;
             making->loader == share->communicator->loader && id < making->end_lane; id++)
            share->lanes.at[id] = (uint32_t)(lanes + id - making->first_lane);
        groups += making->end_group - making->first_group;
        lanes += making->end_lane - making->first_lane;
    }
}

void share_number_lanes(struct builder *builder) {
    if (!builder->share || builder->numbered) return;
    VEC(struct making) all = {0};
    ordered_index_vec order = {0};
    for (size_t i = 0; i < builder->positions.count; i++) {
        struct position position = builder->positions.at[i],
                        end = share_position_end(builder, builder->trace, i);
        struct making making = {position.ordinal,
                                share_loader(builder),
                                max_size(position.groups, builder->common_groups),
                                max_size(end.groups, builder->common_groups),
                                position.lanes,
                                end.lanes};
        if (making.end_group > making.first_group || making.end_lane > making.first_lane)
            builder_check(builder, vec_push(&all, making));
    }
    SHARE_WITH_ALL(builder, &all);
    for (size_t i = 0; i < all.count; i++)
        builder_check(builder, vec_push(&order, (struct ordered_index){all.at[i].ordinal, i}));
    builder->numbered =
        builder_check(builder, sort_pairs(order.at, order.count) &&
                                   vec_extend(&builder->share->lanes, builder->trace->lanes.count) &&
                                   vec_extend(&builder->share->groups, builder->trace->groups.count)) &&
        !builder->stopped;
    if (builder->numbered) number_in_order(builder, all.at, &order);
    vec_free(&all);
    vec_free(&order);
}

uint32_t shared_lane(const struct builder *builder, uint32_t lane) {
    return builder->numbered && lane != NO_ID ? builder->share->lanes.at[lane] | NUMBERED : lane;
}

uint32_t shared_group(const struct builder *builder, uint32_t group) {
    return builder->numbered && group != NO_ID ? builder->share->groups.at[group] | NUMBERED : group;
}
