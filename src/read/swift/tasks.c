#include "read/swift/tasks.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"
#include "base/units.h"
#include "read/pieces.h"
#include "read/swift/labels.h"

/* The fields of an MPI row; other layouts are brought into this one. LAST is a direction, or a header's tick
 * rate. */
enum {
    RANK,
    THREAD,
    TYPE,
    SUBTYPE,
    ALONE,
    TIC,
    TOC,
    GAS_A,
    GAS_B,
    GRAVITY_A,
    GRAVITY_B,
    FLAGS,
    LAST,
    TASK_FIELDS
};
enum { DIRECTIONS = 13, CACHED_TYPES = 128, CACHED_SUBTYPES = 64, TASK_RECORD_FIELDS = FIELD_EXTRA + 7 };

static const struct schema TASKS = {7,
                                    {{"", COLUMN_PRIVATE},
                                     {"gas particles", COLUMN_OPTIONAL},
                                     {"gas particles, second cell", COLUMN_OPTIONAL},
                                     {"gravity particles", COLUMN_OPTIONAL},
                                     {"gravity particles, second cell", COLUMN_OPTIONAL},
                                     {"direction", COLUMN_OPTIONAL},
                                     {"tag", COLUMN_OPTIONAL}}};

struct task_line {
    int64_t fields[TASK_FIELDS];
    const char *problem;
    uint32_t index; /* in its piece */
    bool placed;    /* it is an interval already, and left only because it sends or receives */
};

struct direction {
    int64_t count, total_ns;
};

/* What the rows of one piece add to. */
struct task_sums {
    int64_t rows, outside;
    uint64_t least_tick;
    struct direction directions[DIRECTIONS];
};

/* What a slot of the pipeline has learnt of the last rank, and has made of its piece. */
struct task_slot {
    bool ready;
    struct swift_rank rank; /* with `task_lanes` of its own */
    struct span step;
    int64_t headers, kinds_made;
    size_t lanes_made;
    uint32_t kinds[CACHED_TYPES][CACHED_SUBTYPES];
    bool_vec transfers;
    struct task_sums sums;
    VEC(struct task_line) left;
    uint32_t line_count;
};

struct tasks {
    struct swift_run *run;
    size_t width; /* fields on a line */
    struct labels labels;
    struct complaints complaints;
    struct swift_rank *rank; /* that of the last row */
    struct tick_clock last_clock;
    bool_vec transfers; /* for each kind, whether it sends or receives */
    struct lines *lines;
    struct task_sums sums;
    int64_t headers, unnamed, kinds_made;
    size_t lanes_made;
    uint32_t kinds[CACHED_TYPES][CACHED_SUBTYPES]; /* 1 + the kind */
};

/* The number of fields if all are integers and could be a row; else 0. */
static size_t split_row(struct slice line, int64_t *values) {
    struct slice fields[TASK_FIELDS];
    size_t count = slice_split(line, fields, TASK_FIELDS);
    if (count < 10 || count > TASK_FIELDS) return 0;
    for (size_t i = 0; i < count; i++)
        if (!slice_integer(fields[i], &values[i]) && !slice_unsigned(fields[i], (uint64_t *)&values[i]))
            return 0;
    return count;
}

static void normalise(int64_t *fields, size_t width) {
    int64_t last = fields[width - 1];
    if (width < 12) {
        memmove(fields + 1, fields, 10 * sizeof *fields);
        fields[RANK] = fields[FLAGS] = 0;
    }
    bool old_header = fields[THREAD] < 0 || (width == 12 && !fields[TYPE]);
    fields[LAST] = width % 2 || old_header ? last : -1;
}

static inline const char *fill_record(const struct swift_rank *rank, const int64_t *fields, uint32_t kind,
                                      bool transfer, int64_t *record) {
    bool alone = fields[ALONE];
    record[FIELD_KIND] = kind;
    memcpy(record + FIELD_EXTRA + 1,
           (int64_t[]){fields[GAS_A], alone ? -1 : fields[GAS_B], fields[GRAVITY_A],
                       alone ? -1 : fields[GRAVITY_B], fields[LAST], transfer ? fields[FLAGS] : -1},
           6 * sizeof *record);
    const char *problem = ticks_to_record(&rank->clock, (uint64_t)fields[TIC], (uint64_t)fields[TOC], record);
    return problem ? problem : swift_place(rank, record);
}

static inline void count_task(struct task_sums *sums, const struct swift_rank *rank, struct span step,
                              const int64_t *fields, const int64_t *record) {
    sums->rows++;
    sums->outside += rank->has_step && !span_holds(step, record[FIELD_START]);
    if ((uint64_t)fields[TIC] < sums->least_tick) sums->least_tick = (uint64_t)fields[TIC];
    if ((uint64_t)fields[LAST] >= DIRECTIONS) return;
    sums->directions[fields[LAST]].count++;
    sums->directions[fields[LAST]].total_ns =
        sum64(sums->directions[fields[LAST]].total_ns, record[FIELD_DURATION]);
}

/* False unless it is a task whose rank, thread and kind the slot knows. */
static inline bool take_task(struct task_slot *slot, struct task_line *line, struct batch *batch) {
    int64_t *fields = line->fields, record[TASK_RECORD_FIELDS];
    if (fields[RANK] != slot->rank.number || fields[LAST] >= LEAST_TICK_HZ ||
        (uint64_t)fields[THREAD] >= slot->rank.task_lanes.count || (uint64_t)fields[TYPE] >= CACHED_TYPES ||
        (uint64_t)fields[SUBTYPE] >= CACHED_SUBTYPES || !fields[TIC] || !fields[TOC])
        return false;
    uint32_t lane = slot->rank.task_lanes.at[fields[THREAD]] - 1,
             kind = slot->kinds[fields[TYPE]][fields[SUBTYPE]] - 1;
    bool transfer = flag_at(&slot->transfers, kind);
    if (lane == NO_ID || kind == NO_ID || fill_record(&slot->rank, fields, kind, transfer, record))
        return false;
    int64_t *room = batch_record(batch, lane, TASK_RECORD_FIELDS);
    if (room) memcpy(room, record, sizeof record);
    count_task(&slot->sums, &slot->rank, slot->step, fields, record);
    if (!transfer) return true;
    line->placed = true;
    fields[TIC] = record[FIELD_START];
    fields[THREAD] = lane;
    batch->failed |= !vec_push(&slot->left, *line);
    return true;
}

/* After the first row that is left for the commit, all are, to keep their order. */
static size_t parse_piece(const void *context, void *state, struct slice text, struct batch *batch) {
    size_t width = ((const struct tasks *)context)->width;
    struct task_slot *slot = state;
    bool taking = slot->ready;
    slot->left.count = slot->line_count = 0;
    slot->sums = (struct task_sums){.least_tick = UINT64_MAX};
    for (const char *at = text.at, *end = at + text.size, *next; at < end; at = next) {
        struct task_line line;
        line.problem = NULL;
        line.index = slot->line_count++;
        line.placed = false;
        if (!(next = scan_line(at + (*at == ' '), width, line.fields))) {
            struct slice rest = {at, (size_t)(end - at)}, row;
            slice_next_line(&rest, &row);
            next = rest.at;
            if (!row.size || *row.at == '#') continue;
            if (slice_is(row, OVERLONG_LINE))
                line.problem = OVERLONG_CAUSE;
            else if (split_row(row, line.fields) != width)
                line.problem = "it does not have as many integer fields as the first row";
        }
        if (!line.problem) normalise(line.fields, width);
        if (line.problem || !(taking = taking && take_task(slot, &line, batch)))
            batch->failed |= !vec_push(&slot->left, line);
    }
    return text.size;
}

static uint32_t kind_of(struct tasks *tasks, int64_t type, int64_t subtype) {
    uint32_t spare = 0,
             *cached = type < CACHED_TYPES && subtype < CACHED_SUBTYPES ? &tasks->kinds[type][subtype] : &spare;
    if (*cached) return *cached - 1;
    const char *first = tasks->labels.names[LABEL_TYPE][type],
               *second = tasks->labels.names[LABEL_SUBTYPE][subtype];
    struct label type_number = label_printf("type %" PRId64, type),
                 subtype_number = label_printf("subtype %" PRId64, subtype);
    tasks->unnamed += !first || !second;
    char name[512];
    snprintf(name, sizeof name, "%s", first ? first : type_number.text);
    bool transfer = !strcmp(name, "send") || !strcmp(name, "recv");
    if (!second || strcmp(second, "none"))
        text_append(name, sizeof name, "/%s", second ? second : subtype_number.text);
    *cached = builder_kind(tasks->run->builder, name, strlen(name),
                           (struct meaning){.source = SOURCE_FORMAT,
                                            .class = transfer ? CLASS_COMMUNICATION : CLASS_WORK}) +
              1;
    tasks->kinds_made++;
    if (transfer && *cached) builder_check(tasks->run->builder, flag_set(&tasks->transfers, *cached - 1));
    return *cached - 1;
}

static uint32_t lane_of(struct tasks *tasks, size_t thread) {
    struct builder *builder = tasks->run->builder;
    id_vec *lanes = &tasks->rank->task_lanes;
    if (!builder_check(builder, vec_extend(lanes, thread + 1))) return NO_ID;
    tasks->lanes_made += !lanes->at[thread];
    if (!lanes->at[thread])
        lanes->at[thread] = builder_lane(builder, tasks->rank->group, label_printf("thread %zu", thread).text,
                                         (int64_t)thread, ROLE_THREAD, &TASKS) +
                            1;
    return lanes->at[thread] - 1;
}

static const char *commit_header(struct tasks *tasks, const int64_t *fields) {
    struct swift_rank *rank = tasks->rank;
    struct builder *builder = tasks->run->builder;
    int64_t hz = tasks->run->load->options->tick_hz, record[MAX_FIELDS];
    struct tick_clock clock = rank->has_origin ? rank->clock : tick_clock_at(hz ? hz : fields[LAST]);
    const char *problem = ticks_to_record(&clock, (uint64_t)fields[TIC], (uint64_t)fields[TOC], record);
    if (problem) return problem;
    if (rank->has_step)
        builder_warn(builder, "%s: rank %" PRId64 " has a second header, so two dumps are shown as one",
                     tasks->complaints.file, rank->number);
    tasks->last_clock = rank->clock = clock;
    if (!rank->has_origin) swift_set_origin(rank, (uint64_t)fields[TIC]);
    if ((problem = swift_place(rank, record))) return problem;
    if ((uint64_t)fields[TIC] < rank->least_tick) rank->least_tick = (uint64_t)fields[TIC];
    builder_cover(builder, rank->group, record[FIELD_START]);
    builder_cover(builder, rank->group, record[FIELD_START] + record[FIELD_DURATION]);
    struct span step = {record[FIELD_START], record[FIELD_START] + record[FIELD_DURATION]};
    rank->step = rank->has_step ? span_union(rank->step, step) : step;
    rank->has_step = true;
    rank->step_ticks = (uint64_t)fields[TOC] - (uint64_t)fields[TIC];
    tasks->headers++;
    return NULL;
}

static void note_transfer(struct swift_run *run, const int64_t *fields, int64_t start_ns, uint32_t lane) {
    struct swift_transfer entry = {start_ns, fields[FLAGS],         (uint32_t)fields[RANK],
                                   lane,     (int32_t)fields[TYPE], (int32_t)fields[SUBTYPE]};
    builder_check(run->builder, vec_push(&run->transfers, entry));
}

static const char *commit_task(struct tasks *tasks, const int64_t *fields) {
    struct swift_run *run = tasks->run;
    struct swift_rank *rank = tasks->rank;
    if ((uint64_t)fields[THREAD] >= MAX_THREADS) return "its thread id is outside the limit of 0 to 65,535";
    if ((uint64_t)fields[TYPE] >= MAX_LABELS || (uint64_t)fields[SUBTYPE] >= MAX_LABELS)
        return "its type or subtype is no task's";
    if (!fields[TIC] || !fields[TOC]) return "the task never ran";
    if (!rank->has_origin) {
        if (!tasks->last_clock.hz)
            return "no header row has given the tick rate; --cpufreq HZ can stand in for it";
        builder_warn(run->builder,
                     "%s: rank %" PRId64 " has no header row before its tasks, so its step start is not known",
                     tasks->complaints.file, rank->number);
        rank->clock = tasks->last_clock;
        swift_set_origin(rank, (uint64_t)fields[TIC]);
    }
    uint32_t kind = kind_of(tasks, fields[TYPE], fields[SUBTYPE]);
    bool transfer = kind != NO_ID && flag_at(&tasks->transfers, kind);
    int64_t record[MAX_FIELDS];
    const char *problem = fill_record(rank, fields, kind, transfer, record);
    if (problem) return problem;
    uint32_t lane = lane_of(tasks, (size_t)fields[THREAD]);
    builder_add(run->builder, lane, record);
    count_task(&tasks->sums, rank, run->builder->trace->groups.at[rank->group].stated, fields, record);
    if ((uint64_t)fields[TIC] < rank->least_tick) rank->least_tick = (uint64_t)fields[TIC];
    if (transfer && lane != NO_ID) note_transfer(run, fields, record[FIELD_START], lane);
    return NULL;
}

static const char *commit_row(struct tasks *tasks, const int64_t *fields) {
    if ((uint64_t)fields[RANK] >= MAX_THREADS) return "its rank is outside the limit of 0 to 65,535";
    if (!tasks->rank || tasks->rank->number != fields[RANK]) tasks->rank = swift_rank(tasks->run, fields[RANK]);
    if (!tasks->rank) return NULL;
    return fields[LAST] >= LEAST_TICK_HZ ? commit_header(tasks, fields) : commit_task(tasks, fields);
}

static void add_sums(struct tasks *tasks, const struct task_slot *slot) {
    struct swift_rank *rank = slot->sums.rows ? swift_find_rank(tasks->run, slot->rank.number) : NULL;
    if (!rank) return;
    if (slot->sums.least_tick < rank->least_tick) rank->least_tick = slot->sums.least_tick;
    tasks->sums.rows += slot->sums.rows;
    tasks->sums.outside += slot->sums.outside;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        tasks->sums.directions[i].count += slot->sums.directions[i].count;
        tasks->sums.directions[i].total_ns =
            sum64(tasks->sums.directions[i].total_ns, slot->sums.directions[i].total_ns);
    }
}

/* A header that has come meanwhile may have changed the step, and the piece is then parsed again. */
static void commit_piece(void *context, void *state, struct slice text, int64_t offset, struct batch *batch) {
    (void)offset;
    struct tasks *tasks = context;
    struct task_slot *slot = state;
    if (slot->sums.rows && slot->headers != tasks->headers) {
        batch_clear(batch);
        slot->ready = false;
        parse_piece(tasks, slot, text, batch);
    }
    add_sums(tasks, slot);
    for (size_t i = 0; i < slot->left.count && !tasks->run->builder->stopped; i++) {
        const struct task_line *line = &slot->left.at[i];
        const char *problem = line->problem || line->placed ? line->problem : commit_row(tasks, line->fields);
        if (line->placed)
            note_transfer(tasks->run, line->fields, line->fields[TIC], (uint32_t)line->fields[THREAD]);
        if (problem) complain(&tasks->complaints, tasks->lines->number + 1 + line->index, problem);
    }
    tasks->lines->number += slot->line_count;
}

static void learn(void *context, void *state) {
    const struct tasks *tasks = context;
    const struct swift_rank *rank = tasks->rank;
    struct task_slot *slot = state;
    if (slot->ready && rank && slot->rank.number == rank->number && slot->headers == tasks->headers &&
        slot->kinds_made == tasks->kinds_made && slot->lanes_made == tasks->lanes_made)
        return;
    slot->ready = false;
    if (!rank || !rank->has_origin || tasks->run->builder->stopped) return;
    vec_free(&slot->rank.task_lanes);
    vec_free(&slot->transfers);
    slot->rank = *rank;
    slot->step = tasks->run->builder->trace->groups.at[rank->group].stated;
    slot->headers = tasks->headers;
    slot->lanes_made = tasks->lanes_made;
    if (slot->kinds_made != tasks->kinds_made) memcpy(slot->kinds, tasks->kinds, sizeof slot->kinds);
    slot->kinds_made = tasks->kinds_made;
    slot->ready =
        vec_copy(&slot->rank.task_lanes, &rank->task_lanes) && vec_copy(&slot->transfers, &tasks->transfers);
}

static void finish_slot(void *context, void *state) {
    (void)context;
    struct task_slot *slot = state;
    vec_free(&slot->rank.task_lanes);
    vec_free(&slot->transfers);
    vec_free(&slot->left);
}

static void conclude(const struct tasks *tasks) {
    struct builder *builder = tasks->run->builder;
    const char *file = tasks->complaints.file;
    if (tasks->unnamed)
        builder_warn(builder, "%s: some task numbers have no name, so the labels may be another release's",
                     file);
    if (tasks->sums.outside)
        builder_warn(builder, "%s: tasks that start outside their step were kept: %s", file,
                     format_count(tasks->sums.outside).text);
    /* A rank's pool and task threads share its cores: its n-th task thread takes turns with pool thread n. */
    vec_each (rank, &tasks->run->ranks) {
        uint32_t slot = 0;
        vec_each (lane, &rank->task_lanes)
            if (*lane) builder->trace->lanes.at[*lane - 1].slot = slot++;
    }
    for (int i = 0; i < DIRECTIONS; i++) {
        if (!tasks->sums.directions[i].count) continue;
        builder_tally(builder, label_printf("direction %d", i).text, "tasks", tasks->sums.directions[i].count);
        builder_tally(builder, label_printf("direction %d", i).text, "total_ns",
                      tasks->sums.directions[i].total_ns);
    }
}

static bool read_rows(struct tasks *tasks, struct source *source) {
    struct load *load = tasks->run->load;
    struct lines lines = {.source = source};
    int64_t values[TASK_FIELDS];
    for (struct slice line; !tasks->width && lines_next(&lines, &line);) {
        line = slice_trim(line);
        if ((tasks->width = split_row(line, values)))
            lines_undo(&lines);
        else if (line.size && *line.at != '#')
            complain(&tasks->complaints, lines.number, "it is not a row of 11 or 13 integers");
    }
    if (!tasks->width)
        return FAIL(&load->error, "%s: line %" PRId64 ": the file ends without a row of a task dump",
                    source->name, lines.number);
    if (!labels_find(&tasks->labels, load, source->name)) return false;
    if (load->options->tick_hz) tasks->last_clock = tick_clock_at(load->options->tick_hz);
    tasks->run->ranked |= tasks->width >= 12;
    tasks->lines = &lines;
    pieces_read(load, &lines,
                &(struct piece_parser){sizeof(struct task_slot), NULL, parse_piece, commit_piece, learn,
                                       finish_slot, tasks});
    swift_end_lines(&lines, &tasks->complaints);
    conclude(tasks);
    return tasks->sums.rows ||
           FAIL(&load->error, "%s: line %" PRId64 ": the file ends with %s", source->name, lines.number,
                tasks->headers ? "a header but no tasks" : "no usable header or task");
}

bool swift_read_tasks(struct swift_run *run, struct source *source) {
    vec_each (rank, &run->ranks)
        if (rank->task_lanes.count)
            return FAIL(&run->load->error, "%s: a task dump of this step has been read already", source->name);
    struct tasks *tasks = calloc(1, sizeof *tasks);
    if (!builder_check(run->builder, tasks)) return OUT_OF_MEMORY(&run->load->error);
    tasks->run = run;
    tasks->complaints = complaints_in(run->builder, source->name, "line");
    bool read = read_rows(tasks, source);
    if (read) run->task_file = source->name;
    run->guessed_names = tasks->labels.guessed;
    vec_free(&tasks->transfers);
    free(tasks);
    return read;
}

int64_t swift_tasks_tick_hz(struct slice line) {
    int64_t fields[TASK_FIELDS];
    size_t width = split_row(line, fields);
    return width ? fields[width - 1] : 0;
}

/* A row whose two ticks are in order and too large to be anything else. */
static bool is_row(struct slice line) {
    int64_t fields[TASK_FIELDS];
    size_t width = split_row(line, fields);
    if (width) normalise(fields, width);
    return width && (fields[LAST] >= LEAST_TICK_HZ || fields[TIC] > 1000000) &&
           (uint64_t)fields[TIC] <= (uint64_t)fields[TOC] && (uint64_t)fields[ALONE] <= 1;
}

bool swift_sniff_tasks(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_row);
}
