/* location.c - one location of an OTF2 archive, from its files to the trace. */
#include <inttypes.h>

#include "read/otf2/archive/reading.h"

enum { MOST_LOCATIONS_AHEAD = 4096 };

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

/* It takes the reader; NULL for one of its own. False when out of memory. */
static bool open_library(struct library_reader *library, const struct archive_load *loading,
                         OTF2_Reader *reader) {
    if (!(library->reader = reader ? reader : OTF2_Reader_Open(loading->path))) return false;
    if (!reader) OTF2_Reader_SetSerialCollectiveCallbacks(library->reader);
    vec_each (index, &loading->own)
        OTF2_Reader_SelectLocation(library->reader, loading->archive.locations.at[*index].self);
    OTF2_Reader_OpenDefFiles(library->reader);
    OTF2_Reader_OpenEvtFiles(library->reader);
    return (library->scratch = open_memstream(&library->scratch_text, &library->scratch_size));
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

static bool open_events(struct reading *reading) {
    OTF2_Reader *reader = reading->library->reader;
    reading->has_events = (reading->events = OTF2_Reader_GetEvtReader(reader, reading->location->self));
    if (!reading->events) return false;
    reading->has_definitions = read_local_definitions(reading, reader, reading->location->self);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!reading_check(reading, callbacks)) return false;
    regions_register(callbacks);
    mpi_register(callbacks);
    threads_register(callbacks);
    metrics_register(callbacks);
    skipped_register(callbacks);
    OTF2_Reader_RegisterEvtCallbacks(reader, reading->events, callbacks, reading);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return true;
}

/* A location is begun only while all that are open are being read, so there is a reader for each worker. */
static struct reading *begin(struct archive_load *loading, struct input_part *part) {
    struct library_reader *library = loading->readers.at;
    struct reading *reading = malloc(sizeof *reading);
    pthread_mutex_lock(&loading->load->lock);
    while (library->busy)
        library++;
    library->busy = reading;
    pthread_mutex_unlock(&loading->load->lock);
    const struct otf2_location *location = &loading->archive.locations.at[loading->own.at[part->input]];
    if (reading)
        *reading = (struct reading){.loading = loading,
                                    .archive = &loading->archive,
                                    .library = library,
                                    .index = part->input,
                                    .location = location,
                                    .group = location->group,
                                    .pairer.lane = loading->lanes.at[part->input],
                                    .collective_ns = INT64_MAX,
                                    .off_ns = ENDLESS_NS,
                                    .life = NO_TIME};
    return reading;
}

static void end_events(struct reading *reading) {
    if (reading->events) OTF2_Reader_CloseEvtReader(reading->library->reader, reading->events);
    regions_finish(reading);
    vec_free(&reading->frames);
    vec_free(&reading->path);
}

static enum split read_part(void *context, struct input_part *part) {
    enum { AT_ONCE = 16384 };
    struct archive_load *loading = context;
    if (!part->number) part->batch.failed |= !(loading->readings.at[part->input] = begin(loading, part));
    struct reading *reading = loading->readings.at[part->input];
    if (!reading || !reading->library) return part->number ? SPLIT_END : SPLIT_PART;
    struct library_reader *library = reading->library;
    reading->pairer.batch = &part->batch;
    part->independent = true;
    uint64_t count = 0;
    reading->complete =
        reading_check(reading,
                      library->reader ? library->scratch != NULL : open_library(library, loading, NULL)) &&
        (part->number || open_events(reading)) &&
        (!load_progress(loading->load) ||
         OTF2_Reader_ReadLocalEvents(library->reader, reading->events, AT_ONCE, &count) == OTF2_SUCCESS);
    reading->counts.records += (int64_t)count;
    reading_check(reading, !lacks_memory);
    if (reading->complete && count == AT_ONCE) return SPLIT_PART;
    end_events(reading);
    reading->library = NULL;
    pthread_mutex_lock(&loading->load->lock);
    library->busy = false;
    pthread_mutex_unlock(&loading->load->lock);
    return SPLIT_PART;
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

/* It frees the reading. */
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
    free(reading);
}

/* A load that stops leaves a location unfinished. */
static void close_location(void *context, size_t index) {
    struct archive_load *loading = context;
    struct reading *reading = loading->readings.at[index];
    if (reading && reading->library) {
        struct batch unused = {0};
        reading->pairer.batch = &unused;
        end_events(reading);
        batch_free(&unused);
    }
    if (reading) join_trace(reading);
    loading->load->closed_bytes =
        loading->load->inputs.at[0].size * (int64_t)++loading->oldest / (int64_t)loading->own.count;
    pthread_cond_broadcast(&loading->changed);
}

/* Each worker has a reader of its own, with its buffers. */
static size_t count_workers(const struct archive_load *loading) {
    enum { EVENTS_OF_A_WORKER = 30000 };
    const struct load *load = loading->load;
    size_t events = 0;
    vec_each (index, &loading->own)
        events += loading->archive.locations.at[*index].event_count;
    return min_size(max_size(loading->own.count, 1),
                    load->options->workers ? load->options->workers
                                           : min_size(core_count(), events / EVENTS_OF_A_WORKER + 1));
}

void locations_read(struct archive_load *loading, OTF2_Reader *reader) {
    struct builder *builder = &loading->load->builder;
    if (!builder_check(builder, vec_extend(&loading->readings, loading->own.count) &&
                                    vec_extend(&loading->readers, count_workers(loading))))
        OTF2_Reader_Close(reader);
    else if (builder_check(builder, open_library(loading->readers.at, loading, reader)))
        schedule_parts(loading->load, &(struct part_reader){.split = read_part,
                                                            .close = close_location,
                                                            .context = loading,
                                                            .input_count = loading->own.count,
                                                            .most_open = MOST_LOCATIONS_AHEAD,
                                                            .workers = (unsigned)loading->readers.count,
                                                            .stage = STAGE_EVENTS,
                                                            .positions = loading->own.at});
    vec_each (library, &loading->readers) {
        if (library->scratch) fclose(library->scratch);
        if (library->reader) OTF2_Reader_Close(library->reader);
        free(library->scratch_text);
    }
}
