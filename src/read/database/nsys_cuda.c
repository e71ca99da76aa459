/* nsys_cuda.c - CUDA's calls, the work of devices, and what calls have waited for. */
#include "builder/snapshot.h"
#include "model/intervals/intervals.h"
#include "read/database/nsys_tables.h"
#include "read/meanings.h"

enum { START, END, PID, NUMBER, DEVICE, STREAM, OWN };
#define PLACE "start, \"end\", globalPid, correlationId, deviceId, streamId"

/* With backtraces on, a call has a second row of this class. */
enum { CLASS_OF_BACKTRACE = 67 };

static void add_call(void *context, struct database_row row) {
    enum { TID = PID, NAME = NUMBER + 1, EVENT_CLASS };
    struct nsys *nsys = context;
    const int64_t *values = row.values;
    struct span span;
    if (values[EVENT_CLASS] == CLASS_OF_BACKTRACE || !run_span(nsys->run, values[START], values[END], &span))
        return;
    uint32_t lane = nsys_add_host(nsys, values[TID], span, nsys_named(nsys, values[NAME], USE_CALL),
                                  (int64_t[MAX_FIELDS])HOST_RECORD, values[NUMBER]);
    builder_check(nsys->builder,
                  lane == NO_ID || flag_at(&nsys->active, lane) || flag_set(&nsys->active, lane));
}

static struct run_place place_of(struct nsys *nsys, const int64_t *values) {
    return (struct run_place){nsys_process(nsys, values[PID]), values[DEVICE] == SQL_NULL ? 0 : values[DEVICE],
                              max64(values[STREAM], 0), "stream"};
}

static void add_work(struct nsys *nsys, const int64_t *values, uint32_t kind, int64_t *record) {
    struct span span;
    if (!run_span(nsys->run, values[START], values[END], &span)) return;
    record[FIELD_START] = span.start_ns;
    record[FIELD_DURATION] = span_ns(span);
    record[FIELD_KIND] = kind;
    record[WORK_STREAM] = -1;
    run_add_work(nsys->run, place_of(nsys, values), record, values[NUMBER]);
}

/* Its kind is its short name, but only the whole one tells a library's kernel by its namespace. */
static void add_kernel(void *context, struct database_row row) {
    enum { SHORT_NAME = OWN, FULL_NAME, GRID, BLOCK = GRID + 3 };
    struct nsys *nsys = context;
    const int64_t *values = row.values;
    size_t known = nsys->builder->trace->kinds.count;
    uint32_t kind = nsys_named(nsys, values[SHORT_NAME] == SQL_NULL ? values[FULL_NAME] : values[SHORT_NAME],
                               USE_KERNEL),
             name = values[FULL_NAME] == SQL_NULL ? NO_ID : nsys_named(nsys, values[FULL_NAME], USE_TEXT);
    if (kind == known && name != NO_ID) {
        struct meaning meaning = meaning_of_name(slice_of(trace_name(nsys->builder->trace, name)));
        nsys->builder->trace->kinds.at[kind].meaning =
            meaning.class == CLASS_COMMUNICATION ? meaning : (struct meaning){CLASS_WORK};
    }
    add_work(nsys, values, kind,
             (int64_t[MAX_FIELDS]){[WORK_NAME] = name + 1,
                                   -1,
                                   [WORK_GRID] = run_shape(nsys->run, values + GRID),
                                   run_shape(nsys->run, values + BLOCK)});
}

static uint32_t kind_of_copy(struct nsys *nsys, struct label name) {
    return builder_kind(nsys->builder, name.text, strlen(name.text),
                        (struct meaning){CLASS_OVERHEAD, PART_COPY, SOURCE_FORMAT});
}

/* It is named as PyTorch names it. */
static void add_copy(void *context, struct database_row row) {
    enum { BYTES = OWN, WAY, FROM, TO };
    static const char *const WAYS[] = {"",      " HtoD", " DtoH", " HtoA", " AtoH", " AtoA", " AtoD",
                                       " DtoA", " DtoD", " HtoH", " PtoP", " HtoD", " DtoH", " DtoD"},
                             *const MEMORIES[] = {"Pageable", "Pinned", "Device", "Array",
                                                  "Managed",  "Device", "Managed"};
    const int64_t *values = row.values;
    struct label name =
        label_printf("Memcpy%s", (uint64_t)values[WAY] < COUNT_OF(WAYS) ? WAYS[values[WAY]] : "");
    if ((uint64_t)values[FROM] < COUNT_OF(MEMORIES) && (uint64_t)values[TO] < COUNT_OF(MEMORIES))
        name = label_printf("%.20s (%s -> %s)", name.text, MEMORIES[values[FROM]], MEMORIES[values[TO]]);
    add_work(context, values, kind_of_copy(context, name),
             (int64_t[MAX_FIELDS]){[WORK_BYTES] = max64(values[BYTES], -1)});
}

static void add_fill(void *context, struct database_row row) {
    add_work(context, row.values, kind_of_copy(context, (struct label){"Memset"}),
             (int64_t[MAX_FIELDS]){[WORK_BYTES] = max64(row.values[OWN], -1)});
}

static void add_graph(void *context, struct database_row row) {
    struct nsys *nsys = context;
    add_work(nsys, row.values,
             builder_kind(nsys->builder, "CUDA graph", strlen("CUDA graph"), (struct meaning){CLASS_WORK}),
             (int64_t[MAX_FIELDS]){[WORK_BYTES] = -1});
}

struct syncing {
    struct nsys *nsys;
    struct trace *work; /* a snapshot */
};

static void link_stream(const struct syncing *syncing, uint32_t stream, uint32_t host, int64_t end_ns) {
    const struct trace *trace = syncing->work;
    struct interval work;
    if (stream >= trace->lanes.count || !trace->lanes.at[stream].row_count) return;
    struct cursor cursor = cursor_seek(trace, stream, 0, end_ns - trace->zero_ns + 1);
    if (cursor_previous(&cursor) && cursor_peek(&cursor, &work))
        builder_edge(syncing->nsys->builder,
                     edge_between(EDGE_SYNC, stream, work.span.end_ns + trace->zero_ns, host, end_ns));
}

/* A call has waited for what its stream, or else all of its device's, had finished by its end. The row's own
 * type cannot be trusted. */
static void add_sync(void *context, struct database_row row) {
    const struct syncing *syncing = context;
    struct run *run = syncing->nsys->run;
    struct run_place place = place_of(syncing->nsys, row.values);
    const struct run_call *call =
        place.process == NO_ID ? NULL : run_call_of(run, place.process, row.values[NUMBER]);
    if (!call || call->length_ns == UINT32_MAX ||
        kind_meaning(run->builder->trace, call->kind).part != PART_DEVICE_WAIT)
        return;
    uint32_t stream = run_known_stream(run, place),
             device =
                 dict_find(&run->device_ids, (int64_t[2]){place.process, place.device}, sizeof(int64_t[2]));
    const struct group *group = stream == NO_ID && device < run->devices.count
                                    ? &syncing->work->groups.at[run->devices.at[device].group - 1]
                                    : NULL;
    link_stream(syncing, stream, call->lane, call->start_ns + call->length_ns);
    for (size_t i = 0; group && place.stream >= UINT32_MAX && i < group->count; i++)
        link_stream(syncing, syncing->work->lane_order.at[group->first + i], call->lane,
                    call->start_ns + call->length_ns);
}

void nsys_read_cuda(struct nsys *nsys) {
    NSYS_SCAN(nsys, "CUPTI_ACTIVITY_KIND_RUNTIME", false, add_call, nsys,
              "SELECT start, \"end\", globalTid, correlationId, nameId, %s FROM \"%w\"",
              OPTIONAL(nsys, "eventClass"));
    bool shaped = database_has(nsys->database, "CUPTI_ACTIVITY_KIND_KERNEL", "blockZ");
    NSYS_SCAN(nsys, "CUPTI_ACTIVITY_KIND_KERNEL", false, add_kernel, nsys,
              "SELECT " PLACE ", %s, %s, %s FROM \"%w\"", OPTIONAL(nsys, "shortName"),
              OPTIONAL(nsys, "demangledName"),
              shaped ? "gridX, gridY, gridZ, blockX, blockY, blockZ" : "NULL, NULL, NULL, NULL, NULL, NULL");
    NSYS_SCAN(nsys, "CUPTI_ACTIVITY_KIND_MEMCPY", false, add_copy, nsys,
              "SELECT " PLACE ", %s, %s, %s, %s FROM \"%w\"", OPTIONAL(nsys, "bytes"),
              OPTIONAL(nsys, "copyKind"), OPTIONAL(nsys, "srcKind"), OPTIONAL(nsys, "dstKind"));
    NSYS_SCAN(nsys, "CUPTI_ACTIVITY_KIND_MEMSET", false, add_fill, nsys, "SELECT " PLACE ", %s FROM \"%w\"",
              OPTIONAL(nsys, "bytes"));
    NSYS_SCAN(nsys, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", false, add_graph, nsys, "SELECT " PLACE " FROM \"%w\"");
    bool syncs = !nsys->builder->stopped &&
                 database_has(nsys->database, "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", "streamId");
    struct syncing syncing = {nsys, syncs ? builder_snapshot(nsys->builder, true) : NULL};
    if (syncing.work)
        NSYS_SCAN(nsys, "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", false, add_sync, &syncing,
                  "SELECT " PLACE " FROM \"%w\"");
    trace_release(syncing.work);
}
