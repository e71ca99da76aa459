/* events.c - the events of an OTF2 archive, read through libotf2 one location at a time. */
#include <inttypes.h>

#include "base/sort.h"
#include "base/text.h"
#include "base/units.h"
#include "builder/matcher.h"
#include "builder/pairer.h"
#include "builder/unmatched.h"
#include "read/otf2/archive/definitions.h"
#include "read/otf2/otf2.h"

static const struct schema SPANS = {2, {{"unfinished", COLUMN_FLAG}, {"", COLUMN_PRIVATE}}};

/* One end of a message. */
struct transfer {
    int64_t time_ns, bytes;
    struct {
        uint32_t from, to, comm, tag;
    } key;
    uint32_t lane, name;
    enum side side;
};

struct reading {
    struct load *load;
    struct builder *builder;
    struct archive archive;
    VEC(struct transfer) transfers;
    keyed_vec posting_order; /* of the transfers */
    struct dict turn_ids, operation_ids;
    id_vec turns;     /* for each group and communicator, the collectives so far */
    bool_vec damaged; /* for each group */
    bool has_offsets;
    int64_t stray_leaves, unclosed, out_of_range, undefined_peers, requests;

    /* Of the present location: */
    uint32_t group;
    struct pairer pairer;
    int64_t last_ns, collective_ns;
    struct dict request_ids;
    int64_vec request_times;
};

static inline bool time_of(struct reading *reading, OTF2_TimeStamp tick, int64_t *time_ns) {
    const struct archive *archive = &reading->archive;
    int128 time = (int64_t)(tick - archive->first_tick);
    if (archive->ticks_per_second != 1000000000) time = time * 1000000000 / archive->ticks_per_second;
    bool good = time >= -MAX_TIME_NS && time <= MAX_TIME_NS;
    reading->out_of_range += !good;
    if (good) reading->last_ns = *time_ns = (int64_t)time;
    return good;
}

#define EVENT_PARAMETERS                                                                                       \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *context,                          \
        OTF2_AttributeList *attributes
/* Declares `reading` and `time_ns`, and passes over an event whose time is of no use. */
#define BEGIN_EVENT                                                                                            \
    (void)location, (void)position, (void)attributes;                                                          \
    struct reading *reading = context;                                                                         \
    int64_t time_ns;                                                                                           \
    if (!time_of(reading, tick, &time_ns)) return OTF2_CALLBACK_SUCCESS

/* The run spans the lives of its threads and programs, which may outlast their regions. */
static OTF2_CallbackCode on_life(EVENT_PARAMETERS) {
    BEGIN_EVENT;
    builder_cover(reading->builder, reading->group, time_ns);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_thread(EVENT_PARAMETERS, OTF2_CommRef contingent, uint64_t sequence) {
    (void)contingent, (void)sequence;
    return on_life(location, tick, position, context, attributes);
}

static OTF2_CallbackCode on_program_begin(EVENT_PARAMETERS, OTF2_StringRef name, uint32_t count,
                                          const OTF2_StringRef *arguments) {
    (void)name, (void)count, (void)arguments;
    return on_life(location, tick, position, context, attributes);
}

static OTF2_CallbackCode on_program_end(EVENT_PARAMETERS, int64_t status) {
    (void)status;
    return on_life(location, tick, position, context, attributes);
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef region) {
    BEGIN_EVENT;
    pairer_begin(&reading->pairer, time_ns, archive_kind(&reading->archive, region), 0);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef region) {
    BEGIN_EVENT;
    pairer_end(&reading->pairer, time_ns, archive_kind(&reading->archive, region));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode add_transfer(struct reading *reading, enum side side, int64_t time_ns,
                                      int64_t posted_ns, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                      uint64_t bytes) {
    uint32_t own = reading->group, peer = archive_peer(&reading->archive, comm, rank, own);
    uint32_t kind = reading->pairer.open.count ? vec_last(&reading->pairer.open).kind : NO_ID;
    struct transfer transfer = {
        .time_ns = time_ns,
        .bytes = bytes > INT64_MAX ? -1 : (int64_t)bytes,
        .key = {side == SIDE_SEND ? own : peer, side == SIDE_SEND ? peer : own, comm, tag},
        .lane = reading->pairer.lane,
        .name = kind,
        .side = side};
    if (peer == NO_ID)
        reading->undefined_peers++;
    else
        builder_check(reading->builder, vec_push(&reading->transfers, transfer) &&
                                            vec_push(&reading->posting_order,
                                                     (struct keyed){posted_ns, reading->transfers.count - 1}));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send(EVENT_PARAMETERS, uint32_t receiver, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes) {
    BEGIN_EVENT;
    return add_transfer(reading, SIDE_SEND, time_ns, time_ns, receiver, comm, tag, bytes);
}

static OTF2_CallbackCode on_isend(EVENT_PARAMETERS, uint32_t receiver, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t request) {
    (void)request;
    return on_send(location, tick, position, context, attributes, receiver, comm, tag, bytes);
}

static OTF2_CallbackCode on_receive(EVENT_PARAMETERS, uint32_t sender, OTF2_CommRef comm, uint32_t tag,
                                    uint64_t bytes) {
    BEGIN_EVENT;
    return add_transfer(reading, SIDE_RECEIVE, time_ns, time_ns, sender, comm, tag, bytes);
}

static OTF2_CallbackCode on_request(EVENT_PARAMETERS, uint64_t request) {
    BEGIN_EVENT;
    int64_t *posted_ns = dict_value(&reading->request_ids, &reading->request_times, &request, sizeof request);
    if (posted_ns) *posted_ns = time_ns;
    builder_check(reading->builder, posted_ns);
    reading->requests++;
    return OTF2_CALLBACK_SUCCESS;
}

/* Non-blocking receives match in the order in which they were posted, not completed. */
static OTF2_CallbackCode on_irecv(EVENT_PARAMETERS, uint32_t sender, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t request) {
    BEGIN_EVENT;
    uint32_t id = dict_find(&reading->request_ids, &request, sizeof request);
    reading->requests--;
    return add_transfer(reading, SIDE_RECEIVE, time_ns, id == NO_ID ? time_ns : reading->request_times.at[id],
                        sender, comm, tag, bytes);
}

static OTF2_CallbackCode on_collective_begin(EVENT_PARAMETERS) {
    BEGIN_EVENT;
    reading->collective_ns = time_ns;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_end(EVENT_PARAMETERS, OTF2_CollectiveOp type, OTF2_CommRef comm,
                                           uint32_t root, uint64_t sent, uint64_t received) {
    (void)root, (void)sent, (void)received;
    BEGIN_EVENT;
    if (archive_comm_size(&reading->archive, comm) < 2) return OTF2_CALLBACK_SUCCESS;
    uint32_t *turn = dict_value(&reading->turn_ids, &reading->turns, ((uint32_t[]){reading->group, comm}),
                                2 * sizeof(uint32_t));
    uint32_t operation =
        turn ? dict_add(&reading->operation_ids, (uint32_t[]){comm, (*turn)++}, 2 * sizeof(uint32_t)) : NO_ID;
    bool synchronises = type == OTF2_COLLECTIVE_OP_BARRIER || type == OTF2_COLLECTIVE_OP_ALLREDUCE ||
                        type == OTF2_COLLECTIVE_OP_ALLGATHER || type == OTF2_COLLECTIVE_OP_ALLTOALL;
    struct participation participation = {
        {min64(reading->collective_ns, time_ns), time_ns}, operation, reading->pairer.lane, synchronises};
    builder_participation(reading->builder, participation);
    reading->collective_ns = INT64_MAX;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock_offset(void *context, OTF2_TimeStamp tick, int64_t offset, double deviation) {
    (void)tick, (void)offset, (void)deviation;
    ((struct reading *)context)->has_offsets = true;
    return OTF2_CALLBACK_SUCCESS;
}

/* The library applies a location's clock offsets and id mappings only once these have been read. */
static bool read_local_definitions(struct reading *reading, OTF2_Reader *reader, OTF2_LocationRef location) {
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, location);
    OTF2_DefReaderCallbacks *callbacks = definitions ? OTF2_DefReaderCallbacks_New() : NULL;
    if (!callbacks) return false;
    OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, on_clock_offset);
    OTF2_Reader_RegisterDefCallbacks(reader, definitions, callbacks, reading);
    OTF2_DefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    bool whole = OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count) == OTF2_SUCCESS;
    OTF2_Reader_CloseDefReader(reader, definitions);
    return whole;
}

static bool read_events(struct reading *reading, OTF2_Reader *reader, OTF2_EvtReader *events, uint64_t *total) {
    enum { BATCH = 16384 };
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks) return builder_check(reading->builder, false);
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetThreadBeginCallback(callbacks, on_thread);
    OTF2_EvtReaderCallbacks_SetThreadEndCallback(callbacks, on_thread);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_request);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, reading);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    bool whole = true;
    for (uint64_t count = BATCH; whole && count == BATCH && load_pulse(reading->load); *total += count) {
        count = 0;
        whole = OTF2_Reader_ReadLocalEvents(reader, events, BATCH, &count) == OTF2_SUCCESS;
    }
    return whole;
}

static void read_location(struct reading *reading, OTF2_Reader *reader, const struct otf2_location *location,
                          const char *path) {
    struct builder *builder = reading->builder;
    const char *name = archive_string(&reading->archive, location->name);
    uint32_t lane =
        builder_lane(builder, location->group, name, (int64_t)(location->self >> 1), ROLE_THREAD, &SPANS);
    if (lane == NO_ID) return;
    builder->trace->lanes.at[lane].named = true;
    reading->group = location->group;
    reading->pairer = (struct pairer){.builder = builder, .lane = lane};
    reading->collective_ns = INT64_MAX;

    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location->self);
    if (events && !read_local_definitions(reading, reader, location->self))
        builder_warn(builder,
                     "%s: %" PRIu64 ".def is missing or damaged, so the times and regions of %s may be wrong",
                     path, location->self, name);
    uint64_t count = 0;
    bool whole = events && read_events(reading, reader, events, &count);
    if (!events)
        builder_warn(builder, "%s: %" PRIu64 ".evt is missing or unreadable, so %s is empty", path,
                     location->self, name);
    else if (!whole)
        builder_warn(builder,
                     "%s: %" PRIu64 ".evt is cut or damaged after %" PRIu64 " events; the rest of %s is lost",
                     path, location->self, count, name);
    if (events) OTF2_Reader_CloseEvtReader(reader, events);
    if (!whole && location->group != NO_ID)
        builder_check(builder, flag_set(&reading->damaged, location->group));
    builder->trace->about.incomplete |= !whole;

    pairer_finish(&reading->pairer, reading->last_ns);
    reading->stray_leaves += reading->pairer.stray_ends;
    reading->unclosed += reading->pairer.unclosed;
    dict_free(&reading->request_ids);
    vec_free(&reading->request_times);
}

static void add_unmatched(struct reading *reading, struct unmatched_set *unmatched,
                          const struct transfer *transfer) {
    const struct group *groups = reading->builder->trace->groups.at;
    bool send = transfer->side == SIDE_SEND;
    const char *cause = flag_at(&reading->damaged, send ? transfer->key.to : transfer->key.from)
                            ? "the other rank's events are cut or missing"
                        : send && reading->requests > 0
                            ? "the recorder does not log the completion of non-blocking receives"
                            : "the other rank logged nothing like it";
    struct unanswered end = {{transfer->time_ns, transfer->time_ns, transfer->key.from, transfer->lane},
                             transfer->key.to};
    if (send && reading->requests > 0) builder_unanswered(reading->builder, end);
    unmatched_add(unmatched, send ? UNMATCHED_SEND : UNMATCHED_RECEIVE, groups[transfer->key.from].number,
                  groups[transfer->key.to].number, transfer->bytes, cause);
}

static void match_messages(struct reading *reading) {
    struct builder *builder = reading->builder;
    struct matcher matcher = {0};
    struct unmatched_set unmatched = {.builder = builder};
    const struct keyed *order = reading->posting_order.at;
    bool going = sort_keyed(reading->posting_order.at, reading->posting_order.count);
    vec_each (entry, &reading->posting_order) {
        const struct transfer *transfer = &reading->transfers.at[entry->value];
        going = going && matcher_add(&matcher, &transfer->key, sizeof transfer->key, transfer->side);
    }
    going = going && matcher_pair(&matcher);
    for (size_t i = 0; going && i < reading->posting_order.count; i++) {
        const struct transfer *send = &reading->transfers.at[order[i].value];
        if (matcher.partner.at[i] == NO_ID) add_unmatched(reading, &unmatched, send);
        if (matcher.partner.at[i] == NO_ID || send->side != SIDE_SEND) continue;
        const struct transfer *receive = &reading->transfers.at[order[matcher.partner.at[i]].value];
        const char *call = send->name == NO_ID ? "message" : builder->trace->kinds.at[send->name].name;
        struct message message = {{send->time_ns, send->time_ns, send->key.from, send->lane},
                                  {receive->time_ns, receive->time_ns, send->key.to, receive->lane},
                                  send->bytes,
                                  send->key.tag,
                                  builder_name(builder, call, strlen(call))};
        builder_message(builder, message);
    }
    builder_check(builder, going);
    unmatched_end(&unmatched);
    matcher_free(&matcher);
}

static void conclude(struct reading *reading, const char *path) {
    struct builder *builder = reading->builder;
    if (!builder->stopped) match_messages(reading);
    builder->trace->clocks = reading->has_offsets ? CLOCKS_CORRECTED : CLOCKS_UNRELATED;
    if (reading->stray_leaves)
        builder_warn(builder, "%s: leaves without an enter were ignored: %s", path,
                     format_count(reading->stray_leaves).text);
    if (reading->unclosed)
        builder_warn(
            builder,
            "%s: regions that were never left end at their location's last event, marked unfinished: %s", path,
            format_count(reading->unclosed).text);
    if (reading->out_of_range)
        builder_warn(builder, "%s: events more than 18 years from the start were left out: %s", path,
                     format_count(reading->out_of_range).text);
    if (reading->undefined_peers)
        builder_warn(builder, "%s: message records whose peer is not defined were left out: %s", path,
                     format_count(reading->undefined_peers).text);
}

static bool read_archive(struct reading *reading, OTF2_Reader *reader, const char *path) {
    struct load *load = reading->load;
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    bool whole = archive_read(&reading->archive, reader);
    if (!reading->archive.locations.count || !reading->archive.ticks_per_second)
        return FAIL(&load->error,
                    "%s: the archive's definitions (the .def file beside it) are missing or damaged", path);
    if (!whole)
        builder_warn(reading->builder,
                     "%s: the archive's definitions are cut or damaged, so names or locations may be missing",
                     path);
    vec_each (location, &reading->archive.locations)
        OTF2_Reader_SelectLocation(reader, location->self);
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    for (size_t i = 0; i < reading->archive.locations.count && load_pulse(load); i++) {
        read_location(reading, reader, &reading->archive.locations.at[i], path);
        load->closed_bytes =
            load->inputs.at[0].size * (int64_t)(i + 1) / (int64_t)reading->archive.locations.count;
    }
    conclude(reading, path);
    return true;
}

/* The library would print several lines for each fault; the warnings here say it in one. */
static OTF2_ErrorCode stay_quiet(void *context, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments) {
    (void)context, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    return code;
}

bool otf2_read(struct load *load) {
    const char *path = load->inputs.at[0].path;
    if (strcmp(path_extension(path), "otf2"))
        return FAIL(
            &load->error,
            "%s is an OTF2 anchor, which libotf2 reads only as NAME.otf2, uncompressed, beside NAME.def and the folder NAME",
            path);
    OTF2_Error_RegisterCallback(stay_quiet, NULL);
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    if (!reader) return FAIL(&load->error, "%s: the OTF2 anchor is cut or damaged", path);
    struct reading reading = {.load = load, .builder = &load->builder, .archive.builder = &load->builder};
    bool read = read_archive(&reading, reader, path);
    OTF2_Reader_Close(reader);
    archive_free(&reading.archive);
    dict_free(&reading.turn_ids);
    dict_free(&reading.operation_ids);
    vec_free(&reading.transfers);
    vec_free(&reading.posting_order);
    vec_free(&reading.turns);
    vec_free(&reading.damaged);
    return read;
}
