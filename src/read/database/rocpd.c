#include "read/database/rocpd.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "read/meanings.h"

enum table {
    METADATA,
    STRING,
    NODE,
    PROCESS,
    THREAD,
    AGENT,
    SYMBOL,
    EVENT,
    REGION,
    KERNEL,
    COPY,
    SAMPLE,
    TRACK,
    COUNTERS,
    ARGS,
    ALLOCATIONS,
    TABLES
};
enum { TABLE_NAME_BYTES = 200 };
enum { START, END, PID, NUMBER, OWN };

/* A row of a small table, by its id: a pid, a tid, or a GPU's number, which is negative for any other agent. */
struct known {
    int64_t number;
    bool found;
};

struct rocpd {
    struct run *run;
    struct builder *builder;
    struct database *database;
    struct hosts *hosts;
    char tables[TABLES][TABLE_NAME_BYTES];
    enum table scanned;
    struct dict ids;
    VEC(struct known) known; /* for a string or a symbol, its kind */
    struct database_lookup strings, symbols, mangled;
    char host[256];
    int64_t first_ns;
};

static struct known *known_of(struct rocpd *rocpd, enum table table, int64_t id) {
    struct known *known = dict_value(&rocpd->ids, &rocpd->known, ((int64_t[2]){table, id}), sizeof(int64_t[2]));
    return builder_check(rocpd->builder, known) ? known : NULL;
}

static int64_t number_of(struct rocpd *rocpd, enum table table, int64_t id) {
    const struct known *known = known_of(rocpd, table, id);
    return known && known->found ? known->number : table == AGENT ? -1 : max64(id, 0);
}

static struct slice string_of(struct rocpd *rocpd, int64_t id) {
    struct slice text =
        database_look_up(rocpd->database, &rocpd->strings, rocpd->tables[STRING], "string", "id", id);
    return text.at ? text : slice_of("(no name)");
}

static uint32_t kind_named(struct rocpd *rocpd, struct slice name, struct meaning otherwise) {
    uint32_t known = builder_known_kind(rocpd->builder, name.at, name.size);
    if (known != NO_ID) return known;
    struct meaning meaning = meaning_of_name(name);
    return builder_kind(rocpd->builder, name.at, name.size,
                        meaning.source == SOURCE_DEFAULT ? otherwise : meaning);
}

static uint32_t kind_of(struct rocpd *rocpd, enum table table, int64_t id, struct meaning otherwise) {
    struct known *known = known_of(rocpd, table, id);
    if (!known || known->found) return known ? (uint32_t)known->number : NO_ID;
    struct slice name = table == STRING ? string_of(rocpd, id)
                                        : database_look_up(rocpd->database, &rocpd->symbols,
                                                           rocpd->tables[SYMBOL], "display_name", "id", id);
    if (!name.size)
        name =
            database_look_up(rocpd->database, &rocpd->mangled, rocpd->tables[SYMBOL], "kernel_name", "id", id);
    *known = (struct known){kind_named(rocpd, name.size ? name : slice_of("(no name)"), otherwise), true};
    return (uint32_t)known->number;
}

static void note_row(void *context, struct database_row row) {
    struct rocpd *rocpd = context;
    struct known *known = known_of(rocpd, rocpd->scanned, row.values[0]);
    if (known) *known = (struct known){row.values[1], row.values[1] != SQL_NULL};
    if (rocpd->scanned != PROCESS) return;
    uint32_t process = run_process(rocpd->run, number_of(rocpd, PROCESS, row.values[0]));
    if (process != NO_ID && row.text.size)
        rocpd->run->processes.at[process].name = builder_detail(rocpd->builder, slice_program(row.text));
    if (row.values[2] > 0 && (!rocpd->first_ns || row.values[2] < rocpd->first_ns))
        rocpd->first_ns = row.values[2];
}

static void note_host(void *context, struct database_row row) {
    struct rocpd *rocpd = context;
    if (row.text.at) snprintf(rocpd->host, sizeof rocpd->host, "%s", row.text.at);
}

static uint32_t process_of(struct rocpd *rocpd, const int64_t *values) {
    return run_process(rocpd->run, number_of(rocpd, PROCESS, values[PID]));
}

/* ROCTx's ranges and marks are named after its functions, and have the user's text here. */
static struct slice message_in(struct slice extdata, char buffer[MAX_NAME_BYTES + 8]) {
    struct slice message = json_member(extdata, "message");
    return message.at ? json_decode(json_unquote(message), buffer, MAX_NAME_BYTES + 8) : message;
}

static void add_region(void *context, struct database_row row) {
    enum { TID = OWN, NAME };
    static const struct meaning ANNOTATION = {CLASS_WORK, PART_ANNOTATION, SOURCE_FORMAT};
    struct rocpd *rocpd = context;
    const int64_t *values = row.values;
    char buffer[MAX_NAME_BYTES + 8];
    struct span span;
    if (!run_span(rocpd->run, values[START], values[END], &span)) return;
    struct slice message = message_in(row.text, buffer);
    uint32_t process = process_of(rocpd, values),
             kind = message.size ? kind_named(rocpd, message, ANNOTATION)
                                 : kind_of(rocpd, STRING, values[NAME], (struct meaning){CLASS_WORK});
    run_add_host(rocpd->run, process, run_thread(rocpd->run, process, number_of(rocpd, THREAD, values[TID])),
                 (int64_t[MAX_FIELDS]){span.start_ns, span_ns(span), kind, 0, -1, -1, -1},
                 message.size ? 0 : values[NUMBER]);
}

static void add_mark(void *context, struct database_row row) {
    enum { TID = OWN, NAME };
    struct rocpd *rocpd = context;
    char buffer[MAX_NAME_BYTES + 8];
    struct span span;
    if (!run_span(rocpd->run, row.values[START], row.values[START], &span)) return;
    struct slice name = message_in(row.text, buffer);
    if (!name.size) name = string_of(rocpd, row.values[NAME]);
    uint32_t process = process_of(rocpd, row.values);
    builder_mark(rocpd->builder,
                 row.values[TID] == SQL_NULL
                     ? run_ranges(rocpd->run, process)
                     : run_thread(rocpd->run, process, number_of(rocpd, THREAD, row.values[TID])),
                 span.start_ns, builder_name(rocpd->builder, name.at, name.size));
}

/* Queues are the device's and few, while a program may have hundreds of streams. Its grid counts work-items. */
static void add_kernel(void *context, struct database_row row) {
    enum { DEVICE = OWN, QUEUE, STREAM, NAME, GRID, BLOCK = GRID + 3 };
    struct rocpd *rocpd = context;
    const int64_t *values = row.values;
    struct span span;
    if (!run_span(rocpd->run, values[START], values[END], &span)) return;
    int64_t record[MAX_FIELDS] = {span.start_ns,
                                  span_ns(span),
                                  kind_of(rocpd, SYMBOL, values[NAME], (struct meaning){CLASS_WORK}),
                                  0,
                                  -1,
                                  max64(values[STREAM], -1),
                                  run_shape(rocpd->run, values + GRID),
                                  run_shape(rocpd->run, values + BLOCK)};
    run_add_work(rocpd->run,
                 (struct run_place){process_of(rocpd, values),
                                    max64(number_of(rocpd, AGENT, values[DEVICE]), 0), max64(values[QUEUE], 0),
                                    "queue"},
                 record, values[NUMBER]);
}

/* It belongs to its destination if that is a GPU, and else to its source. */
static void add_copy(void *context, struct database_row row) {
    enum { TO = OWN, FROM, STREAM, NAME, BYTES };
    struct rocpd *rocpd = context;
    const int64_t *values = row.values;
    int64_t device = number_of(rocpd, AGENT, values[TO]);
    struct span span;
    if (!run_span(rocpd->run, values[START], values[END], &span)) return;
    int64_t record[MAX_FIELDS] = {
        span.start_ns,
        span_ns(span),
        kind_of(rocpd, STRING, values[NAME], (struct meaning){CLASS_OVERHEAD, PART_COPY, SOURCE_FORMAT}),
        0,
        max64(values[BYTES], -1),
        max64(values[STREAM], -1)};
    run_add_work(rocpd->run,
                 (struct run_place){process_of(rocpd, values),
                                    device >= 0 ? device : max64(number_of(rocpd, AGENT, values[FROM]), 0), -1,
                                    "copies"},
                 record, values[NUMBER]);
}

static void name_thread(void *context, struct database_row row) {
    struct rocpd *rocpd = context;
    uint32_t lane =
        row.text.size
            ? run_known_thread(rocpd->run, run_process(rocpd->run, number_of(rocpd, PROCESS, row.values[0])),
                               row.values[1])
            : NO_ID;
    if (lane != NO_ID)
        rocpd->builder->trace->lanes.at[lane].name =
            builder_text(rocpd->builder, "thread %" PRId64 " (%.100s)", row.values[1], row.text.at);
}

static void note_unread(void *context, struct database_row row) {
    static const char *const WHAT[TABLES] = {
        [COUNTERS] = "counter values", [ARGS] = "arguments of calls", [ALLOCATIONS] = "allocations"};
    struct rocpd *rocpd = context;
    if (row.values[0] > 0)
        builder_note(rocpd->builder, "%s: its %s are not read: %s", rocpd->database->name, WHAT[rocpd->scanned],
                     format_count(row.values[0]).text);
}

/* In the query, the table is r, and e is its events. */
static void scan(struct rocpd *rocpd, enum table table, bool has_text,
                 void (*visit)(void *, struct database_row), const char *columns, const char *rest) {
    const char *name = rocpd->tables[table];
    if (!database_has(rocpd->database, name, "id")) return;
    rocpd->scanned = table;
    struct database_scan own = {name, has_text, visit, rocpd};
    if (table == SAMPLE)
        database_scan(
            rocpd->database, own,
            "SELECT %s FROM \"%w\" r LEFT JOIN \"%w\" e ON e.id = r.event_id JOIN \"%w\" t ON t.id = r.track_id",
            columns, name, rocpd->tables[EVENT], rocpd->tables[TRACK]);
    else if (table >= REGION && table <= COPY)
        database_scan(
            rocpd->database, own,
            "SELECT r.start, r.\"end\", r.pid, e.stack_id, %s FROM \"%w\" r LEFT JOIN \"%w\" e ON e.id = r.event_id %s",
            columns, name, rocpd->tables[EVENT], rest);
    else
        database_scan(rocpd->database, own, "SELECT %s FROM \"%w\" %s", columns, name, rest);
}

/* Times count from a host's boot, so hosts are taken to begin together. */
static void place_in_time(struct rocpd *rocpd) {
    struct hosts *hosts = rocpd->hosts;
    size_t known = hosts->starts_ns.count;
    int64_t *start_ns = dict_value(&hosts->names, &hosts->starts_ns, rocpd->host, strlen(rocpd->host));
    if (!builder_check(rocpd->builder, start_ns)) return;
    if (hosts->starts_ns.count > known) *start_ns = rocpd->first_ns;
    rocpd->run->epoch_ns = -*start_ns;
    if (known == 1 && hosts->starts_ns.count == 2)
        builder_warn(
            rocpd->builder,
            "the files are of several hosts, whose clocks are unrelated, so each host's first process is shown as beginning at once");
}

static void read_tables(struct rocpd *rocpd) {
    scan(rocpd, NODE, true, note_host, "hostname", "");
    scan(rocpd, PROCESS, true, note_row, "id, pid, start, command", "");
    scan(rocpd, THREAD, false, note_row, "id, tid", "");
    scan(rocpd, AGENT, false, note_row, "id, type_index", "WHERE type = 'GPU'");
    place_in_time(rocpd);
    scan(rocpd, REGION, true, add_region, "r.tid, r.name_id, nullif(e.extdata, '{}')", "");
    scan(
        rocpd, KERNEL, false, add_kernel,
        "agent_id, queue_id, stream_id, kernel_id, grid_size_x, grid_size_y, grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z",
        "ORDER BY 1");
    scan(rocpd, COPY, false, add_copy, "dst_agent_id, src_agent_id, stream_id, name_id, size", "ORDER BY 1");
    scan(rocpd, SAMPLE, true, add_mark, "timestamp, NULL, t.pid, NULL, t.tid, t.name_id, e.extdata", "");
    scan(rocpd, THREAD, true, name_thread, "pid, tid, name", "");
    for (enum table table = COUNTERS; table < TABLES; table++)
        scan(rocpd, table, false, note_unread, "count(*)", "");
}

bool rocpd_read(struct run *run, struct hosts *hosts, const char *suffix) {
    static const char *const NAMES[TABLES] = {"metadata",
                                              "string",
                                              "info_node",
                                              "info_process",
                                              "info_thread",
                                              "info_agent",
                                              "info_kernel_symbol",
                                              "event",
                                              "region",
                                              "kernel_dispatch",
                                              "memory_copy",
                                              "sample",
                                              "track",
                                              "pmc_event",
                                              "arg",
                                              "memory_allocate"};
    struct rocpd rocpd = {run, run->builder, run->database, hosts};
    for (size_t i = 0; i < TABLES; i++)
        snprintf(rocpd.tables[i], TABLE_NAME_BYTES, "rocpd_%s%.150s", NAMES[i], suffix);
    if (!database_has(rocpd.database, rocpd.tables[KERNEL], "agent_id") ||
        !database_has(rocpd.database, rocpd.tables[KERNEL], "start")) {
        scan(&rocpd, METADATA, true, note_host, "value", "WHERE tag = 'schema_version'");
        return FAIL(
            &run->database->load->error,
            "%s is a rocpd database of schema %.20s, whose tables laneview does not know; it reads schema 3. `rocpd convert -f otf2` or `-f pftrace` makes a file that it reads",
            run->database->name, *rocpd.host ? rocpd.host : "(not stated)");
    }
    read_tables(&rocpd);
    run->builder->trace->unrecorded_hint =
        "The program's own code may have run there: name it with ROCTx ranges, and record with --sys-trace";
    dict_free(&rocpd.ids);
    vec_free(&rocpd.known);
    return true;
}
