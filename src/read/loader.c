#include "read/loader.h"

struct loader {
    struct load_options options;
    void (*finish)(struct trace *trace, const void *context);
    const void *finish_context;
    struct waker waker;
    struct job job;
    pthread_mutex_t lock; /* guards the rest, and is held for a few assignments only */
    struct loader_news news;
    bool fresh;
};

static void note_progress(void *context, int64_t done_bytes, int64_t total_bytes) {
    struct loader *loader = context;
    pthread_mutex_lock(&loader->lock);
    /* Snapshots wake the window anyway; progress alone does so only now and then. */
    int64_t stride_bytes = max64(total_bytes / 50, 8 << 20);
    bool notable = done_bytes / stride_bytes != loader->news.done_bytes / stride_bytes;
    loader->news.done_bytes = done_bytes;
    loader->news.total_bytes = total_bytes;
    loader->fresh |= notable;
    pthread_mutex_unlock(&loader->lock);
    if (notable) loader->waker.wake(loader->waker.context);
}

static void hand_over(struct loader *loader, struct trace *trace, const struct error *ending) {
    pthread_mutex_lock(&loader->lock);
    struct trace *unseen = loader->news.trace;
    loader->news.trace = trace;
    loader->news.ended = ending;
    if (ending) loader->news.error = *ending;
    loader->fresh = true;
    pthread_mutex_unlock(&loader->lock);
    trace_release(unseen);
    loader->waker.wake(loader->waker.context);
}

static void note_snapshot(void *context, struct trace *trace) {
    hand_over(context, trace, NULL);
}

static void run(void *context) {
    struct loader *loader = context;
    struct load_observer observer = {&loader->job.cancel, note_progress, note_snapshot, loader};
    struct error error = {{0}};
    struct trace *trace = load_trace(&loader->options, &observer, &error);
    if (trace && loader->finish) loader->finish(trace, loader->finish_context);
    hand_over(loader, trace, &error);
}

struct loader *loader_start(const struct load_options *options, void (*finish)(struct trace *, const void *),
                            const void *context, struct waker waker) {
    struct loader *loader = malloc(sizeof *loader);
    if (!loader) return NULL;
    *loader = (struct loader){*options, finish, context, waker, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (job_start(&loader->job, run, loader, (struct waker){0})) return loader;
    free(loader);
    return NULL;
}

bool loader_poll(struct loader *loader, struct loader_news *news) {
    pthread_mutex_lock(&loader->lock);
    bool fresh = loader->fresh;
    if (fresh) *news = loader->news;
    loader->news.trace = NULL;
    loader->fresh = false;
    pthread_mutex_unlock(&loader->lock);
    return fresh;
}

void loader_free(struct loader *loader) {
    if (!loader) return;
    job_stop(&loader->job);
    trace_release(loader->news.trace);
    free(loader);
}
