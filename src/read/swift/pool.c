#include "read/swift/pool.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"
#include "read/swift/pool_rows.h"
#include "read/text_parts.h"

enum { POOL_ORDER = 2 * MAX_THREADS };

static const struct schema CHUNKS = {2, {{"", COLUMN_PRIVATE}, {"chunk size", COLUMN_NUMBER}}};
static const struct schema CALLS = {2, {{"", COLUMN_PRIVATE}, {"elements", COLUMN_NUMBER}}};

struct pool {
    struct swift_run *run;
    size_t input, rank; /* indices among the load's and the run's */
    struct tick_clock clock;
    struct input_errors errors;
    int64_t own_hz;   /* by the header, whatever the rank goes by */
    int64_t declared; /* threads, by the header; 0 if it does not say */
    size_t lanes_made;
    id_vec lanes; /* 1 + the lane, for thread -1 and up */
    struct lines lines;
    bool has_rows, warned_of_thread, warned_of_header, stopped, ended;
    VEC(struct elements) elements; /* for each kind */
};

static struct swift_rank *rank_of(const struct pool *pool) {
    return &pool->run->ranks.at[pool->rank];
}

/* A name is shown without any "_mapper". SWIFT prints a null pointer for a function that its program does not
 * export. */
static uint32_t kind_named(struct pool *pool, struct slice name) {
    struct builder *builder = pool->run->builder;
    uint32_t *kind = dict_value(&pool->run->pool_names, &pool->run->pool_kinds, name.at, name.size);
    if (!kind || *kind) return builder_check(builder, kind) ? *kind - 1 : NO_ID;
    if (slice_is(name, "(null)")) name = slice_of("(unnamed function)");
    char shown[MAX_NAME_BYTES + 1];
    size_t size = 0;
    for (struct slice rest = name; rest.size && size < sizeof shown;) {
        bool suffix = slice_starts(rest, "_mapper") && name.size > strlen("_mapper");
        if (!suffix) shown[size++] = *rest.at;
        rest = slice_from(rest, suffix ? strlen("_mapper") : 1);
    }
    *kind =
        builder_kind(builder, shown, size, (struct meaning){.source = SOURCE_FORMAT, .class = CLASS_WORK}) + 1;
    return *kind - 1;
}

static uint32_t add_lane(struct pool *pool, int32_t thread) {
    struct builder *builder = pool->run->builder;
    struct label name = thread < 0 ? label_printf("whole calls")
                                   : label_printf("%s %d", pool->run->has_tasks ? "pool" : "thread", thread);
    if (!builder_check(builder, vec_extend(&pool->lanes, (size_t)thread + 2))) return NO_ID;
    uint32_t id = builder_lane(builder, rank_of(pool)->group, name.text, POOL_ORDER + thread,
                               thread < 0 ? ROLE_SUMMARY : ROLE_THREAD, thread < 0 ? &CALLS : &CHUNKS);
    if (id == NO_ID) return NO_ID;
    builder->trace->lanes.at[id].slot_number = (uint32_t)thread;
    builder->trace->lanes.at[id].phases = thread < 0;
    builder->trace->lanes.at[id].aside = pool->run->has_tasks ? "pool" : NULL;
    if (thread < 0 || (!thread && pool->declared == 1))
        rank_of(pool)->call_lane = id; /* a pool of one logs each call as its only chunk */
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

static void add_elements(struct pool *pool, struct kind_elements sum) {
    if (!builder_check(pool->run->builder, vec_extend(&pool->elements, (size_t)sum.kind + 1))) return;
    pool->elements.at[sum.kind].called += sum.elements.called;
    pool->elements.at[sum.kind].in_chunks += sum.elements.in_chunks;
}

static const char *join_row(struct pool *pool, struct pool_line *line, int64_t number) {
    struct swift_rank *rank = rank_of(pool);
    int64_t *record = line->record;
    uint64_t tick = (uint64_t)record[FIELD_KIND];
    uint32_t kind = kind_named(pool, line->name);
    if (!rank->has_origin) swift_set_origin(rank, tick);
    record[FIELD_KIND] = kind;
    const char *problem = swift_place(rank, record);
    if (problem || kind == NO_ID) return problem;
    if (tick < rank->least_tick) rank->least_tick = tick;
    uint32_t size = (uint32_t)record[FIELD_SIZE];
    add_elements(pool,
                 (struct kind_elements){kind, {line->thread < 0 ? size : 0, line->thread < 0 ? 0 : size}});
    size_t place = (size_t)line->thread + 1;
    bool known = place < pool->lanes.count && pool->lanes.at[place];
    builder_add(pool->run->builder,
                known ? pool->lanes.at[place] - 1 : add_unexpected_lane(pool, line->thread, number), record);
    pool->has_rows = true;
    return NULL;
}

static void parse(const void *context, struct text_part *part) {
    struct pool_parser *parser = part->state;
    pool_parse_part(((const struct pool *)context)->clock, parser, part->text, &part->part->batch);
    part->part->independent = !parser->left.count;
}

static void join(void *context, struct text_part *part) {
    struct pool *pool = context;
    struct pool_parser *parser = part->state;
    pool->has_rows |= parser->least_tick != UINT64_MAX;
    if (parser->least_tick < rank_of(pool)->least_tick) rank_of(pool)->least_tick = parser->least_tick;
    vec_each (sum, &parser->elements)
        add_elements(pool, *sum);
    for (size_t i = 0; i < parser->left.count && !pool->run->builder->stopped; i++) {
        struct pool_line *line = &parser->left.at[i];
        int64_t number = pool->lines.number + 1 + line->index;
        const char *problem = line->problem ? line->problem : join_row(pool, line, number);
        if (problem) note_problem(pool, problem, number);
    }
    pool->lines.number += parser->line_count;
}

/* What there is no memory for is simply not learnt. */
static void learn(void *context, void *state) {
    const struct pool *pool = context;
    struct pool_parser *parser = state;
    if (parser->pool != pool) parser->lanes.count = parser->held_back.count = parser->lanes_made = 0;
    parser->pool = pool;
    if (!rank_of(pool)->has_origin || pool->run->builder->stopped) return;
    parser->origin_ns = rank_of(pool)->origin_ns;
    pool_parser_learn_names(parser, &pool->run->pool_names, &pool->run->pool_kinds);
    for (; parser->held_back.count; parser->held_back.count--)
        parser->lanes.at[vec_last(&parser->held_back)] = pool->lanes.at[vec_last(&parser->held_back)];
    if (parser->lanes_made == pool->lanes_made) return;
    parser->lanes.count = 0;
    if (vec_append(&parser->lanes, pool->lanes.at, pool->lanes.count)) parser->lanes_made = pool->lanes_made;
}

static bool is_row(struct slice line) {
    struct slice name;
    int64_t values[4];
    return !pool_split(line, &name, values) && !is_digit(*name.at) && *name.at != '-';
}

/* `first` becomes the line after it, if there is one. */
static bool read_header(struct pool *pool, struct lines *lines, struct slice *first) {
    struct load *load = pool->run->load;
    int64_t hz = 0, header_line = 2;
    for (struct slice line; lines_next(lines, &line);) {
        line = slice_trim(line);
        if (line.size && *line.at != '#' && (hz || is_row(line))) {
            *first = line;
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
    const struct swift_rank *rank = rank_of(pool);
    if (pool->run->has_tasks && !rank->has_step)
        builder_warn(builder, "%s: the task dump has no rank %" PRId64 ", so it is placed by its first row",
                     pool->errors.file, rank->number);
    if (!rank->has_step || !pool->has_rows) return;
    builder_settle(builder);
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
    vec_each (elements, &pool->elements) {
        kept |= elements->called && elements->called == elements->in_chunks;
        const char *name = builder->trace->kinds.at[elements - pool->elements.at].name;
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

static bool begin(struct pool *pool, int64_t rank_number) {
    struct error *error = &pool->run->load->error;
    struct slice first = {0};
    struct pool_line line;
    if (!read_header(pool, &pool->lines, &first)) return false;
    struct swift_rank *rank = swift_rank(pool->run, rank_number);
    if (!rank) return OUT_OF_MEMORY(error);
    if (rank->has_pool)
        return FAIL(error, "%s: a threadpool dump of rank %" PRId64 " has been read already", pool->errors.file,
                    rank_number);
    pool->rank = (size_t)(rank - pool->run->ranks.at);
    pool->own_hz = pool->clock.hz;
    if (rank->clock.hz) pool->clock = rank->clock;
    rank->clock = pool->clock;
    rank->has_pool = first.size;
    if (!rank->has_origin && !pool_parse_line(&pool->clock, first, &line))
        swift_set_origin(rank, (uint64_t)line.record[FIELD_KIND]);
    for (int32_t thread = pool->declared > 1 ? -1 : 0; thread < pool->declared; thread++)
        add_lane(pool, thread);
    return true;
}

/* Of many files, few may be open at once. The first stays so, as does a pipe. */
void swift_begin_pool(struct swift_run *run, struct input *input, int64_t rank) {
    struct source *source = load_open(run->load, input);
    struct pool pool = {run, (size_t)(input - run->load->inputs.at), .lines.source = source,
                        .errors = input_errors_in(run->builder, source ? source->name : NULL, "line")};
    if (!source || !begin(&pool, rank) || !builder_check(run->builder, vec_push(&run->pools, pool))) {
        load_close(run->load, source);
        vec_free(&pool.lanes);
        swift_refuse(run);
    } else if (run->pools.count > 1 && source->regular && strcmp(input->path, "-")) {
        input->resume_offset = source->offset;
        source_close(source);
        vec_last(&run->pools).lines.source = NULL;
    }
}

static struct text_input open_pool(void *context, size_t index) {
    struct swift_run *run = context;
    struct pool *pool = &run->pools.at[index];
    struct input *input = &run->load->inputs.at[pool->input];
    if (!pool->lines.source && input->resume_offset != INPUT_READ &&
        !(pool->lines.source = load_open(run->load, input)))
        swift_refuse(run);
    return (struct text_input){pool->lines.source ? &pool->lines : NULL, pool};
}

static void end(struct pool *pool) {
    struct swift_run *run = pool->run;
    swift_end_lines(&pool->lines, &pool->errors);
    if (!pool->errors.count && !pool->lines.unterminated && !pool->stopped && !run->builder->stopped)
        check_elements(pool, pool->lines.number);
    check_against_step(pool);
    vec_free(&pool->elements);
    pool->ended = true;
    run->has_rows |= rank_of(pool)->has_pool = pool->has_rows;
    if (pool->has_rows) return;
    error_set(&run->load->error, "%s: line %" PRId64 ": the file ends with a header but no rows",
              pool->errors.file, pool->lines.number);
    swift_refuse(run);
}

static void close_pool(void *context, size_t index) {
    struct swift_run *run = context;
    struct pool *pool = &run->pools.at[index];
    pool->stopped = pool->lines.source && pool->lines.source->stopped;
    if (!run->builder->growing) end(pool);
    if (pool->lines.source) swift_close(run, &run->load->inputs.at[pool->input], &pool->lines, pool->has_rows);
}

void swift_read_pools(struct swift_run *run) {
    id_vec positions = {0};
    int64_t bytes = 0;
    vec_each (pool, &run->pools) {
        builder_check(run->builder, vec_push(&positions, (uint32_t)pool->input));
        bytes = sum64(bytes, pool->lines.source ? text_parts_bytes(pool->lines.source)
                                                : run->load->inputs.at[pool->input].size);
    }
    text_parts_read_all(
        run->load,
        &(struct text_parser){sizeof(struct pool_parser), NULL, parse, join, learn, pool_parser_free},
        &(struct text_inputs){run->pools.count, bytes, open_pool, close_pool, run, STAGE_POOL_ROWS,
                              positions.at});
    vec_free(&positions);
}

void swift_keep_pools(struct checkpoint *checkpoint, struct swift_run *run) {
    checkpoint_keep_dict(checkpoint, &run->pool_names);
    KEEP_VEC(checkpoint, &run->pool_kinds);
    KEEP_VEC(checkpoint, &run->pools);
    vec_each (pool, &run->pools) {
        KEEP_VEC(checkpoint, &pool->lanes);
        KEEP_VEC(checkpoint, &pool->elements);
        pool->run = run;
        pool->errors.builder = run->builder;
    }
}

void swift_end_pools(struct swift_run *run) {
    vec_each (pool, &run->pools) {
        if (!pool->ended && (pool->has_rows || !run->builder->stopped)) end(pool);
        source_close(pool->lines.source);
        vec_free(&pool->lanes);
        vec_free(&pool->elements);
    }
    vec_free(&run->pools);
    dict_free(&run->pool_names);
    vec_free(&run->pool_kinds);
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
