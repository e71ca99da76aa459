#include "read/pieces.h"

enum { PIECE_BYTES = 192 << 10, NEAR_BYTES = 1 << 10, FAR_BYTES = 256 << 10 };

/* A worker fills the first of its own slots that is free, which is likely to be in its cache. The others let it
 * go on while another worker is held up. */
enum { SLOTS_A_WORKER = 4 };

struct piece {
    enum { PIECE_FREE, PIECE_BUSY, PIECE_PARSED } state;
    struct piece *next_waiting;
    char_vec buffer;
    struct slice text;
    int64_t offset; /* of the text, in the source */
    size_t taken;
    bool failed, irregular, booked;
    struct batch batch;
    void *own; /* the parser's state */
};

struct pipeline {
    struct load *load;
    struct lines *lines;
    const struct piece_parser *parser;
    size_t piece_bytes, piece_count;
    struct piece *pieces;
    struct piece **by_number; /* those that are not committed yet, modulo the count */
    /* A plain file is read by all threads at once, each piece from its own place. */
    bool direct;
    int64_t first_offset, next_offset; /* where that began; what the next piece to be committed must begin at */
    size_t first_piece, last_piece;

    pthread_mutex_t lock; /* guards what follows, and the pieces' states */
    pthread_cond_t changed;
    size_t next_read, next_commit;
    size_t first_refused;  /* once it has given up */
    struct piece *waiting; /* committed ones, whose batches wait for the turn of a lane */
    bool reading, committing, ended, given_up;
};

static const char *next_start(const struct pipeline *pipeline, const char *from, const char *end) {
    if (from >= end) return NULL;
    if (pipeline->parser->next_start) return pipeline->parser->next_start(pipeline->parser->context, from, end);
    const char *line_end = memchr(from - 1, '\n', (size_t)(end - from) + 1);
    return line_end ? line_end + 1 : NULL;
}

/* Piece n has the records that begin in the n-th stretch of the file. */
static void read_direct(const struct pipeline *pipeline, struct piece *piece, size_t number) {
    size_t size = pipeline->piece_bytes, lead = number > pipeline->first_piece ? PIECE_CONTEXT : 0;
    int64_t offset = pipeline->first_offset + (int64_t)((number - pipeline->first_piece) * size);
    lead = min_size(lead, (size_t)(offset - pipeline->first_offset));
    piece->irregular = true;
    for (size_t beyond = NEAR_BYTES; piece->irregular && beyond <= FAR_BYTES; beyond *= 16) {
        if ((piece->failed = !vec_reserve(&piece->buffer, PIECE_CONTEXT + size + beyond + TEXT_PADDING)))
            return;
        char *from = piece->buffer.at + PIECE_CONTEXT;
        memset(piece->buffer.at, 0, PIECE_CONTEXT);
        char *end =
            from - lead +
            source_read_at(pipeline->lines->source, from - lead, lead + size + beyond, offset - (int64_t)lead);
        memset(end, 0, TEXT_PADDING);
        const char *start = lead ? next_start(pipeline, from, end) : from,
                   *stop = next_start(pipeline, from + size, end);
        if (!start || !stop || start > stop) continue;
        memset(from + (stop - from), 0, TEXT_PADDING);
        piece->text = (struct slice){start, (size_t)(stop - start)};
        piece->offset = offset + (start - from);
        piece->irregular = false;
    }
}

/* False at the end of the source. */
static bool read_lines(struct pipeline *pipeline, struct piece *piece) {
    piece->failed = !lines_take_many(pipeline->lines, &piece->buffer, pipeline->piece_bytes);
    piece->text = (struct slice){piece->buffer.at, piece->buffer.count};
    return piece->failed || piece->text.size;
}

/* False where no record is known to begin after a piece's worth of text. */
static bool read_records(struct pipeline *pipeline, struct piece *piece) {
    struct source *source = pipeline->lines->source;
    size_t wanted = pipeline->piece_bytes + PIECE_CONTEXT, size;
    const char *bytes = source_peek(source, wanted + FAR_BYTES / 16, &size),
               *stop = size > wanted ? next_start(pipeline, bytes + wanted,
                                                  bytes + min_size(size, wanted + FAR_BYTES / 16))
                                     : NULL;
    if (!stop) return false;
    size = (size_t)(stop - bytes);
    if ((piece->failed = !vec_reserve(&piece->buffer, size + TEXT_PADDING))) return true;
    memset(mempcpy(piece->buffer.at, bytes, size), 0, TEXT_PADDING);
    piece->text = (struct slice){piece->buffer.at, size};
    source_take(source, size);
    return true;
}

/* False if the run should end here. What is not committed goes back to the source. */
static bool commit_piece(struct pipeline *pipeline, struct piece *piece) {
    struct load *load = pipeline->load;
    const struct piece_parser *parser = pipeline->parser;
    if (pipeline->direct && !piece->failed &&
        (piece->irregular || piece->offset != pipeline->next_offset ||
         !source_progress_at(pipeline->lines->source, piece->offset)))
        return false;
    pthread_mutex_lock(&load->lock);
    bool going = builder_check(&load->builder, !piece->failed) && !load->builder.stopped;
    if (going) {
        batch_open(&piece->batch, &load->builder);
        parser->commit(parser->context, piece->own, (struct slice){piece->text.at, piece->taken}, piece->offset,
                       &piece->batch);
        batch_enqueue(&piece->batch, &load->builder);
        parser->learn(parser->context, piece->own);
        pipeline->next_offset = piece->offset + (int64_t)piece->taken;
        piece->text = slice_from(piece->text, piece->taken);
        piece->booked = true;
    }
    going = going && !load->builder.stopped && !piece->text.size;
    pthread_mutex_unlock(&load->lock);
    return going;
}

/* The turns are entered and left with the pipeline's lock held. */
static void take_delivery_turn(struct pipeline *pipeline, struct piece *piece) {
    pthread_cond_signal(&pipeline->changed);
    pthread_mutex_unlock(&pipeline->lock);
    bool done = !piece->booked || batch_deliver(&piece->batch, &pipeline->load->builder, false);
    if (!piece->booked) batch_clear(&piece->batch);
    pthread_mutex_lock(&pipeline->lock);
    if (done) {
        piece->state = PIECE_FREE;
        pthread_cond_signal(&pipeline->changed);
        return;
    }
    struct piece **link = &pipeline->waiting;
    while (*link)
        link = &(*link)->next_waiting;
    piece->next_waiting = NULL;
    *link = piece;
}

/* Takes the first whose turn has come off the list. NULL if there is none. */
static struct piece *next_due(struct pipeline *pipeline) {
    struct piece **link = &pipeline->waiting;
    while (*link && !batch_is_due(&(*link)->batch))
        link = &(*link)->next_waiting;
    struct piece *piece = *link;
    if (piece) *link = piece->next_waiting;
    return piece;
}

static void take_commit_turn(struct pipeline *pipeline, struct piece *piece) {
    pipeline->committing = true;
    piece->state = PIECE_BUSY;
    piece->booked = false;
    bool going = !pipeline->given_up;
    pthread_mutex_unlock(&pipeline->lock);
    going = going && commit_piece(pipeline, piece);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->committing = false;
    if (!pipeline->given_up) pipeline->first_refused = pipeline->next_commit;
    pipeline->given_up |= !going;
    pipeline->next_commit++;
    take_delivery_turn(pipeline, piece);
}

static void take_read_turn(struct pipeline *pipeline, struct piece *piece) {
    size_t number = pipeline->next_read;
    piece->state = PIECE_BUSY;
    piece->text.size = piece->taken = 0;
    piece->irregular = false;
    if (!pipeline->direct) {
        pipeline->reading = true;
        pthread_mutex_unlock(&pipeline->lock);
        piece->offset = pipeline->lines->source->offset;
        bool read = (pipeline->parser->next_start ? read_records : read_lines)(pipeline, piece);
        pthread_mutex_lock(&pipeline->lock);
        pipeline->reading = false;
        if (!read) {
            pipeline->ended = true;
            piece->state = PIECE_FREE;
            return;
        }
    }
    pipeline->by_number[pipeline->next_read++ % pipeline->piece_count] = piece;
    pthread_cond_signal(&pipeline->changed);
    pthread_mutex_unlock(&pipeline->lock);
    if (pipeline->direct) read_direct(pipeline, piece, number);
    if (!piece->failed && !piece->irregular)
        piece->taken =
            pipeline->parser->parse(pipeline->parser->context, piece->own, piece->text, &piece->batch);
    pthread_mutex_lock(&pipeline->lock);
    piece->state = PIECE_PARSED;
}

static struct piece *free_slot(const struct pipeline *pipeline, size_t worker) {
    for (size_t i = worker * SLOTS_A_WORKER; i < min_size((worker + 1) * SLOTS_A_WORKER, pipeline->piece_count);
         i++)
        if (pipeline->pieces[i].state == PIECE_FREE) return &pipeline->pieces[i];
    return NULL;
}

/* A thread that has changed something wakes one other, which does the same if there is more to do. Deliveries
 * come first, since a commit may wait for all of them. */
static void work(void *context, size_t index, unsigned worker) {
    (void)index;
    struct pipeline *pipeline = context;
    pthread_mutex_lock(&pipeline->lock);
    for (;;) {
        bool more = !pipeline->ended && !pipeline->given_up && pipeline->next_read < pipeline->last_piece,
             uncommitted = pipeline->next_commit < pipeline->next_read;
        struct piece *oldest = pipeline->by_number[pipeline->next_commit % pipeline->piece_count], *piece;
        if ((piece = next_due(pipeline)))
            take_delivery_turn(pipeline, piece);
        else if (uncommitted && !pipeline->committing && oldest->state == PIECE_PARSED)
            take_commit_turn(pipeline, oldest);
        else if (more && !pipeline->reading && (piece = free_slot(pipeline, worker)))
            take_read_turn(pipeline, piece);

        else if (more || uncommitted || pipeline->waiting)
            pthread_cond_wait(&pipeline->changed, &pipeline->lock);
        else
            break;
    }
    pthread_cond_broadcast(&pipeline->changed);
    pthread_mutex_unlock(&pipeline->lock);
}

/* Goes through up to `count` pieces. False if nothing is to follow. */
static bool run(struct pipeline *pipeline, size_t count, unsigned workers, bool direct) {
    struct source *source = pipeline->lines->source;
    pipeline->direct = direct;
    pipeline->first_piece = pipeline->next_read;
    pipeline->last_piece = count == SIZE_MAX ? SIZE_MAX : pipeline->next_read + count;
    pipeline->first_offset = pipeline->next_offset = source->offset;
    parallel_for(min_size(workers, count), workers, work, pipeline);
    if (direct) source_seek(source, pipeline->next_offset);
    for (size_t number = pipeline->next_read;
         !direct && pipeline->given_up && number > pipeline->first_refused;) {
        struct piece *piece = pipeline->by_number[--number % pipeline->piece_count];
        if (piece->text.size) source_unread(source, piece->text.at, piece->text.size);
    }
    bool lines_go_on = direct && !pipeline->parser->next_start && !pipeline->load->builder.stopped;
    pipeline->given_up &= !lines_go_on;
    return !pipeline->ended && !pipeline->given_up;
}

/* The first pieces are read by this thread alone. They teach every slot, and are all that a small file has. */
static void run_all(struct pipeline *pipeline, unsigned workers) {
    struct source *source = pipeline->lines->source;
    const struct piece_parser *parser = pipeline->parser;
    size_t piece_bytes = pipeline->piece_bytes;
    pipeline->piece_bytes = piece_bytes / 16 + 1;
    if (!run(pipeline, 2, 1, false)) return;
    pipeline->piece_bytes = piece_bytes;
    for (size_t i = 0; i < pipeline->piece_count; i++)
        parser->learn(parser->context, pipeline->pieces[i].own);
    size_t left = source_plain_bytes_left(source), pieces = left / piece_bytes;
    if (pieces > 1 && !run(pipeline, pieces, workers, true)) return;
    bool little = source->regular && !source->decoder && source_plain_bytes_left(source) < 2 * piece_bytes;
    run(pipeline, SIZE_MAX, little ? 1 : workers, false);
}

size_t pieces_size(const struct load *load) {
    return load->options->piece_bytes ? min_size(load->options->piece_bytes, FAR_BYTES) : PIECE_BYTES;
}

void pieces_read(struct load *load, struct lines *lines, const struct piece_parser *parser) {
    const struct source *source = lines->source;
    size_t piece_bytes = pieces_size(load), workers = load_workers(load);
    if (source->regular && !source->decoder)
        workers = min_size(workers, (size_t)source->file_size / piece_bytes + 1);
    struct pipeline pipeline = {.load = load,
                                .lines = lines,
                                .parser = parser,
                                .piece_bytes = piece_bytes,
                                .piece_count = workers == 1 ? 1 : SLOTS_A_WORKER * workers,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    size_t made = 0;
    pipeline.pieces = allocate(pipeline.piece_count, sizeof *pipeline.pieces);
    pipeline.by_number = allocate(pipeline.piece_count, sizeof(struct piece *));
    while (pipeline.pieces && pipeline.by_number && made < pipeline.piece_count &&
           (pipeline.pieces[made].own = allocate(1, parser->state_size)))
        made++;
    if (builder_check(&load->builder, made == pipeline.piece_count)) run_all(&pipeline, (unsigned)workers);
    builder_settle(&load->builder);
    for (size_t i = 0; i < made; i++) {
        parser->finish(parser->context, pipeline.pieces[i].own);
        free(pipeline.pieces[i].own);
        vec_free(&pipeline.pieces[i].buffer);
        batch_free(&pipeline.pieces[i].batch);
    }
    free(pipeline.pieces);
    free((void *)pipeline.by_number);
}
