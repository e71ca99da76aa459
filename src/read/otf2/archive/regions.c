/* regions.c - the records that make intervals: enter and leave with their attributes, unwound stacks, and the
 * recorder's own pauses. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "read/otf2/archive/reading.h"
#include "read/otf2/archive/roles.h"

/* Kinds are numbered as one thread would meet them, so a location may make one only when all before it are
 * done. Mostly one of those makes it first. */
static uint32_t await_kind(const struct reading *reading, atomic_uint *kind, struct kind wanted) {
    struct archive_load *loading = reading->loading;
    pthread_mutex_lock(&loading->load->lock);
    while (!*kind && loading->oldest != reading->index)
        pthread_cond_wait(&loading->changed, &loading->load->lock);
    if (!*kind) {
        struct builder *builder = &loading->load->builder;
        size_t known = builder->trace->kinds.count;
        uint32_t id = builder_kind(builder, wanted.name, strlen(wanted.name), wanted.meaning);
        if (id == known && wanted.file) {
            builder->trace->kinds.at[id].file = builder_detail(builder, slice_of(path_name(wanted.file)));
            builder->trace->kinds.at[id].line = wanted.line;
        }
        *kind = id + 1;
        pthread_cond_broadcast(&loading->changed);
    }
    pthread_mutex_unlock(&loading->load->lock);
    return *kind - 1;
}

static uint32_t kind_of(const struct reading *reading, OTF2_RegionRef id) {
    struct otf2_region *region = archive_region(reading->archive, id);
    if (region->kind) return region->kind - 1;
    const char *name = archive_string(reading->archive, region->name);
    bool has_source = region->file != OTF2_UNDEFINED_STRING && region->line;
    return await_kind(reading, &region->kind,
                      (struct kind){.name = name,
                                    .file = has_source ? archive_string(reading->archive, region->file) : NULL,
                                    .line = region->line,
                                    .meaning = otf2_meaning(name, region->role, region->paradigm)});
}

static void note_unrecorded(struct reading *reading, int64_t start_ns, int64_t end_ns) {
    reading_check(reading, vec_push(&reading->unrecorded, (struct span){start_ns, end_ns}));
}

/* Such an attribute names what a call locks or waits on, and is shown in hexadecimal. */
static bool is_address(const char *name) {
    static const char *const WORDS[] = {"mutex", "lock", "cond", "barrier", "sem", "spinlock", "rwlock"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (!strcmp(name, WORDS[i])) return true;
    return false;
}

static void print_value(FILE *out, const struct archive *archive, OTF2_Type type, OTF2_AttributeValue value) {
    double real = type == OTF2_TYPE_FLOAT ? value.float32 : value.float64;
    switch (type) {
    case OTF2_TYPE_STRING: text_print_json(out, archive_string(archive, value.stringRef)); break;
    case OTF2_TYPE_FLOAT:
    case OTF2_TYPE_DOUBLE: fprintf(out, isfinite(real) ? "%.15g" : "\"%g\"", real); break;
    case OTF2_TYPE_INT8: fprintf(out, "%d", value.int8); break;
    case OTF2_TYPE_INT16: fprintf(out, "%d", value.int16); break;
    case OTF2_TYPE_INT32: fprintf(out, "%" PRId32, value.int32); break;
    case OTF2_TYPE_INT64: fprintf(out, "%" PRId64, value.int64); break;
    case OTF2_TYPE_UINT8: fprintf(out, "%u", value.uint8); break;
    case OTF2_TYPE_UINT16: fprintf(out, "%u", value.uint16); break;
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_LOCATION: fprintf(out, "%" PRIu64, value.uint64); break;
    default: fprintf(out, "%" PRIu32, value.uint32);
    }
}

/* Adds one value to the span's args. */
static void describe(struct reading *reading, struct pairer_span *span, const char *name, OTF2_Type type,
                     OTF2_AttributeValue value) {
    FILE *out = reading->library->scratch;
    rewind(out);
    text_print_json(out, name);
    fputc(':', out);
    if (type == OTF2_TYPE_UINT64 && is_address(name))
        fprintf(out, "\"0x%" PRIx64 "\"", value.uint64);
    else
        print_value(out, reading->archive, type, value);
    if (!reading_check(reading, !fflush(out))) return;
    struct builder *builder = &reading->loading->load->builder;
    pthread_mutex_lock(&reading->loading->load->lock);
    uint32_t member = builder_members(builder, reading->library->scratch_text, reading->library->scratch_size);
    span->detail = builder_join_members(builder, (uint32_t)span->detail, member);
    pthread_mutex_unlock(&reading->loading->load->lock);
}

static void take_attributes(struct reading *reading, uint32_t kind, const OTF2_AttributeList *attributes,
                            bool entering) {
    uint32_t count = attributes ? OTF2_AttributeList_GetNumberOfElements(attributes) : 0;
    struct pairer_span *span = count ? pairer_find(&reading->pairer, kind) : NULL;
    for (uint32_t i = 0; span && i < count; i++) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(attributes, i, &id, &type, &value) != OTF2_SUCCESS) continue;
        const char *name = archive_attribute_name(reading->archive, id);
        describe(reading, span, name, type, value);
        if (entering && type == OTF2_TYPE_UINT64 && is_address(name))
            reading_sync(reading, span->start_ns, value.uint64, EDGE_OBJECT);
    }
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef region) {
    BEGIN_EVENT;
    uint32_t kind = kind_of(reading, region);
    pairer_begin(&reading->pairer, time_ns, kind, 0);
    take_attributes(reading, kind, attributes, true);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef region) {
    BEGIN_EVENT;
    uint32_t kind = kind_of(reading, region);
    take_attributes(reading, kind, attributes, false);
    pairer_end(&reading->pairer, time_ns, kind);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(EVENT_PARAMETERS, OTF2_ParameterRef id, OTF2_Type type,
                                      OTF2_AttributeValue value) {
    BEGIN_EVENT;
    struct pairer_span *span = pairer_find(&reading->pairer, NO_ID);
    if (span) describe(reading, span, archive_parameter_name(reading->archive, id), type, value);
    reading->counts.undefined_values += !span;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_text(EVENT_PARAMETERS, OTF2_ParameterRef id, OTF2_StringRef value) {
    return on_parameter(EVENT_ARGUMENTS, id, OTF2_TYPE_STRING, (OTF2_AttributeValue){.stringRef = value});
}

static OTF2_CallbackCode on_signed(EVENT_PARAMETERS, OTF2_ParameterRef id, int64_t value) {
    return on_parameter(EVENT_ARGUMENTS, id, OTF2_TYPE_INT64, (OTF2_AttributeValue){.int64 = value});
}

static OTF2_CallbackCode on_unsigned(EVENT_PARAMETERS, OTF2_ParameterRef id, uint64_t value) {
    return on_parameter(EVENT_ARGUMENTS, id, OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = value});
}

static void keep_frames(struct reading *reading, size_t kept, int64_t time_ns) {
    while (reading->frames.count > kept)
        pairer_end(&reading->pairer, time_ns, reading->frames.at[--reading->frames.count]);
}

/* Makes that the open stack. Its innermost `distance` - 1 frames are new calls, even of the same functions. */
static void unwind_to(struct reading *reading, OTF2_CallingContextRef id, uint32_t distance, int64_t time_ns) {
    id_vec *path = &reading->path, *frames = &reading->frames;
    path->count = 0;
    for (const struct otf2_frame *frame;
         path->count < MAX_ROWS && (frame = archive_frame(reading->archive, id)); id = frame->parent)
        if (!reading_check(reading, vec_push(path, kind_of(reading, frame->region)))) return;
    size_t kept = 0, old = path->count - min_size(distance ? distance - 1 : 0, path->count);
    while (kept < min_size(old, frames->count) && frames->at[kept] == path->at[path->count - 1 - kept])
        kept++;
    keep_frames(reading, kept, time_ns);
    for (size_t i = path->count - kept; i-- > 0 && reading_check(reading, vec_push(frames, path->at[i]));)
        pairer_begin(&reading->pairer, time_ns, path->at[i], 0);
    reading->counts.undefined_values += !path->count;
    reading->period_ns = 0;
}

static OTF2_CallbackCode on_frame_enter(EVENT_PARAMETERS, OTF2_CallingContextRef id, uint32_t distance) {
    BEGIN_EVENT;
    unwind_to(reading, id, distance < 2 ? 2 : distance, time_ns);
    take_attributes(reading, NO_ID, attributes, true);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_frame_leave(EVENT_PARAMETERS, OTF2_CallingContextRef id) {
    BEGIN_EVENT;
    unwind_to(reading, id, 0, time_ns);
    if (reading->frames.count) keep_frames(reading, reading->frames.count - 1, time_ns);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_sample(EVENT_PARAMETERS, OTF2_CallingContextRef id, uint32_t distance,
                                   OTF2_InterruptGeneratorRef timer) {
    BEGIN_EVENT;
    unwind_to(reading, id, distance, time_ns);
    reading->period_ns = archive_period_ns(reading->archive, timer);
    reading->counts.samples++;
    reading_check(reading, vec_push(&reading->samples, (struct stack_sample){time_ns, reading->period_ns, id}));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_flush(EVENT_PARAMETERS, OTF2_TimeStamp stop) {
    BEGIN_EVENT;

    int64_t stop_ns;
    reading->counts.known_records--; /* it has two times */
    if (!time_of(reading, stop, &stop_ns)) return OTF2_CALLBACK_SUCCESS;
    uint32_t kind = await_kind(
        reading, &reading->loading->flush_kind,
        (struct kind){.name = "TRACE BUFFER FLUSH", .meaning = {CLASS_OVERHEAD, PART_TRACER, SOURCE_FORMAT}});
    pairer_add(&reading->pairer, (struct pairer_span){time_ns, max64(stop_ns, time_ns), 0, kind, ORIGIN_WHOLE});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_switch(EVENT_PARAMETERS, OTF2_MeasurementMode mode) {
    BEGIN_EVENT;
    if (mode == OTF2_MEASUREMENT_ON) note_unrecorded(reading, min64(reading->off_ns, time_ns), time_ns);
    reading->off_ns = mode == OTF2_MEASUREMENT_ON ? ENDLESS_NS : min64(reading->off_ns, time_ns);
    return OTF2_CALLBACK_SUCCESS;
}

void regions_register(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(callbacks, on_text);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_signed);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_frame_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_frame_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
}

/* The regions of a sampled context have their kinds by now. */
static uint32_t stack_of(struct reading *reading, OTF2_CallingContextRef id) {
    struct otf2_frame *path[MAX_ROWS], *frame;
    size_t count = 0;
    for (; count < MAX_ROWS && (frame = archive_frame(reading->archive, id)) && !frame->stack;
         id = frame->parent)
        path[count++] = frame;
    uint32_t stack = count < MAX_ROWS && frame ? frame->stack - 1 : NO_ID;
    while (count--) {
        stack = builder_stack(
            &reading->loading->load->builder,
            (struct stack_frame){stack, archive_region(reading->archive, path[count]->region)->kind - 1,
                                 archive_line(reading->archive, path[count]->place)});
        path[count]->stack = stack + 1;
    }
    return stack;
}

void samples_join(struct reading *reading) {
    vec_each (sample, &reading->samples)
        builder_sample(
            &reading->loading->load->builder, reading->pairer.lane,
            (struct sample){sample->time_ns, max64(sample->period_ns, 0), stack_of(reading, sample->context)});
    vec_free(&reading->samples);
}

void regions_finish(struct reading *reading) {
    keep_frames(reading, 0, reading->last_ns + (reading->ended ? 0 : reading->period_ns));
    note_unrecorded(reading, reading->off_ns, ENDLESS_NS);
    pairer_finish(&reading->pairer, reading->last_ns);
    reading->counts.stray_leaves += reading->pairer.stray_ends;
    *(reading->ended ? &reading->counts.left_open : &reading->counts.unclosed) += reading->pairer.unclosed;
}
