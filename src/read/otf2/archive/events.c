/* events.c - the events of an OTF2 archive, read through libotf2 one location at a time. */
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "read/otf2/archive/reading.h"
#include "read/otf2/otf2.h"

static const struct schema SPANS = {2, {{"unfinished", COLUMN_FLAG}, {"args", COLUMN_MEMBERS}}};

/* The library has one handler of errors for all readers, and passes on only the last code of a failure. */
static _Thread_local bool library_lacks_memory;

static bool has_memory(struct builder *builder) {
    return builder_check(builder, !library_lacks_memory);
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
    regions_register(callbacks);
    mpi_register(callbacks);
    threads_register(callbacks);
    metrics_register(callbacks);
    skipped_register(callbacks);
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
    uint32_t lane = location->measures ? NO_ID
                                       : builder_lane(builder, location->group, name,
                                                      (int64_t)(location->self >> 1), ROLE_THREAD, &SPANS);
    if (builder->stopped) return;
    if (lane != NO_ID) {
        builder->trace->lanes.at[lane].named = true;
        builder->trace->lanes.at[lane].stream = location->stream;
    }
    reading->location = location;
    reading->ended = false;
    reading->off_ns = ENDLESS_NS;
    reading->group = location->group;
    reading->pairer = (struct pairer){.builder = builder, .lane = lane};
    reading->collective_ns = INT64_MAX;

    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location->self);
    if (events && !read_local_definitions(reading, reader, location->self) && has_memory(builder))
        builder_warn(builder,
                     "%s: %" PRIu64 ".def is missing or damaged, so the times and regions of %s may be wrong",
                     path, location->self, name);
    uint64_t count = 0;
    bool whole = events && read_events(reading, reader, events, &count);
    reading->records += (int64_t)count;
    if (!events && has_memory(builder))
        builder_warn(builder, "%s: %" PRIu64 ".evt is missing or unreadable, so %s is empty", path,
                     location->self, name);
    else if (!whole && has_memory(builder))
        builder_warn(builder,
                     "%s: %" PRIu64 ".evt is cut or damaged after %" PRIu64 " events; the rest of %s is lost",
                     path, location->self, count, name);
    if (events) OTF2_Reader_CloseEvtReader(reader, events);
    if (!whole && location->group != NO_ID)
        builder_check(builder, flag_set(&reading->damaged, location->group));
    builder->trace->about.incomplete |= !whole;

    regions_finish(reading);
}

static void conclude(struct reading *reading, const char *path) {
    struct builder *builder = reading->builder;
    mpi_conclude(reading);
    skipped_note(reading);
    builder->threads_come_and_go = true;
    if (reading->samples)
        builder_note(
            builder,
            "stacks from samples hold until the next record, so their times are estimates; samples: %s",
            format_count(reading->samples).text);
    if (reading->left_open)
        builder_note(builder,
                     "regions that were open when their thread ended end with it, marked unfinished: %s",
                     format_count(reading->left_open).text);
    if (reading->undefined_values)
        builder_warn(
            builder,
            "%s: values and stacks that are not defined, not finite or outside all regions were left out: %s",
            path, format_count(reading->undefined_values).text);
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
    if (!has_memory(reading->builder) || reading->builder->stopped)
        return FAIL(&load->error, "%s: its definitions could not be read: %s", path, reading->builder->stopped);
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
    library_lacks_memory |=
        code == OTF2_ERROR_MEM_FAULT || code == OTF2_ERROR_MEM_ALLOC_FAILED || code == OTF2_ERROR_ENOMEM;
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
    library_lacks_memory = false;
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    if (!reader)
        return FAIL(&load->error, "%s: %s", path,
                    library_lacks_memory ? "memory ran out" : "the OTF2 anchor is cut or damaged");
    struct reading reading = {.load = load, .builder = &load->builder, .archive.builder = &load->builder};
    reading.scratch = open_memstream(&reading.scratch_text, &reading.scratch_size);
    bool read = builder_check(reading.builder, reading.scratch) && read_archive(&reading, reader, path);
    if (reading.scratch) fclose(reading.scratch);
    free(reading.scratch_text);
    OTF2_Reader_Close(reader);
    archive_free(&reading.archive);
    dict_free(&reading.counter_ids);
    dict_free(&reading.counter_names);
    vec_free(&reading.counters);
    vec_free(&reading.counter_uses);
    vec_free(&reading.frames);
    vec_free(&reading.path);
    vec_free(&reading.damaged);
    return read;
}
