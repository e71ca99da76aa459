#include "read/background.h"

#include <unistd.h>

#include "base/recovery.h"
#include "base/text.h"
#include "model/facts/edges.h"
#include "read/checkpoint.h"
#include "read/watch.h"
#include "store/mapping.h"

struct background_load {
    struct load_options options;
    struct dict path_texts;
    text_vec paths;
    struct load_finisher finisher;
    struct background_load *predecessor; /* its thread's to free */
    struct background_load *companion;   /* was cancelled with it */
    atomic_bool reads_pipe;
    struct waker waker;
    struct job job;
    size_t reading;
    struct trace *last;   /* of a followed input: the one that was last handed over */
    pthread_mutex_t lock; /* guards the rest, and is held for a few assignments only */
    struct load_news news;
    bool fresh;
};

static void note_progress(void *context, int64_t done_bytes, int64_t total_bytes) {
    struct background_load *background = context;
    pthread_mutex_lock(&background->lock);
    /* Snapshots wake the window anyway; progress alone does so only now and then. */
    int64_t stride_bytes = max64(total_bytes / 50, 8 << 20);
    bool notable =
        !background->reading && done_bytes / stride_bytes != background->news.done_bytes / stride_bytes;
    background->news.done_bytes = done_bytes;
    background->news.total_bytes = total_bytes;
    background->fresh |= notable;
    pthread_mutex_unlock(&background->lock);
    if (notable) background->waker.wake(background->waker.context);
}

/* Whether every lane and kind still has its number, so that what is hidden or chosen can stay. */
static bool grows_from(const struct trace *trace, const struct trace *earlier) {
    bool same = trace && earlier && trace->step == earlier->step &&
                message_count(trace) >= message_count(earlier) && trace->lanes.count >= earlier->lanes.count &&
                trace->kinds.count >= earlier->kinds.count && trace->groups.count >= earlier->groups.count;
    for (size_t i = 0; same && i < earlier->lanes.count; i++) {
        const struct lane *lane = &trace->lanes.at[i], *was = &earlier->lanes.at[i];
        same = lane->count >= was->count && lane->row_count >= was->row_count && lane->group == was->group &&
               lane->schema == was->schema && !strcmp(lane->name, was->name);
    }
    for (size_t i = 0; same && i < earlier->kinds.count; i++)
        same = !strcmp(trace->kinds.at[i].name, earlier->kinds.at[i].name);
    return same;
}

static void hand_over(struct background_load *background, struct recording recording,
                      const struct error *ending) {
    bool grown = grows_from(recording.trace, background->last);
    if (recording.trace && background->options.following) {
        trace_release(background->last);
        background->last = trace_retain(recording.trace);
    }
    pthread_mutex_lock(&background->lock);
    struct recording unseen = background->news.recording;
    background->news.grown = grown && (!unseen.trace || background->news.grown);
    background->news.recording = recording;
    background->news.ended = ending;
    background->news.reading = background->reading;
    background->news.followed = background->options.following;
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

static void read_unguarded(void *context) {
    struct background_load *background = context;
    struct load_observer observer = {&background->job.cancel, note_progress, note_snapshot, background,
                                     forewarn};
    struct error error = {{0}};
    struct recording recording;
    if (load_recording(&background->options, &observer, &recording, &error) && background->finisher.finish)
        background->finisher.finish(&recording, background->finisher.context);
    hand_over(background, recording, &error);
}

static void read_once(struct background_load *background) {
    if (recovery_try(read_unguarded, background)) return;
    struct error error = mapping_last_fault();
    hand_over(background, (struct recording){0}, &error);
}

bool background_load_is_repeatable(const struct background_load *background) {
    return !background || !background->reads_pipe;
}

/* Looking at a large folder takes at most a fifth of the time. In between, what has been read is compared with
 * the file. */
static void await_change(const struct background_load *background, uint64_t *signature) {
    enum { NAP_US = 10000, PAUSE_NS = 60000000 };
    for (int64_t next_ns = monotonic_ns() + PAUSE_NS; !cancelled(&background->job.cancel); usleep(NAP_US)) {
        if (!checkpoint_verify_more(background->options.checkpoint)) return;
        int64_t now_ns = monotonic_ns();
        if (now_ns < next_ns) continue;
        uint64_t before = *signature;
        if ((*signature = watch_signature(background->options.paths, background->options.path_count)) != before)
            return;
        next_ns = now_ns + max64(PAUSE_NS, 5 * (monotonic_ns() - now_ns));
    }
}

static void run(void *context) {
    struct background_load *background = context;
    struct load_options *options = &background->options;
    background->reads_pipe = !watch_is_possible(options->paths, options->path_count);
    background_load_free(background->predecessor);
    options->following &= !background->reads_pipe;
    options->checkpoint = options->following ? checkpoint_create() : NULL;
    uint64_t signature = options->following ? watch_signature(options->paths, options->path_count) : 0;
    for (read_once(background); options->following; read_once(background)) {
        await_change(background, &signature);
        if (cancelled(&background->job.cancel)) break;
        background->reading++;
        options->shown_before = true;
    }
    checkpoint_free(options->checkpoint);
    trace_release(background->last);
}

static void free_own(struct background_load *background) {
    dict_free(&background->path_texts);
    vec_free(&background->paths);
    free(background);
}

struct background_load *background_load_start(const struct load_options *options, struct load_finisher finisher,
                                              struct waker waker, struct background_load *earlier) {
    struct background_load *background = malloc(sizeof *background);
    if (!background) return NULL;
    *background = (struct background_load){.options = *options,
                                           .finisher = finisher,
                                           .predecessor = earlier,
                                           .waker = waker,
                                           .lock = PTHREAD_MUTEX_INITIALIZER};
    bool copied = true;
    for (size_t i = 0; copied && i < options->path_count; i++) {
        const char *path = dict_keep(&background->path_texts, options->paths[i]);
        copied = path && vec_push(&background->paths, path);
    }
    background->options.paths = background->paths.at;
    if (copied && job_start(&background->job, run, background, (struct waker){0})) return background;
    free_own(background);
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

struct background_load *background_load_cancel(struct background_load *background,
                                               struct background_load *earlier) {
    if (!background) return earlier;
    background->job.cancel = true;
    background->companion = earlier;
    return background;
}

bool background_load_await(struct background_load *background, int wait_ms) {
    return !background || ((!background->job.started || job_collect(&background->job, wait_ms)) &&
                           background_load_await(background->companion, wait_ms));
}

void background_load_free(struct background_load *background) {
    if (!background) return;
    job_stop(&background->job);
    background_load_free(background->companion);
    recording_release(&background->news.recording);
    free_own(background);
}
