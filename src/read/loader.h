/* loader.h - a load on a background thread, for the window. The window never waits for it. */
#ifndef LANEVIEW_READ_LOADER_H
#define LANEVIEW_READ_LOADER_H

#include "read/load.h"

struct loader;

struct loader_news {
    struct trace *trace; /* a newer snapshot, for the caller to release; or NULL */
    int64_t done_bytes, total_bytes;
    bool ended; /* `trace` is the whole trace, or NULL with an error; told once */
    struct error error;
};

/* `finish` may change the whole trace before it is shared. NULL when out of memory or threads. */
struct loader *loader_start(const struct load_options *options,
                            void (*finish)(struct trace *trace, const void *context), const void *context,
                            struct waker waker);

/* False if nothing has happened since the last call. */
bool loader_poll(struct loader *loader, struct loader_news *news);

/* Cancels the load if it is still going. */
void loader_free(struct loader *loader);

#endif
