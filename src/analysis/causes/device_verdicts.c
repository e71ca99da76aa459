/* device_verdicts.c - puts into words what holds up a run with devices. */
#include "analysis/causes/suspects.h"
#include "base/text.h"

#define TELL(...) text_append(cause->text, sizeof cause->text, __VA_ARGS__)

static void tell_annotation(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    if (suspect->annotation == NO_ID) return;
    TELL(", %s in %.120s",
         suspect->annotation_share > 0.9 ? "nearly all"
                                         : label_printf("about %.0f%%", 100 * suspect->annotation_share).text,
         kind_label(trace, suspect->annotation));
}

static void tell_slowest(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    TELL(
        "%s on %.120s, against %s on the other%s", format_duration(suspect->most_ns).text,
        trace->groups.at[trace->lanes.at[suspect->slowest].group].name,
        format_duration(suspect->mean_ns - (suspect->most_ns - suspect->mean_ns) / (suspect->running - 1)).text,
        suspect->running > 2 ? "s on average" : "");
}

static void tell_host(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    TELL("The device waits for the host to get through %.200s, which holds up the run for %s, most on %.120s",
         cause->label, format_duration(suspect->path_ns).text, trace->lanes.at[cause->lanes.at[0]].title);
    if (suspect->slowest != NO_ID) {
        TELL(". It takes ");
        tell_slowest(cause, suspect, trace);
    }
    TELL(". The trace cannot tell whether the host computes there, or waits in a way that is not recorded");
    cause->fix = label_printf("the device no longer waits for it");
}

static void tell_communication(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    TELL(
        "Communication is exposed: the run waits %s for %.200s, most on %.120s, after all ranks in the trace have entered it",
        format_duration(suspect->path_ns).text, cause->label, trace->lanes.at[cause->lanes.at[0]].title);
    if (trace->absent_ranks)
        TELL(". That may be the transfer, or a wait for one of the %s ranks that are not in the trace",
             format_count(trace->absent_ranks).text);
    cause->fix = label_printf("it is hidden behind computation");
}

bool cause_tell_of_devices(struct cause *cause, const struct suspect *suspect, const struct links *links) {
    const struct trace *trace = links->trace;
    const struct lane *lane = &trace->lanes.at[cause->lanes.at[0]];
    struct label path = format_duration(suspect->path_ns);
    if (suspect->fix == FIX_DISPATCH) {
        TELL(
            "The run is launch-bound: the device is done with each kernel before the host has launched the next. %s launches take %s, %s each",
            format_count(suspect->calls).text, path.text,
            format_duration(suspect->path_ns / max64(suspect->calls, 1)).text);
        tell_annotation(cause, suspect, trace);
        TELL(". The profiler adds to that cost");
        cause->fix = label_printf("launches take no time, as in a graph or a fused kernel");
    } else if (suspect->fix == FIX_UNSYNC) {
        TELL("%.200s makes the host wait for the device %s", cause->label,
             suspect->calls == 1 ? "once" : label_printf("%s times", format_count(suspect->calls).text).text);
        tell_annotation(cause, suspect, trace);
        TELL(
            ", and the device then has nothing queued for %s. The trace cannot tell whether the host needs the result at once",
            path.text);
        cause->fix = label_printf("the host goes on without waiting");
    } else if (suspect->type == CAUSE_HOST) {
        tell_host(cause, suspect, trace);
    } else if (!lane->stream || suspect->type == CAUSE_GAP || suspect->type == CAUSE_GRANULARITY ||
               suspect->type == CAUSE_RUNTIME) {
        return false;
    } else if (suspect->type == CAUSE_IMBALANCE) {
        TELL(suspect->fix == FIX_EVEN ? "No one kernel is to blame, but %.200s and the others take "
                                      : "%.200s takes ",
             cause->label);
        tell_slowest(cause, suspect, trace);
        cause->fix = label_printf("spread evenly over %s devices", format_count(suspect->running).text);
    } else if (suspect->fix == FIX_CALLS) {
        tell_communication(cause, suspect, trace);
    } else {
        TELL(
            "The run waits %s for %.200s, most on %.120s. A copy can run beside kernels if it has a stream of its own and the host's memory is pinned",
            path.text, cause->label, lane->title);
        cause->fix = label_printf("those copies take no time");
    }
    return true;
}

/* The rank that is last in collectives for most of the time that is waited in them; or NO_ID. */
static uint32_t slow_group(const struct links *links, int64_t *waited_ns) {
    int64_t *sums_ns = allocate(links->trace->groups.count, sizeof *sums_ns), total_ns = 0;
    uint32_t slowest = NO_ID;
    for (uint32_t id = 0; sums_ns && id < links->waits.count; id++) {
        const struct wait *wait = &links->waits.at[id];
        const struct link *link = wait->kind == NO_ID ? NULL : links_releaser(links, id);
        if (!link || link->type != LINK_COLLECTIVE) continue;
        uint32_t group = links->trace->lanes.at[link->lane].group;
        sums_ns[group] = sum64(sums_ns[group], wait->release_ns - wait->span.start_ns);
        total_ns = sum64(total_ns, wait->release_ns - wait->span.start_ns);
        if (slowest == NO_ID || sums_ns[group] > sums_ns[slowest]) slowest = group;
    }
    *waited_ns = slowest == NO_ID ? 0 : sums_ns[slowest];
    free(sums_ns);
    return *waited_ns > total_ns / 4 * 3 ? slowest : NO_ID;
}

void diagnosis_tell_devices(const struct diagnosis *diagnosis, char *text, size_t size) {
    const struct links *links = diagnosis->links;
    int64_t waited_ns, others = max64(diagnosis->devices - 1, 1);
    uint32_t slow = slow_group(links, &waited_ns);
    snprintf(text, size, "%s on %s device%s, which compute%s for %s of that time.",
             format_duration(span_ns(links->range)).text, format_count(diagnosis->devices).text,
             plural(diagnosis->devices), diagnosis->devices == 1 ? "s" : "",
             format_percent(diagnosis->computing).text);
    if (slow != NO_ID && waited_ns / others > span_ns(links->range) / 10)
        text_append(text, size, " The slow one is %.120s: in collectives, %s waits %s for it.",
                    links->trace->groups.at[slow].name, others > 1 ? "each of the others" : "the other",
                    format_duration(waited_ns / others).text);
}
