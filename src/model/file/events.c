/* events.c - the part of a file's directory that has messages, waits, marks and counters. */
#include <math.h>

#include "base/bounds.h"
#include "model/file/parts.h"

struct coding {
    struct filing *filing;
    struct codec *codec;
    const struct share *share;
    struct share_counts counts;
};

/* An id among the `lanes`, `groups` or `names`; that of a share is written as its number in the whole. */
#define CODE_AMONG(coding, things, place)                                                                      \
    __extension__({                                                                                            \
        if ((coding)->share) (place) = share_number(&(coding)->share->things, (uint32_t)(place));              \
        CODE_ID((coding)->codec, place, (coding)->counts.things);                                              \
    })

static void code_end(const struct coding *coding, struct message_end *end) {
    code_time(coding->codec, &end->time_ns);
    code_time(coding->codec, &end->anchor_ns);
    CODE_AMONG(coding, groups, end->group);
    CODE_AMONG(coding, lanes, end->lane);
}

static void code_messages(const struct coding *coding, struct events *events) {
    code_each_joint (message, coding->filing, &events->messages, NO_ID) {
        code_end(coding, &message->send);
        code_end(coding, &message->receive);
        CODE_ANY(coding->codec, message->bytes);
        CODE_ANY(coding->codec, message->tag);
        CODE_AMONG(coding, names, message->name);
    }
    code_each_joint (unanswered, coding->filing, &events->unanswered, NO_ID) {
        code_end(coding, &unanswered->send);
        CODE_AMONG(coding, groups, unanswered->to);
    }
}

static void code_collectives(const struct coding *coding, struct events *events) {
    struct codec *codec = coding->codec;
    size_t written = joint_count(coding->filing, events->participations.count);
    code_each_joint (part, coding->filing, &events->participations, NO_ID) {
        code_time(codec, &part->span.start_ns);
        code_time(codec, &part->span.end_ns);
        CODE_ID(codec, part->operation, codec->reading ? events->participations.count : written);
        CODE_AMONG(coding, lanes, part->lane);
        CODE_AMONG(coding, lanes, part->entry_lane);
        CODE(codec, part->flow, FLOW_ALL_TO_ALL, FLOW_UNKNOWN);
        CODE_FLAG(codec, part->root);
        CODE_FLAG(codec, part->blocking);
        CODE_FLAG(codec, part->inferred);
        if (part->operation >= events->collective_count) events->collective_count = part->operation + 1;
    }
}

static void code_waits(const struct coding *coding, struct events *events) {
    struct codec *codec = coding->codec;
    code_each_joint (sync, coding->filing, &events->syncs, NO_ID) {
        code_time(codec, &sync->time_ns);
        CODE_ANY(codec, sync->object);
        CODE_AMONG(coding, lanes, sync->lane);
        CODE(codec, sync->type, SYNC_OBJECT, SYNC_WAKE);
    }
    code_each_joint (dependency, coding->filing, &events->dependencies, NO_ID) {
        code_time(codec, &dependency->from_ns);
        code_time(codec, &dependency->to_ns);
        CODE(codec, dependency->stall_ns, -4 * MAX_TIME_NS, 4 * MAX_TIME_NS);
        CODE_AMONG(coding, lanes, dependency->from);
        CODE_AMONG(coding, lanes, dependency->to);
        CODE_ID(codec, dependency->type, DEPENDENCY_TYPES);
    }
}

static void code_unrecorded(struct codec *codec, struct trace *whole) {
    code_each (stretches, codec, &whole->storage->events.unrecorded, whole->groups.count) {
        code_each (stretch, codec, stretches, SIZE_MAX) {
            CODE(codec, stretch->value, stretch > stretches->at ? stretch[-1].key : -4 * MAX_TIME_NS,
                 4 * MAX_TIME_NS);
            CODE(codec, stretch->key, (int64_t)stretch->value + 1, 4 * MAX_TIME_NS);
        }
    }
}

/* In a crew, every lane has a list or none has. */
static void code_marks(const struct coding *coding, struct events *events) {
    struct codec *codec = coding->codec;
    if (coding->share && joint_count(coding->filing, events->marks.count))
        codec->short_of_memory |= !vec_extend(&events->marks, coding->share->lanes.count);
    code_each_joint (marks, coding->filing, &events->marks, coding->counts.lanes) {
        code_place_of_lane(coding->filing, (size_t)(marks - events->marks.at));
        code_each (mark, codec, marks, SIZE_MAX) {
            code_time(codec, &mark->key);
            CODE_AMONG(coding, names, mark->value);
        }
    }
}

static void code_counter(const struct coding *coding, struct stored_counter *stored) {
    struct codec *codec = coding->codec;
    code_text(codec, &stored->counter.name);
    CODE_AMONG(coding, groups, stored->counter.group);
    CODE_FLAG(codec, stored->counter.bytes);
    code_each (sample, codec, &stored->samples, SIZE_MAX) {
        double value = sample_value(*sample);
        code_time(codec, &sample->key);
        code_real(codec, &value);
        codec->damaged |= !isfinite(value);
        if (codec->reading) sample->value = load64(&value);
    }
}

void code_events(struct filing *filing) {
    const struct trace *trace = filing->trace;
    struct events *events = &trace->storage->events;
    struct coding coding = {filing,
                            &filing->codec,
                            filing->share,
                            {.lanes = (uint32_t)trace->lanes.count,
                             .groups = (uint32_t)trace->groups.count,
                             .names = trace->about.names->dict.count}};
    if (filing->share) coding.counts = filing->share->whole_counts;
    code_messages(&coding, events);
    code_collectives(&coding, events);
    code_waits(&coding, events);
    codec_begin_section(coding.codec);
    if (filing->whole) code_unrecorded(coding.codec, filing->whole);
    code_marks(&coding, events);
    code_each_joint (counter, filing, &events->counters, NO_ID)
        code_counter(&coding, counter);
}
