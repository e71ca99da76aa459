#include "read/background.h"
#include "base/text.h"

struct background_load {
    struct load_options options;
    void (*finish)(struct recording *recording, const void *context);
    const void *finish_context;
    struct waker waker;
    struct job job;
    pthread_mutex_t lock; /* guards the rest, and is held for a few assignments only */
    struct load_news news;
    bool fresh;
};

static void note_progress(void *context, int64_t done_bytes, int64_t total_bytes) {
    struct background_load *background = context;
    pthread_mutex_lock(&background->lock);
    /* Snapshots wake the window anyway; progress alone does so only now and then. */
    int64_t stride_bytes = max64(total_bytes / 50, 8 << 20);
    bool notable = done_bytes / stride_bytes != background->news.done_bytes / stride_bytes;
    background->news.done_bytes = done_bytes;
    background->news.total_bytes = total_bytes;
    background->fresh |= notable;
    pthread_mutex_unlock(&background->lock);
    if (notable) background->waker.wake(background->waker.context);
}

static void hand_over(struct background_load *background, struct recording recording,
                      const struct error *ending) {
    pthread_mutex_lock(&background->lock);
    struct recording unseen = background->news.recording;
    background->news.recording = recording;
    background->news.ended = ending;
    if (ending) background->news.error = *ending;
    background->fresh = true;
    pthread_mutex_unlock(&background->lock);
    recording_release(&unseen);
    background->waker.wake(background->waker.context);
}

static void note_snapshot(void *context, struct trace *trace) {
    hand_over(context, (struct recording){.trace = trace}, NULL);
}

static void forewarn(void *context, const char *warning) {
    (void)context;
    say("warning: %s", warning);
}

static void run(void *context) {
    struct background_load *background = context;
    struct load_observer observer = {&background->job.cancel, note_progress, note_snapshot, background,
                                     forewarn};
    struct error error = {{0}};
    struct recording recording;
    if (load_recording(&background->options, &observer, &recording, &error) && background->finish)
        background->finish(&recording, background->finish_context);
    hand_over(background, recording, &error);
}

struct background_load *background_load_start(const struct load_options *options,
                                              void (*finish)(struct recording *, const void *),
                                              const void *context, struct waker waker) {
    struct background_load *background = malloc(sizeof *background);
    if (!background) return NULL;
    *background = (struct background_load){.options = *options,
                                           .finish = finish,
                                           .finish_context = context,
                                           .waker = waker,
                                           .lock = PTHREAD_MUTEX_INITIALIZER};
    if (job_start(&background->job, run, background, (struct waker){0})) return background;
    free(background);
    return NULL;
}

bool background_load_poll(struct background_load *background, struct load_news *news) {
    pthread_mutex_lock(&background->lock);
    bool fresh = background->fresh;
    if (fresh) *news = background->news;
    background->news.recording = (struct recording){0};
    background->fresh = false;
    pthread_mutex_unlock(&background->lock);
    return fresh;
}

void background_load_free(struct background_load *background) {
    if (!background) return;
    job_stop(&background->job);
    recording_release(&background->news.recording);
    free(background);
}
