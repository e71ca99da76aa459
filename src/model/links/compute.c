/* compute.c - the steps that make links. */
#include "model/links/linker.h"
#include "model/slots.h"

bool links_compute(struct links *links, const struct trace *trace, struct span range,
                   const atomic_bool *cancel) {
    static void (*const STEPS[])(struct linker *) = {
        linker_scan_pools,     linker_list_launches, linker_scan_lanes,   linker_add_messages,
        linker_guess_messages, linker_add_devices,   linker_add_meetings, linker_add_locks,
        linker_add_forks,      linker_infer,         linker_settle};
    *links = (struct links){.trace = trace,
                            .range = range,
                            .last_ns = INT64_MIN,
                            .start_up_ns = INT64_MIN,
                            .has_devices = trace_has_devices(trace)};
    struct linker linker = {.links = links, .trace = trace, .cancel = cancel};
    linker.failed =
        !vec_extend(&links->lanes, trace->lanes.count) || !vec_extend(&links->helpers, trace->kinds.count);
    for (size_t i = 0; i < COUNT_OF(STEPS) && !linker.failed && !cancelled(cancel); i++)
        STEPS[i](&linker);
    vec_free(&linker.facts);
    vec_free(&linker.deeds);
    vec_free(&linker.first_deeds);
    return !linker.failed && !cancelled(cancel);
}
