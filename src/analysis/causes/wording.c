#include "analysis/causes/wording.h"

#include "base/text.h"

#define TELL(...) text_append(text, size, __VA_ARGS__)

struct label format_share(double share) {
    return share >= 0.0995 && share < 1e6 ? label_printf("%.0f%%", 100 * share) : format_percent(share);
}

void subject_tell(struct subject subject, char *text, size_t size) {
    TELL("%.200s", subject.label);
    if (!subject.file || !subject.line) return;
    struct label place = label_printf("%.40s:%u)", path_name(subject.file), subject.line);
    if (!strstr(subject.label, place.text)) TELL(" (%.100s:%u)", path_name(subject.file), subject.line);
}

void gain_tell_range(struct gain gain, const struct trace *trace, char *text, size_t size) {
    static const char *const LACKS[DOUBTS] = {
        [DOUBT_GUESSES] = "who waited for whom",
        [DOUBT_QUEUES] = "whether work goes to whoever is free, and how much of it can be queued",
        [DOUBT_LOCKS] = "which lock each call takes",
        [DOUBT_POLLING] = "whether a thread that polls gives up its core",
        [DOUBT_CLOCKS] = "how far the ranks' clocks are apart",
        [DOUBT_GAP] = "what happens in that time",
        [DOUBT_ABSENT_RANKS] = "when the other ranks arrive"};
    if (!gain.doubt || gain.high_ns - gain.low_ns <= part_of_ns(max64(gain.high_ns, -gain.low_ns), SMALL_SHARE))
        return;
    if (gain.high_ns <= 0)
        TELL(" The loss lies between %s and %s", format_rounded(-gain.high_ns).text,
             format_rounded(-gain.low_ns).text);
    else if (gain_is_doubtful(gain))
        TELL(gain.ns < part_of_ns(gain.high_ns, MOST_SHARE) ? " It may gain as much as %s, or nothing"
                                                            : " But it may gain nothing",
             format_rounded(gain.high_ns).text);
    else
        TELL(" The gain lies between %s and %s", format_rounded(gain.low_ns).text,
             format_rounded(gain.high_ns).text);
    TELL(": the trace does not say %s.", LACKS[gain.doubt]);
    if (gain.doubt == DOUBT_ABSENT_RANKS)
        TELL(" Record all ranks to see that.");
    else if (gain.doubt == DOUBT_CLOCKS)
        TELL(" A recording on one host has one clock.");
    else if (gain.doubt == DOUBT_GAP && trace->unrecorded_hint)
        TELL(" %s.", trace->unrecorded_hint);
    else if (gain_is_doubtful(gain))
        TELL(trace->groups.count && trace->groups.at->cores ? " Record the changed program to see that."
                                                            : " `laneview record` shows that.");
}

static void tell_devices(const struct diagnosis *diagnosis, char *text, size_t size) {
    int64_t waited_ns = diagnosis->slow_ns, others = max64(diagnosis->devices - 1, 1), transfers_ns = 0;
    uint32_t slow = diagnosis->slow_group;
    TELL(" on %s device%s, which compute%s for %s of that time.", format_count(diagnosis->devices).text,
         plural(diagnosis->devices), diagnosis->devices == 1 ? "s" : "",
         format_share(diagnosis->computing).text);
    if (slow != NO_ID && waited_ns / others > part_of_ns(diagnosis->steady_ns, SMALL_SHARE))
        TELL(" The slow one is %.120s: in collectives, %s waits %s for it.",
             diagnosis->trace->groups.at[slow].name, others > 1 ? "each of the others" : "the other",
             format_rounded(waited_ns / others).text);
    vec_each (cause, &diagnosis->causes)
        if (cause->type == CAUSE_TRANSFER || cause->type == CAUSE_IMBALANCE) transfers_ns += cause->gain.ns;
    if (diagnosis->exposed_ns < part_of_ns(diagnosis->steady_ns, NOTABLE_SHARE) || !diagnosis->exposed_ns)
        return;
    TELL(" Communication is exposed for %s (%s) on %s device.", format_rounded(diagnosis->exposed_ns).text,
         format_share(diagnosis_share(diagnosis, diagnosis->exposed_ns)).text,
         diagnosis->devices > 1 ? "the average" : "the");
    if (transfers_ns < part_of_ns(diagnosis->exposed_ns, SMALL_SHARE) && diagnosis_has_fix(diagnosis))
        TELL(" Hiding it gains little as long as the causes below keep the devices waiting; it comes next.");
}

void diagnosis_tell_use(const struct diagnosis *diagnosis, char *text, size_t size) {
    int64_t threads = trace_capacity(diagnosis->trace),
            aside_ns = span_ns(diagnosis->range) - diagnosis->steady_ns;
    TELL("%s", format_rounded(span_ns(diagnosis->range)).text);
    if (diagnosis->devices)
        tell_devices(diagnosis, text, size);
    else if (diagnosis->census.cores)
        TELL(" on %s core%s, with work for %.2f on average.", format_count(diagnosis->census.cores).text,
             plural(diagnosis->census.cores), diagnosis_share(diagnosis, diagnosis->work_ns));
    else
        TELL(" on %s thread%s; %s of the thread time is not useful.", format_count(threads).text,
             plural(threads),
             format_share((double)diagnosis->findings.lost_ns / (double)diagnosis->findings.capacity_ns).text);
    if (aside_ns >= part_of_ns(span_ns(diagnosis->range), NOTABLE_SHARE) && diagnosis_has_fix(diagnosis))
        TELL(" Shares below are of the %s that %s.", format_rounded(diagnosis->steady_ns).text,
             span_equal(diagnosis->steady, diagnosis->range) ? "were recorded"
                                                             : "lie between start-up and shutdown");
    int64_t crowded_ns = 0;
    vec_each (share, &diagnosis->shares)
        if (share->doing == DOING_RUNNABLE) crowded_ns = min64(share->path_ns, diagnosis->disturbed_ns);
    if (crowded_ns > part_of_ns(diagnosis->steady_ns, SMALL_SHARE / 2))
        TELL(
            " Its threads lost %s waiting for cores that it did not fill itself, so other programs may have been running; gains are for a quiet machine.",
            format_rounded(crowded_ns).text);
}

void diagnosis_tell_doubt(const struct diagnosis *diagnosis, char *text, size_t size) {
    int64_t threads = diagnosis->functions.threads,
            steady_ns = max64(diagnosis->steady_ns - diagnosis->disturbed_ns, 1);
    double unexplained = diagnosis_share(diagnosis, diagnosis->unexplained_ns),
           idle = 1 - (diagnosis->devices ? diagnosis->computing
                                          : (double)diagnosis->work_ns / (double)steady_ns / (double)threads);
    bool fixable = diagnosis_has_fix(diagnosis);
    const char *blank = *text ? " " : "";
    if (unexplained > 1 - MOST_SHARE)
        TELL("%s%s%s of the critical path is waiting that the trace does not explain.", blank,
             fixable ? "" : "No fix can be named: ", format_share(unexplained).text);
    else if (diagnosis->devices && !fixable)
        TELL("%s%s", blank,
             idle > 1 - MOST_SHARE
                 ? "No one thing that they wait for stands out."
                 : "The run is bound by its kernels, so only faster or fewer kernels make it shorter.");
    else if (!diagnosis->devices && idle > SMALL_SHARE &&
             (!fixable || diagnosis_share(diagnosis, diagnosis->causes.at[0].gain.ns) < idle * SMALL_SHARE))
        TELL("%sNo fix can be named for most of the time in which its threads do no work.%s%s", blank,
             diagnosis->findings.list.count ? " The largest loss: " : "",
             diagnosis->findings.list.count ? diagnosis->findings.list.at[0].text : "");
    else if (!fixable && (threads < diagnosis->census.cores ||
                          (threads == 1 && !diagnosis->census.cores && trace_capacity(diagnosis->trace) > 1)))
        TELL("%sIt has work for only %s thread%s at a time, so more cores help only if it is split among more.",
             blank, format_count(threads).text, plural(threads));
    else if (!fixable)
        TELL("%s%s, nothing stands out: its %s are busy, so only less work makes it shorter.", blank,
             diagnosis->causes.count ? "Apart from start-up" : "In this run",
             diagnosis->census.cores ? "cores" : "threads");
    if (fixable && !diagnosis->census.cores && diagnosis->causes.at[0].type <= CAUSE_LOCK &&
        !diagnosis->devices)
        TELL("%sGains assume that each thread has a core of its own, which this trace does not say.",
             *text ? " " : "");
}

void diagnosis_tell_path(const struct diagnosis *diagnosis, char *text, size_t size) {
    enum { NAMED = 4 };
    int64_t length_ns = span_ns(diagnosis->range);
    const struct path_share *shares = diagnosis->shares.at;
    for (size_t i = 0;
         i < min_size(diagnosis->shares.count, NAMED) && (!i || shares[i].path_ns >= length_ns / 100); i++)
        TELL("%s%.80s %s",
             i       ? ", "
             : *text ? " The critical path is "
                     : "The critical path is ",
             shares[i].label, format_share((double)shares[i].path_ns / (double)length_ns).text);
    if (diagnosis->shares.count) TELL(".");
}
