/* diderot.c - Diderot event logs: a header, then 8 kB buffers of 16-byte records, each buffer one lane's. */
#include "read/diderot/diderot.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/units.h"
#include "read/checkpoint.h"
#include "read/diderot/buffers.h"
#include "read/text_parts.h"

enum { HEADER_BYTES = 120, UNPADDED_HEADER_BYTES = 116, PART_BUFFERS = 24 };

static const struct schema STATES = {1, {{"waiting for", COLUMN_CAUSE}}};

struct worker {
    uint32_t lane;
    enum phase phase;
    int64_t since_ns, last_ns;
    int64_t counts[EVENT_IDS];
    struct record_list events; /* time and id of each, while a lane whose time steps back is put in order */
    int64_t backwards_at;      /* the byte at which its time first steps back; 0 if it never does */
    struct log *log;
};

struct log {
    struct load *load;
    struct builder *builder;
    struct source *source;
    struct input_errors errors;
    struct log_clock clock;
    uint32_t group;
    VEC(struct record_list) events; /* of each part, in case a lane has to be gone through again */
    uint32_t causes[AT_BARRIER + 1];
    VEC(struct worker) workers;
};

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
    enum phase phase = DIDEROT_EVENT_TYPES[event[1]].phase;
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
    if ((log->clock.type = load_le32(header + 64)) > CLOCK_TICKS)
        return FAIL(error, "%s: byte 64: timestamp kind %u is unknown, so the file is damaged", file,
                    log->clock.type);
    if (workers > MAX_THREADS)
        return FAIL(error, "%s: byte 112: %u workers are past the limit of 65,536", file, workers);
    log->clock.start_ns = diderot_stamp_ns(log->clock.type, header + 24);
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

static void take_event(struct log *log, struct worker *worker, struct listed_event event, int64_t offset) {
    if (!time_in_range(event.time_ns)) {
        input_error_add(&log->errors, offset, "the event lies more than 18 years from the start");
        return;
    }
    if (!event.steps_back && event.time_ns >= worker->last_ns)
        apply(worker, (int64_t[]){event.time_ns, event.id});
    else if (!worker->backwards_at)
        worker->backwards_at = offset;
    if (event.id == REBUILD_START || event.id == REBUILD_DONE) {
        const char *text = event.id == REBUILD_START ? "k-d tree rebuild starts" : "k-d tree rebuild done";
        builder_mark(log->builder, worker->lane, event.time_ns, builder_name(log->builder, text, strlen(text)));
    }
}

static void join(void *context, struct input_part *input) {
    struct log *log = context;
    struct diderot_part *part = input->state;
    size_t next = 0;
    vec_each (buffer, &part->buffers) {
        struct worker *worker = &log->workers.at[buffer->lane];
        int64_t offset = part->offset + (buffer - part->buffers.at) * BUFFER_BYTES;
        if (buffer->damaged)
            input_error_add(&log->errors, offset, "the buffer is damaged: it claims more than 511 records");
        for (size_t id = 0; id < EVENT_IDS; id++)
            worker->counts[id] += buffer->counts[id];
        for (; next < buffer->end; next++)
            take_event(log, worker, part->listed.at[next], offset + part->listed.at[next].offset);
    }
    if (builder_check(log->builder, vec_push(&log->events, part->events)))
        part->events = (struct record_list){0};
}

static void parse(const void *context, struct input_part *input) {
    input->batch.failed |= !diderot_decode(input->state, ((const struct log *)context)->clock);
}

static void free_part(void *context, void *state) {
    (void)context;
    diderot_part_free(state);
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
    KEEP(checkpoint, log->causes);
    KEEP_VEC(checkpoint, &log->workers);
    vec_each (worker, &log->workers)
        worker->log = log;
    KEEP_VEC(checkpoint, &log->events);
    vec_each (events, &log->events)
        checkpoint_keep_records(checkpoint, events);
}

/* A part ends before a buffer that is cut, for no lane, or the start of another log. A pipe gives what it has.
 */
static enum split split(void *context, struct input_part *input) {
    const struct log *log = context;
    struct diderot_part *part = input->state;
    size_t size, taken = 0;
    const char *bytes =
        source_peek(log->source, (size_t)(log->source->regular ? PART_BUFFERS : 1) * BUFFER_BYTES, &size);
    while (taken + BUFFER_BYTES <= min_size(size, (size_t)PART_BUFFERS * BUFFER_BYTES) &&
           load_le32(bytes + taken) < log->workers.count)
        taken += BUFFER_BYTES;
    part->bytes.count = 0;
    part->offset = log->source->offset;
    input->decoded = log->source->decoder;
    input->batch.failed |= !vec_append(&part->bytes, bytes, taken);
    source_take(log->source, taken);
    return taken ? SPLIT_PART : SPLIT_END;
}

static bool read_buffers(struct log *log, struct error *error) {
    struct source *source = log->source;
    schedule_parts(log->load, &(struct part_reader){
                                  split, parse, join, NULL, free_part, sizeof(struct diderot_part), log, 1, 1,
                                  (unsigned)text_parts_workers(log->load, text_parts_bytes(source))});
    size_t size;
    const char *buffer = source_peek(source, BUFFER_BYTES, &size);
    if (size >= BUFFER_BYTES && !log->builder->stopped && !cancelled(log->load->observer->cancel)) {
        if (!sniff(buffer, size))
            return FAIL(error, "%s: byte %" PRId64 ": a buffer is for lane %u, but the log has %zu workers",
                        source->name, source->offset, load_le32(buffer), log->workers.count - 1);
        input_error_add(&log->errors, source->offset, "another log is joined on here");
        return true;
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

/* Gives each lane whose time steps back all its events. */
static void recall_events(struct log *log) {
    bool any = false, ok = true;
    vec_each (worker, &log->workers)
        any |= worker->backwards_at > 0;
    vec_each (events, &log->events)
        for (size_t i = 0; any && ok && i < events->count; i++) {
            int64_t event[MAX_FIELDS] = {0};
            record_list_get(events, i, event);
            struct worker *worker = &log->workers.at[event[1] / EVENT_IDS];
            event[1] %= EVENT_IDS;
            ok = !worker->backwards_at || record_list_add(&worker->events, event);
        }
    builder_check(log->builder, ok);
}

static int64_t event_count(const struct worker *worker) {
    int64_t count = 0;
    for (size_t id = 0; id < EVENT_IDS; id++)
        count += worker->counts[id];
    return count;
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
    if (!event_count(worker)) return false;
    bool closed = worker->phase == DEAD;
    enter_phase(worker, DEAD, worker->last_ns);
    builder_cover(log->builder, log->group, worker->last_ns);
    return closed;
}

static void conclude(struct log *log) {
    static const char *const COUNTERS[] = {"events", "blocks", "starts", "updates", "stabilizes", "dies"};
    struct builder *builder = log->builder;
    int64_t counts[EVENT_IDS] = {0}, events = 0, open = 0;
    recall_events(log);
    vec_each (worker, &log->workers) {
        open += !close_lane(log, worker);
        const int64_t *strand = worker->counts + STRAND_START;
        int64_t values[] = {
            event_count(worker), worker->counts[GOT_BLOCK], strand[0], strand[1], strand[3], strand[2]};
        for (size_t i = 0; i < DIDEROT_COUNTERS && worker->lane != NO_ID; i++)
            builder_tally(builder, builder->trace->lanes.at[worker->lane].name, COUNTERS[i], values[i]);
        for (size_t id = 0; id < EVENT_IDS; id++)
            counts[id] += worker->counts[id];
        events += values[DIDEROT_EVENTS];
    }
    builder_fact(builder, "events", "%" PRId64, events);
    for (size_t id = 0; id < EVENT_IDS; id++)
        if (counts[id]) builder_tally(builder, "events", DIDEROT_EVENT_TYPES[id].name, counts[id]);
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
    vec_each (events, &log.events)
        record_list_free(events);
    vec_free(&log.events);
    vec_free(&log.workers);
    load_close(load, log.source);
    return read;
}

const struct format DIDEROT = {.name = "diderot", .sniff = sniff, .read = read_log};
