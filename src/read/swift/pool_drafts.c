#include "read/swift/pool_drafts.h"

#include "read/pieces.h"

/* A wave is short, since nothing of it is shown before its end. */
enum { WAVE_BYTES_A_WORKER = 192 << 20, WAVE_FILES_A_WORKER = 128, MOST_DRAFTED_THREADS = 1024 };
/* Less than this many pieces are not worth starting threads for. */
enum { FEW_PIECES = 16 };

struct desk {
    struct pool_slot slot;
    struct batch batch;
    char_vec text;
    char apart[64]; /* from the next, in the caches */
};

struct wave {
    const struct swift_run *run;
    struct swift_input *inputs;
    size_t count, piece_bytes;
    struct desk *desks; /* one for each worker */
    atomic_size_t unfinished;
    size_t workers;
    atomic_bool stopped;
};

/* Leaves the source at the first row. False unless the header is tidy. */
static bool assume(const struct swift_run *run, int64_t rank_number, struct lines *lines,
                   struct pool_draft *draft) {
    struct slice line, name;
    int64_t hz = 0, values[4];
    bool has_row;
    while ((has_row = lines_next(lines, &line)) && slice_starts(line, "#"))
        if (!hz) pool_read_header(line, &draft->declared, &hz);
    if (run->load->options->tick_hz) hz = run->load->options->tick_hz;
    if (hz < LEAST_TICK_HZ || draft->declared < 1 || draft->declared > MOST_DRAFTED_THREADS || !has_row ||
        pool_split(line, &name, values))
        return false;
    lines_undo(lines);
    const struct swift_rank *rank = swift_find_rank(run, rank_number);
    draft->first_offset = lines->source->offset;
    draft->clock = rank && rank->clock.hz ? rank->clock : tick_clock_at(hz);
    draft->origin_tick = rank && rank->has_origin ? rank->origin_tick : (uint64_t)values[2];
    return true;
}

static bool prepare_slot(const struct swift_run *run, const struct pool_draft *draft, struct pool_slot *slot) {
    int sixteenths;
    slot->origin_ns = tick_to_ns(&draft->clock, draft->origin_tick, &sixteenths);
    slot->least_tick = UINT64_MAX;
    slot->lanes.count = slot->held_back.count = 0;
    pool_slot_learn_names(slot, &run->pool_names, &run->pool_kinds);
    vec_each (elements, &slot->elements)
        *elements = (struct elements){0};
    if (!vec_extend(&slot->lanes, draft->lanes.count)) return false;
    for (uint32_t place = draft->declared == 1; place < slot->lanes.count; place++)
        slot->lanes.at[place] = place + 1;
    return true;
}

/* Once a worker is idle, a long rest is better left to the ordinary reader, which puts all cores to it. */
static bool goes_on(struct wave *wave, const struct source *source, unsigned worker) {
    if (!worker && !load_pulse(wave->run->load)) wave->stopped = true;
    return !wave->stopped && (wave->unfinished >= wave->workers ||
                              source_plain_bytes_left(source) < FEW_PIECES * wave->piece_bytes);
}

/* False when memory ran out, which spoils the draft. */
static bool read_rows(struct wave *wave, struct lines *lines, struct pool_draft *draft, unsigned worker) {
    struct desk *desk = &wave->desks[worker];
    struct pool_slot *slot = &desk->slot;
    const struct source *source = lines->source;
    while (goes_on(wave, source, worker) && lines_take_many(lines, &desk->text, wave->piece_bytes) &&
           !lines->unterminated && !*source->damage && !(draft->whole = !desk->text.count)) {
        pool_parse_piece(draft->clock, slot, (struct slice){desk->text.at, desk->text.count}, &desk->batch);
        if (slot->left.count) break;
        draft->elements.count = 0;
        if (!draft_add(&draft->lanes, &desk->batch) ||
            !vec_append(&draft->elements, slot->elements.at, slot->names.count))
            return false;
        draft->line_count += slot->line_count;
        draft->least_tick = slot->least_tick;
        draft->end_offset = source->offset;
        wave->run->load->ahead_bytes += source->file_bytes - draft->file_bytes;
        draft->file_bytes = source->file_bytes;
    }
    return true;
}

static void make_draft(void *context, size_t index, unsigned worker) {
    struct wave *wave = context;
    const struct swift_run *run = wave->run;
    struct swift_input *input = &wave->inputs[index];
    struct desk *desk = &wave->desks[worker];
    struct error error;
    struct lines lines = {.source = wave->stopped ? NULL : source_open(input->input->path, &error)};
    struct pool_draft *draft = lines.source ? allocate(1, sizeof *draft) : NULL;
    if (draft && assume(run, input->rank, &lines, draft) &&
        draft_open(&draft->lanes, (size_t)draft->declared + 1, POOL_FIELDS, run->builder) &&
        prepare_slot(run, draft, &desk->slot) && read_rows(wave, &lines, draft, worker) && draft->line_count)
        input->draft = draft;
    else
        pool_draft_free(draft);
    batch_clear(&desk->batch);
    source_close(lines.source);
    wave->unfinished--;
}

size_t pool_drafts_make(struct swift_run *run, struct swift_input *inputs, size_t count) {
    struct wave wave = {run, inputs, .piece_bytes = pieces_size(run->load), .workers = load_workers(run->load)};
    size_t bytes = 0;
    for (; wave.count < min_size(count, wave.workers * WAVE_FILES_A_WORKER); wave.count++) {
        const struct input *input = inputs[wave.count].input;
        if (input->source || bytes > wave.workers * WAVE_BYTES_A_WORKER) break;
        bytes += (size_t)input->size;
    }
    if (wave.count < 2 || wave.workers < 2 || !run->pool_names.count) return 1;
    wave.unfinished = wave.count;
    if (bytes < FEW_PIECES * wave.piece_bytes / 4 || !(wave.desks = allocate(wave.workers, sizeof *wave.desks)))
        return wave.count;
    parallel_for(wave.count, (unsigned)wave.workers, make_draft, &wave);
    for (struct desk *desk = wave.desks; desk < wave.desks + wave.workers; desk++) {
        pool_slot_free(&desk->slot);
        batch_free(&desk->batch);
        vec_free(&desk->text);
    }
    free(wave.desks);
    return wave.count;
}

void pool_draft_free(struct pool_draft *draft) {
    if (!draft) return;
    draft_free(&draft->lanes);
    vec_free(&draft->elements);
    free(draft);
}
