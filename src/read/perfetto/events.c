#include "read/perfetto/events.h"

#include <zlib.h>

#include "read/perfetto/annotations.h"
#include "read/perfetto/sequences.h"
#include "read/perfetto/tracks.h"

enum { SLICE_BEGIN = 1, SLICE_END, INSTANT, COUNTER };
enum { MOST_COUNTERS = 16 }; /* of one event */

struct event {
    struct perfetto *perfetto;
    struct sequence *sequence;
    const struct packet *packet;
    struct slice legacy;
    uint64_t name_id;
    int64_t time_ns;
    uint32_t track;
};

static struct slice name_of(const struct event *event) {
    const struct interned *entry = event->packet->name.at ? NULL
                                                          : sequence_interned(event->perfetto, event->sequence,
                                                                              EVENT_NAME, event->name_id);
    return entry ? slice_of(entry->text) : event->packet->name;
}

static uint32_t kind_of(const struct event *event) {
    struct perfetto *perfetto = event->perfetto;
    const struct packet *packet = event->packet;
    uint32_t generation = event->sequence->generation;
    struct recent_name *recent =
        &perfetto
             ->recent_names[(event->name_id + 61 * (uint64_t)generation) % COUNT_OF(perfetto->recent_names)];
    if (!packet->name.at && recent->id == event->name_id && recent->generation == generation &&
        !packet->has_more)
        return recent->kind;
    struct slice name = name_of(event);
    uint32_t kind = name.size ? builder_known_kind(perfetto->builder, name.at, name.size) : NO_ID;
    if (kind == NO_ID) {
        const struct interned *category =
            sequence_interned(perfetto, event->sequence, CATEGORY, packet->category_id);
        kind = perfetto_kind(perfetto, name,
                             packet->category.at ? perfetto_text(perfetto, packet->category)
                             : category          ? category->text
                                                 : NULL);
    }
    if (!packet->name.at) *recent = (struct recent_name){event->name_id, generation, kind};
    return kind;
}

/* The one of the thread that writes the sequence; or NO_ID. */
static uint32_t own_thread(const struct event *event) {
    const struct sequence *sequence = event->sequence;
    return (sequence->track && event->perfetto->tracks.at[sequence->track - 1].is_thread ? sequence->track
                                                                                         : sequence->thread) -
           1;
}

/* That of an async event, by whichever field has it; its number is 0 if there is none. */
static struct wire_field legacy_id(struct slice legacy) {
    each_field(field, legacy) if (field.number == 6 || field.number == 10 || field.number == 11) return field;
    return (struct wire_field){0};
}

/* Where it names no track, an old event is of its thread, of its process, or of its id there. */
static uint32_t legacy_track(const struct event *event, char phase) {
    enum { LOCAL_ID = 10, SCOPE_GLOBAL = 1, SCOPE_PROCESS };
    struct perfetto *perfetto = event->perfetto;
    struct wire_field pid = wire_find(event->legacy, 18), tid = wire_find(event->legacy, 19),
                      id = legacy_id(event->legacy);
    uint32_t thread = tid.number
                          ? perfetto_thread(perfetto, pid.number ? (int32_t)pid.value : -1, (int32_t)tid.value)
                          : own_thread(event),
             process = pid.number        ? perfetto_process(perfetto, (int32_t)pid.value)
                       : thread == NO_ID ? NO_ID
                                         : perfetto->tracks.at[thread].process - 1;
    uint64_t scope = wire_find(event->legacy, 14).value;
    if (phase && strchr("benSTpF", phase)) {
        struct slice name = name_of(event);
        return perfetto_implied_track(perfetto, id.number == LOCAL_ID || phase > 'Z' ? process : NO_ID,
                                      wire_find(event->legacy, 7).bytes, id.value,
                                      name.size ? perfetto_text(perfetto, name) : NULL);
    }
    if (scope == SCOPE_PROCESS && process != NO_ID)
        return perfetto->processes.at[process].track
                   ? perfetto->processes.at[process].track - 1
                   : perfetto_implied_track(perfetto, process, slice_of("\n"), 0, "process");
    return scope == SCOPE_GLOBAL || thread == NO_ID
               ? perfetto_implied_track(perfetto, NO_ID, slice_of("\n"), 0, "Default Track")
               : thread;
}

static uint32_t track_of(const struct event *event, char phase) {
    const struct packet *packet = event->packet;
    if (packet->track) return perfetto_track(event->perfetto, packet->track);
    if (!packet->has_track && event->sequence->track && !(phase && strchr("benSTpF", phase)))
        return event->sequence->track - 1;
    if (event->legacy.at || !packet->has_track) return legacy_track(event, phase);
    return perfetto_implied_track(event->perfetto, NO_ID, slice_of("\n"), 0, "Default Track");
}

static void add_flows(const struct event *event, struct wire_field field) {
    for (uint64_t id; wire_next_value(&field, field.number >= 47, &id);)
        track_add_flow(event->perfetto, event->track,
                       (struct flow_end){id, event->time_ns, .ends = field.number == 42 || field.number == 48});
}

/* Its further values are of the tracks that it lists, or else of its sequence's. */
static void add_counters(const struct event *event, bool real) {
    struct perfetto *perfetto = event->perfetto;
    uint32_t tracks[MOST_COUNTERS];
    size_t count = 0, used = 0;
    uint64_t value;
    each_field(field, event->packet->event) while (field.number == (real ? 45 : 31) && count < MOST_COUNTERS &&
                                                   wire_next_value(&field, false, &value)) tracks[count++] =
        perfetto_track(perfetto, value);
    const uint32_t *list = count ? tracks : event->sequence->counters[real].at;
    if (!count) count = event->sequence->counters[real].count;
    each_field(field, event->packet->event) while (field.number == (real ? 46 : 12) && used < count &&
                                                   wire_next_value(&field, real, &value))
        track_count(perfetto, list[used++], event->sequence->generation, event->time_ns,
                    real ? wire_double(value) : (double)(int64_t)value);
}

/* Old events have their thread's time and instructions in fields of their own. */
static void add_thread_counter(const struct event *event, struct wire_field field) {
    struct perfetto *perfetto = event->perfetto;
    bool of_time = field.number == 2 || field.number == 17;
    uint32_t thread = own_thread(event),
             id = thread == NO_ID
                      ? NO_ID
                      : perfetto_implied_track(perfetto, NO_ID, slice_of(of_time ? "\nt" : "\ni"), thread,
                                               of_time ? "thread_time" : "thread_instruction_count");
    if (id == NO_ID) return;
    struct track *track = &perfetto->tracks.at[id];
    track->parent = thread + 1;
    track->multiplier = of_time ? 1000 : 1;
    track->incremental = field.number < 17;
    track_count(perfetto, id, 0, event->time_ns, (double)(int64_t)field.value);
}

/* Returns whether it has args. */
static bool add_further_fields(const struct event *event) {
    bool has_args = false, counts[2] = {false};
    each_field(field, event->packet->event) switch (field.number) {
    case 4:
    case 5:
    case 33:
    case 34: has_args = true; break;
    case 12:
    case 46: counts[field.number == 46] = true; break;
    case 30:
    case 44:
        track_count(event->perfetto, event->track, event->sequence->generation, event->time_ns,
                    field.number == 44 ? wire_double(field.value) : (double)(int64_t)field.value);
        break;
    case 36:
    case 42:
    case 47:
    case 48: add_flows(event, field); break;
    case 2:
    case 8:
    case 17:
    case 20: add_thread_counter(event, field); break;
    default: break;
    }
    for (int real = 0; real < 2; real++)
        if (counts[real]) add_counters(event, real);
    return has_args;
}

/* An old flow is a pair of events of its own, or a binding of a slice. */
static void add_legacy_flow(const struct event *event, char phase) {
    enum { FLOW_IN = 1, FLOW_OUT };
    struct wire_field binding = wire_find(event->legacy, 8);
    uint64_t direction = wire_find(event->legacy, 13).value;
    struct slice name = name_of(event);
    if (phase && strchr("stf", phase))
        track_add_flow(event->perfetto, event->track,
                       (struct flow_end){legacy_id(event->legacy).value ^
                                             (uint64_t)crc32_z(0, (const Bytef *)name.at, name.size) << 32,
                                         event->time_ns, .begins = phase == 's', .ends = phase == 'f'});
    else if (binding.number && direction)
        track_add_flow(event->perfetto, event->track,
                       (struct flow_end){~binding.value, event->time_ns, .begins = direction == FLOW_OUT,
                                         .ends = direction == FLOW_IN});
}

static bool find_own_time(struct event *event) {
    struct wire_field step = wire_find(event->packet->event, 1), whole = wire_find(event->packet->event, 16);
    if (step.number)
        event->sequence->legacy_ns = (int64_t)((uint64_t)event->sequence->legacy_ns + step.value * 1000);
    return (step.number || whole.number) &&
           perfetto_time(event->perfetto, NULL, 0,
                         step.number ? (uint64_t)event->sequence->legacy_ns : whole.value * 1000,
                         &event->time_ns);
}

static uint32_t type_of(char phase) {
    return !phase                    ? 0
           : strchr("BbS", phase)    ? SLICE_BEGIN
           : strchr("EeF", phase)    ? SLICE_END
           : strchr("iIRnTp", phase) ? INSTANT
                                     : 0;
}

void perfetto_take_event(struct perfetto *perfetto, struct sequence *sequence, const struct packet *packet,
                         bool timed, int64_t time_ns) {
    struct event event = {perfetto, sequence, packet, .name_id = packet->name_id, .time_ns = time_ns};
    if (packet->event_has_more && !(packet->type && (packet->track || !packet->has_track) && sequence->track))
        each_field(field, packet->event) if (field.number == 6) event.legacy = field.bytes;
    bool legacy = event.legacy.at;
    char phase = (char)(legacy ? wire_find(event.legacy, 2).value : 0);
    if (legacy && !event.name_id) event.name_id = wire_find(event.legacy, 1).value;
    if (!timed && (packet->stamped || !find_own_time(&event))) {
        perfetto->timeless++;
        return;
    }
    uint32_t type = packet->type ? packet->type : type_of(phase);
    if (phase != 'M') perfetto_use_time(perfetto, &event.time_ns);
    event.track = track_of(&event, phase);
    uint32_t args = packet->event_has_more && add_further_fields(&event) && type != INSTANT
                        ? annotations_keep(perfetto, sequence, packet->event)
                        : 0;
    if (legacy) add_legacy_flow(&event, phase);
    if (type == SLICE_BEGIN || type == SLICE_END) {
        uint32_t kind = type == SLICE_BEGIN ? kind_of(&event) : NO_ID;
        if (!perfetto->builder->stopped)
            track_begin_or_end(perfetto, event.track, (struct slice_event){event.time_ns, kind, args});
    } else if (type == INSTANT) {
        track_mark(perfetto, event.track, event.time_ns, name_of(&event));
    } else if (phase == 'X') {
        int64_t length_ns = 1000 * clamp64((int64_t)wire_find(event.legacy, 3).value, 0, MAX_TIME_NS / 1000);
        track_add_slice(
            perfetto, event.track,
            (struct interval){{event.time_ns, min64(event.time_ns + length_ns, MAX_TIME_NS)}, kind_of(&event)},
            args);
    } else if (type != COUNTER && !(phase && strchr("stf", phase))) {
        perfetto_count_other(perfetto, "track events of other types");
    }
}
