#include "read/swift/waves.h"

#include "base/memory.h"
#include "read/pieces.h"

bool wave_plan(struct wave *wave, const struct swift_run *run, struct swift_input *inputs, size_t count,
               size_t bytes_a_worker) {
    enum { FILES_A_WORKER = 128, PIECES_WORTH_THREADS = 4 };
    *wave =
        (struct wave){run, inputs, .workers = load_workers(run->load), .piece_bytes = pieces_size(run->load)};
    size_t bytes = 0, taken = 0;
    while (taken < min_size(count, wave->workers * FILES_A_WORKER) && !inputs[taken].input->source &&
           bytes <= wave->workers * bytes_a_worker)
        bytes += (size_t)inputs[taken++].input->size;
    wave->unfinished = wave->count = max_size(taken, 1);
    return taken > 1 && wave->workers > 1 && bytes >= PIECES_WORTH_THREADS * wave->piece_bytes;
}

/* What damage spares of compressed data depends on where reads begin, so that is not taken up midway. */
static bool is_usable(const struct swift_input *input, const struct source *source) {
    return input->whole || !source->decoder;
}

/* A file that cannot be opened is spoken of in its turn. */
static void read_ahead(void *context, size_t index, unsigned worker) {
    struct wave *wave = context;
    struct swift_input *input = &wave->inputs[index];
    struct error error;
    struct lines lines = {.source = wave->stopped ? NULL : source_open(input->input->path, &error)};
    if (lines.source && !(wave->draft(wave, input, &lines, worker) && is_usable(input, lines.source)))
        wave_forget(input);
    source_close(lines.source);
    wave->unfinished--;
}

/* The drafts leave half of the free memory, so that the ordinary reader meets the limit, with all of them
 * adopted. */
void wave_run(struct wave *wave) {
    wave->most_resident_bytes =
        memory_resident_bytes() / 2 + min64(wave->run->load->memory_bytes, memory_allowed_bytes()) / 2;
    parallel_for(wave->count, (unsigned)wave->workers, read_ahead, wave);
}

/* Any worker may, and one at a time does. */
static void pulse(struct wave *wave) {
    enum { PAUSE_NS = 2000000 };
    int64_t due_ns = wave->next_pulse_ns;
    if (monotonic_ns() < due_ns || !atomic_compare_exchange_strong(&wave->next_pulse_ns, &due_ns, INT64_MAX))
        return;
    if (memory_resident_bytes() > wave->most_resident_bytes || !load_progress(wave->run->load))
        wave->stopped = true;
    wave->next_pulse_ns = monotonic_ns() + PAUSE_NS;
}

bool wave_advance(struct wave *wave, struct swift_input *input, const struct lines *lines) {
    wave->run->load->ahead_bytes += lines->source->file_bytes - input->file_bytes;
    input->file_bytes = lines->source->file_bytes;
    input->offset = lines->source->offset;
    input->line_count = lines->number;
    pulse(wave);
    return !wave->stopped;
}

void wave_forget(struct swift_input *input) {
    if (input->draft) input->free_draft(input->draft);
    input->draft = NULL;
}

void wave_skip(const struct swift_input *input, struct lines *lines) {
    struct source *source = lines->source;
    lines->number = input->line_count;
    if (input->whole)
        source_skip_all(source, input->offset, input->file_bytes);
    else
        source_seek(source, input->offset);
}
