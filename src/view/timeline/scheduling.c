#include "view/timeline/scheduling.h"

#include "analysis/totals/scheduling.h"
#include "model/facts/samples.h"

enum { LOWEST_STRIP_PX = 6, MOST_SUMMED = 16, PROBES = 8 };

static int mark_height(const struct draw_list *list, const struct strip *strip) {
    return max_int(PX(2), min_int(strip->box.height / 7, PX(6)));
}

/* The state that has most of the span; a crowded one is judged at evenly spaced moments. */
static enum state_type main_state(const struct trace *trace, uint32_t lane, struct span span) {
    struct state_totals totals = {{0}};
    struct thread_state state;
    if (state_seek(trace, lane, span.end_ns) - state_seek(trace, lane, span.start_ns) <= MOST_SUMMED)
        totals = state_totals_of(trace, lane, span);
    else
        for (int probe = 0; probe < PROBES; probe++) {
            int64_t time_ns = span.start_ns + span_ns(span) / PROBES * probe + span_ns(span) / PROBES / 2;
            size_t index = state_seek(trace, lane, time_ns);
            if (index < state_count(trace, lane) && state_at(trace, lane, index, &state) &&
                state.span.start_ns <= time_ns)
                totals.ns[state.type]++;
        }
    enum state_type most = STATE_UNKNOWN;
    for (enum state_type type = 0; type < STATE_UNKNOWN; type++)
        if (totals.ns[type] > totals.ns[most]) most = type;
    return most;
}

static void draw_states(const struct timeline *timeline, const struct canvas *canvas,
                        const struct strip *strip) {
    struct draw_list *list = canvas->list;
    const struct trace *trace = timeline_trace(timeline);
    const uint32_t colours[] = {[STATE_RUNNING] = colour_of_hue(0.36, 0.6, 0.45),
                                [STATE_RUNNABLE] = colour_of_hue(0.02, 0.9, 0.58),
                                [STATE_BLOCKED] = canvas->theme->faint};
    struct box box = strip->box;
    int height = mark_height(list, strip), left = box.x;
    enum state_type shown = STATE_UNKNOWN;
    for (int x = box.x; x <= box_right(box); x++) {
        enum state_type type = x < box_right(box)
                                   ? main_state(trace, strip->lane, axis_column(&timeline->layout.axis, x))
                                   : STATE_UNKNOWN;
        if (type == shown) continue;
        if (shown != STATE_UNKNOWN) {
            draw_rect(list, (struct box){left, box.y, x - left, height + 1}, canvas->theme->chart);
            draw_rect(list, (struct box){left, box.y, x - left, height}, colours[shown]);
        }
        shown = type;
        left = x;
    }
}

/* Where samples are closer than a few pixels, only some have a notch. */
static void draw_notches(const struct timeline *timeline, const struct canvas *canvas,
                         const struct strip *strip) {
    struct draw_list *list = canvas->list;
    const struct trace *trace = timeline_trace(timeline);
    struct span window = timeline->viewport.span;
    int height = mark_height(list, strip);
    for (size_t i = sample_seek(trace, strip->lane, window.start_ns); i < sample_count(trace, strip->lane);) {
        struct sample sample;
        if (!sample_at(trace, strip->lane, i++, &sample)) continue;
        if (sample.time_ns >= window.end_ns) break;
        int x = (int)axis_x(&timeline->layout.axis, sample.time_ns);
        draw_rect(list, (struct box){x, box_bottom(strip->box) - height, PX(1), height}, canvas->theme->chart);
        i = max_size(i, sample_seek(trace, strip->lane, axis_time(&timeline->layout.axis, x + PX(4))));
    }
}

void scheduling_draw(const struct timeline *timeline, const struct canvas *canvas) {
    if (timeline->heat) return;
    vec_each (strip, &timeline->layout.strips) {
        if (strip->lane == NO_ID || strip->box.height < LOWEST_STRIP_PX) continue;
        if (!strip->row && state_count(timeline_trace(timeline), strip->lane))
            draw_states(timeline, canvas, strip);
        draw_notches(timeline, canvas, strip);
    }
}
