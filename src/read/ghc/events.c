#include "read/ghc/events.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/units.h"

enum { TYPE_IDS = 65536, VARIABLE = 0xFFFF, END_MARK = 0xFFFF, NO_TYPE = -1, CLOCK_SLACK_NS = 1000000 };

/* The least payload of each type that has a name here. Text types have a length of their own. */
#define TEXT(size) size, true
static const struct known_type {
    const char *name;
    uint8_t least;
    bool variable;
} KNOWN[213] = {
    [0] = {"CreateThread", 4},
    {"RunThread", 4},
    {"StopThread", 6},
    {"ThreadRunnable", 4},
    {"MigrateThread", 6},
    {"SparkRun", 4},
    {"SparkSteal", 6},
    {"Shutdown", 0},
    {"WakeupThread", 6},
    {"StartGC", 0},
    {"EndGC", 0},
    {"RequestSeqGC", 0},
    {"RequestParGC", 0},
    [15] = {"CreateSparkThread", 4},
    {"Message", TEXT(0)},
    {"Startup", 2},
    {"BlockMarker", 14},
    {"UserMessage", TEXT(0)},
    {"GCIdle", 0},
    {"GCWork", 0},
    {"GCDone", 0},
    [25] = {"CapsetCreate", 6},
    {"CapsetDelete", 4},
    {"CapsetAssignCap", 6},
    {"CapsetRemoveCap", 6},
    {"RtsIdentifier", TEXT(4)},
    {"ProgramArgs", TEXT(4)},
    {"ProgramEnv", TEXT(4)},
    {"OsProcessPid", 8},
    {"OsProcessParentPid", 8},
    {"SparkCounters", 56},
    {"SparkCreate", 0},
    {"SparkDud", 0},
    {"SparkOverflow", 0},
    {"SparkRun", 0},
    {"SparkSteal", 2},
    {"SparkFizzle", 0},
    {"SparkGC", 0},
    [43] = {"WallClockTime", 16},
    {"ThreadLabel", TEXT(4)},
    {"CapCreate", 2},
    {"CapDelete", 2},
    {"CapDisable", 2},
    {"CapEnable", 2},
    {"HeapAllocated", 12},
    {"HeapSize", 12},
    {"HeapLive", 12},
    {"HeapInfoGHC", 38},
    {"GCStatsGHC", 50},
    {"GlobalSyncGC", 0},
    {"TaskCreate", 18},
    {"TaskMigrate", 12},
    {"TaskDelete", 8},
    {"UserMarker", TEXT(0)},
    [90] = {"MemReturn", 16},
    {"BlocksSize", 12},
    [181] = {"UserBinaryMessage", TEXT(0)},
    [200] = {"ConcMarkBegin", 0},
    {"ConcMarkEnd", 4},
    {"ConcSyncBegin", 0},
    {"ConcSyncEnd", 0},
    {"ConcSweepBegin", 0},
    {"ConcSweepEnd", 0},
    {"ConcUpdRemSetFlush", 2},
    {"NonmovingHeapCensus", 13},
    {"NonmovingPrunedSegments", 8},
};

/* Families that say nothing about threads: Eden, Mercury, hardware counters, profiles, ticky counters. */
static bool is_beside_the_point(unsigned type) {
    return type == 23 || type == 24 || type == 42 || (type >= 60 && type <= 80) ||
           (type >= 100 && type <= 169) || (type >= 210 && type <= 212);
}

struct log {
    struct ghc_decoder *decoder;
    struct builder *builder;
    struct source *source;
    struct input_errors errors;
    int64_t block_end; /* the offset at which the present block ends */
    uint64_t block_closed_ns;
    unsigned cap;
    int64_t declared, events, unknown, longer;
    int32_t sizes[TYPE_IDS]; /* NO_TYPE if not declared */
    int64_t counts[TYPE_IDS], cap_counts[TYPE_IDS];
};

static bool expect(struct source *source, const char *marker) {
    size_t size;
    bool found = !memcmp(source_peek(source, 4, &size), marker, 4) && size >= 4;
    if (found) source_take(source, 4);
    return found;
}

static bool skip_sized(struct source *source) {
    size_t size;
    const char *length = source_peek(source, 4, &size);
    return size >= 4 && source_skip(source, 4 + (uint64_t)load_be32(length));
}

static bool read_header(struct log *log, struct error *error) {
    struct source *source = log->source;
    if (!expect(source, "hdrb"))
        return FAIL(error, "%s: byte 0: it is not a GHC eventlog, which begins with \"hdrb\"", source->name);
    bool good = expect(source, "hetb");
    memset(log->sizes, NO_TYPE, sizeof log->sizes);
    for (size_t size; good && expect(source, "etb"); log->declared++) {
        const char *record = source_peek(source, 4, &size);
        log->sizes[load_be16(record)] = load_be16(record + 2);
        good = source_skip(source, 4) && skip_sized(source) && skip_sized(source) && expect(source, "ete");
    }
    if (!good || !expect(source, "hete") || !expect(source, "hdre") || !expect(source, "datb"))
        return FAIL(error,
                    "%s: byte %" PRId64
                    ": the eventlog's header is cut or damaged (a transfer in text mode does that)",
                    source->name, source->offset);
    if (log->sizes[GHC_CREATE_THREAD] == 8) { /* GHC 6.12 declares wrong sizes */
        for (size_t id = 0; id <= 15; id++)
            if ((id <= 6 || id == 8 || id == 15) && log->sizes[id] >= 4) log->sizes[id] -= 4;
        log->sizes[GHC_STARTUP] = 2;
    }
    log->decoder->shifted_statuses =
        log->sizes[GHC_USER_MARKER] != NO_TYPE && log->sizes[GHC_USER_MARKER + 1] == NO_TYPE;
    return true;
}

static bool is_known(const struct log *log, unsigned type) {
    return type < COUNT_OF(KNOWN) && KNOWN[type].name &&
           KNOWN[type].variable == (log->sizes[type] == VARIABLE) && log->sizes[type] >= KNOWN[type].least;
}

static void take_event(struct log *log, struct ghc_event *event) {
    bool known = is_known(log, event->type) && event->payload.size >= KNOWN[event->type].least;
    if (event->type == GHC_BLOCK_MARKER && known) {
        log->block_end = log->source->offset + load_be32(event->payload.at);
        log->block_closed_ns = load_be64(event->payload.at + 4);
        event->cap = log->cap = load_be16(event->payload.at + 12);
        log->decoder->visit(log->decoder->context, event);
        return;
    }
    if (event->time_ns < 0 || event->time_ns > MAX_TIME_NS) {
        input_error_add(&log->errors, log->source->offset, "the event's time is more than 18 years");
        return;
    }
    /* A block is stamped when it is closed, and those of old runtimes that were never closed with 0. */
    if (log->source->offset < log->block_end && log->block_closed_ns &&
        (uint64_t)max64(event->time_ns - CLOCK_SLACK_NS, 0) > log->block_closed_ns) {
        input_error_add(&log->errors, log->source->offset,
                        "the event's time is later than the close of its block, so it is damaged");
        return;
    }
    log->events++;
    log->counts[event->type]++;
    log->cap_counts[event->cap]++;
    log->decoder->span = span_union(log->decoder->span, (struct span){event->time_ns, event->time_ns});
    if (!known) {
        log->unknown += !is_beside_the_point(event->type);
        return;
    }
    /* The longest forms known: stops, collection statistics and the census have two each. */
    size_t longest = KNOWN[event->type].least + (event->type == GHC_STOP_THREAD     ? 4U
                                                 : event->type == GHC_GC_STATISTICS ? 8U
                                                 : event->type == 207               ? 1U
                                                                                    : 0U);
    log->longer += !KNOWN[event->type].variable && event->payload.size > longest;
    log->decoder->visit(log->decoder->context, event);
}

/* An undeclared type has no length, so reading can go on only at the end of its block. */
static bool pass_damage(struct log *log, unsigned type) {
    int64_t lost = log->block_end - log->source->offset;
    char cause[160];
    snprintf(cause, sizeof cause,
             "event type %u is not in the header, so the file is damaged here: the rest of ", type);
    if (lost > 0)
        text_append(cause, sizeof cause, "the block (%" PRId64 " bytes)", lost);
    else
        text_append(cause, sizeof cause, "the file");
    input_error_add(&log->errors, log->source->offset, cause);
    return lost > 0 && source_skip(log->source, (uint64_t)lost);
}

static void keep_log(struct checkpoint *checkpoint, void *state) {
    struct log *log = state;
    checkpoint_keep_errors(checkpoint, &log->errors);
    KEEP(checkpoint, log->block_end);
    KEEP(checkpoint, log->block_closed_ns);
    KEEP(checkpoint, log->cap);
    KEEP(checkpoint, log->declared);
    KEEP(checkpoint, log->events);
    KEEP(checkpoint, log->unknown);
    KEEP(checkpoint, log->longer);
    KEEP(checkpoint, log->sizes);
    KEEP(checkpoint, log->counts);
    KEEP(checkpoint, log->cap_counts);
    KEEP(checkpoint, log->decoder->shifted_statuses);
    KEEP(checkpoint, log->decoder->span);
    log->decoder->keep(checkpoint, log->decoder->context);
}

static void read_events(struct log *log, struct load *load) {
    struct source *source = log->source;
    size_t size;
    while (!log->builder->stopped) {
        if (load_checkpoint_due(load, source)) load_checkpoint(load, source, keep_log, log);
        const char *bytes = source_peek(source, 12, &size);
        unsigned type = load_be16(bytes);
        if (size < 2) break;
        if (type == END_MARK && source->offset >= log->block_end - 2) {
            if (size > 2) input_error_add(&log->errors, source->offset + 2, "there is data after the end mark");
            return;
        }
        if (type == END_MARK && size == 2) return;
        if (type == END_MARK || log->sizes[type] == NO_TYPE) {
            if (pass_damage(log, type)) continue;
            return;
        }
        bool variable = log->sizes[type] == VARIABLE;
        size_t head = variable ? 12 : 10, payload = variable ? load_be16(bytes + 10) : (size_t)log->sizes[type];
        bytes = source_peek(source, head + payload, &size);
        if (size < head + payload) break;
        struct ghc_event event = {type,
                                  source->offset < log->block_end ? log->cap : GHC_NO_CAP,
                                  (int64_t)load_be64(bytes + 2),
                                  {bytes + head, payload}};
        take_event(log, &event);
        source_take(source, head + payload);
    }
    if (source->stopped || log->builder->stopped) return;
    log->builder->trace->about.incomplete = true;
    builder_warn_of_end(
        log->builder,
        "%s: byte %" PRId64
        ": the log ends %s after %s events, so it is cut or the program was killed; what was not yet written is lost",
        source->name, source->offset, size ? "inside an event" : "without its end mark",
        format_count(log->events).text);
}

static void conclude(const struct log *log) {
    struct builder *builder = log->builder;
    const char *file = log->source->name;
    if (log->unknown)
        builder_warn(builder, "%s: events of an unknown type or form were skipped: %s", file,
                     format_count(log->unknown).text);
    if (log->longer)
        builder_warn(builder, "%s: events longer than their known form were read without their tail: %s", file,
                     format_count(log->longer).text);
    builder_fact(builder, "events", "%" PRId64, log->events);
    builder_fact(builder, "declared_types", "%" PRId64, log->declared);
    if (log->events) builder_fact(builder, "first_event_ns", "%" PRId64, log->decoder->span.start_ns);
    int64_t left = log->events;
    for (unsigned type = 0; left; left -= log->counts[type++])
        if (log->counts[type])
            builder_tally(builder, "events",
                          is_known(log, type) ? KNOWN[type].name : label_printf("type %u", type).text,
                          log->counts[type]);
    left = log->events - log->cap_counts[GHC_NO_CAP];
    for (unsigned cap = 0; left; left -= log->cap_counts[cap++])
        if (log->cap_counts[cap])
            builder_tally(builder, label_printf("cap %u", cap).text, "events", log->cap_counts[cap]);
    if (log->cap_counts[GHC_NO_CAP]) builder_tally(builder, "no cap", "events", log->cap_counts[GHC_NO_CAP]);
}

bool ghc_decode(struct ghc_decoder *decoder, struct load *load) {
    struct log *log = calloc(1, sizeof *log);
    if (!builder_check(&load->builder, log)) return OUT_OF_MEMORY(&load->error);
    log->decoder = decoder;
    log->builder = &load->builder;
    log->errors = input_errors_in(log->builder, NULL, "byte");
    decoder->span = NO_TIME;
    bool resumed = load_resume(load, keep_log, log);
    if ((log->source = decoder->source = load_open(load, load->inputs.at)))
        log->errors.file = log->source->name;
    bool read = log->source && (resumed || read_header(log, &load->error));
    if (read) {
        read_events(log, load);
        input_errors_end(&log->errors);
        conclude(log);
    }
    free(log);
    return read;
}

unsigned ghc_stop_status(const struct ghc_decoder *decoder, const struct ghc_event *event) {
    unsigned status = load_be16(event->payload.at + 4);
    return !decoder->shifted_statuses || status < 8 ? status : status == 8 ? 20 : status - 1;
}

const char *ghc_stop_reason(unsigned status) {
    static const char *const REASONS[] = {NULL,
                                          "needs more heap",
                                          "needs more stack",
                                          "yielded",
                                          "blocked",
                                          "finished",
                                          "calling foreign code",
                                          "waiting on an MVar",
                                          "waiting on a black hole",
                                          "waiting to read",
                                          "waiting to write",
                                          "sleeping",
                                          "waiting in STM",
                                          "waiting for a Windows procedure",
                                          [16] = "in a foreign call",
                                          "in an interruptible foreign call",
                                          "waiting to deliver an exception",
                                          "migrating",
                                          "waiting to read an MVar",
                                          "waiting for Windows I/O"};
    return status < COUNT_OF(REASONS) ? REASONS[status] : NULL;
}
