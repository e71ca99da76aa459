/* diderot.c - Diderot event logs: a header, then 8 kB buffers of 16-byte records, each buffer one lane's. */
#include "read/diderot/diderot.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/units.h"
#include "read/checkpoint.h"
#include "read/reader.h"
#include "store/record_list.h"

enum {
    HEADER_BYTES = 120,
    UNPADDED_HEADER_BYTES = 116,
    RECORD_BYTES = 16,
    BUFFER_BYTES = 8192,
    BUFFER_RECORDS = 511
};
enum { CLOCK_MICROSECONDS, CLOCK_NANOSECONDS, CLOCK_TICKS };

/* A state, with waiting split by its cause. */
enum phase { UNCHANGED, FOR_BLOCK, AT_GATE, AT_BARRIER, RUNNING, OTHER, DEAD };

enum {
    GET_BLOCK = 5,
    GOT_BLOCK,
    NO_BLOCK,
    BARRIER_WAIT = 13,
    REBUILD_START = 15,
    REBUILD_DONE,
    STRAND_START,
    EVENT_IDS = 21
};

static const struct event_type {
    const char *name;
    enum phase phase;
} EVENTS[EVENT_IDS] = {
    {"Unknown", UNCHANGED},
    {"SchedulerStart", OTHER},
    {"SchedulerShutdown", DEAD},
    {"WorkerStart", OTHER},
    {"WorkerExit", DEAD},
    {"GetStrandBlock", FOR_BLOCK},
    {"GotStrandBlock", RUNNING},
    {"NoStrandBlock", OTHER},
    {"WorkerGateWait", AT_GATE},
    {"ControllerGateWait", AT_GATE},
    {"GateReleaseWorkers", UNCHANGED},
    {"WorkerGateResume", OTHER},
    {"ControllerGateResume", OTHER},
    {"BarrierWait", AT_BARRIER},
    {"BarrierResume", OTHER},
    {"KDTreeRebuildStart", UNCHANGED},
    {"KDTreeRebuildDone", UNCHANGED},
    {"StrandStart", RUNNING},
    {"StrandUpdate", RUNNING},
    {"StrandDie", RUNNING},
    {"StrandStabilize", RUNNING},
};

static const struct schema STATES = {1, {{"waiting for", COLUMN_CAUSE}}};

struct worker {
    uint32_t lane;
    enum phase phase;
    int64_t since_ns, last_ns;
    int64_t counts[EVENT_IDS];
    struct record_list events; /* time and id of each, in case the lane has to be gone through again */
    int64_t backwards_at;      /* the byte at which its time first steps back; 0 if it never does */
    struct log *log;
};

struct log {
    struct load *load;
    struct builder *builder;
    struct source *source;
    struct input_errors errors;
    uint32_t clock, group;
    uint64_t start_ns;
    uint32_t causes[AT_BARRIER + 1];
    VEC(struct worker) workers;
};

static inline uint64_t stamp_ns(uint32_t clock, const char *stamp) {
    if (clock == CLOCK_TICKS) return load_le64(stamp);
    return load_le32(stamp) * UINT64_C(1000000000) +
           load_le32(stamp + 4) * (clock == CLOCK_MICROSECONDS ? UINT64_C(1000) : 1);
}

static void enter_phase(struct worker *worker, enum phase phase, int64_t time_ns) {
    enum phase left = worker->phase;
    if (left != DEAD && time_ns > worker->since_ns) {
        enum diderot_state state = left == RUNNING ? DIDEROT_RUNNING
                                   : left == OTHER ? DIDEROT_OTHER
                                                   : DIDEROT_WAITING;
        int64_t record[MAX_FIELDS] = {worker->since_ns, time_ns - worker->since_ns, state,
                                      state == DIDEROT_WAITING ? worker->log->causes[left] + 1 : 0};
        builder_add(worker->log->builder, worker->lane, record);
    }
    worker->phase = phase;
    worker->since_ns = time_ns;
}

static inline void apply(void *context, const int64_t *event) {
    struct worker *worker = context;
    enum phase phase = EVENTS[event[1]].phase;
    if (phase != UNCHANGED && phase != worker->phase) enter_phase(worker, phase, event[0]);
    worker->last_ns = event[0];
}

static bool read_header(struct log *log, struct error *error) {
    const char *file = log->source->name;
    size_t size;
    const char *header = source_peek(log->source, HEADER_BYTES, &size);
    if (text_starts(header, "DiderotX"))
        return FAIL(error,
                    "%s: byte 0: the magic number is that of a big-endian Diderot log, which is not supported",
                    file);
    if (!text_starts(header, "XtorediD"))
        return FAIL(error, "%s: byte 0: wrong magic number for a Diderot log", file);
    if (size < UNPADDED_HEADER_BYTES || (size < HEADER_BYTES && load_le32(header + 12) == HEADER_BYTES))
        return FAIL(error, "%s: byte %zu: the file ends inside its header", file, size);
    const uint8_t *version = (const uint8_t *)header + 8;
    uint32_t header_bytes = load_le32(header + 12), workers = load_le32(header + 112);
    if (version[0] != 1)
        return FAIL(error, "%s: byte 8: log version %d.%d.%d is not supported, only 1.x.y", file, version[0],
                    version[1], version[2]);
    if (version[3])
        return FAIL(error, "%s: byte 11: the version flags long records, which are not supported", file);
    if (header_bytes != HEADER_BYTES && header_bytes != UNPADDED_HEADER_BYTES)
        return FAIL(error, "%s: byte 12: the header size is %u, not 120", file, header_bytes);
    if (load_le32(header + 16) != RECORD_BYTES)
        return FAIL(error, "%s: byte 16: the record size is %u, not 16", file, load_le32(header + 16));
    if (load_le32(header + 20) != BUFFER_BYTES)
        return FAIL(error, "%s: byte 20: the buffer size is %u, not 8192", file, load_le32(header + 20));
    if ((log->clock = load_le32(header + 64)) > CLOCK_TICKS)
        return FAIL(error, "%s: byte 64: timestamp kind %u is unknown, so the file is damaged", file,
                    log->clock);
    if (workers > MAX_THREADS)
        return FAIL(error, "%s: byte 112: %u workers are past the limit of 65,536", file, workers);
    log->start_ns = stamp_ns(log->clock, header + 24);
    builder_fact(log->builder, "date", "%.32s", header + 32);
    builder_fact(log->builder, "clock", "%.32s", header + 68);
    builder_fact(log->builder, "resolution_ns", "%u", load_le32(header + 100));
    builder_fact(log->builder, "cores", "%u", load_le32(header + 108));
    source_take(log->source, header_bytes);
    return builder_check(log->builder, vec_extend(&log->workers, (size_t)workers + 1)) || OUT_OF_MEMORY(error);
}

static void add_lanes(struct log *log) {
    static const char *const CAUSES[] = {
        [FOR_BLOCK] = "a block", [AT_GATE] = "the gate", [AT_BARRIER] = "the barrier"};
    struct builder *builder = log->builder;
    builder_kind(builder, "Waiting", strlen("Waiting"),
                 (struct meaning){.source = SOURCE_FORMAT, .class = CLASS_WAIT});
    builder_kind(builder, "Running", strlen("Running"),
                 (struct meaning){.source = SOURCE_FORMAT, .class = CLASS_WORK});
    builder_kind(builder, "Other", strlen("Other"),
                 (struct meaning){.source = SOURCE_FORMAT, .class = CLASS_OVERHEAD});
    for (int phase = FOR_BLOCK; phase <= AT_BARRIER; phase++)
        log->causes[phase] = builder_name(builder, CAUSES[phase], strlen(CAUSES[phase]));
    log->group = builder_group(builder, "threads", 0, true);
    builder_cover(builder, log->group, 0);
    for (size_t i = 0; i < log->workers.count; i++) {
        uint32_t lane = builder_lane(builder, log->group, i ? label_printf("worker %zu", i).text : "controller",
                                     0, ROLE_THREAD, &STATES);
        if (lane != NO_ID) builder->trace->lanes.at[lane].helper = !i;
        log->workers.at[i] =
            (struct worker){.lane = lane, .phase = DEAD, .last_ns = INT64_MIN, .events.fields = 2, .log = log};
    }
}

static void read_records(struct log *log, struct worker *worker, const char *buffer, size_t count) {
    for (const char *record = buffer + RECORD_BYTES; count--; record += RECORD_BYTES) {
        uint32_t id = load_le32(record + 12) & 0xFFFF;
        int64_t event[] = {(int64_t)(stamp_ns(log->clock, record) - log->start_ns), id < EVENT_IDS ? id : 0};
        if (!time_in_range(event[0])) {
            input_error_add(&log->errors, log->source->offset + (record - buffer),
                            "the event lies more than 18 years from the start");
            continue;
        }
        worker->counts[event[1]]++;
        if (!record_list_add(&worker->events, event)) builder_check(log->builder, false);
        if (event[0] >= worker->last_ns)
            apply(worker, event);
        else if (!worker->backwards_at)
            worker->backwards_at = log->source->offset + (record - buffer);
        if (id == REBUILD_START || id == REBUILD_DONE) {
            const char *text = id == REBUILD_START ? "k-d tree rebuild starts" : "k-d tree rebuild done";
            builder_mark(log->builder, worker->lane, event[0], builder_name(log->builder, text, strlen(text)));
        }
    }
}

static bool sniff(const char *bytes, size_t size) {
    (void)size;
    return text_starts(bytes, "XtorediD") || text_starts(bytes, "DiderotX");
}

static void keep_log(struct checkpoint *checkpoint, void *state) {
    struct log *log = state;
    checkpoint_keep_errors(checkpoint, &log->errors);
    KEEP(checkpoint, log->clock);
    KEEP(checkpoint, log->group);
    KEEP(checkpoint, log->start_ns);
    KEEP(checkpoint, log->causes);
    KEEP_VEC(checkpoint, &log->workers);
    vec_each (worker, &log->workers) {
        checkpoint_keep_records(checkpoint, &worker->events);
        worker->log = log;
    }
}

static bool read_buffers(struct log *log, struct error *error) {
    struct source *source = log->source;
    size_t size;
    const char *buffer;
    for (; buffer = source_peek(source, BUFFER_BYTES, &size), size >= BUFFER_BYTES && !log->builder->stopped;
         source_take(source, BUFFER_BYTES)) {
        uint32_t lane = load_le32(buffer), count = load_le32(buffer + 4);
        if (sniff(buffer, size)) {
            input_error_add(&log->errors, source->offset, "another log is joined on here");
            return true;
        }
        if (lane >= log->workers.count)
            return FAIL(error, "%s: byte %" PRId64 ": a buffer is for lane %u, but the log has %zu workers",
                        source->name, source->offset, lane, log->workers.count - 1);
        if (count <= BUFFER_RECORDS)
            read_records(log, &log->workers.at[lane], buffer, count);
        else
            input_error_add(&log->errors, source->offset,
                            "the buffer is damaged: it claims more than 511 records");
    }
    load_checkpoint(log->load, source, keep_log, log);
    if (size && size < BUFFER_BYTES && !source->stopped) {
        size_t whole = size < RECORD_BYTES ? 0 : min_size(size / RECORD_BYTES - 1, load_le32(buffer + 4));
        builder_warn_of_end(
            log->builder,
            "%s: byte %" PRId64
            ": the file is cut inside a buffer; its %zu bytes, with %zu whole record%s, were left out",
            source->name, source->offset, size, whole, plural((int64_t)whole));
    }
    return true;
}

static bool keep_none(const void *context, const int64_t *record) {
    (void)context, (void)record;
    return false;
}

/* True if the lane has its closing event. */
static bool close_lane(struct log *log, struct worker *worker) {
    if (worker->backwards_at) {
        builder_warn(log->builder,
                     "%s: byte %" PRId64
                     ": time steps backwards on lane %u; its events were put in order of time",
                     log->source->name, worker->backwards_at, worker->lane);
        builder_filter(log->builder, worker->lane, (struct record_filter){keep_none, NULL});
        worker->phase = DEAD;
        builder_check(log->builder, record_list_visit_sorted(&worker->events, apply, worker));
    }
    if (!worker->events.count) return false;
    bool closed = worker->phase == DEAD;
    enter_phase(worker, DEAD, worker->last_ns);
    builder_cover(log->builder, log->group, worker->last_ns);
    return closed;
}

static void conclude(struct log *log) {
    static const char *const COUNTERS[] = {"events", "blocks", "starts", "updates", "stabilizes", "dies"};
    struct builder *builder = log->builder;
    int64_t counts[EVENT_IDS] = {0}, events = 0, open = 0;
    vec_each (worker, &log->workers) {
        open += !close_lane(log, worker);
        const int64_t *strand = worker->counts + STRAND_START;
        int64_t values[] = {(int64_t)worker->events.count,
                            worker->counts[GOT_BLOCK],
                            strand[0],
                            strand[1],
                            strand[3],
                            strand[2]};
        for (size_t i = 0; i < DIDEROT_COUNTERS && worker->lane != NO_ID; i++)
            builder_tally(builder, builder->trace->lanes.at[worker->lane].name, COUNTERS[i], values[i]);
        for (size_t id = 0; id < EVENT_IDS; id++)
            counts[id] += worker->counts[id];
        events += values[DIDEROT_EVENTS];
    }
    builder_fact(builder, "events", "%" PRId64, events);
    for (size_t id = 0; id < EVENT_IDS; id++)
        if (counts[id]) builder_tally(builder, "events", EVENTS[id].name, counts[id]);
    const char *file = log->source->name;
    builder->trace->about.incomplete |= open > 0;
    if (counts[0])
        builder_warn(builder, "%s: events with an unknown id, which change no state: %s", file,
                     format_count(counts[0]).text);
    if (!events)
        builder_warn_of_end(builder, "%s: the log has a header but no events; the program was killed early",
                            file);
    else if (open)
        builder_warn_of_end(
            builder,
            "%s: %" PRId64
            " of %zu lanes lack their closing event, so the program was killed or the log is cut; each has lost up to 511 last events",
            file, open, log->workers.count);
    if (counts[BARRIER_WAIT] && !counts[GET_BLOCK] && !counts[GOT_BLOCK] &&
        builder->trace->kinds.count > DIDEROT_OTHER) {
        builder->trace->kinds.at[DIDEROT_OTHER].meaning.class = CLASS_WORK;
        builder_note(
            builder,
            "this is a lock-step program, which logs most of its work as Other, so Other counts as work");
    }
}

static bool read_log(struct load *load) {
    struct log log = {
        .load = load, .builder = &load->builder, .errors = input_errors_in(&load->builder, NULL, "byte")};
    bool resumed = load_resume(load, keep_log, &log);
    if ((log.source = load_open(load, load->inputs.at))) log.errors.file = log.source->name;
    bool read = log.source && (resumed || read_header(&log, &load->error));
    if (read && !resumed) add_lanes(&log);
    read = read && read_buffers(&log, &load->error);
    input_errors_end(&log.errors);
    if (read) conclude(&log);
    vec_each (worker, &log.workers)
        record_list_free(&worker->events);
    vec_free(&log.workers);
    load_close(load, log.source);
    return read;
}

const struct format DIDEROT = {.name = "diderot", .sniff = sniff, .read = read_log};
