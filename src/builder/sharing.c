#include "builder/sharing.h"

#include "base/sort.h"
#include "model/share.h"

unsigned share_members(const struct builder *builder) {
    return builder->share ? builder->share->crew->size : 1;
}

unsigned share_member(const struct builder *builder) {
    return builder->share ? builder->share->crew->member : 0;
}

struct turn share_turn_end(const struct builder *builder, const struct trace *trace, size_t index) {
    if (index + 1 < builder->turns.count) return builder->turns.at[index + 1];
    return (struct turn){0,
                         trace->kinds.count,
                         trace->groups.count,
                         trace->lanes.count,
                         trace->about.warnings.count,
                         trace->about.notes.count};
}

/* A turn in which nothing was made is forgotten. */
void share_turn(struct builder *builder, int stage, int64_t index) {
    if (!builder->share) return;
    struct turn turn = share_turn_end(builder, builder->trace, builder->turns.count);
    turn.ordinal = share_ordinal(builder);
    if (builder->turns.count && !memcmp(&turn, &vec_last(&builder->turns), sizeof turn)) builder->turns.count--;
    turn.ordinal = (int64_t)stage << 48 | index;
    builder_check(builder, vec_push(&builder->turns, turn));
}

int64_t share_ordinal(const struct builder *builder) {
    return builder->turns.count ? vec_last(&builder->turns).ordinal : 0;
}

bool share_check(struct builder *builder, bool succeeded) {
    const struct crew *crew = builder->share->crew;
    if (!succeeded && crew->culprit != crew->member) builder_stop(builder, "another process has failed");
    return builder_check(builder, succeeded);
}

struct crew *share_crew(struct builder *builder) {
    return builder->share && (!builder->stopped || crew_agree(builder->share->crew, false))
               ? builder->share->crew
               : NULL;
}

/* Every member's value; or its own alone. */
static const int64_t *poll_values(struct builder *builder, const int64_t *value, size_t *count) {
    struct crew *crew = share_crew(builder);
    const int64_t *values = crew ? crew_poll(crew, *value) : NULL;
    *count = crew && share_check(builder, values) ? crew->size : 1;
    return values ? values : value;
}

static int64_t sum_of_first(struct builder *builder, int64_t value, size_t members) {
    size_t count;
    const int64_t *values = poll_values(builder, &value, &count);
    int64_t sum = 0;
    for (size_t i = 0; i < min_size(count, members); i++)
        sum = sum64(sum, values[i]);
    return sum;
}

int64_t share_sum(struct builder *builder, int64_t value) {
    return sum_of_first(builder, value, SIZE_MAX);
}

int64_t share_sum_before(struct builder *builder, int64_t value) {
    return sum_of_first(builder, value, share_member(builder));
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
    int64_vec all = {0};
    if (!builder->share) return;
    builder_check(builder, vec_append(&all, values, count));
    SHARE_WITH_ALL(builder, &all);
    for (size_t i = 0; i < all.count; i++)
        values[i % count] = sum64(i < count ? 0 : values[i % count], all.at[i]);
    vec_free(&all);
}

void share_insist(struct builder *builder, int64_t value) {
    if (share_most(builder, value) != value)
        builder_stop(
            builder,
            "the processes do not all see the same input; it must lie on a shared file system, and not change");
}

void share_items(struct builder *builder, void *address_of_items, size_t *count, size_t *capacity, size_t size,
                 bool all) {
    struct crew *crew = share_crew(builder);
    if (!crew) return;
    char *own;
    size_t bytes;
    memcpy((void *)&own, address_of_items, sizeof own);
    void *items =
        (all ? crew_send_to_all : crew_send_to_first)(crew, (struct slice){own, *count * size}, &bytes);
    if (!share_check(builder, items)) return;
    free(own);
    memcpy(address_of_items, (const void *)&items, sizeof items);
    *count = *capacity = bytes / size;
}

void mail_add(struct mail *mail, unsigned member, const void *item, size_t size) {
    builder_check(mail->builder, vec_extend(&mail->boxes, (size_t)member + 1) &&
                                     vec_append(&mail->boxes.at[member], (const char *)item, size));
}

void *mail_deliver(struct mail *mail, size_t size, size_t *count) {
    struct crew *crew = share_crew(mail->builder);
    for (size_t i = 0; crew && i < crew->size; i++)
        crew->parcels[i] = i < mail->boxes.count ? (struct slice){mail->boxes.at[i].at, mail->boxes.at[i].count}
                                                 : (struct slice){0};
    *count = 0;
    void *items = crew ? crew_exchange(crew, count) : NULL;
    if (crew) share_check(mail->builder, items);
    *count /= size;
    vec_each (box, &mail->boxes)
        vec_free(box);
    vec_free(&mail->boxes);
    return items;
}

/* The groups and lanes of one turn, as their ids on the member that made them. */
struct making {
    int64_t ordinal, member;
    size_t first_group, end_group, first_lane, end_lane;
};

static void number_in_order(struct builder *builder, const struct making *all, const keyed_vec *order) {
    struct share *share = builder->share;
    size_t groups = builder->common_groups, lanes = 0;
    for (uint32_t id = 0; id < groups; id++)
        share->groups.at[id] = id;
    vec_each (entry, order) {
        const struct making *making = &all[entry->value];
        for (size_t id = making->first_group; making->member == share->crew->member && id < making->end_group;
             id++)
            share->groups.at[id] = (uint32_t)(groups + id - making->first_group);
        for (size_t id = making->first_lane; making->member == share->crew->member && id < making->end_lane;
             id++)
            share->lanes.at[id] = (uint32_t)(lanes + id - making->first_lane);
        groups += making->end_group - making->first_group;
        lanes += making->end_lane - making->first_lane;
    }
}

void share_number_lanes(struct builder *builder) {
    if (!builder->share || builder->numbered) return;
    VEC(struct making) all = {0};
    keyed_vec order = {0};
    for (size_t i = 0; i < builder->turns.count; i++) {
        struct turn turn = builder->turns.at[i], end = share_turn_end(builder, builder->trace, i);
        struct making making = {turn.ordinal,
                                share_member(builder),
                                max_size(turn.groups, builder->common_groups),
                                max_size(end.groups, builder->common_groups),
                                turn.lanes,
                                end.lanes};
        if (making.end_group > making.first_group || making.end_lane > making.first_lane)
            builder_check(builder, vec_push(&all, making));
    }
    SHARE_WITH_ALL(builder, &all);
    for (size_t i = 0; i < all.count; i++)
        builder_check(builder, vec_push(&order, (struct keyed){all.at[i].ordinal, i}));
    builder->numbered =
        builder_check(builder, sort_keyed(order.at, order.count) &&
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
