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

void pool_slot_learn_names(struct pool_slot *slot, const struct dict *names, const id_vec *kinds) {
    for (uint32_t id = slot->names.count; id < min_size(kinds->count, MOST_LEARNT_NAMES); id++) {
        const char *name = dict_key(names, id);
        if (!vec_extend(&slot->elements, (size_t)id + 1) || !vec_extend(&slot->kinds, (size_t)id + 1) ||
            dict_add(&slot->names, name, strlen(name)) != id)
            break;
        slot->kinds.at[id] = kinds->at[id];
    }
}

void pool_slot_free(struct pool_slot *slot) {
    dict_free(&slot->names);
    vec_free(&slot->kinds);
    vec_free(&slot->lanes);
    vec_free(&slot->elements);
    vec_free(&slot->left);
    vec_free(&slot->held_back);
}

static inline const char *fill_line(const struct tick_clock *clock, const int64_t *values,
                                    struct pool_line *line) {
    if (values[0] >= MAX_THREADS) return "its thread id is past the limit of 65,536 threads";
    line->thread = values[0] < 0 ? -1 : (int32_t)values[0];
    line->record[FIELD_SIZE] = values[1];
    line->record[FIELD_KIND] = values[2];
    return ticks_to_record(clock, (uint64_t)values[2], (uint64_t)values[3], line->record);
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

/* The length of a name of printable ASCII that a blank ends; 0 for anything else. */
static inline size_t scan_name(const char *text) {
    size_t size = scan_count_graphic(text);
    return text[size] == ' ' && *text != '#' ? size : 0;
}

__attribute__((always_inline)) static inline bool starts_with(const char *text, struct slice name, bool wide) {
    return name.size && name.size < SCAN_PREFIX_BYTES && text[name.size] == ' ' &&
           (wide ? scan_common_prefix_wide : scan_common_prefix)(text, name.at) >= name.size;
}

/* Returns the next line. Once a thread has a row that is left for the commit, its later ones are too, to keep
 * their order. */
static const char *leave_line(const struct tick_clock *clock, struct pool_slot *slot, struct slice text,
                              struct batch *batch) {
    struct pool_line line = {.index = slot->line_count};
    struct slice row;
    int64_t values[4];
    slice_next_line(&text, &row);
    if (!(line.problem = pool_split(row, &line.name, values))) line.problem = fill_line(clock, values, &line);
    size_t place = (size_t)line.thread + 1;
    if (!line.problem && place < slot->lanes.count && slot->lanes.at[place]) {
        slot->lanes.at[place] = 0;
        batch->failed |= !vec_push(&slot->held_back, (uint32_t)place);
    }
    batch->failed |= line.problem != NOT_A_ROW && !vec_push(&slot->left, line);
    return text.at;
}

/* Takes the rows from there on that are tidy, and whose name and thread the slot knows. */
__attribute__((always_inline)) static inline const char *take_rows(const struct tick_clock clock,
                                                                   struct pool_slot *slot, const char *at,
                                                                   const char *end, struct batch *batch,
                                                                   bool wide) {
    uint64_t least_tick = slot->least_tick, origin_ns = slot->origin_ns;
    for (bool going = true; going && at < end;) {
        struct slice name = {at, scan_name(at)};
        uint32_t id = name.size ? dict_find(&slot->names, name.at, name.size) : NO_ID;
        int64_t values[4];
        const char *next = id == NO_ID || name.size < 2 ? NULL : scan_four(at + name.size + 1, values, wide);
        uint64_t place = next ? (uint64_t)values[0] + 1 : UINT64_MAX;
        struct batch_run *run = place < slot->lanes.count && slot->lanes.at[place]
                                    ? batch_run(batch, slot->lanes.at[place] - 1, POOL_FIELDS)
                                    : NULL;
        if (!run || !vec_reserve(&run->records, run->records.count + (size_t)STRETCH_ROWS * POOL_FIELDS)) break;
        int64_t *record = run->records.at + run->records.count,
                *room = record + (size_t)STRETCH_ROWS * POOL_FIELDS, kind = slot->kinds.at[id] - 1,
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
        slot->line_count += (uint32_t)(added / POOL_FIELDS);
        *(thread < 0 ? &slot->elements.at[id].called : &slot->elements.at[id].in_chunks) += elements;
    }
    slot->least_tick = least_tick;
    return at;
}

WIDE static const char *take_rows_wide(const struct tick_clock clock, struct pool_slot *slot, const char *at,
                                       const char *end, struct batch *batch) {
    return take_rows(clock, slot, at, end, batch, true);
}

void pool_parse_piece(const struct tick_clock clock, struct pool_slot *slot, struct slice text,
                      struct batch *batch) {
    slot->left.count = slot->line_count = 0;
    for (const char *at = text.at, *end = at + text.size; at < end; slot->line_count++) {
        at = wide_vectors() ? take_rows_wide(clock, slot, at, end, batch)
                            : take_rows(clock, slot, at, end, batch, false);
        if (at == end) break;
        at = leave_line(&clock, slot, (struct slice){at, (size_t)(end - at)}, batch);
    }
}
