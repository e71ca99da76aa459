#include "read/swift/pool_rows.h"

#include "base/scan.h"
#include "base/scan_wide.h"
#include "base/units.h"

enum { STRETCH_ROWS = 32, MOST_LEARNT_NAMES = 1 << 16 };

const char NOT_A_ROW[] = "blank or comment", ANOTHER_HEADER[] = "header";

int64_t pool_header_value(struct slice line, const char *key) {
    struct slice rest = slice_after(line, key);
    while (rest.size && *rest.at && strchr("'\": \t", *rest.at))
        rest = slice_from(rest, 1);
    int64_t value;
    const char *end = rest.size ? parse_decimal(rest.at, 0, &value) : NULL;
    return end && end < rest.at + rest.size ? value : 0; /* a number that the line ends in may be cut */
}

bool pool_read_header(struct slice line, int64_t *threads, int64_t *hz) {
    if (!slice_after(line, "num_threads").at) return false;
    *threads = pool_header_value(line, "num_threads");
    *hz = pool_header_value(line, "cpufreq");
    return true;
}

void pool_parser_learn_names(struct pool_parser *parser, const struct dict *names, const id_vec *kinds) {
    for (uint32_t id = parser->names.count; id < min_size(kinds->count, MOST_LEARNT_NAMES); id++) {
        const char *name = dict_key(names, id);
        if (!vec_extend(&parser->kinds, (size_t)id + 1) || dict_add(&parser->names, name, strlen(name)) != id)
            break;
        parser->kinds.at[id] = kinds->at[id];
    }
}

void pool_parser_free(void *state) {
    struct pool_parser *parser = state;
    dict_free(&parser->names);
    vec_free(&parser->kinds);
    vec_free(&parser->lanes);
    vec_free(&parser->elements);
    vec_free(&parser->left);
    vec_free(&parser->held_back);
}

const char *pool_split(struct slice text, struct slice *name, int64_t *values) {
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

const char *pool_parse_line(const struct tick_clock *clock, struct slice text, struct pool_line *line) {
    int64_t values[4];
    const char *problem = pool_split(text, &line->name, values);
    if (problem) return problem;
    if (values[0] >= MAX_THREADS) return "its thread id is past the limit of 65,536 threads";
    line->thread = values[0] < 0 ? -1 : (int32_t)values[0];
    line->record[FIELD_SIZE] = values[1];
    line->record[FIELD_KIND] = values[2];
    return ticks_to_record(clock, (uint64_t)values[2], (uint64_t)values[3], line->record);
}

/* The length of a name of printable ASCII that a blank ends; 0 for anything else. */
static inline size_t scan_name(const char *text) {
    size_t size = scan_count_graphic(text);
    return text[size] == ' ' && *text != '#' ? size : 0;
}

__attribute__((always_inline)) static inline bool starts_with(const char *text, struct slice name, bool wide) {
    return name.size && name.size < SCAN_PREFIX_BYTES && text[name.size] == ' ' &&
           (wide ? scan_common_prefix_wide : scan_common_prefix)(text, name.at) >= name.size;
}

/* Returns the next line. Once a thread has a row that is left for the join, its later ones are too, to keep
 * their order. */
static const char *leave_line(const struct tick_clock *clock, struct pool_parser *parser, struct slice text,
                              struct batch *batch) {
    struct pool_line line = {.index = parser->line_count};
    struct slice row;
    slice_next_line(&text, &row);
    line.problem = pool_parse_line(clock, row, &line);
    size_t place = (size_t)line.thread + 1;
    if (!line.problem && place < parser->lanes.count && parser->lanes.at[place]) {
        parser->lanes.at[place] = 0;
        batch->failed |= !vec_push(&parser->held_back, (uint32_t)place);
    }
    batch->failed |= line.problem != NOT_A_ROW && !vec_push(&parser->left, line);
    return text.at;
}

/* Takes the rows from there on that are tidy, and whose name and thread the parser knows. */
__attribute__((always_inline)) static inline const char *take_rows(const struct tick_clock clock,
                                                                   struct pool_parser *parser, const char *at,
                                                                   const char *end, struct batch *batch,
                                                                   bool wide) {
    uint64_t least_tick = parser->least_tick, origin_ns = parser->origin_ns;
    for (bool going = true; going && at < end;) {
        struct slice name = {at, scan_name(at)};
        uint32_t id = name.size ? dict_find(&parser->names, name.at, name.size) : NO_ID;
        int64_t values[4];
        const char *next = id == NO_ID || name.size < 2 ? NULL : scan_four(at + name.size + 1, values, wide);
        uint64_t place = next ? (uint64_t)values[0] + 1 : UINT64_MAX;
        struct batch_run *run = place < parser->lanes.count && parser->lanes.at[place]
                                    ? batch_run(batch, parser->lanes.at[place] - 1, POOL_FIELDS)
                                    : NULL;
        if (!run || !vec_reserve(&run->records, run->records.count + (size_t)STRETCH_ROWS * POOL_FIELDS)) break;
        int64_t *record = run->records.at + run->records.count,
                *room = record + (size_t)STRETCH_ROWS * POOL_FIELDS, kind = parser->kinds.at[id] - 1,
                thread = values[0];
        uint32_t elements = 0;
        /* A stretch of rows of one name and thread. */
        do {
            going = (values[2] | values[3]) >= 0 &&
                    !ticks_to_record(&clock, (uint64_t)values[2], (uint64_t)values[3], record) &&
                    time_in_range(record[FIELD_START] = (int64_t)((uint64_t)record[FIELD_START] - origin_ns));
            if (!going) break;
            record[FIELD_KIND] = kind;
            record[FIELD_SIZE] = values[1];
            elements += (uint32_t)values[1];
            least_tick = (uint64_t)values[2] < least_tick ? (uint64_t)values[2] : least_tick;
            record += POOL_FIELDS;
            at = next;
        } while (record < room && starts_with(at, name, wide) &&
                 (next = scan_four(at + name.size + 1, values, wide)) && values[0] == thread);
        size_t added = (size_t)(record - run->records.at) - run->records.count;
        run->records.count += added;
        parser->line_count += (uint32_t)(added / POOL_FIELDS);
        struct kind_elements sum = {(uint32_t)kind, {thread < 0 ? elements : 0, thread < 0 ? 0 : elements}};
        batch->failed |= !vec_push(&parser->elements, sum);
    }
    parser->least_tick = least_tick;
    return at;
}

WIDE static const char *take_rows_wide(const struct tick_clock clock, struct pool_parser *parser,
                                       const char *at, const char *end, struct batch *batch) {
    return take_rows(clock, parser, at, end, batch, true);
}

void pool_parse_part(const struct tick_clock clock, struct pool_parser *parser, struct slice text,
                     struct batch *batch) {
    parser->left.count = parser->elements.count = parser->line_count = 0;
    parser->least_tick = UINT64_MAX;
    for (const char *at = text.at, *end = at + text.size; at < end; parser->line_count++) {
        at = wide_vectors() ? take_rows_wide(clock, parser, at, end, batch)
                            : take_rows(clock, parser, at, end, batch, false);
        if (at == end) break;
        at = leave_line(&clock, parser, (struct slice){at, (size_t)(end - at)}, batch);
    }
}
