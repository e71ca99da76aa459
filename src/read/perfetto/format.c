/* format.c - Perfetto's protocol buffers: gives each packet to what reads it. */
#include "base/text.h"
#include "read/perfetto/events.h"
#include "read/perfetto/ftrace.h"
#include "read/perfetto/sequences.h"
#include "read/perfetto/tracks.h"

static void take_process_tree(struct perfetto *perfetto, struct slice tree) {
    each_field(field, tree) {
        struct wire_field name = {0}, first;
        struct slice rest = field.bytes;
        int32_t id = (int32_t)wire_find(rest, 1).value;
        while (!name.number && wire_next(&rest, &first))
            if (first.number == (field.number == 1 ? 3 : 2)) name = first;
        uint32_t process = field.number == 1 ? perfetto_process(perfetto, id) : NO_ID,
                 thread =
                     field.number > 2
                         ? NO_ID
                         : perfetto_thread(
                               perfetto, field.number == 1 ? id : (int32_t)wire_find(field.bytes, 3).value, id);
        if (!name.bytes.size) continue;
        if (process != NO_ID && !perfetto->processes.at[process].name)
            perfetto->processes.at[process].name = perfetto_text(perfetto, slice_program(name.bytes));
        if (field.number == 2 && thread != NO_ID)
            perfetto->tracks.at[thread].name = perfetto_text(perfetto, name.bytes);
    }
}

static void count_other(struct perfetto *perfetto, uint64_t number) {
    static const char *const NAMES[] = {[4] = "inode_file_map",
                                        [5] = "chrome_events",
                                        [7] = "sys_stats",
                                        [9] = "process_stats",
                                        [33] = "trace_config",
                                        [34] = "ftrace_stats",
                                        [35] = "trace_stats",
                                        [36] = "synchronization_marker",
                                        [37] = "profile_packet",
                                        [38] = "battery",
                                        [39] = "android_log",
                                        [40] = "power_rails",
                                        [45] = "system_info",
                                        [46] = "trigger",
                                        [47] = "packages_list",
                                        [51] = "chrome_metadata",
                                        [52] = "gpu_counter_event",
                                        [53] = "gpu_render_stage_event",
                                        [54] = "streaming_profile_packet",
                                        [57] = "graphics_frame_event",
                                        [61] = "module_symbols",
                                        [66] = "perf_sample",
                                        [67] = "cpu_info",
                                        [69] = "service_event",
                                        [71] = "gpu_mem_total_event",
                                        [72] = "extension_descriptor",
                                        [73] = "memory_tracker_snapshot",
                                        [84] = "statsd_atom",
                                        [89] = "trace_uuid",
                                        [90] = "track_event_range_of_interest",
                                        [95] = "etw_events",
                                        [99] = "v8_js_code",
                                        [109] = "chrome_trigger",
                                        [117] = "generic_kernel_task_state_event"};
    perfetto_count_other(perfetto, number < COUNT_OF(NAMES) && NAMES[number] ? NAMES[number]
                                   : number < 200 ? label_printf("field %u", (unsigned)number).text
                                                  : "extensions");
}

/* Other fields of a packet may come before or after those that they need. */
static void take_state(struct perfetto *perfetto, struct sequence *sequence, struct slice packet) {
    each_field(field, packet) {
        if (field.number == 6) sequence_take_clocks(perfetto, sequence, field.bytes);
        if (field.number == 12) sequence_intern(perfetto, sequence, field.bytes);
        if (field.number == 60) perfetto_describe_track(perfetto, field.bytes);
    }
    each_field(field, packet) switch (field.number) {
    case 1: ftrace_take_bundle(perfetto, field.bytes); break;
    case 2: take_process_tree(perfetto, field.bytes); break;
    case 43: perfetto_describe_process(perfetto, field.bytes); break;
    case 44:
        sequence->thread = perfetto_describe_thread(perfetto, field.bytes) + 1;
        sequence->legacy_ns = (int64_t)(wire_find(field.bytes, 6).value * 1000);
        break;
    case 59: sequence_take_defaults(perfetto, sequence, field.bytes); break;
    case 6:
    case 11:
    case 12:
    case 50:
    case 60:
    case 133: break;
    default:
        if (field.type == WIRE_BYTES) count_other(perfetto, field.number);
    }
}

static void take_packet(void *context, const struct packet *packet) {
    struct perfetto *perfetto = context;
    if (packet->fault) {
        perfetto->builder->trace->about.incomplete = true;
        input_error_add(&perfetto->errors, packet->offset, packet->fault);
        return;
    }
    struct sequence *sequence = sequence_of(perfetto, packet);
    if (!sequence) return;
    if (sequence->broken && packet->flags & NEEDS_STATE) {
        perfetto->stateless++;
        return;
    }
    if (packet->has_more) take_state(perfetto, sequence, packet->text);
    uint32_t clock = packet->clock ? packet->clock : sequence->clock;
    int64_t time_ns = 0;
    bool timed = packet->stamped && (packet->event.at || clock >= OWN_CLOCKS) &&
                 perfetto_time(perfetto, sequence, clock, packet->stamp, &time_ns);
    if (packet->event.at && !perfetto->builder->stopped)
        perfetto_take_event(perfetto, sequence, packet, timed, time_ns);
}

static void tell_losses(const struct perfetto *perfetto) {
    struct builder *builder = perfetto->builder;
    const char *file = perfetto->errors.file;
    char others[900] = "";
    for (uint32_t id = 0; id < perfetto->others.count; id++)
        text_append(others, sizeof others, "%s%s %s", id ? ", " : "",
                    format_count(perfetto->others.at[id]).text, dict_key(&perfetto->other_names, id));
    if (*others) builder_note(builder, "%s: these are not shown: %s", file, others);
    if (perfetto->timeless)
        builder_warn(
            builder,
            "%s: events without a time, on an unknown clock, or years from the others were left out: %s", file,
            format_count(perfetto->timeless).text);
    if (perfetto->stateless)
        builder_warn(builder, "%s: the recorder dropped packets, and those that needed them were left out: %s",
                     file, format_count(perfetto->stateless).text);
    if (perfetto->lost_bundles)
        builder_warn(builder, "%s: the kernel's buffer overflowed, and its events were lost, so many times: %s",
                     file, format_count(perfetto->lost_bundles).text);
}

static void free_state(struct perfetto *perfetto) {
    struct dict *dicts[] = {&perfetto->sequence_ids, &perfetto->interned_ids, &perfetto->process_ids,
                            &perfetto->track_ids, &perfetto->other_names};
    for (size_t i = 0; i < COUNT_OF(dicts); i++)
        dict_free(dicts[i]);
    vec_each (sequence, &perfetto->sequences) {
        vec_free(&sequence->counters[0]);
        vec_free(&sequence->counters[1]);
        vec_free(&sequence->clocks);
    }
    void *arrays[] = {perfetto->sequences.at,     perfetto->interned.at,    perfetto->processes.at,
                      perfetto->process_of_id.at, perfetto->track_of_id.at, perfetto->tracks.at,
                      perfetto->flows.at,         perfetto->members.at,     perfetto->others.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

/* Several files share only their clock. */
static bool read_files(struct load *load) {
    struct builder *builder = &load->builder;
    struct perfetto perfetto = {builder};
    for (size_t i = 0; i < load->inputs.count && !builder->stopped; i++) {
        struct source *source = load_open(load, &load->inputs.at[i]);
        if (!source && load->inputs.count == 1) return false;
        if (!source) {
            load_demote_error(load);
            continue;
        }
        size_t first_group = builder->trace->groups.count;
        perfetto = (struct perfetto){builder,
                                     input_errors_in(builder, source->name, "byte"),
                                     perfetto.origin_ns,
                                     perfetto.has_origin,
                                     NO_TIME,
                                     .instants = perfetto.instants};
        packets_read(load, source, take_packet, &perfetto);
        ftrace_finish(&perfetto);
        tracks_finish(&perfetto);
        for (size_t id = first_group; id < builder->trace->groups.count; id++)
            builder->trace->groups.at[id].cores = perfetto.cores;
        input_errors_end(&perfetto.errors);
        tell_losses(&perfetto);
        free_state(&perfetto);
        load_close(load, source);
    }
    builder->trace->threads_come_and_go = true;
    builder->trace->unrecorded_hint =
        "Code without slices may have run there: turn on more categories, and ftrace's sched_switch and sched_waking";
    builder_fact(builder, "instants", "%lld", (long long)perfetto.instants);
    return builder->trace->lanes.count ||
           FAIL(&load->error,
                "%s is a Perfetto trace with no track events, marks or scheduling that can be shown",
                builder->trace->about.title);
}

static bool claims_name(const char *name) {
    return strstr(name, ".pftrace") || strstr(name, ".perfetto-trace");
}

const struct format PERFETTO = {.name = "perfetto",
                                .sniff = packets_sniff,
                                .read = read_files,
                                .claims_name = claims_name,
                                .several = true,
                                .yields = true};
