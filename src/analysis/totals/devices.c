#include "analysis/totals/devices.h"

#include "base/sort.h"
#include "model/intervals/walk.h"

struct stream {
    struct walk walk;
    struct interval piece;
};

/* Pieces are taken by start, so each union only needs to know how far it reaches. */
struct unions {
    int64_t until_ns[4], sums_ns[4];
};
enum { COMPUTE, COMMUNICATION, EITHER, ANY };

static void cover(struct unions *unions, int which, struct span span) {
    unions->sums_ns[which] += max64(span.end_ns - max64(span.start_ns, unions->until_ns[which]), 0);
    unions->until_ns[which] = max64(unions->until_ns[which], span.end_ns);
}

static void add_piece(struct device *device, struct unions *unions, enum class class, struct span span) {
    if (class == CLASS_WAIT) return;
    device->span = span_union(device->span, span);
    cover(unions, ANY, span);
    if (class == CLASS_OVERHEAD) return;
    cover(unions, EITHER, span);
    cover(unions, class == CLASS_WORK ? COMPUTE : COMMUNICATION, span);
}

bool device_measure(struct device *device, const struct trace *trace, struct span range,
                    const atomic_bool *cancel) {
    const struct slot *slot = &trace->slots.at[device->slot];
    struct stream *streams = allocate(slot->count, sizeof *streams);
    struct unions unions = {{0}, {0}};
    timed_index_vec heap = {0};
    if (!streams) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < slot->count; i++) {
        uint32_t lane = trace->slot_lanes.at[slot->first + i];
        ok = trace->lanes.at[lane].hidden ||
             (walk_start(&streams[i].walk, trace, lane, range) &&
              (!walk_next(&streams[i].walk, &streams[i].piece) ||
               heap_push(&heap, (struct timed_index){streams[i].piece.span.start_ns, i})));
    }
    while (ok && heap.count && !cancelled(cancel)) {
        struct stream *stream = &streams[heap.at->index];
        add_piece(device, &unions, kind_meaning(trace, stream->piece.kind).class, stream->piece.span);
        if (!walk_next(&stream->walk, &stream->piece)) {
            heap_pop(&heap);
            continue;
        }
        heap.at->time_ns = stream->piece.span.start_ns;
        heap_sink(&heap);
    }
    device->compute_ns = unions.sums_ns[COMPUTE];
    device->communication_ns = unions.sums_ns[COMMUNICATION];
    device->exposed_ns = unions.sums_ns[EITHER] - unions.sums_ns[COMPUTE];
    device->memory_ns = unions.sums_ns[ANY] - unions.sums_ns[EITHER];
    for (size_t i = 0; i < slot->count; i++)
        walk_end(&streams[i].walk);
    free(streams);
    vec_free(&heap);
    return ok && !cancelled(cancel);
}

bool devices_compute(device_vec *devices, const struct trace *trace, struct span range,
                     const atomic_bool *cancel) {
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (!lane->stream || !lane_works(lane) || (devices->count && vec_last(devices).group == lane->group))
            continue;
        if (!vec_push(devices, (struct device){.group = lane->group, .slot = lane->slot, .span = NO_TIME}) ||
            !device_measure(&vec_last(devices), trace, range, cancel))
            return false;
    }
    return true;
}
