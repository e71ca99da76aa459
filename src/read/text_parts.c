#include "read/text_parts.h"

enum {
    PART_BYTES = 192 << 10,
    NEAR_BYTES = 1 << 10,
    FAR_BYTES = 256 << 10,
    SMALL_PARTS = 2,
    INPUTS_A_WORKER = 8
};

struct open_text {
    struct text_input input;
    enum {
        FIRST_PARTS, /* are small and go one by one, so that there is something to learn */
        BY_OFFSET,   /* a plain file is read by all threads at once, each part from its own place */
        IN_SEQUENCE
    } mode;
    int64_t first_offset, split_offset, end_offset; /* of what is read by offset */
    int64_t joined_offset;
    atomic_bool refused; /* a part did not begin where the last had ended, or was not all parsed */
    char_vec unread;     /* what has been taken from the source since */
};

struct text_buffer {
    struct text_part part;
    char_vec bytes;
    struct open_text *text;
    size_t learnt_for; /* 1 + the input */
    size_t size;       /* of the text before it was parsed */
    bool by_offset;
    _Alignas(max_align_t) char state[];
};

struct text_reader {
    struct load *load;
    const struct text_parser *parser;
    const struct text_inputs *inputs;
    size_t part_bytes;
    VEC(struct open_text) texts; /* modulo their count */
};

static const char *next_start(const struct text_reader *reader, const struct open_text *text, const char *from,
                              const char *end) {
    if (from >= end) return NULL;
    if (reader->parser->next_start) return reader->parser->next_start(text->input.context, from, end);
    const char *line_end = memchr(from - 1, '\n', (size_t)(end - from) + 1);
    return line_end ? line_end + 1 : NULL;
}

/* The part has the records that begin in its stretch of the file. Where their ends cannot be found, it gets an
 * offset that no join accepts. False when out of memory, as for the next. */
static bool read_by_offset(const struct text_reader *reader, struct text_buffer *buffer) {
    int64_t offset = buffer->part.offset;
    size_t size = reader->part_bytes,
           lead = min_size(LOOK_BACK_BYTES, (size_t)(offset - buffer->text->first_offset));
    buffer->part.offset = -1;
    for (size_t beyond = NEAR_BYTES; buffer->part.offset < 0 && beyond <= FAR_BYTES; beyond *= 16) {
        if (!vec_reserve(&buffer->bytes, LOOK_BACK_BYTES + size + beyond + TEXT_PADDING)) return false;
        char *from = buffer->bytes.at + LOOK_BACK_BYTES;
        memset(buffer->bytes.at, 0, LOOK_BACK_BYTES);
        char *end = from - lead +
                    source_read_at(buffer->text->input.lines->source, from - lead, lead + size + beyond,
                                   offset - (int64_t)lead);
        memset(end, 0, TEXT_PADDING);
        const char *start = lead ? next_start(reader, buffer->text, from, end) : from,
                   *stop = next_start(reader, buffer->text, from + size, end);
        if (!start || !stop || start > stop) continue;
        memset(from + (stop - from), 0, TEXT_PADDING);
        buffer->part.text = (struct slice){start, (size_t)(stop - start)};
        buffer->part.offset = offset + (start - from);
    }
    return true;
}

/* Leaves the bytes empty at the end of the source, and where no record is known to begin after about `size`. */
static bool read_in_sequence(const struct text_reader *reader, struct text_buffer *buffer, size_t size) {
    struct lines *lines = buffer->text->input.lines;
    if (!reader->parser->next_start) return lines_take_many(lines, &buffer->bytes, size);
    size_t least = size + LOOK_BACK_BYTES, most = least + FAR_BYTES / 16;
    const char *bytes = source_peek(lines->source, most, &size),
               *stop = size > least
                           ? next_start(reader, buffer->text, bytes + least, bytes + min_size(size, most))
                           : NULL;
    buffer->bytes.count = size = stop ? (size_t)(stop - bytes) : 0;
    if (!vec_reserve(&buffer->bytes, size + TEXT_PADDING)) return false;
    memset(mempcpy(buffer->bytes.at, bytes, size), 0, TEXT_PADDING);
    source_take(lines->source, size);
    return true;
}

/* False if that has to wait for the parts so far. */
static bool choose_mode(const struct text_reader *reader, struct open_text *text,
                        const struct input_part *part) {
    struct source *source = text->input.lines->source;
    if (text->mode == FIRST_PARTS && !part->follows_at_once) return false;
    if (text->mode == FIRST_PARTS && !text->refused && (part->input || part->number == SMALL_PARTS)) {
        size_t parts = source_plain_bytes_left(source) / reader->part_bytes;
        text->mode = parts > 1 ? BY_OFFSET : IN_SEQUENCE;
        text->first_offset = text->split_offset = text->joined_offset = source->offset;
        text->end_offset = source->offset + (int64_t)(parts * reader->part_bytes);
    }
    if (text->mode != BY_OFFSET || (!text->refused && text->split_offset < text->end_offset)) return true;
    if (!part->follows_at_once) return false;
    source_seek(source, text->joined_offset);
    text->mode = IN_SEQUENCE;
    text->refused = text->refused && reader->parser->next_start;
    return true;
}

static enum split split(void *context, struct input_part *part) {
    const struct text_reader *reader = context;
    struct text_buffer *buffer = part->state;
    struct open_text *text = buffer->text = &reader->texts.at[part->input % reader->texts.count];
    if (!part->number || buffer->learnt_for != part->input + 1) {
        pthread_mutex_lock(&reader->load->lock);
        if (!part->number)
            *text = (struct open_text){reader->inputs->open(reader->inputs->context, part->input)};
        if (text->input.lines) reader->parser->learn(text->input.context, buffer->state);
        pthread_mutex_unlock(&reader->load->lock);
        buffer->learnt_for = part->input + 1;
    }
    if (!text->input.lines) return SPLIT_END;
    if (!choose_mode(reader, text, part)) return SPLIT_WAIT;
    struct source *source = text->input.lines->source;
    buffer->by_offset = text->mode == BY_OFFSET;
    buffer->part =
        (struct text_part){{0}, buffer->by_offset ? text->split_offset : source->offset, part, buffer->state};
    if (buffer->by_offset) {
        text->split_offset += (int64_t)reader->part_bytes;
        return source_progress_at(source, buffer->part.offset) ? SPLIT_PART : SPLIT_END;
    }
    if (text->refused) return SPLIT_END;
    part->decoded = source->decoder;
    part->batch.failed |= !read_in_sequence(
        reader, buffer, text->mode == FIRST_PARTS ? reader->part_bytes / 16 + 1 : reader->part_bytes);
    buffer->part.text = (struct slice){buffer->bytes.at, buffer->bytes.count};
    return part->batch.failed || buffer->bytes.count ? SPLIT_PART : SPLIT_END;
}

static void parse(const void *context, struct input_part *part) {
    const struct text_reader *reader = context;
    struct text_buffer *buffer = part->state;
    part->batch.failed |= buffer->by_offset && !read_by_offset(reader, buffer);
    buffer->size = buffer->part.text.size;
    if (!part->batch.failed && buffer->part.offset >= 0)
        reader->parser->parse(buffer->text->input.context, &buffer->part);
}

static void join(void *context, struct input_part *part) {
    const struct text_reader *reader = context;
    struct text_buffer *buffer = part->state;
    struct open_text *text = buffer->text;
    struct slice *taken = &buffer->part.text;
    bool refused = text->refused || (buffer->by_offset && buffer->part.offset != text->joined_offset);
    if (refused) {
        batch_clear(&part->batch);
        taken->size = 0;
    } else {
        reader->parser->join(text->input.context, &buffer->part);
        text->joined_offset = buffer->part.offset + (int64_t)taken->size;
    }
    reader->parser->learn(text->input.context, buffer->state);
    if (!refused && taken->size == buffer->size) return;
    text->refused = true;
    if (!buffer->by_offset)
        builder_check(&reader->load->builder,
                      vec_append(&text->unread, taken->at + taken->size, buffer->size - taken->size));
}

static void close_text(void *context, size_t input) {
    const struct text_reader *reader = context;
    struct open_text *text = &reader->texts.at[input % reader->texts.count];
    if (text->unread.count) source_unread(text->input.lines->source, text->unread.at, text->unread.count);
    vec_free(&text->unread);
    if (reader->inputs->close) reader->inputs->close(reader->inputs->context, input);
}

static void free_buffer(void *context, void *state) {
    struct text_buffer *buffer = state;
    ((const struct text_reader *)context)->parser->free_state(buffer->state);
    vec_free(&buffer->bytes);
}

static size_t part_bytes_of(const struct load *load) {
    return load->options->part_bytes ? min_size(load->options->part_bytes, FAR_BYTES) : PART_BYTES;
}

size_t text_parts_workers(const struct load *load, int64_t bytes) {
    return min_size(load_workers(load), (size_t)bytes / part_bytes_of(load) + 1);
}

void text_parts_read_all(struct load *load, const struct text_parser *parser,
                         const struct text_inputs *inputs) {
    struct text_reader reader = {load, parser, inputs, part_bytes_of(load)};
    size_t workers = text_parts_workers(load, inputs->bytes);
    if (!builder_check(&load->builder,
                       vec_extend(&reader.texts, min_size(inputs->count, min_size(INPUTS_A_WORKER * workers,
                                                                                  MOST_OPEN_FILES)))))
        return;
    schedule_parts(load, &(struct part_reader){split, parse, join, close_text, free_buffer,
                                               sizeof(struct text_buffer) + parser->state_size, &reader,
                                               inputs->count, reader.texts.count, (unsigned)workers,
                                               inputs->stage, inputs->positions});
    vec_free(&reader.texts);
}

int64_t text_parts_bytes(const struct source *source) {
    return source->regular && !source->decoder ? max64(source->file_size - source->offset, 0) : INT64_MAX;
}

static struct text_input open_only(void *context, size_t input) {
    (void)input;
    return *(struct text_input *)context;
}

void text_parts_read(struct load *load, const struct text_parser *parser, struct text_input input) {
    text_parts_read_all(
        load, parser,
        &(struct text_inputs){1, text_parts_bytes(input.lines->source), open_only, .context = &input});
}
