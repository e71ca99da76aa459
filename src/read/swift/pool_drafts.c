#include "read/swift/pool_drafts.h"

/* A wave is short, since nothing of it is shown before its end. */
enum { WAVE_BYTES_A_WORKER = 192 << 20, MOST_DRAFTED_THREADS = 1024 };

struct desk {
    struct pool_slot slot;
    struct batch batch;
    char_vec text;
    char apart[64]; /* from the next, in the caches */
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
static bool should_yield(const struct wave *wave, const struct source *source) {
    enum { MANY_PIECES = 16 };
    return wave->unfinished < wave->workers &&
           source_plain_bytes_left(source) >= MANY_PIECES * wave->piece_bytes;
}

/* False when memory ran out, which spoils the draft. */
static bool read_rows(struct wave *wave, struct swift_input *input, struct lines *lines, struct desk *desk) {
    struct pool_draft *draft = input->draft;
    struct pool_slot *slot = &desk->slot;
    while (!should_yield(wave, lines->source) && lines_take_many(lines, &desk->text, wave->piece_bytes) &&
           !lines->unterminated && !*lines->source->damage) {
        pool_parse_piece(draft->clock, slot, (struct slice){desk->text.at, desk->text.count}, &desk->batch);
        if (slot->left.count) break;
        draft->elements.count = 0;
        if (!draft_add(&draft->lanes, &desk->batch) ||
            !vec_append(&draft->elements, slot->elements.at, slot->names.count))
            return false;
        draft->least_tick = slot->least_tick;
        lines->number += slot->line_count;
        input->whole = !desk->text.count;
        if (!wave_advance(wave, input, lines) || input->whole) break;
    }
    return true;
}

static void free_draft(void *memory) {
    struct pool_draft *draft = memory;
    draft_free(&draft->lanes);
    vec_free(&draft->elements);
    free(draft);
}

static bool make_draft(struct wave *wave, struct swift_input *input, struct lines *lines, unsigned worker) {
    struct desk *desk = (struct desk *)wave->context + worker;
    struct pool_draft *draft = input->draft = allocate(1, sizeof *draft);
    input->free_draft = free_draft;
    bool useful = draft && assume(wave->run, input->rank, lines, draft) &&
                  draft_open(&draft->lanes, (size_t)draft->declared + 1, POOL_FIELDS, wave->run->builder) &&
                  prepare_slot(wave->run, draft, &desk->slot) && read_rows(wave, input, lines, desk) &&
                  input->offset > draft->first_offset;
    batch_clear(&desk->batch);
    return useful;
}

size_t pool_drafts_make(const struct swift_run *run, struct swift_input *inputs, size_t count) {
    struct wave wave;
    if (!run->pool_names.count) return 1;
    struct desk *desks = wave_plan(&wave, run, inputs, count, WAVE_BYTES_A_WORKER)
                             ? allocate(wave.workers, sizeof *desks)
                             : NULL;
    if (!desks) return wave.count;
    wave.draft = make_draft;
    wave.context = desks;
    wave_run(&wave);
    for (struct desk *desk = desks; desk < desks + wave.workers; desk++) {
        pool_slot_free(&desk->slot);
        batch_free(&desk->batch);
        vec_free(&desk->text);
    }
    free(desks);
    return wave.count;
}
