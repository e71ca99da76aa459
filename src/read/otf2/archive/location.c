/* location.c - one location of an OTF2 archive, from its files to the trace. */
#include <inttypes.h>

#include "read/otf2/archive/reading.h"

/* The library has one handler of errors for all readers, and passes on only the last code of a failure. */
static _Thread_local bool lacks_memory;

/* The library would print several lines for each fault; the warnings here say it in one. */
static OTF2_ErrorCode stay_quiet(void *context, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments) {
    (void)context, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    lacks_memory |=
        code == OTF2_ERROR_MEM_FAULT || code == OTF2_ERROR_MEM_ALLOC_FAILED || code == OTF2_ERROR_ENOMEM;
    return code;
}

void library_listen(void) {
    OTF2_Error_RegisterCallback(stay_quiet, NULL);
    lacks_memory = false;
}

bool library_lacks_memory(void) {
    return lacks_memory;
}

bool desk_open(struct desk *desk, const struct whole_archive *whole, OTF2_Reader *reader) {
    if (!(desk->reader = reader ? reader : OTF2_Reader_Open(whole->path))) return false;
    if (!reader) OTF2_Reader_SetSerialCollectiveCallbacks(desk->reader);
    vec_each (index, &whole->own)
        OTF2_Reader_SelectLocation(desk->reader, whole->archive.locations.at[*index].self);
    OTF2_Reader_OpenDefFiles(desk->reader);
    OTF2_Reader_OpenEvtFiles(desk->reader);
    return (desk->scratch = open_memstream(&desk->scratch_text, &desk->scratch_size));
}

void desk_close(struct desk *desk) {
    if (desk->scratch) fclose(desk->scratch);
    if (desk->reader) OTF2_Reader_Close(desk->reader);
    free(desk->scratch_text);
    batch_free(&desk->batch);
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

/* Hands the intervals so far to the builder. False if the load should stop. */
static bool hand_in(struct whole_archive *whole, struct batch *batch) {
    struct builder *builder = &whole->load->builder;
    batch->failed |= lacks_memory;
    pthread_mutex_lock(&whole->lock);
    bool going = load_pulse(whole->load) && !batch->failed;
    batch_book(batch, builder);
    pthread_mutex_unlock(&whole->lock);
    batch_deliver(batch, builder, true);
    return going;
}

static bool read_events(struct reading *reading, OTF2_Reader *reader, OTF2_EvtReader *events) {
    enum { AT_ONCE = 16384 };
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!reading_check(reading, callbacks)) return false;
    regions_register(callbacks);
    mpi_register(callbacks);
    threads_register(callbacks);
    metrics_register(callbacks);
    skipped_register(callbacks);
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, reading);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    bool sound = true;
    for (uint64_t count = AT_ONCE; sound && count == AT_ONCE && hand_in(reading->whole, &reading->desk->batch);
         reading->counts.records += (int64_t)count) {
        count = 0;
        sound = OTF2_Reader_ReadLocalEvents(reader, events, AT_ONCE, &count) == OTF2_SUCCESS;
    }
    return sound;
}

static void read_files(struct reading *reading) {
    OTF2_Reader *reader = reading->desk->reader;
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, reading->location->self);
    reading->has_events = events;
    reading->has_definitions = events && read_local_definitions(reading, reader, reading->location->self);
    reading->complete = events && read_events(reading, reader, events);
    if (events) OTF2_Reader_CloseEvtReader(reader, events);
    regions_finish(reading);
    vec_free(&reading->frames);
    vec_free(&reading->path);
    hand_in(reading->whole, &reading->desk->batch);
}

static void warn_of_damage(const struct reading *reading, struct builder *builder) {
    const char *path = reading->whole->path, *name = archive_string(reading->archive, reading->location->name);
    uint64_t self = reading->location->self;
    if (reading->has_events && !reading->has_definitions)
        builder_warn(builder,
                     "%s: %" PRIu64 ".def is missing or damaged, so the times and regions of %s may be wrong",
                     path, self, name);
    if (!reading->has_events)
        builder_warn(builder, "%s: %" PRIu64 ".evt is missing or unreadable, so %s is empty", path, self, name);
    else if (!reading->complete)
        builder_warn(builder,
                     "%s: %" PRIu64 ".evt is cut or damaged after %" PRId64 " events; the rest of %s is lost",
                     path, self, reading->counts.records, name);
}

static void add_counts(struct counts *sums, const struct counts *more) {
    int64_t all[sizeof *sums / sizeof(int64_t)], added[COUNT_OF(all)];
    memcpy(all, sums, sizeof all);
    memcpy(added, more, sizeof added);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] += added[i];
    memcpy(sums, all, sizeof all);
}

/* With the lock held. It frees the reading. */
static void join_trace(struct reading *reading) {
    struct whole_archive *whole = reading->whole;
    struct builder *builder = &whole->load->builder;
    if (!builder->stopped) warn_of_damage(reading, builder);
    if (!reading->complete && reading->group != NO_ID)
        builder_check(builder, flag_set(&whole->damaged, reading->group));
    builder->trace->about.incomplete |= !reading->complete;
    whole->has_offsets |= reading->has_offsets;
    add_counts(&whole->counts, &reading->counts);
    if (span_exists(reading->life)) {
        builder_alive(builder, reading->pairer.lane, reading->life.start_ns);
        builder_alive(builder, reading->pairer.lane, reading->life.end_ns);
    }
    vec_each (use, &reading->object_uses)
        builder_edge(builder,
                     edge_on_object(use->type, reading->pairer.lane, use->time_ns, (int64_t)use->object));
    samples_join(reading);
    vec_each (span, &reading->unrecorded)
        builder_unrecorded(builder, reading->group, *span);
    metrics_join(reading);
    builder_check(builder, mpi_log_join(&whole->mpi.at[reading->group], &reading->mpi));
    vec_free(&reading->object_uses);
    vec_free(&reading->unrecorded);
    if (reading->index + 1 < whole->own.count)
        share_turn(builder, STAGE_EVENTS, whole->own.at[reading->index + 1]);
    free(reading);
}

static struct reading *begin(struct whole_archive *whole, size_t index, struct desk *desk) {
    struct reading *reading = desk->reader || desk_open(desk, whole, NULL) ? malloc(sizeof *reading) : NULL;
    const struct otf2_location *location = &whole->archive.locations.at[whole->own.at[index]];
    desk->batch.failed |= !reading || !desk->scratch;
    if (!hand_in(whole, &desk->batch) || !reading) {
        free(reading);
        return NULL;
    }
    *reading = (struct reading){.whole = whole,
                                .archive = &whole->archive,
                                .desk = desk,
                                .index = index,
                                .location = location,
                                .group = location->group,
                                .pairer = {.batch = &desk->batch, .lane = whole->lanes.at[index]},
                                .collective_ns = INT64_MAX,
                                .off_ns = ENDLESS_NS,
                                .life = NO_TIME};
    return reading;
}

void location_read(void *context, size_t index, unsigned worker) {
    static struct reading unread; /* its address stands for a location that the load has stopped short of */
    struct whole_archive *whole = context;
    struct reading *reading = begin(whole, index, &whole->desks.at[worker]);
    if (reading) read_files(reading);
    pthread_mutex_lock(&whole->lock);
    whole->finished.at[index] = reading ? reading : &unread;
    for (; whole->oldest < whole->finished.count && whole->finished.at[whole->oldest]; whole->oldest++)
        if (whole->finished.at[whole->oldest] != &unread) join_trace(whole->finished.at[whole->oldest]);
    if (reading)
        whole->load->closed_bytes =
            whole->load->inputs.at[0].size * (int64_t)whole->oldest / (int64_t)whole->finished.count;
    pthread_cond_broadcast(&whole->changed);
    pthread_mutex_unlock(&whole->lock);
}
