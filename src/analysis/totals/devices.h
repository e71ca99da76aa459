/* devices.h - what a device's time goes to. Its streams overlap, so each figure is a union, and a moment counts
 * as the first of compute, communication and memory that it has. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_DEVICES_H
#define LANEVIEW_ANALYSIS_TOTALS_DEVICES_H

#include "base/threads.h"
#include "model/trace.h"

struct device {
    uint32_t group, slot;
    struct span span; /* from its first activity in the range to its last; NO_TIME if it has none */
    int64_t compute_ns, exposed_ns, memory_ns;
    int64_t communication_ns; /* with what compute hides */
};

typedef VEC(struct device) device_vec;

/* Of the shown streams, as displayed. Linear in their intervals in the range. False when out of memory or
 * cancelled. */
bool devices_compute(device_vec *devices, const struct trace *trace, struct span range,
                     const atomic_bool *cancel);

/* One device's figures; set its group and slot, and its span to NO_TIME. */
bool device_measure(struct device *device, const struct trace *trace, struct span range,
                    const atomic_bool *cancel);

static inline int64_t device_span_ns(const struct device *device) {
    return span_exists(device->span) ? span_ns(device->span) : 0;
}

static inline int64_t device_class_ns(const struct device *device, enum class class) {
    return class == CLASS_WORK            ? device->compute_ns
           : class == CLASS_COMMUNICATION ? device->exposed_ns
           : class == CLASS_OVERHEAD      ? device->memory_ns
                                          : 0;
}

#endif
