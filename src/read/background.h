/* background.h - a load on a background thread, for the window. The window never waits for it. */
#ifndef LANEVIEW_READ_BACKGROUND_H
#define LANEVIEW_READ_BACKGROUND_H

#include "read/load.h"

struct background_load;

struct load_news {
    struct recording recording; /* a newer snapshot, for the caller to release; or empty */
    int64_t done_bytes, total_bytes;
    bool grown;     /* a followed trace has the lanes and kinds of the last one taken, under the same numbers */
    size_t reading; /* a followed input is read again whenever it has changed; this counts from 0 */
    bool followed;  /* which a pipe cannot be */
    bool ended;     /* the recording is whole, or empty with an error; told once for each reading */
    struct error error;
};

struct load_finisher {
    void (*finish)(struct recording *recording, const void *context); /* may change it before it is shared */
    const void *context;
};

/* It copies the paths. It takes over `earlier`, a cancelled load or NULL, and begins once that has ended. NULL
 * when out of memory or threads, and `earlier` is then still the caller's. */
struct background_load *background_load_start(const struct load_options *options, struct load_finisher finisher,
                                              struct waker waker, struct background_load *earlier);

/* False if it has found that it reads a pipe. It may be NULL, as for the last three. */
bool background_load_is_repeatable(const struct background_load *background);

/* False if nothing has happened since the last call. */
bool background_load_poll(struct background_load *background, struct load_news *news);

/* Does not wait: a load that is stuck on a disk may take any time to notice. `earlier`, which is cancelled too
 * or NULL, ends with it from now on. Returns the two as one. */
struct background_load *background_load_cancel(struct background_load *background,
                                               struct background_load *earlier);
/* Of a cancelled load: whether it has ended within that time. */
bool background_load_await(struct background_load *background, int wait_ms);
/* Cancels it, and waits for that. */
void background_load_free(struct background_load *background);

#endif
