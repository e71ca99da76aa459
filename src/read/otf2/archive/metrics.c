/* metrics.c - each quantity that a location records becomes a counter of its process. */
#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "read/otf2/archive/reading.h"

/* The first of a process that bears a name stands without its location's. */
static uint32_t new_counter(struct reading *reading, const struct otf2_quantity *quantity) {
    struct builder *builder = reading->builder;
    const char *name = archive_string(&reading->archive, quantity->name),
               *unit = archive_string(&reading->archive, quantity->unit),
               *place = archive_string(&reading->archive, reading->location->name);
    uint32_t key[] = {reading->group, builder_name(builder, name, strlen(name))};
    uint32_t *uses = dict_value(&reading->counter_names, &reading->counter_uses, key, sizeof key);
    if (!builder_check(builder, uses)) return NO_ID;
    bool bytes = !strcasecmp(unit, "bytes") || !strcasecmp(unit, "byte") || !strcmp(unit, "B");
    char title[600];
    snprintf(title, sizeof title, "%.200s", name);
    if (!bytes && *unit && strcmp(unit, "#") && quantity->unit != OTF2_UNDEFINED_STRING)
        text_append(title, sizeof title, " (%.100s)", unit);
    if (++*uses > 1)
        text_append(title, sizeof title, ", %.200s", *place ? place : label_printf("#%u", *uses).text);
    return builder_counter(builder, reading->group, title, bytes);
}

static OTF2_CallbackCode on_metric(EVENT_PARAMETERS, OTF2_MetricRef metric, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values) {
    BEGIN_EVENT;
    for (size_t i = 0; i < count; i++) {
        const struct otf2_quantity *quantity = archive_quantity(&reading->archive, metric, i);
        double value = types[i] == OTF2_TYPE_DOUBLE  ? values[i].floating_point
                       : types[i] == OTF2_TYPE_INT64 ? (double)values[i].signed_int
                                                     : (double)values[i].unsigned_int;
        if (!quantity || !isfinite(value * quantity->factor)) {
            reading->undefined_values++;
            continue;
        }
        uint64_t key[] = {location, metric, i};
        uint32_t *counter = dict_value(&reading->counter_ids, &reading->counters, key, sizeof key);
        if (!builder_check(reading->builder, counter)) break;
        if (!*counter) *counter = new_counter(reading, quantity) + 1;
        builder_sample(reading->builder, *counter - 1, time_ns, value * quantity->factor);
    }
    return OTF2_CALLBACK_SUCCESS;
}

void metrics_register(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
}
