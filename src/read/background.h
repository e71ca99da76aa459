/* background.h - a load on a background thread, for the window. The window never waits for it. */
#ifndef LANEVIEW_READ_BACKGROUND_H
#define LANEVIEW_READ_BACKGROUND_H

#include "read/load.h"

struct background_load;

struct load_news {
    struct recording recording; /* a newer snapshot, for the caller to release; or empty */
    int64_t done_bytes, total_bytes;
    size_t reading; /* a followed input is read again whenever it has changed; this counts from 0 */
    bool ended;     /* the recording is whole, or empty with an error; told once for each reading */
    struct error error;
};

/* `finish` may change the whole recording before it is shared. NULL when out of memory or threads. */
struct background_load *background_load_start(const struct load_options *options,
                                              void (*finish)(struct recording *recording, const void *context),
                                              const void *context, struct waker waker);

/* False for a pipe. */
bool background_can_read_again(const struct load_options *options);

/* False if nothing has happened since the last call. */
bool background_load_poll(struct background_load *background, struct load_news *news);

/* Cancels the load if it is still going. */
void background_load_free(struct background_load *background);

#endif
