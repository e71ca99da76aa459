/* regions.c - the records that make intervals: enter and leave with their attributes, unwound stacks, and the
 * recorder's own pauses. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "read/otf2/archive/reading.h"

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
    FILE *out = reading->scratch;
    rewind(out);
    text_print_json(out, name);
    fputc(':', out);
    if (type == OTF2_TYPE_UINT64 && is_address(name))
        fprintf(out, "\"0x%" PRIx64 "\"", value.uint64);
    else
        print_value(out, &reading->archive, type, value);
    if (!builder_check(reading->builder, !fflush(out))) return;
    uint32_t member = builder_members(reading->builder, reading->scratch_text, reading->scratch_size);
    span->detail = builder_join_members(reading->builder, (uint32_t)span->detail, member);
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
        const char *name = archive_attribute_name(&reading->archive, id);
        describe(reading, span, name, type, value);
        if (entering && type == OTF2_TYPE_UINT64 && is_address(name))
            builder_sync(reading->builder,
                         (struct sync){span->start_ns, value.uint64, reading->pairer.lane, SYNC_OBJECT});
    }
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef region) {
    BEGIN_EVENT;
    uint32_t kind = archive_kind(&reading->archive, region);
    pairer_begin(&reading->pairer, time_ns, kind, 0);
    take_attributes(reading, kind, attributes, true);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef region) {
    BEGIN_EVENT;
    uint32_t kind = archive_kind(&reading->archive, region);
    take_attributes(reading, kind, attributes, false);
    pairer_end(&reading->pairer, time_ns, kind);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(EVENT_PARAMETERS, OTF2_ParameterRef id, OTF2_Type type,
                                      OTF2_AttributeValue value) {
    BEGIN_EVENT;
    struct pairer_span *span = pairer_find(&reading->pairer, NO_ID);
    if (span) describe(reading, span, archive_parameter_name(&reading->archive, id), type, value);
    reading->undefined_values += !span;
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
         path->count < MAX_ROWS && (frame = archive_frame(&reading->archive, id)); id = frame->parent)
        if (!builder_check(reading->builder, vec_push(path, archive_kind(&reading->archive, frame->region))))
            return;
    size_t kept = 0, old = path->count - min_size(distance ? distance - 1 : 0, path->count);
    while (kept < min_size(old, frames->count) && frames->at[kept] == path->at[path->count - 1 - kept])
        kept++;
    keep_frames(reading, kept, time_ns);
    for (size_t i = path->count - kept;
         i-- > 0 && builder_check(reading->builder, vec_push(frames, path->at[i]));)
        pairer_begin(&reading->pairer, time_ns, path->at[i], 0);
    reading->undefined_values += !path->count;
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
    reading->period_ns = archive_period_ns(&reading->archive, timer);
    reading->samples++;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_flush(EVENT_PARAMETERS, OTF2_TimeStamp stop) {
    BEGIN_EVENT;
    static const char NAME[] = "TRACE BUFFER FLUSH";
    int64_t stop_ns;
    reading->known_records--; /* it has two times */
    if (!time_of(reading, stop, &stop_ns)) return OTF2_CALLBACK_SUCCESS;
    uint32_t kind = builder_kind(reading->builder, NAME, strlen(NAME),
                                 (struct meaning){CLASS_OVERHEAD, PART_TRACER, SOURCE_FORMAT});
    builder_add(reading->builder, reading->pairer.lane,
                (int64_t[MAX_FIELDS]){time_ns, max64(stop_ns - time_ns, 0), kind});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_switch(EVENT_PARAMETERS, OTF2_MeasurementMode mode) {
    BEGIN_EVENT;
    if (mode == OTF2_MEASUREMENT_ON)
        builder_unrecorded(reading->builder, reading->group,
                           (struct span){min64(reading->off_ns, time_ns), time_ns});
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

void regions_finish(struct reading *reading) {
    keep_frames(reading, 0, reading->last_ns + (reading->ended ? 0 : reading->period_ns));
    builder_unrecorded(reading->builder, reading->group, (struct span){reading->off_ns, ENDLESS_NS});
    pairer_finish(&reading->pairer, reading->last_ns);
    reading->stray_leaves += reading->pairer.stray_ends;
    *(reading->ended ? &reading->left_open : &reading->unclosed) += reading->pairer.unclosed;
}
