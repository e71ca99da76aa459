/* events.c - the part of a file's directory that has messages, waits, marks and counters. */
#include <math.h>

#include "base/bounds.h"
#include "model/file/parts.h"

struct bounds {
    size_t lanes, groups, names;
    int64_t last_ns;
};

static void code_end(struct codec *codec, struct message_end *end, struct bounds *bounds) {
    code_time(codec, &end->time_ns, &bounds->last_ns);
    code_time(codec, &end->anchor_ns, &bounds->last_ns);
    CODE_ID(codec, end->group, bounds->groups);
    CODE_ID(codec, end->lane, bounds->lanes);
}

static void code_messages(struct codec *codec, struct events *events, struct bounds *bounds) {
    code_each (message, codec, &events->messages, NO_ID) {
        code_end(codec, &message->send, bounds);
        code_end(codec, &message->receive, bounds);
        CODE_ANY(codec, message->bytes);
        CODE_ANY(codec, message->tag);
        CODE_ID(codec, message->name, bounds->names);
    }
    code_each (unanswered, codec, &events->unanswered, NO_ID) {
        code_end(codec, &unanswered->send, bounds);
        CODE_ID(codec, unanswered->to, bounds->groups);
    }
    code_each (part, codec, &events->participations, NO_ID) {
        code_time(codec, &part->span.start_ns, &bounds->last_ns);
        code_time(codec, &part->span.end_ns, &bounds->last_ns);
        CODE_ID(codec, part->operation, events->participations.count);
        CODE_ID(codec, part->lane, bounds->lanes);
        CODE_ID(codec, part->entry_lane, bounds->lanes);
        CODE(codec, part->flow, FLOW_ALL_TO_ALL, FLOW_UNKNOWN);
        CODE_FLAG(codec, part->root);
        CODE_FLAG(codec, part->blocking);
        CODE_FLAG(codec, part->inferred);
        if (part->operation >= events->collective_count) events->collective_count = part->operation + 1;
    }
}

static void code_waits(struct codec *codec, struct events *events, struct bounds *bounds) {
    code_each (sync, codec, &events->syncs, NO_ID) {
        code_time(codec, &sync->time_ns, &bounds->last_ns);
        CODE_ANY(codec, sync->object);
        CODE_ID(codec, sync->lane, bounds->lanes);
        CODE(codec, sync->type, SYNC_OBJECT, SYNC_WAKE);
    }
    code_each (dependency, codec, &events->dependencies, NO_ID) {
        code_time(codec, &dependency->from_ns, &bounds->last_ns);
        code_time(codec, &dependency->to_ns, &bounds->last_ns);
        CODE(codec, dependency->stall_ns, -4 * MAX_TIME_NS, 4 * MAX_TIME_NS);
        CODE_ID(codec, dependency->from, bounds->lanes);
        CODE_ID(codec, dependency->to, bounds->lanes);
        CODE_ID(codec, dependency->type, DEPENDENCY_TYPES);
    }
    code_each (stretches, codec, &events->unrecorded, bounds->groups) {
        code_each (stretch, codec, stretches, SIZE_MAX) {
            CODE(codec, stretch->value, stretch > stretches->at ? stretch[-1].key : -4 * MAX_TIME_NS,
                 4 * MAX_TIME_NS);
            CODE(codec, stretch->key, (int64_t)stretch->value + 1, 4 * MAX_TIME_NS);
        }
    }
}

static void code_counter(struct codec *codec, struct stored_counter *stored, struct bounds *bounds) {
    code_text(codec, &stored->counter.name);
    CODE_ID(codec, stored->counter.group, bounds->groups);
    CODE_FLAG(codec, stored->counter.bytes);
    code_each (sample, codec, &stored->samples, SIZE_MAX) {
        double value = sample_value(*sample);
        code_time(codec, &sample->key, &bounds->last_ns);
        code_real(codec, &value);
        codec->damaged |= !isfinite(value);
        if (codec->reading) sample->value = load64(&value);
    }
}

void code_events(struct codec *codec, struct trace *trace) {
    struct events *events = &trace->storage->events;
    struct bounds bounds = {trace->lanes.count, trace->groups.count, trace->about.names->dict.count, 0};
    code_messages(codec, events, &bounds);
    code_waits(codec, events, &bounds);
    code_each (marks, codec, &events->marks, bounds.lanes) {
        code_each (mark, codec, marks, SIZE_MAX) {
            code_time(codec, &mark->key, &bounds.last_ns);
            CODE_ID(codec, mark->value, bounds.names);
        }
    }
    code_each (counter, codec, &events->counters, NO_ID)
        code_counter(codec, counter, &bounds);
}
