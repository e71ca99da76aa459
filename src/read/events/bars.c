#include "read/events/bars.h"

#include "read/events/frames.h"

enum edge_of_stretch { STRETCH_START, STRETCH_END };

static void close_frames(struct event_thread *thread, size_t kept) {
    while (thread->open_kinds.count > kept)
        pairer_end(&thread->pairer, thread->drawn_ns, thread->open_kinds.at[--thread->open_kinds.count]);
}

static void open_frames(struct event_timeline *timeline, struct event_thread *thread, uint32_t frame) {
    id_vec *path = &timeline->path, *open = &thread->open_kinds;
    if (frame == thread->open_frame) return;
    thread->open_frame = frame;
    size_t depth = frame == NO_ID ? 0 : timeline->depths.at[frame], kept = 0;
    if (!builder_check(timeline->builder, vec_reserve(path, depth) && vec_reserve(open, depth))) return;
    for (size_t i = depth; i-- > 0; frame = timeline->frames.at[frame].caller)
        path->at[i] = timeline->frames.at[frame].kind;
    while (kept < min_size(depth, open->count) && open->at[kept] == path->at[kept])
        kept++;
    close_frames(thread, kept);
    for (; kept < depth; kept++)
        pairer_begin(&thread->pairer, thread->drawn_ns, open->at[open->count++] = path->at[kept], 0);
}

void bars_show(struct event_timeline *timeline, struct event_thread *thread, uint32_t frame, int64_t until_ns) {
    if (until_ns <= thread->drawn_ns && frame != NO_ID) return;
    open_frames(timeline, thread, frame);
    thread->drawn_ns = max64(until_ns, thread->drawn_ns);
}

static uint32_t line_of_call(const struct event_timeline *timeline, uint32_t frame) {
    while (frame != NO_ID &&
           !is_own_function(kind_meaning(timeline->builder->trace, timeline->frames.at[frame].kind)))
        frame = timeline->frames.at[frame].caller;
    return frame == NO_ID ? 0 : timeline->frames.at[frame].line;
}

void bars_show_wait(struct event_timeline *timeline, struct event_thread *thread, uint32_t frame,
                    int64_t until_ns, uint32_t object) {
    if (frame == NO_ID || until_ns <= thread->drawn_ns) return;
    struct stack_frame call = timeline->frames.at[frame];
    bool recorded = thread->call.sort; /* else the lines are those of samples nearby */
    open_frames(timeline, thread, call.caller);
    pairer_begin(&thread->pairer, thread->drawn_ns, call.kind, object);
    struct pairer_span *span = pairer_find(&thread->pairer, call.kind);
    if (span && recorded) span->line = line_of_call(timeline, call.caller);
    pairer_end(&thread->pairer, thread->drawn_ns = until_ns, call.kind);
    thread->last_wait = frame;
    thread->has_released = false;
}

/* Stretches are of one sort if they follow the same wait, or the release of a lock after it; or, before any,
 * are in the same outermost function.
 */
static struct spare_time *spare_time_of(struct event_timeline *timeline, const struct event_thread *thread,
                                        enum edge_of_stretch edge, uint32_t frame) {
    uint32_t outermost = NO_ID;
    for (; thread->last_wait == NO_ID && frame != NO_ID; frame = timeline->frames.at[frame].caller)
        outermost = timeline->frames.at[frame].kind;
    uint32_t key[] = {thread->process, thread->last_wait, outermost, edge, thread->has_released};
    struct spare_time *spare = dict_value(&timeline->spare_ids, &timeline->spares, key, sizeof key);
    builder_check(timeline->builder, spare);
    return spare;
}

static void keep_spare(struct event_timeline *timeline, const struct event_thread *thread,
                       enum edge_of_stretch edge, struct spare cut) {
    struct spare_time *spare = spare_time_of(timeline, thread, edge, cut.frame);
    if (!spare) return;
    if (spare->count == COUNT_OF(spare->at)) spare->first++, spare->count--;
    spare->at[(spare->first + spare->count++) % COUNT_OF(spare->at)] = cut;
}

/* When none is left, the last that was spare goes on. `otherwise` is for a sort of stretch that has had no
 * sample yet. */
static void fill(struct event_timeline *timeline, struct event_thread *thread, enum edge_of_stretch edge,
                 int64_t until_ns, uint32_t otherwise) {
    struct spare_time *spare = spare_time_of(timeline, thread, edge, otherwise);
    while (spare && spare->count && thread->drawn_ns < until_ns) {
        struct spare *oldest = &spare->at[spare->first % COUNT_OF(spare->at)];
        int64_t taken_ns = spare->count == 1 ? until_ns - thread->drawn_ns
                                             : clamp64(oldest->ns, 0, until_ns - thread->drawn_ns);
        bars_show(timeline, thread, oldest->frame, thread->drawn_ns + taken_ns);
        if ((oldest->ns -= taken_ns) <= 0 && spare->count > 1) spare->first++, spare->count--;
    }
    if (thread->drawn_ns < until_ns) bars_show(timeline, thread, otherwise, until_ns);
}

/* Where neither switches nor clocks were recorded, a thread is known to have run only around its samples. */
static bool has_only_samples(const struct event_timeline *timeline) {
    return !(timeline->has & (HOST_HAS_SWITCHES | HOST_HAS_LIBRARY));
}

static void finish_held(struct event_timeline *timeline, struct event_thread *thread, int64_t until_ns) {
    struct sample held = thread->held;
    int64_t own_end_ns = held.time_ns + held.weight_ns / 2;
    bars_show(timeline, thread, held.stack, min64(own_end_ns, until_ns));
    thread->held.stack = NO_ID;
    if (has_only_samples(timeline))
        bars_show(timeline, thread, NO_ID, until_ns);
    else if (own_end_ns > until_ns)
        keep_spare(timeline, thread, STRETCH_END, (struct spare){held.stack, own_end_ns - until_ns});
    else
        fill(timeline, thread, STRETCH_END, min64(until_ns, own_end_ns + held.weight_ns / 2), held.stack);
    bars_show(timeline, thread, has_only_samples(timeline) ? NO_ID : thread->open_frame, until_ns);
}

void bars_add_sample(struct event_timeline *timeline, struct event_thread *thread, struct sample sample) {
    const struct sample *held = &thread->held;
    int64_t own_start_ns = sample.time_ns - sample.weight_ns / 2;
    if (has_only_samples(timeline) && held->stack != NO_ID &&
        sample.time_ns - held->time_ns > sample.weight_ns * 3 / 2)
        finish_held(timeline, thread, own_start_ns);
    if (held->stack != NO_ID)
        bars_show(timeline, thread, held->stack, held->time_ns + (sample.time_ns - held->time_ns) / 2);
    else if (has_only_samples(timeline))
        bars_show(timeline, thread, NO_ID, own_start_ns);
    else if (own_start_ns < thread->drawn_ns)
        keep_spare(timeline, thread, STRETCH_START,
                   (struct spare){sample.stack, thread->drawn_ns - own_start_ns});
    else
        fill(timeline, thread, STRETCH_START, min64(own_start_ns, thread->drawn_ns + sample.weight_ns / 2),
             sample.stack);
    thread->held = sample;
}

void bars_finish_work(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns,
                      uint32_t frame) {
    if (thread->held.stack != NO_ID) {
        finish_held(timeline, thread, time_ns);
    } else if (has_only_samples(timeline)) {
        bars_show(timeline, thread, NO_ID, time_ns);
    } else if (time_ns > thread->drawn_ns) {
        uint32_t around = frame_in_common(timeline, thread->last_wait, frame),
                 unknown = frame_named(timeline, around, "(between samples)", PART_WRAPPER);
        fill(timeline, thread, STRETCH_START, thread->drawn_ns + (time_ns - thread->drawn_ns) / 2, unknown);
        fill(timeline, thread, STRETCH_END, time_ns, unknown);
    }
}
