/* devices.c - where the devices' time goes: in all, in each step, and by what launched it. */
#include "analysis/totals/launches.h"
#include "report/reports.h"

#define TIME_FIELDS(span)                                                                                      \
    {"span_ns", span}, {"compute_ns", "compute"}, {"communication_ns", "communication"},                       \
        {"exposed_communication_ns", "of it exposed"}, {"memory_ns", "memory alone"}, {                        \
        "idle_ns", "idle"                                                                                      \
    }
#define TIME_VALUES(device, length_ns)                                                                         \
    v_duration(length_ns), v_duration((device)->compute_ns), v_duration((device)->communication_ns),           \
        v_duration((device)->exposed_ns), v_duration((device)->memory_ns),                                     \
        v_duration((length_ns) - (device)->compute_ns - (device)->exposed_ns - (device)->memory_ns)

enum { SHOWN_ROWS = 12, SHOWN_STEPS = 40 }; /* to people */

static struct value rank_of(const struct group *group) {
    return v_if(group->rank >= 0, v_number(group->rank));
}

static void report_wholes(struct report *report, const struct trace *trace, const struct totals *totals,
                          const struct launches *launches) {
    static const struct field FIELDS[] = {{"name", "device"},
                                          {"rank", NULL},
                                          TIME_FIELDS("first to last"),
                                          {"launches", "launches"},
                                          {"median_launch_delay_ns", "queued, median"},
                                          {"p95_launch_delay_ns", "95%"},
                                          {"max_launch_delay_ns", NULL}};
    REPORT_TABLE(report, "devices", totals->devices.count ? "Devices" : NULL, FIELDS);
    vec_each (device, &totals->devices) {
        const struct group *group = &trace->groups.at[device->group];
        struct delays delays =
            device->group < launches->delays.count ? launches->delays.at[device->group] : (struct delays){0};
        REPORT_ROW(report, v_text(group->name), rank_of(group), TIME_VALUES(device, device_span_ns(device)),
                   v_if(delays.count, v_count(delays.count)), v_if(delays.count, v_duration(delays.median_ns)),
                   v_if(delays.count, v_duration(delays.p95_ns)),
                   v_if(delays.count, v_duration(delays.max_ns)));
    }
    report_table_end(report);
}

static int compare_starts(const void *a, const void *b) {
    const struct device_step *first = a, *second = b;
    int order = compare64(first->device.slot, second->device.slot);
    return order ? order : compare64(first->span.start_ns, second->span.start_ns);
}

static void report_steps(struct report *report, const struct trace *trace, const struct totals *totals) {
    static const struct field FIELDS[] = {
        {"name", "device"}, {"rank", NULL}, {"step", "step"}, {"start_ns", NULL}, TIME_FIELDS("length")};
    struct occurrences marks = {.trace = trace};
    device_step_vec steps = {0};
    if (totals->devices.count)
        report->failed |=
            !occurrences_add_steps(&marks, totals->range) || !device_steps_compute(&steps, &marks, totals);
    vec_sort(&steps, compare_starts);
    size_t count = report_for_people(report) ? min_size(steps.count, SHOWN_STEPS) : steps.count;
    REPORT_TABLE(report, "device_steps", count ? "Devices by the step that their work was launched in" : NULL,
                 FIELDS);
    for (const struct device_step *step = steps.at; count && step < steps.at + count; step++) {
        const struct group *group = &trace->groups.at[step->device.group];
        REPORT_ROW(report, v_text(group->name), rank_of(group), v_kind(report, trace, step->kind),
                   v_moment(step->span.start_ns), TIME_VALUES(&step->device, span_ns(step->span)));
    }
    report_table_end(report);
    if (count < steps.count)
        report_say(report, "--table device_steps --csv lists all %s.", format_count((int64_t)steps.count).text);
    occurrences_free(&marks);
    vec_free(&steps);
}

static int compare_self_times(const void *a, const void *b, void *context) {
    const struct kind *kinds = context;
    const struct launcher *first = a, *second = b;
    return first->self_ns != second->self_ns ? compare64(second->self_ns, first->self_ns)
                                             : strcmp(kinds[first->kind].name, kinds[second->kind].name);
}

static void report_launchers(struct report *report, const struct trace *trace, const struct launches *launches,
                             enum part part, const char *key, const char *title) {
    static const struct field FIELDS[] = {{"name", "launched in"},
                                          {"launches", "launches"},
                                          {"device_ns", "device time"},
                                          {"self_device_ns", "self"},
                                          {"mean_launch_delay_ns", "queued, mean"}};
    size_t rows = 0;
    vec_each (launcher, &launches->launchers)
        rows += kind_meaning(trace, launcher->kind).part == part;
    REPORT_TABLE(report, key, rows ? title : NULL, FIELDS);
    if (report_for_people(report)) rows = min_size(rows, SHOWN_ROWS);
    for (const struct launcher *launcher = launches->launchers.at; rows; launcher++) {
        if (kind_meaning(trace, launcher->kind).part != part) continue;
        REPORT_ROW(report, v_kind(report, trace, launcher->kind), v_count(launcher->launches),
                   v_duration(launcher->device_ns), v_duration(launcher->self_ns),
                   v_duration(launcher->delay_ns / launcher->launches));
        rows--;
    }
    report_table_end(report);
}

void report_devices(struct report *report, const struct trace *trace, const struct totals *totals) {
    struct launches launches;
    report->failed |= !launches_compute(&launches, trace, totals->range);
    report_wholes(report, trace, totals, &launches);
    report_steps(report, trace, totals);
    report_launchers(report, trace, &launches, PART_ANNOTATION, "annotations",
                     "Annotations with most device time");
    vec_sort_with(&launches.launchers, compare_self_times, trace->kinds.at);
    report_launchers(report, trace, &launches, PART_OPERATOR, "operators",
                     "Operators with most device time of their own");
    launches_free(&launches);
}
