#include "read/pieces.h"

enum { PIECE_BYTES = 192 << 10, SHORT_LINE_BYTES = 48 };

struct piece {
    enum { PIECE_FREE, PIECE_BUSY, PIECE_PARSED } state;
    char_vec text, records;
    size_t count;
    bool failed;
};

struct pipeline {
    struct load *load;
    struct lines *lines;
    const struct line_parser *parser;
    size_t piece_bytes, piece_count;

    pthread_mutex_t lock; /* guards what follows, and the pieces' states */
    pthread_cond_t changed;
    size_t next_read, next_commit;
    bool reading, committing, ended;
    struct piece pieces[2 * MAX_WORKERS];
};

/* Fills the piece with whole lines. False at the end of the source. */
static bool read_piece(struct pipeline *pipeline, struct piece *piece) {
    struct source *source = pipeline->lines->source;
    char_vec *text = &piece->text;
    for (text->count = 0;;) {
        if ((piece->failed = !vec_reserve(text, text->count + pipeline->piece_bytes + 2 + TEXT_PADDING)))
            return true;
        char *fresh = text->at + text->count;
        size_t size = source_read(source, fresh, pipeline->piece_bytes);
        const char *first = memchr(fresh, '\n', size), *last = memrchr(fresh, '\n', size);
        text->count += size;
        if ((first ? (size_t)(first - text->at) : text->count) > MAX_LINE_BYTES) {
            source_unread(source, fresh, size);
            lines_skip_rest(source);
            memcpy(text->at, OVERLONG_LINE "\n", text->count = 2);
        } else if (last) {
            text->count = (size_t)(last + 1 - text->at);
            source_unread(source, last + 1, (size_t)(fresh + size - last - 1));
        } else if (size) {
            continue;
        } else if (!text->count || source->stopped) {
            return false;
        } else {
            text->at[text->count++] = '\n';
            pipeline->lines->unterminated = true;
        }
        memset(text->at + text->count, 0, TEXT_PADDING);
        return true;
    }
}

static void parse_piece(const struct line_parser *parser, struct piece *piece) {
    piece->count = 0;
    if (piece->failed) return;
    for (const char *at = piece->text.at, *end = at + piece->text.count; at < end;) {
        size_t room = piece->count / 2 + (size_t)(end - at) / SHORT_LINE_BYTES + 1;
        if ((piece->failed =
                 !vec_reserve(&piece->records, (piece->count + room + PIECE_LOOK_AHEAD) * parser->record_size)))
            return;
        piece->count += parser->parse(parser->context, &at, end,
                                      piece->records.at + piece->count * parser->record_size, room);
    }
}

/* False if the load should stop. */
static bool commit_piece(struct pipeline *pipeline, const struct piece *piece) {
    struct load *load = pipeline->load;
    pthread_mutex_lock(&load->lock);
    if (!load->builder.stopped && piece->count) {
        pipeline->parser->commit(pipeline->parser->context, piece->records.at, piece->count,
                                 pipeline->lines->number + 1);
        pipeline->lines->number += (int64_t)piece->count;
    }
    bool going = builder_check(&load->builder, !piece->failed) && !load->builder.stopped;
    pthread_mutex_unlock(&load->lock);
    return going;
}

/* These two are entered and left with the pipeline's lock held. */
static void take_commit_turn(struct pipeline *pipeline, struct piece *piece) {
    pipeline->committing = true;
    pthread_mutex_unlock(&pipeline->lock);
    bool going = commit_piece(pipeline, piece);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->committing = false;
    pipeline->ended |= !going;
    pipeline->next_commit++;
    piece->state = PIECE_FREE;
}

static void take_read_turn(struct pipeline *pipeline, struct piece *piece) {
    pipeline->reading = true;
    piece->state = PIECE_BUSY;
    pthread_mutex_unlock(&pipeline->lock);
    bool read = read_piece(pipeline, piece);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->reading = false;
    pipeline->ended |= !read;
    if (!read) return;
    pipeline->next_read++;
    pthread_cond_broadcast(&pipeline->changed);
    pthread_mutex_unlock(&pipeline->lock);
    parse_piece(pipeline->parser, piece);
    pthread_mutex_lock(&pipeline->lock);
    piece->state = PIECE_PARSED;
}

static void work(void *context, size_t index, unsigned worker) {
    (void)index, (void)worker;
    struct pipeline *pipeline = context;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->ended || pipeline->next_commit < pipeline->next_read) {
        struct piece *oldest = &pipeline->pieces[pipeline->next_commit % pipeline->piece_count];
        struct piece *newest = &pipeline->pieces[pipeline->next_read % pipeline->piece_count];
        if (!pipeline->committing && oldest->state == PIECE_PARSED) {
            take_commit_turn(pipeline, oldest);
        } else if (!pipeline->reading && !pipeline->ended && newest->state == PIECE_FREE) {
            take_read_turn(pipeline, newest);
        } else {
            pthread_cond_wait(&pipeline->changed, &pipeline->lock);
            continue;
        }
        pthread_cond_broadcast(&pipeline->changed);
    }
    pthread_mutex_unlock(&pipeline->lock);
}

void pieces_read(struct load *load, struct lines *lines, const struct line_parser *parser) {
    const struct load_options *options = load->options;
    unsigned workers = options->workers ? (unsigned)min_size(options->workers, MAX_WORKERS) : core_count();
    struct pipeline pipeline = {.load = load,
                                .lines = lines,
                                .parser = parser,
                                .piece_bytes = options->piece_bytes ? options->piece_bytes : PIECE_BYTES,
                                .piece_count = 2 * (size_t)workers,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    parallel_for(workers, workers, work, &pipeline);
    for (size_t i = 0; i < pipeline.piece_count; i++) {
        vec_free(&pipeline.pieces[i].text);
        vec_free(&pipeline.pieces[i].records);
    }
}
