#include "read/diderot/buffers.h"

#include "base/bytes.h"
#include "builder/builder.h"

const struct event_type DIDEROT_EVENT_TYPES[EVENT_IDS] = {
    {"Unknown", UNCHANGED},
    {"SchedulerStart", OTHER},
    {"SchedulerShutdown", DEAD},
    {"WorkerStart", OTHER},
    {"WorkerExit", DEAD},
    {"GetStrandBlock", FOR_BLOCK},
    {"GotStrandBlock", RUNNING},
    {"NoStrandBlock", OTHER},
    {"WorkerGateWait", AT_GATE},
    {"ControllerGateWait", AT_GATE},
    {"GateReleaseWorkers", UNCHANGED},
    {"WorkerGateResume", OTHER},
    {"ControllerGateResume", OTHER},
    {"BarrierWait", AT_BARRIER},
    {"BarrierResume", OTHER},
    {"KDTreeRebuildStart", UNCHANGED},
    {"KDTreeRebuildDone", UNCHANGED},
    {"StrandStart", RUNNING},
    {"StrandUpdate", RUNNING},
    {"StrandDie", RUNNING},
    {"StrandStabilize", RUNNING},
};

uint64_t diderot_stamp_ns(uint32_t clock_type, const char *stamp) {
    if (clock_type == CLOCK_TICKS) return load_le64(stamp);
    return load_le32(stamp) * UINT64_C(1000000000) +
           load_le32(stamp + 4) * (clock_type == CLOCK_MICROSECONDS ? UINT64_C(1000) : 1);
}

static bool decode_buffer(struct diderot_part *part, struct log_clock clock, const char *bytes,
                          struct decoded_buffer *buffer) {
    struct listed_event last = {INT64_MIN};
    enum phase phase = UNCHANGED;
    bool ok = true, is_listed = true; /* the last */
    for (uint32_t offset = RECORD_BYTES; offset <= load_le32(bytes + 4) * RECORD_BYTES;
         offset += RECORD_BYTES) {
        uint32_t id = load_le32(bytes + offset + 12) & 0xFFFF;
        int64_t time_ns = (int64_t)(diderot_stamp_ns(clock.type, bytes + offset) - clock.start_ns);
        struct listed_event event = {time_ns, offset, (uint8_t)(id < EVENT_IDS ? id : 0),
                                     time_ns < last.time_ns};
        if (!time_in_range(time_ns)) {
            ok &= vec_push(&part->listed, event);
            continue;
        }
        buffer->counts[event.id]++;
        ok &= record_list_add(&part->events,
                              (int64_t[MAX_FIELDS]){time_ns, (int64_t)buffer->lane * EVENT_IDS + event.id});
        enum phase next = DIDEROT_EVENT_TYPES[event.id].phase;
        if ((is_listed = next != phase || next == UNCHANGED || event.steps_back))
            ok &= vec_push(&part->listed, event);
        phase = next;
        last = event;
    }
    return ok && (is_listed || vec_push(&part->listed, last));
}

bool diderot_decode(struct diderot_part *part, struct log_clock clock) {
    part->buffers.count = part->listed.count = 0;
    part->events.fields = 2;
    for (const char *bytes = part->bytes.at; bytes < part->bytes.at + part->bytes.count;
         bytes += BUFFER_BYTES) {
        struct decoded_buffer buffer = {load_le32(bytes), load_le32(bytes + 4) > BUFFER_RECORDS};
        if (!buffer.damaged && !decode_buffer(part, clock, bytes, &buffer)) return false;
        buffer.end = part->listed.count;
        if (!vec_push(&part->buffers, buffer)) return false;
    }
    return true;
}

void diderot_part_free(struct diderot_part *part) {
    vec_free(&part->bytes);
    vec_free(&part->buffers);
    vec_free(&part->listed);
    record_list_free(&part->events);
}
