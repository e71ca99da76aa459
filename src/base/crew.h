/* crew.h - processes that do one job together. Each must make the same calls in the same order, until one
 * of them quits; from then on every call fails at once, for all. */
#ifndef LANEVIEW_BASE_CREW_H
#define LANEVIEW_BASE_CREW_H

#include "base/slice.h"

/* Whoever carries the bytes fills in the first five fields, and calls crew_init. */
struct crew {
    unsigned member, size;
    /* Gives member i the number out[i], and takes in[i] from it. */
    void (*swap_numbers)(struct crew *crew, const int64_t *out, int64_t *in);
    /* Likewise; what comes in has those sizes, and is put one after the other. */
    void (*swap_bytes)(struct crew *crew, const struct slice *out, char *in, const int64_t *sizes);
    void *context;

    bool broken;
    unsigned culprit;  /* the first member that quit, which is to say why */
    int64_t *out, *in; /* a number for each member, as are the next two */
    int64_t *sizes;    /* of what each has sent in the last exchange */
    struct slice *parcels;
};

/* False when out of memory. */
bool crew_init(struct crew *crew);
void crew_free(struct crew *crew);

/* Every member's number, which holds until the next call; or NULL. None may be INT64_MIN. */
const int64_t *crew_poll(struct crew *crew, int64_t number);
/* Adds all members' numbers to `all`; `before` gets its value before this member's is added. */
bool crew_add_up(struct crew *crew, uint64_t number, uint64_t *before, uint64_t *all);
/* Whether all can go on. A member that cannot quits with this, in place of whatever call the others make. */
bool crew_agree(struct crew *crew, bool able);

/* These return all that has come, in the order of the members, for the caller to free; or NULL. The first sends
 * parcels[i] to member i. */
void *crew_exchange(struct crew *crew, size_t *size);
void *crew_send_to_all(struct crew *crew, struct slice bytes, size_t *size);
void *crew_send_to_first(struct crew *crew, struct slice bytes, size_t *size);

#endif
