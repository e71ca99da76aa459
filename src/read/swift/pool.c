#include "read/swift/pool.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"
#include "base/units.h"
#include "read/pieces.h"

enum { FIELD_SIZE = FIELD_EXTRA + 1, POOL_FIELDS, POOL_ORDER = 2 * MAX_THREADS };

static const struct schema CHUNKS = {2, {{"", COLUMN_PRIVATE}, {"chunk size", COLUMN_NUMBER}}};
static const struct schema CALLS = {2, {{"", COLUMN_PRIVATE}, {"elements", COLUMN_NUMBER}}};

/* Problems that are no fault, told apart by their address. */
static const char NOT_A_ROW[] = "blank or comment", ANOTHER_HEADER[] = "header";

struct pool_line {
    int64_t record[POOL_FIELDS]; /* the kind's place holds the start tick until the line is committed */
    const char *problem;
    const char *name; /* NULL if it is that of the row before */
    uint32_t name_size;
    int32_t thread; /* -1 for a whole call */
};

/* The elements of one function's whole calls and of its chunks. SWIFT counts them modulo 2^32. */
struct elements {
    uint32_t called, dealt;
};

struct pool {
    struct swift_run *run;
    struct swift_rank *rank;
    struct tick_clock clock;
    struct complaints complaints;
    int64_t declared; /* threads, by the header; 0 if it does not say */
    int64_t rows;
    id_vec lanes; /* 1 + the lane, for thread -1 and up */
    uint32_t kind;
    bool warned_of_thread, warned_of_header;
    struct dict names; /* as the file spells them */
    id_vec kinds;
    VEC(struct elements) elements; /* for each kind */
};

static inline const char *fill_line(const struct tick_clock *clock, const int64_t *values,
                                    struct pool_line *line) {
    if (values[0] >= MAX_THREADS) return "its thread id is past the limit of 65,536 threads";
    line->thread = values[0] < 0 ? -1 : (int32_t)values[0];
    line->record[FIELD_SIZE] = values[1];
    line->record[FIELD_KIND] = values[2];
    return ticks_to_record(clock, (uint64_t)values[2], (uint64_t)values[3], line->record);
}

static const char *split_row(struct slice text, struct slice *name, int64_t *values) {
    struct slice fields[5];
    uint64_t tic, toc;
    if (!text.size) return NOT_A_ROW;
    if (*text.at == '#') return slice_after(text, "num_threads").at ? ANOTHER_HEADER : NOT_A_ROW;
    if (slice_is(text, OVERLONG_LINE)) return OVERLONG_CAUSE;
    if (memchr(text.at, '\0', text.size)) return "it holds binary data";
    size_t count = slice_split(text, fields, 5);
    if (count != 5)
        return count < 5 ? "it has fewer than the 5 fields of a row" : "it has more than the 5 fields of a row";
    if (!slice_integer(fields[1], &values[0]) || !slice_integer(fields[2], &values[1]))
        return "its thread id or chunk size is not an integer";
    if (!slice_unsigned(fields[3], &tic) || !slice_unsigned(fields[4], &toc))
        return "its tic or toc is not a tick count";
    values[2] = (int64_t)tic;
    values[3] = (int64_t)toc;
    *name = fields[0];
    return NULL;
}

/* The length of a name of printable ASCII that a blank ends; 0 for anything else. */
static inline size_t scan_name(const char *text) {
    size_t size = scan_count_graphic(text);
    return text[size] == ' ' && *text != '#' ? size : 0;
}

static inline bool starts_with(const char *text, struct slice name) {
    return name.size && name.size < SCAN_PREFIX_BYTES && text[name.size] == ' ' &&
           scan_common_prefix(text, name.at) >= name.size;
}

static size_t parse_lines(const void *context, const char **text, const char *end, void *records, size_t room) {
    const struct tick_clock clock = ((const struct pool *)context)->clock;
    struct slice last = {0};
    struct pool_line *line = records;
    const char *at = *text;
    for (; at < end && room--; line++) {
        __builtin_prefetch(line + PIECE_LOOK_AHEAD, 1);
        bool same = starts_with(at, last);
        struct slice name = {at, same ? last.size : scan_name(at)};
        int64_t values[4];
        const char *next = name.size ? scan_line(at + name.size + 1, 4, values) : NULL;
        if (next && (values[2] | values[3]) >= 0) {
            line->problem = fill_line(&clock, values, line);
            at = next;
        } else {
            struct slice rest = {at, (size_t)(end - at)}, row;
            slice_next_line(&rest, &row);
            if (!(line->problem = split_row(row, &name, values)))
                line->problem = fill_line(&clock, values, line);
            at = rest.at;
            same = false;
        }
        if (line->problem) continue;
        line->name = same ? NULL : name.at;
        line->name_size = (uint32_t)name.size;
        last = name;
    }
    *text = at;
    return (size_t)(line - (struct pool_line *)records);
}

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
    builder->trace->lanes.at[id].slot = (uint32_t)thread;
    builder->trace->lanes.at[id].phases = thread < 0;
    builder->trace->lanes.at[id].aside = pool->run->has_tasks ? "pool" : NULL;
    if (thread < 0 || (!thread && pool->declared == 1))
        pool->rank->call_lane = id; /* a pool of one logs each call as its only chunk */
    pool->lanes.at[thread + 1] = id + 1;
    return id;
}

static uint32_t add_unexpected_lane(struct pool *pool, int32_t thread, int64_t line_number) {
    if (thread >= 0 && pool->declared && !pool->warned_of_thread) {
        pool->warned_of_thread = true;
        builder_warn(pool->run->builder,
                     "%s: line %" PRId64 ": thread id %d is not below the header's %" PRId64
                     " threads; such rows get lanes of their own",
                     pool->complaints.file, line_number, thread, pool->declared);
    }
    return add_lane(pool, thread);
}

static void note_problem(struct pool *pool, const char *problem, int64_t line_number) {
    if (problem == ANOTHER_HEADER && !pool->warned_of_header) {
        pool->warned_of_header = true;
        builder_warn(pool->run->builder,
                     "%s: line %" PRId64
                     ": another dump is joined on here; it is read with the first one's tick rate",
                     pool->complaints.file, line_number);
    }
    if (problem != NOT_A_ROW && problem != ANOTHER_HEADER) complain(&pool->complaints, line_number, problem);
}

static void commit_lines(void *context, void *records, size_t count, int64_t first_line) {
    struct pool *pool = context;
    struct swift_rank *rank = pool->rank;
    struct builder *builder = pool->run->builder;
    for (size_t i = 0; i < count && !builder->stopped; i++) {
        struct pool_line *line = (struct pool_line *)records + i;
        __builtin_prefetch(line + PIECE_LOOK_AHEAD, 1);
        if (line->problem) {
            note_problem(pool, line->problem, first_line + (int64_t)i);
            continue;
        }
        uint64_t tick = (uint64_t)line->record[FIELD_KIND];
        if (line->name) pool->kind = kind_named(pool, (struct slice){line->name, line->name_size});
        if (!rank->has_origin) swift_set_origin(rank, tick);
        int64_t *record = line->record;
        record[FIELD_KIND] = pool->kind;
        const char *problem = swift_place(rank, record);
        if (problem) {
            note_problem(pool, problem, first_line + (int64_t)i);
            continue;
        }
        if (pool->kind == NO_ID) return;
        if (tick < rank->least_tick) rank->least_tick = tick;
        struct elements *elements = &pool->elements.at[pool->kind];
        *(line->thread < 0 ? &elements->called : &elements->dealt) += (uint32_t)record[FIELD_SIZE];
        size_t slot = (size_t)line->thread + 1;
        bool known = slot < pool->lanes.count && pool->lanes.at[slot];
        builder_add(builder,
                    known ? pool->lanes.at[slot] - 1
                          : add_unexpected_lane(pool, line->thread, first_line + (int64_t)i),
                    record);
        pool->rows++;
    }
}

/* The number after a key of the header's Python dictionary, which is parsed and never run; 0 if absent. */
static int64_t header_value(struct slice line, const char *key) {
    struct slice rest = slice_after(line, key);
    while (rest.size && *rest.at && strchr("'\": \t", *rest.at))
        rest = slice_from(rest, 1);
    int64_t value;
    const char *end = rest.size ? parse_decimal(rest.at, 0, &value) : NULL;
    return end && end < rest.at + rest.size ? value : 0; /* a number that the line ends in may be cut */
}

static bool is_row(struct slice line) {
    struct slice name;
    int64_t values[4];
    return !split_row(line, &name, values) && !is_digit(*name.at) && *name.at != '-';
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
                complain(&pool->complaints, lines->number, OVERLONG_CAUSE);
            break;
        }
        if (line.size && *line.at != '#')
            complain(&pool->complaints, lines->number, "it is neither a comment nor a row");
        if (hz || !slice_after(line, "num_threads").at) continue;
        pool->declared = header_value(line, "num_threads");
        hz = header_value(line, "cpufreq");
        header_line = lines->number;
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
static void check_against_step(const struct pool *pool, int64_t hz) {
    struct builder *builder = pool->run->builder;
    const struct swift_rank *rank = pool->rank;
    if (pool->run->has_tasks && !rank->has_step)
        builder_warn(builder, "%s: the task dump has no rank %" PRId64 ", so it is placed by its first row",
                     pool->complaints.file, rank->number);
    if (!rank->has_step || !pool->rows) return;
    struct span step = builder->trace->groups.at[rank->group].stated;
    bool meets = false;
    struct interval last;
    vec_each (lane, &pool->lanes)
        meets |= *lane && builder_lane_so_far(builder, *lane - 1, &last) && last.span.end_ns >= step.start_ns &&
                 last.span.start_ns <= step.end_ns + span_ns(step);
    if (hz != rank->clock.hz || !meets)
        builder_warn(builder, "%s: its %s, so it may be from another run or step", pool->complaints.file,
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
        kept |= elements->called && elements->called == elements->dealt;
        if ((int32_t)(elements->called - elements->dealt) > 0)
            short_of_chunks = builder->trace->kinds.at[elements - pool->elements.at].name;
    }
    if (!kept || !short_of_chunks) return;
    builder_warn(builder,
                 "%s: line %" PRId64
                 ": the file ends with chunks of %.200s missing from its calls, so it may be cut",
                 pool->complaints.file, last_line, short_of_chunks);
    builder->trace->about.incomplete = true;
}

bool swift_read_pool(struct swift_run *run, struct source *source, int64_t rank_number) {
    struct lines lines = {.source = source};
    struct pool pool = {.run = run, .complaints = complaints_in(run->builder, source->name, "line")};
    struct error *error = &run->load->error;
    if (!read_header(&pool, &lines)) return false;
    if (!(pool.rank = swift_rank(run, rank_number))) return OUT_OF_MEMORY(error);
    if (pool.rank->has_pool)
        return FAIL(error, "%s: a threadpool dump of rank %" PRId64 " has been read already", source->name,
                    rank_number);
    int64_t hz = pool.clock.hz;
    if (pool.rank->clock.hz) pool.clock = pool.rank->clock;
    pool.rank->clock = pool.clock;
    for (int32_t thread = pool.declared > 1 ? -1 : 0; thread < pool.declared; thread++)
        add_lane(&pool, thread);

    pieces_read(run->load, &lines,
                &(struct line_parser){sizeof(struct pool_line), parse_lines, commit_lines, &pool});
    swift_end_lines(&lines, &pool.complaints);
    if (!pool.complaints.count && !lines.unterminated && !source->stopped && !run->builder->stopped)
        check_elements(&pool, lines.number);
    check_against_step(&pool, hz);
    pool.rank->has_pool = pool.rows;
    vec_free(&pool.lanes);
    vec_free(&pool.kinds);
    vec_free(&pool.elements);
    dict_free(&pool.names);
    return pool.rows || FAIL(error, "%s: line %" PRId64 ": the file ends with a header but no rows",
                             source->name, lines.number);
}

int64_t swift_pool_tick_hz(struct slice line) {
    return header_value(line, "cpufreq");
}

static bool is_header_or_row(struct slice line) {
    return *line.at == '#' ? slice_after(line, "map_function").at || slice_after(line, "num_threads").at
                           : is_row(line);
}

bool swift_sniff_pool(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_header_or_row);
}
