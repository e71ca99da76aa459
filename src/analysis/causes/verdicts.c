/* verdicts.c - puts a cause into words. */
#include <math.h>

#include "analysis/causes/suspects.h"
#include "base/text.h"
#include "model/links/stints.h"

#define TELL(...) text_append(cause->text, sizeof cause->text, __VA_ARGS__)

/* A process of one thread among several is called by its own name. */
static const char *place_of(const struct trace *trace, uint32_t id) {
    const struct lane *lane = &trace->lanes.at[id];
    const struct group *group = &trace->groups.at[lane->group];
    return group->process && group->count == 1 && trace->group_order.count > 1 ? group->name : lane->title;
}

static void tell_work(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    const char *place = place_of(trace, cause->lanes.at[0]);
    struct label path = format_duration(suspect->path_ns), slots = format_count(suspect->slots);
    if (suspect->type == CAUSE_IMBALANCE && !suspect->in_turn) {
        if (suspect->fix == FIX_EVEN)
            TELL(
                "No one function is to blame, but work is uneven: %.200s and others hold up the run for %s, most on %.120s, although a thread's mean is only %s",
                cause->label, path.text, place, format_duration(suspect->mean_ns).text);
        else if (2 * (suspect->most_ns - suspect->mean_ns) >= suspect->path_ns - suspect->mean_ns &&
                 cause->lanes.count == 1)
            TELL("%.200s takes %s on %.120s, against a mean of %s", cause->label,
                 format_duration(suspect->most_ns).text, place, format_duration(suspect->mean_ns).text);
        else
            TELL("%.200s holds up the run for %s, most on %.120s, although a thread's mean is only %s",
                 cause->label, path.text, place, format_duration(suspect->mean_ns).text);
        cause->fix = label_printf("spread evenly over %s threads", format_count(suspect->running).text);
        return;
    }
    if (suspect->in_turn)
        TELL("%.200s runs on %s threads in turn, most on %.120s, for %s in all", cause->label,
             format_count(min64(suspect->running, suspect->slots)).text, place, path.text);
    else if (suspect->running > 1)
        TELL("%.200s runs on only %s threads, such as %.120s, for %s", cause->label,
             format_count(suspect->running).text, place, path.text);
    else
        TELL("%.200s runs only on %.120s, for %s", cause->label, place, path.text);
    if (suspect->busy < (double)suspect->slots - 0.5)
        TELL(", while on average %.1f of %s threads work", suspect->busy, slots.text);
    else
        TELL(", which the others later wait out");
    cause->fix = suspect->in_turn && suspect->type == CAUSE_SERIAL
                     ? label_printf("each thread overlaps the one before by half")
                     : label_printf("shared by all %s threads", slots.text);
}

static void tell_pool(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    struct label threads = format_count((int64_t)suspect->pool_threads);
    TELL("%.200s takes %s in %s call%s of the pool, with %s chunk%s", cause->label,
         format_duration(suspect->path_ns).text, format_count(suspect->calls).text, plural(suspect->calls),
         format_count(suspect->chunks).text, plural(suspect->chunks));
    if (suspect->fix == FIX_POOL_TINY_GAPS) {
        TELL(" of only %s each", format_duration(suspect->work_ns / max64(suspect->chunks, 1)).text);
        cause->fix = label_printf("no time between chunks");
        return;
    }
    TELL("; %s %.120s, and on average %.1f of %s threads work",
         suspect->type == CAUSE_SERIAL ? "one thread does it all, such as" : "the others finish before",
         trace->lanes.at[cause->lanes.at[0]].title,
         fmin((double)suspect->work_ns / (double)suspect->path_ns, (double)suspect->pool_threads),
         threads.text);
    cause->fix = label_printf("spread evenly over %s threads", threads.text);
}

static void tell_gap(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    TELL("The run waits for %s in which nothing that was recorded runs; the longest stretch is %s on %.120s",
         format_duration(suspect->path_ns).text, format_duration(span_ns(suspect->longest)).text,
         place_of(trace, suspect->longest_lane));
    if (suspect->before != NO_ID) TELL(", after %.150s", kind_label(trace, suspect->before));
    if (suspect->after != NO_ID) TELL(", before %.150s", kind_label(trace, suspect->after));
    TELL(". The trace cannot tell why");
    if (suspect->fix == FIX_STREAM_GAPS)
        TELL(
            "; the stream may have waited for work that is not in the trace, or for another process on its device");
    else if (trace->unrecorded_hint)
        TELL("; %s", trace->unrecorded_hint);
    cause->fix = label_printf("that time gone");
}

static void tell_fault(struct cause *cause, const struct suspect *suspect, const struct trace *trace) {
    const char *place = place_of(trace, cause->lanes.at[0]);
    struct label path = format_duration(suspect->path_ns);
    cause->fix = label_printf("that time gone");
    switch (suspect->fix) {
    case FIX_UNLOCK:
        TELL("%.200s runs under a lock that others wait for, one thread at a time for %s, most on %.120s",
             cause->label, path.text, place);
        cause->fix = label_printf("holders that do not exclude each other");
        break;
    case FIX_ARRIVE:
        TELL(
            "The run waits %s for %.200s messages that are in flight, most to %.120s, while on average %.2f of %s threads work",
            path.text, cause->label, trace->groups.at[trace->lanes.at[cause->lanes.at[0]].group].name,
            suspect->busy, format_count(suspect->slots).text);
        cause->fix = label_printf("they arrive at once, and nobody idles for them");
        break;
    case FIX_CALLS:
        TELL(
            "%.200s holds up the run for %s, most on %.120s, beyond any wait for a partner that the trace shows. That is the call's own cost, or a thread without a core, or a partner that was not recorded",
            cause->label, path.text, place);
        break;
    case FIX_STREAM_GAPS:
    case FIX_GAPS: tell_gap(cause, suspect, trace); break;
    case FIX_TINY_GAPS:
        TELL("%s tiny gaps after %.200s add up to %s, most on %.120s", format_count(suspect->chunks).text,
             cause->label, path.text, place);
        break;
    case FIX_POOL_EVEN:
    case FIX_POOL_TINY_GAPS: tell_pool(cause, suspect, trace); break;
    case FIX_POOL_EDGES:
        TELL("The pool's calls of %.200s take %s before their first chunk and after their last", cause->label,
             path.text);
        break;
    default:
        if (suspect->type != CAUSE_RUNTIME)
            tell_work(cause, suspect, trace);
        else
            TELL("%.200s, which is %s overhead, holds up the run for %s, most on %.120s", cause->label,
                 kind_meaning(trace, suspect->kind).part == PART_TRACER ? "the tracer's" : "the runtime's",
                 path.text, place);
    }
}

void cause_tell(struct cause *cause, const struct suspect *suspect, const struct links *links) {
    double length_ns = (double)span_ns(links->range);
    if (suspect->type == CAUSE_START_UP) {
        bool called = cause->kind && kind_meaning(links->trace, suspect->namesake).part == PART_START_UP;
        TELL(
            "Start-up, with any shutdown, takes %s (%s)%s%.200s. It does not grow with the work, so no fix is assumed.",
            format_duration(suspect->path_ns).text, format_percent((double)suspect->path_ns / length_ns).text,
            called ? ", most of it in " : ", until all have met in ",
            cause->kind ? cause->label : "their first barrier");
        cause->fix = label_printf("none");
        return;
    }
    bool has_functions = false;
    vec_each (kind, &links->trace->kinds)
        has_functions |= is_own_function(kind->meaning);
    if (!has_functions && suspect_is_work(suspect, links->trace))
        TELL(
            "Your own functions are not recorded here, so all of them go by the name of the frame around them. ");
    if (!cause_tell_of_devices(cause, suspect, links)) tell_fault(cause, suspect, links->trace);
    TELL(". Fix: %s, which ends the run %s (%s) sooner.", cause->fix.text, format_duration(cause->gain_ns).text,
         format_percent((double)cause->gain_ns / length_ns).text);
    if (cause->inferred) TELL(" Who waited for whom is inferred.");
}

void diagnosis_tell_doubt(const struct diagnosis *diagnosis, char *text, size_t size) {
    double length_ns = (double)span_ns(diagnosis->links->range),
           unexplained = (double)diagnosis->unexplained_ns / length_ns,
           idle = (double)diagnosis->idle_ns / length_ns;
    bool fixable = diagnosis_has_fix(diagnosis);
    *text = '\0';
    if (unexplained > 0.25)
        text_append(text, size, "%s%s of the critical path is waiting that the trace does not explain.",
                    fixable ? "" : "No fix can be named: ", format_percent(unexplained).text);
    else if (diagnosis->devices && !fixable)
        snprintf(text, size, "%s",
                 idle > 0.25
                     ? "No one thing that they wait for stands out."
                     : "The run is bound by its kernels, so only faster or fewer kernels make it shorter.");
    else if (!diagnosis->devices && idle > 0.25 &&
             (!fixable || diagnosis->causes.at[0].gain_ns < diagnosis->idle_ns / 16))
        text_append(
            text, size,
            "No fix can be named for most of that: the trace does not show that the end of the run waits for what the threads wait for.%s%s",
            diagnosis->findings.list.count ? " The largest loss: " : "",
            diagnosis->findings.list.count ? diagnosis->findings.list.at[0].text : "");
    else if (!fixable)
        text_append(text, size, "%s, nothing stands out.",
                    diagnosis->causes.count ? "Apart from start-up" : "In this run");
}

void diagnosis_tell_path(const struct diagnosis *diagnosis, char *text, size_t size) {
    enum { NAMED = 4 };
    int64_t length_ns = span_ns(diagnosis->links->range);
    *text = '\0';
    for (size_t i = 0; i < min_size(diagnosis->shares.count, NAMED) &&
                       (!i || diagnosis->shares.at[i].path_ns >= length_ns / 100);
         i++)
        text_append(text, size, "%s%.80s %s", i ? ", " : "The critical path is ", diagnosis->shares.at[i].label,
                    format_percent((double)diagnosis->shares.at[i].path_ns / (double)length_ns).text);
    if (*text) text_append(text, size, ".");
}
