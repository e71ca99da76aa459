#include "read/perfetto/sequences.h"

#include "base/text.h"

struct sequence *sequence_of(struct perfetto *perfetto, const struct packet *packet) {
    struct sequence *sequence =
        perfetto->sequences.count ? &perfetto->sequences.at[perfetto->recent_sequence] : NULL;
    if (!sequence || sequence->id != packet->sequence)
        sequence = dict_value(&perfetto->sequence_ids, &perfetto->sequences, &packet->sequence,
                              sizeof packet->sequence);
    if (!builder_check(perfetto->builder, sequence)) return NULL;
    perfetto->recent_sequence = (uint32_t)(sequence - perfetto->sequences.at);
    if (sequence->generation && !(packet->flags & STATE_CLEARED)) {
        sequence->broken |= packet->flags & DROPPED_BEFORE;
        return sequence;
    }
    sequence->id = packet->sequence;
    sequence->generation = ++perfetto->generations;
    sequence->clock = sequence->track = 0;
    sequence->counters[0].count = sequence->counters[1].count = 0;
    sequence->broken = (packet->flags & (DROPPED_BEFORE | STATE_CLEARED)) == DROPPED_BEFORE;
    return sequence;
}

const char *source_location_text(struct perfetto *perfetto, struct slice location) {
    const char *file = perfetto_text(perfetto, wire_find(location, 2).bytes),
               *function = perfetto_text(perfetto, wire_find(location, 3).bytes);
    return builder_text(perfetto->builder, "%.300s:%u%s%.300s", file, (uint32_t)wire_find(location, 4).value,
                        *function ? " " : "", function);
}

void sequence_intern(struct perfetto *perfetto, const struct sequence *sequence, struct slice data) {
    each_field(field, data) {
        if (field.number > SOURCE_LOCATION && field.number != ARGUMENT_TEXT) continue;
        uint64_t key[] = {sequence->id, field.number, wire_find(field.bytes, 1).value};
        const char *text = field.number == SOURCE_LOCATION
                               ? source_location_text(perfetto, field.bytes)
                               : perfetto_text(perfetto, wire_find(field.bytes, 2).bytes);
        struct interned *entry = dict_value(&perfetto->interned_ids, &perfetto->interned, key, sizeof key);
        if (builder_check(perfetto->builder, entry)) *entry = (struct interned){text};
    }
}

struct interned *sequence_interned(const struct perfetto *perfetto, const struct sequence *sequence,
                                   enum interned_sort sort, uint64_t id) {
    uint32_t found =
        dict_find(&perfetto->interned_ids, (uint64_t[3]){sequence->id, sort, id}, sizeof(uint64_t[3]));
    return found < perfetto->interned.count ? &perfetto->interned.at[found] : NULL;
}

void sequence_take_defaults(struct perfetto *perfetto, struct sequence *sequence, struct slice defaults) {
    sequence->clock = (uint32_t)wire_find(defaults, 58).value;
    sequence->track = 0;
    sequence->counters[0].count = sequence->counters[1].count = 0;
    struct slice of_events = wire_find(defaults, 11).bytes;
    each_field(field, of_events) {
        if (field.number == 11 && field.value) sequence->track = perfetto_track(perfetto, field.value) + 1;
        for (uint64_t uuid;
             (field.number == 31 || field.number == 45) && wire_next_value(&field, false, &uuid);)
            builder_check(perfetto->builder,
                          vec_push(&sequence->counters[field.number == 45], perfetto_track(perfetto, uuid)));
    }
}

/* NULL if it has none of that number. */
static struct clock *clock_of(struct perfetto *perfetto, struct sequence *sequence, uint64_t id) {
    if (id < OWN_CLOCKS) return &perfetto->clocks[id];
    return sequence && id - OWN_CLOCKS < sequence->clocks.count ? &sequence->clocks.at[id - OWN_CLOCKS] : NULL;
}

static void fix_trace_clock(struct perfetto *perfetto, uint64_t id) {
    if (perfetto->trace_clock) return;
    perfetto->trace_clock = id && id < OWN_CLOCKS ? (uint32_t)id : BOOT_CLOCK;
    perfetto->clocks[perfetto->trace_clock] = (struct clock){.unit_ns = 1};
}

static uint64_t unit_of(struct slice clock) {
    return wire_find(clock, 4).value ? wire_find(clock, 4).value : 1;
}

/* All its clocks are placed by the trace's own, or else by any that is known; a clock of the system's that is
 * not is taken for the trace's. Times wrap around, and are checked when they are used. */
void sequence_take_clocks(struct perfetto *perfetto, struct sequence *sequence, struct slice snapshot) {
    uint64_t now_ns = 0;
    int best = 0;
    fix_trace_clock(perfetto, wire_find(snapshot, 2).value);
    each_field(field, snapshot) {
        uint64_t id = wire_find(field.bytes, 1).value;
        const struct clock *clock = field.number == 1 && id < OWN_CLOCKS ? &perfetto->clocks[id] : NULL;
        int rank = !clock ? 0 : id == perfetto->trace_clock ? 3 : clock->unit_ns ? 2 : 1;
        if (rank > best)
            best = rank,
            now_ns = wire_find(field.bytes, 2).value * unit_of(field.bytes) + (uint64_t)clock->offset_ns;
    }
    each_field(field, snapshot) {
        uint64_t id = wire_find(field.bytes, 1).value, stamp = wire_find(field.bytes, 2).value;
        if (field.number != 1 || id >= CLOCKS || !best) continue;
        if (id >= OWN_CLOCKS &&
            !builder_check(perfetto->builder, vec_extend(&sequence->clocks, id - OWN_CLOCKS + 1)))
            return;
        *clock_of(perfetto, sequence, id) =
            (struct clock){(int64_t)(now_ns - stamp * unit_of(field.bytes)), unit_of(field.bytes), stamp,
                           id >= OWN_CLOCKS && wire_find(field.bytes, 3).value};
    }
}

bool perfetto_time(struct perfetto *perfetto, struct sequence *sequence, uint32_t id, uint64_t stamp,
                   int64_t *time_ns) {
    fix_trace_clock(perfetto, id);
    struct clock *clock = clock_of(perfetto, sequence, id ? id : perfetto->trace_clock);
    if (!clock || (id >= OWN_CLOCKS && !clock->unit_ns)) return false;
    if (clock->incremental) stamp = clock->last += stamp;
    *time_ns = (int64_t)(stamp * (clock->unit_ns ? clock->unit_ns : 1) + (uint64_t)clock->offset_ns -
                         (uint64_t)perfetto->origin_ns);
    return time_in_range(*time_ns) || !perfetto->has_origin;
}
