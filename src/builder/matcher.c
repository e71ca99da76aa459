#include "builder/matcher.h"

bool matcher_add(struct matcher *matcher, const void *key, size_t size, enum side side) {
    uint32_t item = (uint32_t)matcher->next.count;
    if (item == NO_ID || !vec_push(&matcher->next, NO_ID)) return false;
    if (!key) return true;
    struct channel *channel = dict_value(&matcher->keys, &matcher->channels, key, size);
    if (!channel) return false;
    if (channel->count[side]++)
        matcher->next.at[channel->last[side]] = item;
    else
        channel->first[side] = item;
    channel->last[side] = item;
    return true;
}

bool matcher_pair(struct matcher *matcher) {
    if (!vec_extend(&matcher->partner, matcher->next.count)) return false;
    vec_each (partner, &matcher->partner)
        *partner = NO_ID;
    vec_each (channel, &matcher->channels) {
        uint32_t send = channel->first[SIDE_SEND], receive = channel->first[SIDE_RECEIVE];
        for (size_t left = min_size(channel->count[SIDE_SEND], channel->count[SIDE_RECEIVE]); left; left--) {
            matcher->partner.at[send] = receive;
            matcher->partner.at[receive] = send;
            send = matcher->next.at[send];
            receive = matcher->next.at[receive];
        }
    }
    return true;
}

void matcher_free(struct matcher *matcher) {
    dict_free(&matcher->keys);
    vec_free(&matcher->channels);
    vec_free(&matcher->next);
    vec_free(&matcher->partner);
}
