#include "read/swift/pool.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"

#include "read/pieces.h"
#include "read/swift/pool_drafts.h"

enum {
    POOL_ORDER = 2 * MAX_THREADS,

    MOST_HANDED_ON_NAMES = 256
};

static const struct schema CHUNKS = {2, {{"", COLUMN_PRIVATE}, {"chunk size", COLUMN_NUMBER}}};
static const struct schema CALLS = {2, {{"", COLUMN_PRIVATE}, {"elements", COLUMN_NUMBER}}};

struct pool {
    struct swift_run *run;
    struct swift_rank *rank;
    struct tick_clock clock;
    struct input_errors errors;
    int64_t own_hz;   /* by the header, whatever the rank goes by */
    int64_t declared; /* threads, by the header; 0 if it does not say */
    bool has_rows;
    size_t lanes_made;
    id_vec lanes; /* 1 + the lane, for thread -1 and up */
    struct lines *lines;
    bool warned_of_thread, warned_of_header;
    struct dict names; /* as the file spells them */
    id_vec kinds;
    VEC(struct elements) elements; /* for each kind */
};

/* A name is shown without any "_mapper". SWIFT prints a null pointer for a function that its program does not
 * export. */
static uint32_t kind_named(struct pool *pool, struct slice name) {
    struct builder *builder = pool->run->builder;
    uint32_t *kind = dict_value(&pool->names, &pool->kinds, name.at, name.size);
    if (!kind || *kind) return builder_check(builder, kind) ? *kind - 1 : NO_ID;
    if (slice_is(name, "(null)")) name = slice_of("(unnamed function)");
    char shown[MAX_NAME_BYTES + 1];
    size_t size = 0;
    for (struct slice rest = name; rest.size && size < sizeof shown;) {
        bool suffix = slice_starts(rest, "_mapper") && name.size > strlen("_mapper");
        if (!suffix) shown[size++] = *rest.at;
        rest = slice_from(rest, suffix ? strlen("_mapper") : 1);
    }
    uint32_t id =
        builder_kind(builder, shown, size, (struct meaning){.source = SOURCE_FORMAT, .class = CLASS_WORK});
    if (id != NO_ID && builder_check(builder, vec_extend(&pool->elements, (size_t)id + 1))) *kind = id + 1;
    return *kind - 1;
}

static uint32_t add_lane(struct pool *pool, int32_t thread) {
    struct builder *builder = pool->run->builder;
    struct label name = thread < 0 ? label_printf("whole calls")
                                   : label_printf("%s %d", pool->run->has_tasks ? "pool" : "thread", thread);
    if (!builder_check(builder, vec_extend(&pool->lanes, (size_t)thread + 2))) return NO_ID;
    uint32_t id = builder_lane(builder, pool->rank->group, name.text, POOL_ORDER + thread,
                               thread < 0 ? ROLE_SUMMARY : ROLE_THREAD, thread < 0 ? &CALLS : &CHUNKS);
    if (id == NO_ID) return NO_ID;
    builder->trace->lanes.at[id].slot_number = (uint32_t)thread;
    builder->trace->lanes.at[id].phases = thread < 0;
    builder->trace->lanes.at[id].aside = pool->run->has_tasks ? "pool" : NULL;
    if (thread < 0 || (!thread && pool->declared == 1))
        pool->rank->call_lane = id; /* a pool of one logs each call as its only chunk */
    pool->lanes.at[thread + 1] = id + 1;
    pool->lanes_made++;
    return id;
}

static uint32_t add_unexpected_lane(struct pool *pool, int32_t thread, int64_t line_number) {
    if (thread >= 0 && pool->declared && !pool->warned_of_thread) {
        pool->warned_of_thread = true;
        builder_warn(pool->run->builder,
                     "%s: line %" PRId64 ": thread id %d is not below the header's %" PRId64
                     " threads; such rows get lanes of their own",
                     pool->errors.file, line_number, thread, pool->declared);
    }
    return add_lane(pool, thread);
}

static void note_problem(struct pool *pool, const char *problem, int64_t line_number) {
    if (problem == ANOTHER_HEADER && !pool->warned_of_header) {
        pool->warned_of_header = true;
        builder_warn(pool->run->builder,
                     "%s: line %" PRId64
                     ": another dump is joined on here; it is read with the first one's tick rate",
                     pool->errors.file, line_number);
    }
    if (problem != NOT_A_ROW && problem != ANOTHER_HEADER) input_error_add(&pool->errors, line_number, problem);
}

static const char *commit_row(struct pool *pool, struct pool_line *line, int64_t number) {
    struct swift_rank *rank = pool->rank;
    int64_t *record = line->record;
    uint64_t tick = (uint64_t)record[FIELD_KIND];
    uint32_t kind = kind_named(pool, line->name);
    if (!rank->has_origin) swift_set_origin(rank, tick);
    record[FIELD_KIND] = kind;
    const char *problem = swift_place(rank, record);
    if (problem || kind == NO_ID) return problem;
    if (tick < rank->least_tick) rank->least_tick = tick;
    struct elements *elements = &pool->elements.at[kind];
    *(line->thread < 0 ? &elements->called : &elements->in_chunks) += (uint32_t)record[FIELD_SIZE];
    size_t place = (size_t)line->thread + 1;
    bool known = place < pool->lanes.count && pool->lanes.at[place];
    builder_add(pool->run->builder,
                known ? pool->lanes.at[place] - 1 : add_unexpected_lane(pool, line->thread, number), record);
    pool->has_rows = true;
    return NULL;
}

static size_t parse_piece(const void *context, void *state, struct slice text, struct batch *batch) {
    pool_parse_piece(((const struct pool *)context)->clock, state, text, batch);
    return text.size;
}

static void commit_piece(void *context, void *state, struct slice text, int64_t offset, struct batch *batch) {
    (void)text, (void)offset, (void)batch;
    struct pool *pool = context;
    struct pool_slot *slot = state;
    for (size_t i = 0; i < slot->left.count && !pool->run->builder->stopped; i++) {
        struct pool_line *line = &slot->left.at[i];
        int64_t number = pool->lines->number + 1 + line->index;
        const char *problem = line->problem ? line->problem : commit_row(pool, line, number);
        if (problem) note_problem(pool, problem, number);
    }
    pool->lines->number += slot->line_count;
}

/* What there is no memory for is simply not learnt. */
static void learn(void *context, void *state) {
    const struct pool *pool = context;
    struct pool_slot *slot = state;
    if (!pool->has_rows || pool->run->builder->stopped) return;
    if (!slot->origin_known) slot->least_tick = UINT64_MAX;
    slot->origin_known = true;
    slot->origin_ns = pool->rank->origin_ns;
    pool_slot_learn_names(slot, &pool->names, &pool->kinds);
    for (; slot->held_back.count; slot->held_back.count--)
        slot->lanes.at[vec_last(&slot->held_back)] = pool->lanes.at[vec_last(&slot->held_back)];
    if (slot->lanes_made == pool->lanes_made) return;
    slot->lanes.count = 0;
    if (vec_append(&slot->lanes, pool->lanes.at, pool->lanes.count)) slot->lanes_made = pool->lanes_made;
}

/* They are those of the pool's first names. */
static void add_elements(struct pool *pool, const struct elements *elements, size_t count) {
    for (size_t id = 0; id < count; id++) {
        pool->elements.at[pool->kinds.at[id] - 1].called += elements[id].called;
        pool->elements.at[pool->kinds.at[id] - 1].in_chunks += elements[id].in_chunks;
    }
}

static void finish_slot(void *context, void *state) {
    struct pool *pool = context;
    struct pool_slot *slot = state;
    if (slot->origin_known && slot->least_tick < pool->rank->least_tick)
        pool->rank->least_tick = slot->least_tick;
    add_elements(pool, slot->elements.at, slot->names.count);
    pool_slot_free(slot);
}

static bool is_row(struct slice line) {
    struct slice name;
    int64_t values[4];
    return !pool_split(line, &name, values) && !is_digit(*name.at) && *name.at != '-';
}

static bool read_header(struct pool *pool, struct lines *lines) {
    struct load *load = pool->run->load;
    int64_t hz = 0, header_line = 2;
    for (struct slice line; lines_next(lines, &line);) {
        line = slice_trim(line);
        if (line.size && *line.at != '#' && (hz || is_row(line))) {
            if (lines->taken)
                lines_undo(lines);
            else
                input_error_add(&pool->errors, lines->number, OVERLONG_CAUSE);
            break;
        }
        if (line.size && *line.at != '#')
            input_error_add(&pool->errors, lines->number, "it is neither a comment nor a row");
        if (!hz && pool_read_header(line, &pool->declared, &hz)) header_line = lines->number;
    }
    const char *file = lines->source->name;
    if (load->options->tick_hz) hz = load->options->tick_hz;
    if (hz < LEAST_TICK_HZ)
        return FAIL(
            &load->error,
            "%s: line %" PRId64
            ": expected a header with the tick rate, like # {'num_threads': 8, 'cpufreq': 2600000000}; --cpufreq HZ can stand in for it",
            file, header_line);
    if (pool->declared < 0 || pool->declared > MAX_THREADS)
        return FAIL(&load->error,
                    "%s: line %" PRId64 ": num_threads is %" PRId64 ", outside the limit of 1 to 65,536", file,
                    header_line, pool->declared);
    if (!pool->declared)
        builder_warn(&load->builder,
                     "%s: line %" PRId64 ": the header has no thread count, so idle threads are not shown",
                     file, header_line);
    pool->clock = tick_clock_at(hz);
    return true;
}

/* Warns where the dump does not fit the rank's task dump. */
static void check_against_step(const struct pool *pool) {
    struct builder *builder = pool->run->builder;
    const struct swift_rank *rank = pool->rank;
    if (pool->run->has_tasks && !rank->has_step)
        builder_warn(builder, "%s: the task dump has no rank %" PRId64 ", so it is placed by its first row",
                     pool->errors.file, rank->number);
    if (!rank->has_step || !pool->has_rows) return;
    struct span step = builder->trace->groups.at[rank->group].stated;
    bool meets = false;
    struct interval last;
    vec_each (lane, &pool->lanes)
        meets |= *lane && builder_lane_so_far(builder, *lane - 1, &last) && last.span.end_ns >= step.start_ns &&
                 last.span.start_ns <= step.end_ns + span_ns(step);
    if (pool->own_hz != rank->clock.hz || !meets)
        builder_warn(builder, "%s: its %s, so it may be from another run or step", pool->errors.file,
                     meets ? "tick rate differs from the task dump's"
                           : "rows lie outside the task dump's step");
}

/* A dump has no end mark, but a call's chunks add up to it. Dumps that other programs write may not keep that
 * rule, so it counts only if some function keeps it. */
static void check_elements(const struct pool *pool, int64_t last_line) {
    struct builder *builder = pool->run->builder;
    const char *short_of_chunks = NULL;
    bool kept = false;
    vec_each (kind, &pool->kinds) {
        const struct elements *elements = &pool->elements.at[*kind - 1];
        kept |= elements->called && elements->called == elements->in_chunks;
        const char *name = builder->trace->kinds.at[*kind - 1].name;
        if ((int32_t)(elements->called - elements->in_chunks) > 0 &&
            (!short_of_chunks || strcmp(name, short_of_chunks) < 0))
            short_of_chunks = name;
    }
    if (!kept || !short_of_chunks) return;
    builder_warn_of_end(builder,
                        "%s: line %" PRId64
                        ": the file ends with chunks of %.200s missing from its calls, so it may be cut",
                        pool->errors.file, last_line, short_of_chunks);
    builder->trace->about.incomplete = true;
}

/* A run's dumps have the same few functions, and rows of a name that is not known yet are parsed slowly. */
static void learn_earlier_names(struct pool *pool) {
    for (uint32_t id = 0; id < pool->run->pool_names.count; id++)
        kind_named(pool, slice_of(dict_key(&pool->run->pool_names, id)));
}

static void hand_on_names(const struct pool *pool) {
    struct swift_run *run = pool->run;
    for (uint32_t id = run->pool_names.count; id < min_size(pool->kinds.count, MOST_HANDED_ON_NAMES); id++) {
        const char *name = dict_key(&pool->names, id);
        uint32_t *kind = dict_value(&run->pool_names, &run->pool_kinds, name, strlen(name));
        if (!builder_check(run->builder, kind)) return;
        *kind = pool->kinds.at[id];
    }
}

static bool begin(struct pool *pool, int64_t rank_number) {
    struct error *error = &pool->run->load->error;
    if (!read_header(pool, pool->lines)) return false;
    if (!(pool->rank = swift_rank(pool->run, rank_number))) return OUT_OF_MEMORY(error);
    if (pool->rank->has_pool)
        return FAIL(error, "%s: a threadpool dump of rank %" PRId64 " has been read already", pool->errors.file,
                    rank_number);
    pool->own_hz = pool->clock.hz;
    if (pool->rank->clock.hz) pool->clock = pool->rank->clock;
    pool->rank->clock = pool->clock;
    for (int32_t thread = pool->declared > 1 ? -1 : 0; thread < pool->declared; thread++)
        add_lane(pool, thread);
    learn_earlier_names(pool);
    return true;
}

static void keep_pool(struct checkpoint *checkpoint, void *state) {
    struct pool *pool = state;
    swift_keep_run(checkpoint, pool->run);
    pool->rank = pool->run->ranks.at;
    checkpoint_keep_errors(checkpoint, &pool->errors);
    checkpoint_keep_dict(checkpoint, &pool->names);
    KEEP(checkpoint, pool->lines->number);
    KEEP(checkpoint, pool->clock);
    KEEP(checkpoint, pool->own_hz);
    KEEP(checkpoint, pool->declared);
    KEEP(checkpoint, pool->has_rows);
    KEEP(checkpoint, pool->lanes_made);
    KEEP(checkpoint, pool->warned_of_thread);
    KEEP(checkpoint, pool->warned_of_header);
    KEEP_VEC(checkpoint, &pool->lanes);
    KEEP_VEC(checkpoint, &pool->kinds);
    KEEP_VEC(checkpoint, &pool->elements);
}

/* Takes over what was read ahead, if the file has turned out as the draft took it to be. */
static void adopt(struct pool *pool, const struct swift_input *input) {
    struct pool_draft *draft = input->draft;
    struct swift_rank *rank = pool->rank;
    if (pool->run->builder->stopped || draft->declared != pool->declared || draft->clock.hz != pool->clock.hz ||
        draft->first_offset != pool->lines->source->offset ||
        (rank->has_origin && rank->origin_tick != draft->origin_tick))
        return;
    swift_set_origin(rank, draft->origin_tick);
    if (draft->least_tick < rank->least_tick) rank->least_tick = draft->least_tick;
    for (size_t place = 0; place < pool->lanes.count; place++)
        if (pool->lanes.at[place])
            draft_hand_over(&draft->lanes, place, pool->run->builder, pool->lanes.at[place] - 1);
    add_elements(pool, draft->elements.at, draft->elements.count);

    pool->has_rows = true;
    wave_skip(input, pool->lines);
}

bool swift_read_pool(struct swift_run *run, struct source *source, const struct swift_input *input) {
    struct lines lines = {.source = source};
    struct pool pool = {
        .run = run, .lines = &lines, .errors = input_errors_in(run->builder, source->name, "line")};
    struct error *error = &run->load->error;
    if (!load_resume(run->load, source, keep_pool, &pool) && !begin(&pool, input->rank)) return false;
    if (input->draft) adopt(&pool, input);
    pieces_read(run->load, &lines,
                &(struct piece_parser){sizeof(struct pool_slot), NULL, parse_piece, commit_piece, learn,
                                       finish_slot, &pool});
    if (pool.has_rows) swift_checkpoint(run, &lines, keep_pool, &pool);
    hand_on_names(&pool);
    swift_end_lines(&lines, &pool.errors);
    if (!pool.errors.count && !lines.unterminated && !source->stopped && !run->builder->stopped)
        check_elements(&pool, lines.number);
    check_against_step(&pool);
    pool.rank->has_pool = pool.has_rows;
    vec_free(&pool.lanes);
    vec_free(&pool.kinds);
    vec_free(&pool.elements);
    dict_free(&pool.names);
    return pool.has_rows || FAIL(error, "%s: line %" PRId64 ": the file ends with a header but no rows",
                                 source->name, lines.number);
}

int64_t swift_pool_tick_hz(struct slice line) {
    return pool_header_value(line, "cpufreq");
}

static bool is_header_or_row(struct slice line) {
    return *line.at == '#' ? slice_after(line, "map_function").at || slice_after(line, "num_threads").at
                           : is_row(line);
}

bool swift_sniff_pool(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_header_or_row);
}
