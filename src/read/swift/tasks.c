#include "read/swift/tasks.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "read/swift/labels.h"
#include "read/swift/shares.h"
#include "read/swift/task_rows.h"
#include "read/text_parts.h"

static const struct schema TASKS = {7,
                                    {{"", COLUMN_PRIVATE},
                                     {"gas particles", COLUMN_OPTIONAL},
                                     {"gas particles, second cell", COLUMN_OPTIONAL},
                                     {"gravity particles", COLUMN_OPTIONAL},
                                     {"gravity particles, second cell", COLUMN_OPTIONAL},
                                     {"direction", COLUMN_OPTIONAL},
                                     {"tag", COLUMN_OPTIONAL}}};

struct tasks {
    struct swift_run *run;
    struct task_layout layout;
    struct labels labels;
    struct shared_errors faults;
    const char *file;
    struct swift_rank *rank; /* that of the last row */
    struct tick_clock last_clock;
    bool_vec transfers; /* for each kind, whether it sends or receives */
    struct lines lines;
    struct task_sums sums;
    int64_t headers, unnamed, kinds_made;
    size_t lanes_made;
    uint32_t kinds[CACHED_TYPES][CACHED_SUBTYPES]; /* 1 + the kind */
};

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

static const char *join_header(struct tasks *tasks, const int64_t *fields) {
    struct swift_rank *rank = tasks->rank;
    struct builder *builder = tasks->run->builder;
    int64_t hz = tasks->run->load->options->tick_hz, record[MAX_FIELDS];
    struct tick_clock clock = rank->has_origin ? rank->clock : tick_clock_at(hz ? hz : fields[LAST]);
    const char *problem = ticks_to_record(&clock, (uint64_t)fields[TIC], (uint64_t)fields[TOC], record);
    if (problem) return problem;
    if (rank->has_step)
        builder_warn(builder, "%s: rank %" PRId64 " has a second header, so two dumps are shown as one",
                     tasks->file, rank->number);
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

static const char *join_task(struct tasks *tasks, const int64_t *fields) {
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
                     tasks->file, rank->number);
        rank->clock = tasks->last_clock;
        swift_set_origin(rank, (uint64_t)fields[TIC]);
    }
    uint32_t kind = kind_of(tasks, fields[TYPE], fields[SUBTYPE]);
    bool transfer = kind != NO_ID && flag_at(&tasks->transfers, kind);
    int64_t record[MAX_FIELDS];
    const char *problem = task_record(rank, fields, kind, transfer, record);
    if (problem) return problem;
    uint32_t lane = lane_of(tasks, (size_t)fields[THREAD]);
    builder_add(run->builder, lane, record);
    count_task(&tasks->sums, rank, run->builder->trace->groups.at[rank->group].stated, fields, record);
    if ((uint64_t)fields[TIC] < rank->least_tick) rank->least_tick = (uint64_t)fields[TIC];
    if (transfer && lane != NO_ID) note_transfer(run, fields, record[FIELD_START], lane);
    return NULL;
}

static const char *join_row(struct tasks *tasks, const int64_t *fields, int64_t line) {
    if ((uint64_t)fields[RANK] >= MAX_RANKS) return "its rank is outside the limit of 0 to 4,194,303";
    share_position(tasks->run->builder, STAGE_TASKS, line);
    if (!tasks->rank || tasks->rank->number != fields[RANK]) tasks->rank = swift_rank(tasks->run, fields[RANK]);
    if (!tasks->rank) return NULL;
    return fields[LAST] >= LEAST_TICK_HZ ? join_header(tasks, fields) : join_task(tasks, fields);
}

static void add_sums(struct tasks *tasks, const struct task_parser *parser) {
    struct swift_rank *rank = parser->sums.rows ? swift_find_rank(tasks->run, parser->rank.number) : NULL;
    if (!rank) return;
    if (parser->sums.least_tick < rank->least_tick) rank->least_tick = parser->sums.least_tick;
    tasks->sums.rows += parser->sums.rows;
    tasks->sums.outside += parser->sums.outside;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        tasks->sums.direction_counts[i] += parser->sums.direction_counts[i];
        tasks->sums.direction_ns[i] = sum64(tasks->sums.direction_ns[i], parser->sums.direction_ns[i]);
    }
}

static void parse(const void *context, struct text_part *part) {
    task_parse_part(((const struct tasks *)context)->layout, part->state, part->text, &part->part->batch);
}

/* A header that has come meanwhile may have changed the step, and the part is then parsed again. */
static void join(void *context, struct text_part *part) {
    struct tasks *tasks = context;
    struct task_parser *parser = part->state;
    if (parser->sums.rows && parser->headers != tasks->headers) {
        batch_clear(&part->part->batch);
        parser->ready = false;
        parse(tasks, part);
    }
    add_sums(tasks, parser);
    for (size_t i = 0; i < parser->left.count && !tasks->run->builder->stopped; i++) {
        const struct task_line *line = &parser->left.at[i];
        int64_t number = tasks->lines.number + 1 + line->index;
        const char *problem =
            line->problem || line->placed ? line->problem : join_row(tasks, line->fields, number);
        if (line->placed)
            note_transfer(tasks->run, line->fields, line->fields[TIC], (uint32_t)line->fields[THREAD]);
        if (problem) shared_error_add(&tasks->faults, number, problem);
    }
    tasks->lines.number += parser->line_count;
}

static void learn(void *context, void *state) {
    const struct tasks *tasks = context;
    const struct swift_rank *rank = tasks->rank;
    struct task_parser *parser = state;
    if (parser->ready && rank && parser->rank.number == rank->number && parser->headers == tasks->headers &&
        parser->kinds_made == tasks->kinds_made && parser->lanes_made == tasks->lanes_made)
        return;
    parser->ready = false;
    if (!rank || !rank->has_origin || tasks->run->builder->stopped) return;
    vec_free(&parser->rank.task_lanes);
    vec_free(&parser->transfers);
    parser->rank = *rank;
    parser->step = tasks->run->builder->trace->groups.at[rank->group].stated;
    parser->headers = tasks->headers;
    parser->lanes_made = tasks->lanes_made;
    if (parser->kinds_made != tasks->kinds_made) memcpy(parser->kinds, tasks->kinds, sizeof parser->kinds);
    parser->kinds_made = tasks->kinds_made;
    parser->ready = vec_copy(&parser->rank.task_lanes, &rank->task_lanes) &&
                    vec_copy(&parser->transfers, &tasks->transfers);
}

static void free_state(void *state) {
    struct task_parser *parser = state;
    vec_free(&parser->rank.task_lanes);
    vec_free(&parser->transfers);
    vec_free(&parser->left);
}

static void add_up_shares(struct tasks *tasks) {
    int64_t *counts[] = {&tasks->sums.rows, &tasks->sums.outside, &tasks->headers, &tasks->unnamed};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = share_sum(tasks->run->builder, *counts[i]);
    share_sums(tasks->run->builder, tasks->sums.direction_counts, DIRECTIONS);
    share_sums(tasks->run->builder, tasks->sums.direction_ns, DIRECTIONS);
}

static void conclude(const struct tasks *tasks) {
    struct builder *builder = tasks->run->builder;
    const char *file = tasks->file;
    if (tasks->unnamed)
        builder_warn(builder, "%s: some task numbers have no name, so the labels may be another release's",
                     file);
    if (tasks->sums.outside)
        builder_warn(builder, "%s: tasks that start outside their step were kept: %s", file,
                     format_count(tasks->sums.outside).text);
    /* A rank's pool and task threads share its cores: its n-th task thread takes turns with pool thread n. */
    vec_each (rank, &tasks->run->ranks) {
        uint32_t number = 0;
        vec_each (lane, &rank->task_lanes)
            if (*lane) builder->trace->lanes.at[*lane - 1].slot_number = number++;
    }
    for (int i = 0; i < DIRECTIONS; i++) {
        if (!tasks->sums.direction_counts[i]) continue;
        builder_tally(builder, label_printf("direction %d", i).text, "tasks", tasks->sums.direction_counts[i]);
        builder_tally(builder, label_printf("direction %d", i).text, "total_ns", tasks->sums.direction_ns[i]);
    }
}

static bool begin(struct tasks *tasks) {
    struct load *load = tasks->run->load;
    struct lines *lines = &tasks->lines;
    const struct source *source = lines->source;
    int64_t values[TASK_FIELDS];
    for (struct slice line; !tasks->layout.width && lines_next(lines, &line);) {
        line = slice_trim(line);
        if ((tasks->layout.width = task_split(line, values)))
            lines_undo(lines);
        else if (line.size && *line.at != '#' && !share_loader(&load->builder))
            shared_error_add(&tasks->faults, lines->number, "it is not a row of 11 or 13 integers");
    }
    if (!tasks->layout.width) swift_join_lines(&tasks->faults, lines);
    if (!tasks->layout.width)
        return FAIL(&load->error, "%s: line %" PRId64 ": the file ends without a row of a task dump",
                    source->name, lines->number);
    if (!labels_find(&tasks->labels, load, source->name)) return false;
    if (load->options->tick_hz) tasks->last_clock = tick_clock_at(load->options->tick_hz);
    tasks->run->ranked |= tasks->layout.width >= 12;

    /* A loader's first rank may lack its header, and then goes by an earlier rank's. */
    int64_t hz = values[tasks->layout.width - 1];
    if (!swift_seek_own_rows(tasks->run, lines, tasks->layout.width, &hz)) tasks->layout.picking = tasks->run;
    if (load->builder.share && !tasks->last_clock.hz && hz >= LEAST_TICK_HZ)
        tasks->last_clock = tick_clock_at(hz);
    return true;
}

bool swift_prepare_tasks(struct swift_run *run) {
    run->tasks = calloc(1, sizeof *run->tasks);
    return builder_check(run->builder, run->tasks);
}

void swift_free_tasks(struct swift_run *run) {
    if (run->tasks) vec_free(&run->tasks->transfers);
    free(run->tasks);
}

void swift_keep_tasks(struct checkpoint *checkpoint, struct swift_run *run) {
    struct tasks *tasks = run->tasks;
    KEEP(checkpoint, *tasks);
    KEEP_VEC(checkpoint, &tasks->transfers);
    tasks->run = run;
    tasks->rank = NULL;
    tasks->faults.errors.builder = run->builder;
}

bool swift_read_tasks(struct swift_run *run, struct input *input) {
    struct tasks *tasks = run->tasks;
    bool resumes = input->resume_offset;
    struct source *source = load_open(run->load, input);
    share_insist(run->builder, source ? source->file_size : -1);
    if (source && !resumes && !run->task_file) {
        memset(tasks, 0, sizeof *tasks);
        tasks->run = run;
        tasks->faults.errors = input_errors_in(run->builder, tasks->file = source->name, "line");
    }
    tasks->lines.source = source;
    bool read = source &&
                (!run->task_file ||
                 FAIL(&run->load->error, "%s: a task dump of this step has been read already", source->name)) &&
                (resumes || begin(tasks));
    if (read)
        text_parts_read(run->load,
                        &(struct text_parser){sizeof(struct task_parser), NULL, parse, join, learn, free_state},
                        (struct text_input){&tasks->lines, tasks});
    else
        vec_free(&tasks->faults.held);
    swift_close(run, input, &tasks->lines, read);
    return read;
}

bool swift_end_tasks(struct swift_run *run) {
    struct tasks *tasks = run->tasks;
    swift_join_lines(&tasks->faults, &tasks->lines);
    swift_end_lines(&tasks->lines, &tasks->faults.errors);
    add_up_shares(tasks);
    conclude(tasks);
    vec_free(&tasks->transfers);
    run->guessed_names = tasks->labels.guessed;
    if (tasks->sums.rows) run->task_file = tasks->file;
    return tasks->sums.rows ||
           FAIL(&run->load->error, "%s: line %" PRId64 ": the file ends with %s", tasks->file,
                tasks->lines.number, tasks->headers ? "a header but no tasks" : "no usable header or task");
}

int64_t swift_tasks_tick_hz(struct slice line) {
    int64_t fields[TASK_FIELDS];
    size_t width = task_split(line, fields);
    return width ? fields[width - 1] : 0;
}

/* A row whose two ticks are in order and too large to be anything else. */
static bool is_row(struct slice line) {
    int64_t fields[TASK_FIELDS];
    size_t width = task_split(line, fields);
    if (width) task_normalise(fields, width);
    return width && (fields[LAST] >= LEAST_TICK_HZ || fields[TIC] > 1000000) &&
           (uint64_t)fields[TIC] <= (uint64_t)fields[TOC] && (uint64_t)fields[ALONE] <= 1;
}

bool swift_sniff_tasks(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_row);
}
