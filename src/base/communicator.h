/* communicator.h - processes that load one input together, which are called loaders. Each must make the same
 * calls in the same order, until one of them quits; from then on every call fails at once, for all. */
#ifndef LANEVIEW_BASE_COMMUNICATOR_H
#define LANEVIEW_BASE_COMMUNICATOR_H

#include "base/slice.h"
#include "base/vec.h"

/* Whoever carries the bytes fills in the first five fields, and calls communicator_init. */
struct communicator {
    unsigned loader, size;
    /* Gives loader i the number out[i], and takes in[i] from it. */
    void (*swap_numbers)(struct communicator *communicator, const int64_t *out, int64_t *in);
    /* Likewise; what comes in has those sizes, and is put one after the other. */
    void (*swap_bytes)(struct communicator *communicator, const struct slice *out, char *in,
                       const int64_t *sizes);
    void *context;

    bool broken;
    unsigned first_failed; /* the first loader that quit, which is to say why */
    int64_t *out, *in;     /* a number for each loader, as are the next two */
    int64_t *sizes;        /* of what each has sent in the last exchange */
    struct slice *send_buffers;
};

/* False when out of memory. */
bool communicator_init(struct communicator *communicator);
void communicator_free(struct communicator *communicator);

static inline unsigned communicator_loader(const struct communicator *communicator) {
    return communicator ? communicator->loader : 0;
}

/* Every loader's number, which holds until the next call; or NULL. None may be INT64_MIN. */
const int64_t *communicator_poll(struct communicator *communicator, int64_t number);
/* Adds all loaders' numbers to `all`; `before` gets its value before this loader's is added. */
bool communicator_add_up(struct communicator *communicator, uint64_t number, uint64_t *before, uint64_t *all);
/* Whether all can go on. A loader that cannot quits with this, in place of whatever call the others make. */
bool communicator_agree(struct communicator *communicator, bool able);

/* These return all that has come, in the order of the loaders, for the caller to free; or NULL. */
void *communicator_send_to_all(struct communicator *communicator, struct slice bytes, size_t *size);
void *communicator_send_to_first(struct communicator *communicator, struct slice bytes, size_t *size);

/* The next two also take NULL, for a process that is alone, and then do nothing. */

/* Makes the vec that of all loaders' items, in their order: on each, or on the first alone. */
#define communicator_gather(communicator, vec)                                                                 \
    communicator_gather_items(communicator, &(vec)->at, &(vec)->count, &(vec)->capacity, VEC_ITEM_SIZE(vec),   \
                              true)
bool communicator_gather_items(struct communicator *communicator, void *address_of_items, size_t *count,
                               size_t *capacity, size_t size, bool on_all);
/* Combines each value with those of the other loaders, by sum64, min64 or max64. */
bool communicator_reduce(struct communicator *communicator, int64_t *values, size_t count,
                         int64_t (*combine)(int64_t, int64_t));

/* Items of one size, for any of the loaders. Zero it to begin. */
struct exchange {
    VEC(char_vec) boxes;
    bool failed;
};

void exchange_add(struct exchange *exchange, unsigned loader, const void *item, size_t size);
/* Returns what has come, by loader and then as it was added, for the caller to free; or NULL, with a count of
 * 0. The exchange is empty again either way. */
void *exchange_run(struct exchange *exchange, struct communicator *communicator, size_t size, size_t *count);

#endif
