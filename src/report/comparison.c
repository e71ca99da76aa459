#include "report/comparison.h"

#include "base/text.h"

struct kind_excess {
    int64_t negated_ns; /* so that the largest comes first */
    size_t kind;
};

typedef VEC(struct kind_excess) kind_excess_vec;

enum { SHOWN_ROWS = 10, SHOWN_NAMES = 6 }; /* to people */

static double share_of(int64_t part_ns, int64_t whole_ns) {
    return (double)part_ns / (double)whole_ns;
}

static void report_gate(struct report *report, const struct gate *gate) {
    const struct shift *shift = &gate->shift;
    if (gate->limit < 0 && !gate->kinds) return;
    char text[1600] = "";
    if (gate->kinds)
        text_append(text, sizeof text, "The kinds that match %.200s take %s in place of %s. ", gate->kinds,
                    format_duration(shift->new_ns).text, format_duration(shift->old_ns).text);
    if (gate->limit >= 0 && *gate->obstacle.text)
        text_append(text, sizeof text, "FAILED: the limit of %g%% cannot be checked, since %s.",
                    100 * gate->limit, gate->obstacle.text);
    else if (gate->limit >= 0)
        text_append(
            text, sizeof text, "%s the limit of %g%%%s.",
            gate->exceeded ? "FAILED: the slowdown is past" : "Passed: no slowdown past", 100 * gate->limit,
            !gate->exceeded && shift->bounded && (double)shift->high_ns > gate->limit * (double)shift->old_ns
                ? " is shown, though these runs are too few or too noisy to rule one out"
                : "");
    report_say(report, "%s", text);
    report_open(report, "gate", '{');
    report_value(report, "limit", NULL, v_only_if(gate->limit >= 0, v_percent(gate->limit, 1)));
    report_value(report, "kinds", NULL, v_text(gate->kinds));
    report_value(report, "old_ns", NULL, v_duration(shift->old_ns));
    report_value(report, "new_ns", NULL, v_duration(shift->new_ns));
    report_value(report, "exceeded", NULL, v_flag(gate->exceeded));
    report_value(report, "passed", NULL,
                 v_only_if(gate->limit >= 0, v_flag(!gate->exceeded && !*gate->obstacle.text)));
    report_close(report, '}');
}

void report_verdict(struct report *report, const struct study *study) {
    const struct shift *shift = &study->comparison.shift;
    char text[1500];
    comparison_tell(&study->comparison, text, sizeof text);
    for (size_t i = 1; i + 1 < study->scaling.count; i++)
        if (study->scaling.runs[i].incomplete)
            report_say(report, "%.200s is incomplete (cut or damaged), so it has no speed-up.",
                       study->scaling.runs[i].name);
    report_say(report, "%s", text);
    if (shift->bounded)
        report_say(
            report,
            "Times are the medians of %zu and %zu runs%s. With 95%% confidence the change lies between %s and %s.",
            study->repeats[0], study->repeats[study->scaling.count - 1],
            shift->noise_known ? "" : ", which are too few to put a change down to noise",
            format_change(shift->low_ns).text, format_change(shift->high_ns).text);
    report_value(report, "summary", NULL, v_text(text));
    report_value(report, "verdict", NULL, v_text(VERDICT_NAMES[study->comparison.verdict]));
    report_value(report, "change_ns", NULL, v_change(shift_change_ns(shift)));
    report_value(report, "change", NULL, v_percent(share_of(shift_change_ns(shift), shift->old_ns), 1));
    report_value(report, "change_low_ns", NULL, v_only_if(shift->bounded, v_change(shift->low_ns)));
    report_value(report, "change_high_ns", NULL, v_only_if(shift->bounded, v_change(shift->high_ns)));
    report_gate(report, &study->gate);
}

static struct value mean_of(const struct digest_kind *kind) {
    return v_only_if(kind->count && !kind->sampled, v_duration(kind->total_ns / max64(kind->count, 1)));
}

static const char *status_of(const struct kind_change *kind) {
    if (!kind->new.stands_in && (!kind->old.count || !kind->new.count))
        return kind->new.count ? "added" : "removed";
    return kind->moved ? "only moved" : strcmp(kind->old.name, kind->new.name) ? "renamed" : "";
}

static void kind_row(struct report *report, const struct kind_change *kind) {
    const struct digest_kind *old = &kind->old, *new = &kind->new;
    bool people = report_for_people(report);
    REPORT_ROW(report, v_text(people ? new->label : new->name),
               v_duration(new->stands_in ? old->path_ns : old->total_ns),
               v_duration(new->stands_in ? new->path_ns : new->total_ns), v_change(kind_change_ns(kind)),
               v_duration(old->path_ns), v_duration(new->path_ns),
               v_only_if(!new->stands_in && !old->sampled, v_count(old->count)),
               v_only_if(!new->stands_in && !new->sampled, v_count(new->count)), mean_of(old), mean_of(new),
               v_duration(old->self_ns), v_duration(new->self_ns),
               v_text(new->stands_in ? NULL : CLASS_NAMES[new->class]),
               v_text(*status_of(kind) || people ? status_of(kind) : NULL),
               v_text(old->count ? old->name : NULL));
}

static void report_kind_changes(struct report *report, const struct comparison *comparison) {
    static const struct field FIELDS[] = {{"name", "kind"},
                                          {"old_ns", NULL},
                                          {"new_ns", NULL},
                                          {"path_change_ns", "change"},
                                          {"old_path_ns", "old"},
                                          {"new_path_ns", "new"},
                                          {"old_count", "old count"},
                                          {"new_count", "new count"},
                                          {"old_mean_ns", "old mean"},
                                          {"new_mean_ns", "new mean"},
                                          {"old_self_ns", NULL},
                                          {"new_self_ns", NULL},
                                          {"class", NULL},
                                          {"status", ""},
                                          {"old_name", NULL}};
    size_t shown = 0;
    int64_t rest_ns = shift_change_ns(&comparison->shift);
    while (shown < comparison->kinds.count &&
           (!report_for_people(report) || (shown < SHOWN_ROWS && comparison_is_notable(comparison, shown))))
        rest_ns -= kind_change_ns(&comparison->kinds.at[shown++]);
    REPORT_TABLE(report, "kinds",
                 !shown                        ? NULL
                 : comparison->new->of_profile ? "Timers, by the change of their own time on the busiest thread"
                                               : "Kinds, by the change of their time on the critical path",
                 FIELDS);
    for (size_t i = 0; i < shown; i++)
        kind_row(report, &comparison->kinds.at[i]);
    struct value blank = v_only_if(false, v_none());
    if (report_for_people(report) && rest_ns)
        REPORT_ROW(report, v_text("(all others)"), blank, blank, v_change(rest_ns), blank, blank, blank, blank,
                   blank, blank, blank, blank, blank, blank);
    report_table_end(report);
}

static void report_lone_kinds(struct report *report, const struct comparison *comparison, const char *status) {
    text_vec names = {0};
    char text[1500] = "";
    vec_each (kind, &comparison->kinds) {
        if (strcmp(status_of(kind), status)) continue;
        if (names.count < SHOWN_NAMES)
            text_append(text, sizeof text, "%s%.120s", names.count ? ", " : "", kind->new.label);
        report->failed |= !vec_push(&names, kind->new.name);
    }
    if (names.count > SHOWN_NAMES)
        text_append(text, sizeof text, " and %s more", format_count((int64_t)names.count - SHOWN_NAMES).text);
    if (names.count) report_say(report, "Kinds %s: %s.", status, text);
    report_value(report, status, NULL, v_texts(&names));
    vec_free(&names);
}

static void report_runs(struct report *report, const struct study *study, bool scales) {
    struct field fields[] = {{"name", "run"},
                             {"elapsed_ns", "elapsed"},
                             {"capacity", "threads"},
                             {"load_balance", "load balance"},
                             {"communication_efficiency", "comm. eff."},
                             {"parallel_efficiency", "parallel eff."},
                             {"computation_scalability", scales ? "comp. scaling" : NULL},
                             {"global_efficiency", scales ? "global eff." : NULL},
                             {"speed_up", "speed-up"},
                             {"ideal_speed_up", scales ? "ideal" : NULL},
                             {"scaling_efficiency", NULL},
                             {"repeats", NULL},
                             {"incomplete", NULL}};
    REPORT_TABLE(
        report, "runs",
        !scales ? "Runs"
        : study->scaling.weak
            ? "Weak scaling: the problem is taken to grow with the threads (--scaling strong if it does not)"
            : "Strong scaling: the problem is taken to stay the same (--scaling weak if it grows)",
        fields);
    for (size_t i = 0; i < study->scaling.count; i++) {
        const struct digest *run = &study->scaling.runs[i];
        struct scaling_point point = scaling_point(study->scaling, i);
        REPORT_ROW(report, v_text(run->name), v_duration(run->elapsed_ns), v_count(run->capacity),
                   v_real(run->efficiency.load_balance, 3), v_real(run->efficiency.communication, 3),
                   v_real(run->efficiency.parallel, 3), v_real(point.computation, 3), v_real(point.global, 3),
                   v_real(point.speed_up, 2), v_real(point.ideal_speed_up, 2), v_real(point.efficiency, 3),
                   v_count((int64_t)study->repeats[i]), v_flag(run->incomplete));
    }
    report_table_end(report);
    report_value(report, "scaling", NULL, v_text(study->scaling.weak ? "weak" : "strong"));
}

static void report_worst_scaling(struct report *report, const struct study *study, bool scales) {
    static const struct field FIELDS[] = {{"name", "kind"},
                                          {"class", "class"},
                                          {"first_ns", "first run"},
                                          {"last_ns", "last run"},
                                          {"excess_ns", "past perfect scaling"},
                                          {"share", "of the last run"}};
    const struct comparison *comparison = &study->comparison;
    kind_excess_vec order = {0};
    vec_each (kind, &comparison->kinds)
        if (scales && scaling_excess_ns(study->scaling, kind) > comparison->new->elapsed_ns / NOTABLE_PARTS)
            report->failed |= !vec_push(&order, (struct kind_excess){-scaling_excess_ns(study->scaling, kind),
                                                                     (uint64_t)(kind - comparison->kinds.at)});
    report->failed |= !sort_pairs(order.at, order.count);
    REPORT_TABLE(report, "worst_scaling",
                 order.count ? "Kinds that scale worst, by the mean thread's own time in them" : NULL, FIELDS);
    for (size_t i = 0; i < order.count && (i < SHOWN_ROWS || !report_for_people(report)); i++) {
        const struct kind_change *kind = &comparison->kinds.at[order.at[i].kind];
        REPORT_ROW(report, v_text(report_for_people(report) ? kind->new.label : kind->new.name),
                   v_text(CLASS_NAMES[kind->new.class]),
                   v_duration(kind->old.self_ns / max64(comparison->old->capacity, 1)),
                   v_duration(kind->new.self_ns / max64(comparison->new->capacity, 1)),
                   v_duration(-order.at[i].negated_ns),
                   v_percent(share_of(-order.at[i].negated_ns, comparison->new->elapsed_ns), 1));
    }
    report_table_end(report);
    vec_free(&order);
}

static void report_cause_changes(struct report *report, const struct comparison *comparison) {
    static const struct field FIELDS[] = {{"status", "cause"},
                                          {"type", "type"},
                                          {"kind", "kind"},
                                          {"old_gain_ns", "to gain before"},
                                          {"new_gain_ns", "now"}};
    REPORT_TABLE(report, "causes", comparison->causes.count ? "Causes" : NULL, FIELDS);
    vec_each (change, &comparison->causes) {
        const struct digest_cause *cause = change->new ? change->new : change->old;
        REPORT_ROW(report,
                   v_text(!change->new   ? "gone"
                          : !change->old ? "new"
                                         : "stays"),
                   v_text(CAUSE_NAMES[cause->type]),
                   v_text(!report_for_people(report) ? cause->kind
                          : cause->label             ? cause->label
                                                     : ""),
                   v_only_if(change->old, v_duration((change->old ? change->old : cause)->gain_ns)),
                   v_only_if(change->new, v_duration(cause->gain_ns)));
    }
    report_table_end(report);
}

static void report_lane_changes(struct report *report, const struct comparison *comparison) {
    enum { SHOWN_LANES = 5, PARTS = 50 };
    static const struct field FIELDS[] = {{"old_name", "old lane"},
                                          {"new_name", "new lane"},
                                          {"old_busy_ns", "busy before"},
                                          {"new_busy_ns", "now"}};
    size_t shown = report_for_people(report) ? 0 : comparison->lanes.count;
    for (const struct lane_change *lane = comparison->lanes.at;
         shown < min_size(comparison->lanes.count, SHOWN_LANES) && report_for_people(report) &&
         comparison->old->capacity == comparison->new->capacity && lane->old &&
         lane->new &&llabs(lane->new->busy_ns - lane->old->busy_ns) > comparison->old->elapsed_ns / PARTS;
         lane++)
        shown++;
    REPORT_TABLE(report, "lanes", shown ? "Lanes that changed most, paired by rank and position" : NULL,
                 FIELDS);
    for (size_t i = 0; i < shown; i++) {
        const struct lane_change *lane = &comparison->lanes.at[i];
        REPORT_ROW(report, v_text(lane->old ? lane->old->title : NULL),
                   v_text(lane->new ? lane->new->title : NULL),
                   lane->old ? v_duration(lane->old->busy_ns) : v_none(),
                   lane->new ? v_duration(lane->new->busy_ns) : v_none());
    }
    report_table_end(report);
}

static void report_devices_and_messages(struct report *report, struct scaling runs) {
    static const struct field DEVICES[] = {{"run", "run"},
                                           {"name", "device"},
                                           {"compute_ns", "compute"},
                                           {"exposed_communication_ns", "exposed communication"},
                                           {"memory_ns", "memory alone"},
                                           {"idle_ns", "idle"}},
                              MESSAGES[] = {{"run", "run"},
                                            {"count", "count"},
                                            {"bytes", "bytes"},
                                            {"median_delay_ns", "median delay"}};
    const struct digest *end = runs.runs + runs.count;
    bool devices = false, messages = false;
    for (const struct digest *run = runs.runs; run < end; run++) {
        devices |= run->devices.count > 0;
        messages |= run->messages > 0;
    }
    REPORT_TABLE(report, "devices", devices ? "Devices" : NULL, DEVICES);
    for (const struct digest *run = runs.runs; run < end; run++)
        vec_each (device, &run->devices)
            REPORT_ROW(report, v_text(run->name), v_text(device->name), v_duration(device->compute_ns),
                       v_duration(device->exposed_ns), v_duration(device->memory_ns),
                       v_duration(device->idle_ns));
    report_table_end(report);
    REPORT_TABLE(report, "messages", messages ? "Messages" : NULL, MESSAGES);
    for (const struct digest *run = runs.runs; messages && run < end; run++)
        REPORT_ROW(report, v_text(run->name), v_count(run->messages), v_bytes(run->message_bytes),
                   v_only_if(run->messages, v_duration(run->median_delay_ns)));
    report_table_end(report);
}

void report_differences(struct report *report, const struct study *study) {
    bool scales = scaling_varies(study->scaling), is_study = scales && study->scaling.count > 2;
    if (!is_study) report_kind_changes(report, &study->comparison);
    report_runs(report, study, scales);
    report_worst_scaling(report, study, scales);
    if (is_study) report_kind_changes(report, &study->comparison);
    report_cause_changes(report, &study->comparison);
    report_lone_kinds(report, &study->comparison, "added");
    report_lone_kinds(report, &study->comparison, "removed");
    report_lane_changes(report, &study->comparison);
    report_devices_and_messages(report, study->scaling);
}
