#include "model/messages.h"

#include "model/storage.h"

static struct message_end shifted(const struct trace *trace, struct message_end end) {
    end.time_ns += group_shift_ns(trace, end.group);
    end.anchor_ns += group_shift_ns(trace, end.group);
    return end;
}

size_t message_count(const struct trace *trace) {
    return trace->storage->events.messages.count;
}

struct message message_at(const struct trace *trace, size_t index) {
    struct message message = trace->storage->events.messages.at[index];
    message.send = shifted(trace, message.send);
    message.receive = shifted(trace, message.receive);
    return message;
}

bool message_in_range(const struct trace *trace, size_t index, struct span range) {
    const struct message *message = &trace->storage->events.messages.at[index];
    int64_t sent_ns = shifted(trace, message->send).time_ns,
            received_ns = shifted(trace, message->receive).time_ns;
    return min64(sent_ns, received_ns) <= range.end_ns && max64(sent_ns, received_ns) >= range.start_ns &&
           !trace->lanes.at[message->send.lane].hidden && !trace->lanes.at[message->receive.lane].hidden;
}

size_t unanswered_count(const struct trace *trace) {
    return trace->storage->events.unanswered.count;
}

struct unanswered unanswered_at(const struct trace *trace, size_t index) {
    struct unanswered unanswered = trace->storage->events.unanswered.at[index];
    unanswered.send = shifted(trace, unanswered.send);
    return unanswered;
}
