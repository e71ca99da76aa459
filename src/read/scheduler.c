#include "read/scheduler.h"

#include "base/memory.h"

/* A worker fills the first of its own buffers that is free, which is likely to be in its cache. The others let
 * it go on while another worker is held up. */
enum { BUFFERS_A_WORKER = 4 };

struct buffer {
    struct input_part part;
    enum { BUFFER_FREE, BUFFER_BUSY, BUFFER_PARSED } state;
    struct buffer *next; /* in one of the queues */
};

struct open_input {
    size_t split, joined; /* parts */
    bool splitting, waits, ended;
    bool depends; /* on earlier inputs */
};

struct scheduler {
    struct load *load;
    const struct part_reader *reader;
    VEC(struct buffer) buffers;
    VEC(struct open_input) inputs; /* from `oldest` up to `opened`, modulo their count */

    pthread_mutex_t lock; /* guards the inputs, the buffers' states, and what follows */
    pthread_cond_t changed;
    size_t oldest, opened;
    struct buffer *to_join, *to_stack;
    struct buffer *to_parse; /* is left for a worker that was idle; or NULL */
    size_t splitter;         /* the worker that split it */
    size_t idle;             /* how many workers wait */
    bool joining, stopped;
};

static struct open_input *input_at(const struct scheduler *scheduler, size_t input) {
    return &scheduler->inputs.at[input % scheduler->inputs.count];
}

static void append(struct buffer **queue, struct buffer *buffer) {
    while (*queue)
        queue = &(*queue)->next;
    buffer->next = NULL;
    *queue = buffer;
}

static bool may_stack(const struct scheduler *scheduler, const struct buffer *buffer) {
    (void)scheduler;
    return batch_is_due(&buffer->part.batch);
}

static bool may_join(const struct scheduler *scheduler, const struct buffer *buffer) {
    const struct input_part *part = &buffer->part;
    return !scheduler->joining && buffer->state == BUFFER_PARSED &&
           part->number == input_at(scheduler, part->input)->joined &&
           (part->input == scheduler->oldest || part->independent);
}

/* Takes the first that is ready off the queue. NULL if there is none. */
static struct buffer *take(const struct scheduler *scheduler, struct buffer **queue,
                           bool (*is_ready)(const struct scheduler *, const struct buffer *)) {
    while (*queue && !is_ready(scheduler, *queue))
        queue = &(*queue)->next;
    struct buffer *buffer = *queue;
    if (buffer) *queue = buffer->next;
    return buffer;
}

/* A thread that has changed something wakes one other, which does the same if there is more to do. */
static void unlock(struct scheduler *scheduler) {
    pthread_cond_signal(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
}

/* This and the next four are entered and left with the scheduler's lock held. */
static void stack_part(struct scheduler *scheduler, struct buffer *buffer) {
    unlock(scheduler);
    bool done = batch_deliver(&buffer->part.batch, &scheduler->load->builder);
    if (done) memory_fault_ahead();
    pthread_mutex_lock(&scheduler->lock);
    if (done)
        buffer->state = BUFFER_FREE;
    else
        append(&scheduler->to_stack, buffer);
}

/* Joins the part; or without one, closes the oldest input. */
static void use_builder(struct scheduler *scheduler, struct input_part *part) {
    const struct part_reader *reader = scheduler->reader;
    struct load *load = scheduler->load;
    scheduler->joining = true;
    unlock(scheduler);
    pthread_mutex_lock(&load->lock);
    if (part) {
        batch_open(&part->batch, &load->builder);
        if (reader->join && builder_check(&load->builder, !part->batch.failed) && !load->builder.stopped)
            reader->join(reader->context, part);
        batch_enqueue(&part->batch, &load->builder);
    } else {
        if (reader->close) reader->close(reader->context, scheduler->oldest);
        if (reader->positions && scheduler->oldest + 1 < reader->input_count)
            share_position(&load->builder, reader->stage, reader->positions[scheduler->oldest + 1]);
    }
    bool stopped = load->builder.stopped || cancelled(load->observer->cancel);
    pthread_mutex_unlock(&load->lock);
    pthread_mutex_lock(&scheduler->lock);
    scheduler->joining = false;
    scheduler->stopped |= stopped;
    if (part)
        input_at(scheduler, part->input)->joined++;
    else
        scheduler->oldest++;
}

static void parse_part(struct scheduler *scheduler, struct buffer *buffer) {
    if (scheduler->reader->parse) {
        unlock(scheduler);
        scheduler->reader->parse(scheduler->reader->context, &buffer->part);
        pthread_mutex_lock(&scheduler->lock);
    }
    buffer->state = BUFFER_PARSED;
    input_at(scheduler, buffer->part.input)->depends |= !buffer->part.independent;
}

/* Where others wait for a decoder, one worker keeps to that: a decoder that
 * moves to another core has to fetch its whole window from there. */
static void read_part(struct scheduler *scheduler, struct buffer *buffer, size_t number, size_t worker) {
    const struct part_reader *reader = scheduler->reader;
    struct open_input *input = input_at(scheduler, number);
    struct input_part *part = &buffer->part;
    if (number == scheduler->opened) *input = (struct open_input){0}, scheduler->opened++;
    buffer->state = BUFFER_BUSY;
    input->splitting = true;
    part->input = number;
    part->number = input->split;
    part->follows_at_once = input->joined == input->split;
    part->independent = part->decoded = false;
    unlock(scheduler);
    enum split split = reader->split(reader->context, part);
    pthread_mutex_lock(&scheduler->lock);
    input->splitting = false;
    input->waits = split == SPLIT_WAIT;
    input->ended = split == SPLIT_END;
    if (split != SPLIT_PART) {
        buffer->state = BUFFER_FREE;
        return;
    }
    input->split++;
    append(&scheduler->to_join, buffer);
    if (part->decoded && reader->parse && scheduler->idle && !scheduler->to_parse)
        scheduler->to_parse = buffer, scheduler->splitter = worker;
    else
        parse_part(scheduler, buffer);
}

/* Reads a part of the first input that can give one. A worker keeps its last buffer for the oldest input, whose
 * parts never have to wait. False if there is nothing to read. */
static bool read_any(struct scheduler *scheduler, size_t worker) {
    struct buffer *chosen = NULL;
    size_t spare = 0,
           end = min_size(scheduler->oldest + scheduler->inputs.count, scheduler->reader->input_count);
    for (size_t i = min_size((worker + 1) * BUFFERS_A_WORKER, scheduler->buffers.count);
         i-- > worker * BUFFERS_A_WORKER;)
        if (scheduler->buffers.at[i].state == BUFFER_FREE) chosen = &scheduler->buffers.at[i], spare++;
    for (size_t number = scheduler->oldest; number < end && spare > (number > scheduler->oldest); number++) {
        const struct open_input *input = input_at(scheduler, number);
        if (number < scheduler->opened &&
            (input->splitting || input->ended || (input->waits && input->joined < input->split) ||
             (input->depends && number > scheduler->oldest)))
            continue;
        read_part(scheduler, chosen, number, worker);
        return true;
    }
    return false;
}

static bool may_close(const struct scheduler *scheduler) {
    const struct open_input *input = input_at(scheduler, scheduler->oldest);
    return !scheduler->joining && scheduler->oldest < scheduler->opened && !input->splitting &&
           (input->ended || scheduler->stopped) && input->joined == input->split;
}

/* Stacking comes first, since a snapshot or a join may wait for all of it. */
static void work(void *context, size_t index, unsigned worker) {
    (void)index;
    struct scheduler *scheduler = context;
    pthread_mutex_lock(&scheduler->lock);
    while (scheduler->oldest < (scheduler->stopped ? scheduler->opened : scheduler->reader->input_count) ||
           scheduler->to_stack) {
        struct buffer *buffer;
        if ((buffer = take(scheduler, &scheduler->to_stack, may_stack))) {
            stack_part(scheduler, buffer);
        } else if ((buffer = take(scheduler, &scheduler->to_join, may_join))) {
            use_builder(scheduler, &buffer->part);
            stack_part(scheduler, buffer);
        } else if (may_close(scheduler)) {
            use_builder(scheduler, NULL);
        } else if (!scheduler->stopped && (!scheduler->to_parse || worker == scheduler->splitter) &&
                   read_any(scheduler, worker)) {
            continue;
        } else if ((buffer = scheduler->to_parse)) {
            scheduler->to_parse = NULL;
            parse_part(scheduler, buffer);
        } else {
            scheduler->idle++;
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
            scheduler->idle--;
        }
    }
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
}

void schedule_parts(struct load *load, const struct part_reader *reader) {
    if (!reader->input_count || load->builder.stopped) return;
    struct scheduler scheduler = {load, reader, .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    bool ready =
        vec_extend(&scheduler.inputs, min_size(reader->most_open, reader->input_count)) &&
        vec_extend(&scheduler.buffers, reader->workers == 1 ? 1 : (size_t)BUFFERS_A_WORKER * reader->workers);
    vec_each (buffer, &scheduler.buffers)
        ready = ready && (buffer->part.state = allocate(1, reader->state_size + 1));
    if (reader->positions) share_position(&load->builder, reader->stage, *reader->positions);
    if (builder_check(&load->builder, ready)) parallel_for(reader->workers, reader->workers, work, &scheduler);
    builder_settle(&load->builder);
    vec_each (buffer, &scheduler.buffers) {
        if (buffer->part.state && reader->free_state) reader->free_state(reader->context, buffer->part.state);
        free(buffer->part.state);
        batch_free(&buffer->part.batch);
    }
    vec_free(&scheduler.buffers);
    vec_free(&scheduler.inputs);
}
