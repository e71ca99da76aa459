/* matcher.h - pairs items of two sides that share a key, in order: the n-th with the n-th. Items are
 * numbered from 0 as they are added; the caller keeps what they stand for. Zero it to begin. */
#ifndef LANEVIEW_BUILDER_MATCHER_H
#define LANEVIEW_BUILDER_MATCHER_H

#include "base/dict.h"

enum side { SIDE_SEND, SIDE_RECEIVE };

/* The items of one key. Channels are in order of first appearance. */
struct channel {
    uint32_t first[2], last[2], count[2];
};

struct matcher {
    struct dict keys;
    VEC(struct channel) channels;
    id_vec next;    /* for each item, the next of its side and key, or NO_ID */
    id_vec partner; /* after matcher_pair, for each item; NO_ID if it has none */
};

/* A NULL key adds an item that takes no part, to keep the numbers in step. False when out of memory. */
bool matcher_add(struct matcher *matcher, const void *key, size_t size, enum side side);
bool matcher_pair(struct matcher *matcher);
void matcher_free(struct matcher *matcher);

#endif
