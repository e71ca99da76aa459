#include "analysis/totals/scheduling.h"

#include "model/facts/samples.h"

struct state_totals state_totals_of(const struct trace *trace, uint32_t lane, struct span range) {
    struct state_totals totals = {{0}};
    for (size_t i = state_seek(trace, lane, range.start_ns), count = state_count(trace, lane); i < count; i++) {
        struct thread_state state;
        if (!state_at(trace, lane, i, &state)) continue;
        if (state.span.start_ns >= range.end_ns) break;
        int64_t ns = span_ns(span_clip(state.span, range)),
                cpu_ns = ns ? (int64_t)((int128)state.cpu_ns * ns / span_ns(state.span)) : 0;
        totals.ns[STATE_RUNNING] = sum64(totals.ns[STATE_RUNNING], cpu_ns);
        totals.ns[state.type] = sum64(totals.ns[state.type], ns - cpu_ns);
    }
    return totals;
}

/* The run's last moment belongs to it. */
static size_t samples_end(const struct trace *trace, uint32_t lane, struct span range) {
    return sample_seek(trace, lane, range.end_ns + (range.end_ns == trace->extent_ns));
}

int64_t samples_in(const struct trace *trace, uint32_t lane, struct span range) {
    return max64((int64_t)samples_end(trace, lane, range) - (int64_t)sample_seek(trace, lane, range.start_ns),
                 0);
}

bool samples_by_kind(int64_vec *counts, const struct trace *trace, struct span range) {
    *counts = (int64_vec){0};
    vec_each (lane, &trace->lane_order) {
        if (!sample_count(trace, *lane)) continue;
        if (!vec_extend(counts, trace->kinds.count)) return false;
        for (size_t i = sample_seek(trace, *lane, range.start_ns), end = samples_end(trace, *lane, range);
             i < end; i++) {
            struct sample sample;
            struct stack_frame frame;
            if (sample_at(trace, *lane, i, &sample) && stack_frame_at(trace, sample.stack, &frame) &&
                frame.kind < counts->count)
                counts->at[frame.kind]++;
        }
    }
    return true;
}
