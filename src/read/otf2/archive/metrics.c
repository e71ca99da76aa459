/* metrics.c - each quantity that a location records becomes a counter of its process. */
#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "read/otf2/archive/reading.h"

/* The first of a process that bears a name stands without its location's. */
static uint32_t new_counter(struct reading *reading, const struct otf2_quantity *quantity) {
    struct builder *builder = &reading->loading->load->builder;
    const char *name = archive_string(reading->archive, quantity->name),
               *unit = archive_string(reading->archive, quantity->unit),
               *place = archive_string(reading->archive, reading->location->name);
    uint32_t key[] = {reading->group, builder_name(builder, name, strlen(name))};
    uint32_t *uses =
        dict_value(&reading->loading->counter_names, &reading->loading->counter_uses, key, sizeof key);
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
        const struct otf2_quantity *quantity = archive_quantity(reading->archive, metric, i);
        double value = types[i] == OTF2_TYPE_DOUBLE  ? values[i].floating_point
                       : types[i] == OTF2_TYPE_INT64 ? (double)values[i].signed_int
                                                     : (double)values[i].unsigned_int;
        if (!quantity || !isfinite(value * quantity->factor)) {
            reading->counts.undefined_values++;
            continue;
        }
        uint64_t key[] = {metric, i};
        struct series *series = dict_value(&reading->series_ids, &reading->series, key, sizeof key);
        if (!reading_check(
                reading,
                series && vec_push(&series->samples, (struct measurement){time_ns, value * quantity->factor})))
            break;
        series->quantity = quantity;
    }
    return OTF2_CALLBACK_SUCCESS;
}

void metrics_register(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
}

void metrics_join(struct reading *reading) {
    vec_each (series, &reading->series) {
        uint32_t counter = series->quantity ? new_counter(reading, series->quantity) : NO_ID;
        vec_each (sample, &series->samples)
            builder_counter_value(&reading->loading->load->builder, counter, sample->time_ns, sample->value);
        vec_free(&series->samples);
    }
    vec_free(&reading->series);
    dict_free(&reading->series_ids);
}
