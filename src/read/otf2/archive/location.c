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

bool worker_state_open(struct worker_state *worker_state, const struct archive_load *loading,
                       OTF2_Reader *reader) {
    if (!(worker_state->reader = reader ? reader : OTF2_Reader_Open(loading->path))) return false;
    if (!reader) OTF2_Reader_SetSerialCollectiveCallbacks(worker_state->reader);
    vec_each (index, &loading->own)
        OTF2_Reader_SelectLocation(worker_state->reader, loading->archive.locations.at[*index].self);
    OTF2_Reader_OpenDefFiles(worker_state->reader);
    OTF2_Reader_OpenEvtFiles(worker_state->reader);
    return (worker_state->scratch = open_memstream(&worker_state->scratch_text, &worker_state->scratch_size));
}

void worker_state_close(struct worker_state *worker_state) {
    if (worker_state->scratch) fclose(worker_state->scratch);
    if (worker_state->reader) OTF2_Reader_Close(worker_state->reader);
    free(worker_state->scratch_text);
    batch_free(&worker_state->batch);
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
    bool ok = OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count) == OTF2_SUCCESS;
    OTF2_Reader_CloseDefReader(reader, definitions);
    return ok;
}

/* Hands the intervals so far to the builder. False if the load should stop. */
static bool hand_in(struct archive_load *loading, struct batch *batch) {
    struct builder *builder = &loading->load->builder;
    batch->failed |= lacks_memory;
    pthread_mutex_lock(&loading->lock);
    bool going = load_progress(loading->load) && !batch->failed;
    batch_enqueue(batch, builder);
    pthread_mutex_unlock(&loading->lock);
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
    for (uint64_t count = AT_ONCE;
         sound && count == AT_ONCE && hand_in(reading->loading, &reading->worker_state->batch);
         reading->counts.records += (int64_t)count) {
        count = 0;
        sound = OTF2_Reader_ReadLocalEvents(reader, events, AT_ONCE, &count) == OTF2_SUCCESS;
    }
    return sound;
}

static void read_files(struct reading *reading) {
    OTF2_Reader *reader = reading->worker_state->reader;
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, reading->location->self);
    reading->has_events = events;
    reading->has_definitions = events && read_local_definitions(reading, reader, reading->location->self);
    reading->complete = events && read_events(reading, reader, events);
    if (events) OTF2_Reader_CloseEvtReader(reader, events);
    regions_finish(reading);
    vec_free(&reading->frames);
    vec_free(&reading->path);
    hand_in(reading->loading, &reading->worker_state->batch);
}

static void warn_of_damage(const struct reading *reading, struct builder *builder) {
    const char *path = reading->loading->path,
               *name = archive_string(reading->archive, reading->location->name);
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
    struct archive_load *loading = reading->loading;
    struct builder *builder = &loading->load->builder;
    if (!builder->stopped) warn_of_damage(reading, builder);
    if (!reading->complete && reading->group != NO_ID)
        builder_check(builder, flag_set(&loading->damaged, reading->group));
    builder->trace->about.incomplete |= !reading->complete;
    loading->has_offsets |= reading->has_offsets;
    add_counts(&loading->counts, &reading->counts);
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
    builder_check(builder, mpi_log_join(&loading->mpi.at[reading->group], &reading->mpi));
    vec_free(&reading->object_uses);
    vec_free(&reading->unrecorded);
    if (reading->index + 1 < loading->own.count)
        share_position(builder, STAGE_EVENTS, loading->own.at[reading->index + 1]);
    free(reading);
}

static struct reading *begin(struct archive_load *loading, size_t index, struct worker_state *worker_state) {
    struct reading *reading =
        worker_state->reader || worker_state_open(worker_state, loading, NULL) ? malloc(sizeof *reading) : NULL;
    const struct otf2_location *location = &loading->archive.locations.at[loading->own.at[index]];
    worker_state->batch.failed |= !reading || !worker_state->scratch;
    if (!hand_in(loading, &worker_state->batch) || !reading) {
        free(reading);
        return NULL;
    }
    *reading = (struct reading){.loading = loading,
                                .archive = &loading->archive,
                                .worker_state = worker_state,
                                .index = index,
                                .location = location,
                                .group = location->group,
                                .pairer = {.batch = &worker_state->batch, .lane = loading->lanes.at[index]},
                                .collective_ns = INT64_MAX,
                                .off_ns = ENDLESS_NS,
                                .life = NO_TIME};
    return reading;
}

void location_read(void *context, size_t index, unsigned worker) {
    static struct reading unread; /* its address stands for a location that the load has stopped short of */
    struct archive_load *loading = context;
    struct reading *reading = begin(loading, index, &loading->worker_states.at[worker]);
    if (reading) read_files(reading);
    pthread_mutex_lock(&loading->lock);
    loading->finished.at[index] = reading ? reading : &unread;
    for (; loading->oldest < loading->finished.count && loading->finished.at[loading->oldest];
         loading->oldest++)
        if (loading->finished.at[loading->oldest] != &unread) join_trace(loading->finished.at[loading->oldest]);
    if (reading)
        loading->load->closed_bytes =
            loading->load->inputs.at[0].size * (int64_t)loading->oldest / (int64_t)loading->finished.count;
    pthread_cond_broadcast(&loading->changed);
    pthread_mutex_unlock(&loading->lock);
}
