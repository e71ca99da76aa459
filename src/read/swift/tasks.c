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
enum { DIRECTIONS = 13, CACHED_TYPES = 128, CACHED_SUBTYPES = 64 };

static const struct schema TASKS = {7,
                                    {{"", COLUMN_PRIVATE},
                                     {"gas particles", COLUMN_OPTIONAL},
                                     {"gas particles, second cell", COLUMN_OPTIONAL},
                                     {"gravity particles", COLUMN_OPTIONAL},
                                     {"gravity particles, second cell", COLUMN_OPTIONAL},
                                     {"direction", COLUMN_OPTIONAL},
                                     {"tag", COLUMN_OPTIONAL}}};

static const char NOT_A_ROW[] = "blank or comment";

struct task_line {
    int64_t fields[TASK_FIELDS];
    const char *problem;
};

struct tasks {
    struct swift_run *run;
    size_t width; /* fields on a line */
    struct labels labels;
    struct complaints complaints;
    struct swift_rank *rank; /* that of the last row */
    struct tick_clock last_clock;
    bool_vec transfers; /* for each kind, whether it sends or receives */
    int64_t rows, headers, unnamed, outside;
    uint32_t kinds[CACHED_TYPES][CACHED_SUBTYPES]; /* 1 + the kind */
    struct {
        int64_t count, total_ns;
    } directions[DIRECTIONS];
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

static size_t parse_lines(const void *context, const char **text, const char *end, void *records, size_t room) {
    size_t width = ((const struct tasks *)context)->width, count = 0;
    for (; *text < end && count < room; count++) {
        struct task_line *line = (struct task_line *)records + count;
        const char *next = scan_line(*text + (**text == ' '), width, line->fields);
        line->problem = NULL;
        if (!next) {
            struct slice rest = {*text, (size_t)(end - *text)}, row;
            slice_next_line(&rest, &row);
            next = rest.at;
            if (!row.size || *row.at == '#')
                line->problem = NOT_A_ROW;
            else if (slice_is(row, OVERLONG_LINE))
                line->problem = OVERLONG_CAUSE;
            else if (split_row(row, line->fields) != width)
                line->problem = "it does not have as many integer fields as the first row";
        }
        if (!line->problem) normalise(line->fields, width);
        *text = next;
    }
    return count;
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
    if (transfer && *cached) builder_check(tasks->run->builder, flag_set(&tasks->transfers, *cached - 1));
    return *cached - 1;
}

static uint32_t lane_of(struct tasks *tasks, size_t thread) {
    struct builder *builder = tasks->run->builder;
    id_vec *lanes = &tasks->rank->task_lanes;
    if (!builder_check(builder, vec_extend(lanes, thread + 1))) return NO_ID;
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
    bool transfer = kind != NO_ID && flag_at(&tasks->transfers, kind), alone = fields[ALONE];
    int64_t record[MAX_FIELDS] = {[FIELD_KIND] = kind,
                                  [FIELD_EXTRA + 1] = fields[GAS_A],
                                  alone ? -1 : fields[GAS_B],
                                  fields[GRAVITY_A],
                                  alone ? -1 : fields[GRAVITY_B],
                                  fields[LAST],
                                  transfer ? fields[FLAGS] : -1};
    const char *problem = ticks_to_record(&rank->clock, (uint64_t)fields[TIC], (uint64_t)fields[TOC], record);
    if (problem || (problem = swift_place(rank, record))) return problem;

    uint32_t lane = lane_of(tasks, (size_t)fields[THREAD]);
    builder_add(run->builder, lane, record);
    struct span step = run->builder->trace->groups.at[rank->group].stated;
    tasks->outside +=
        rank->has_step && (record[FIELD_START] < step.start_ns || record[FIELD_START] > step.end_ns);
    if ((uint64_t)fields[TIC] < rank->least_tick) rank->least_tick = (uint64_t)fields[TIC];
    if ((uint64_t)fields[LAST] < DIRECTIONS) {
        tasks->directions[fields[LAST]].count++;
        tasks->directions[fields[LAST]].total_ns =
            sum64(tasks->directions[fields[LAST]].total_ns, record[FIELD_DURATION]);
    }
    if (transfer && lane != NO_ID) {
        struct swift_transfer entry = {record[FIELD_START],    fields[FLAGS],
                                       (uint32_t)rank->number, lane,
                                       (int32_t)fields[TYPE],  (int32_t)fields[SUBTYPE]};
        builder_check(run->builder, vec_push(&run->transfers, entry));
    }
    tasks->rows++;
    return NULL;
}

static void commit_lines(void *context, void *records, size_t count, int64_t first_line) {
    struct tasks *tasks = context;
    for (size_t i = 0; i < count && !tasks->run->builder->stopped; i++) {
        const struct task_line *line = (const struct task_line *)records + i;
        const char *problem = line->problem;
        if (!problem && (uint64_t)line->fields[RANK] >= MAX_THREADS)
            problem = "its rank is outside the limit of 0 to 65,535";
        if (!problem) {
            if (!tasks->rank || tasks->rank->number != line->fields[RANK])
                tasks->rank = swift_rank(tasks->run, line->fields[RANK]);
            if (!tasks->rank) return;
            problem = line->fields[LAST] >= LEAST_TICK_HZ ? commit_header(tasks, line->fields)
                                                          : commit_task(tasks, line->fields);
        }
        if (problem && problem != NOT_A_ROW) complain(&tasks->complaints, first_line + (int64_t)i, problem);
    }
}

static void conclude(const struct tasks *tasks) {
    struct builder *builder = tasks->run->builder;
    const char *file = tasks->complaints.file;
    if (tasks->unnamed)
        builder_warn(builder, "%s: some task numbers have no name, so the labels may be another release's",
                     file);
    if (tasks->outside)
        builder_warn(builder, "%s: tasks that start outside their step were kept: %s", file,
                     format_count(tasks->outside).text);
    /* A rank's pool and task threads share its cores: its n-th task thread takes turns with pool thread n. */
    vec_each (rank, &tasks->run->ranks) {
        uint32_t slot = 0;
        vec_each (lane, &rank->task_lanes)
            if (*lane) builder->trace->lanes.at[*lane - 1].slot = slot++;
    }
    for (int i = 0; i < DIRECTIONS; i++) {
        if (!tasks->directions[i].count) continue;
        builder_tally(builder, label_printf("direction %d", i).text, "tasks", tasks->directions[i].count);
        builder_tally(builder, label_printf("direction %d", i).text, "total_ns", tasks->directions[i].total_ns);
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
    pieces_read(load, &lines,
                &(struct line_parser){sizeof(struct task_line), parse_lines, commit_lines, tasks});
    swift_end_lines(&lines, &tasks->complaints);
    conclude(tasks);
    return tasks->rows ||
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
