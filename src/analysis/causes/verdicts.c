/* verdicts.c - puts a cause into words: what is wrong, what to do about it, and what that gains. */
#include "analysis/causes/examination.h"
#include "analysis/causes/wording.h"
#include "analysis/graph/activity.h"
#include "base/text.h"
#include "model/facts/edges.h"

struct verdict {
    struct cause *cause;
    const struct candidate *candidate;
    const struct diagnosis *diagnosis;
    const struct trace *trace;
    const struct time_slice *slice;   /* that has the longest case, */
    const struct graph_node *longest; /* and its node; NULL for a flight */
    const char *place;                /* the culprit */
    const char *lock;                 /* its name, if the cause is one and that was recorded; or NULL */
    char subject[320];
    struct label time; /* on the path, with its share */
};

#define TELL(...) text_append(verdict->cause->text, CAUSE_TEXT_BYTES, __VA_ARGS__)
#define REMEDY(...) (verdict->cause->remedy = label_printf(__VA_ARGS__))

/* A process with one thread that works is called by its own name, where there are several. */
static const char *place_of(const struct graph *graph, uint32_t id) {
    const struct trace *trace = graph->trace;
    const struct group *group = &trace->groups.at[trace->lanes.at[id].group];
    size_t members = 0;
    for (size_t i = group->first; i < group->first + group->count; i++)
        members += trace->lane_order.at[i] == id || graph->lanes.at[trace->lane_order.at[i]].member;
    if (trace->lanes.at[id].role != ROLE_THREAD) return group->name;
    return group->process && members == 1 && trace->group_order.count > 1 && !graph->has_devices
               ? group->name
               : trace->lanes.at[id].title;
}

static void tell_callee(const struct verdict *verdict) {
    uint32_t kind = verdict->candidate->fix.kind,
             callee = kind == NO_ID ? NO_ID : verdict->diagnosis->functions.times[kind].callee;
    if (callee != NO_ID && kind_meaning(verdict->trace, kind).part != PART_ANNOTATION &&
        verdict->diagnosis->functions.times[kind].named_ns >
            2 * verdict->diagnosis->functions.times[kind].total_ns)
        TELL(" Most of that is in %.150s.", kind_label(verdict->trace, callee));
}

static void tell_work(const struct verdict *verdict) {
    const struct candidate *candidate = verdict->candidate;
    const struct graph *graph = &verdict->slice->graph;
    struct distribution spread = candidate->distribution;
    const struct graph_lane *lane = &graph->lanes.at[verdict->cause->lanes.at[0]];
    const char *unit =
        candidate->fix.type == FIX_EVEN_KERNELS ? "devices"
        : message_count(verdict->trace) + collective_count(verdict->trace) && verdict->trace->teams.count == 1
            ? "ranks"
            : "threads";
    int64_t threads = lane->set == NO_ID ? spread.runners
                      : graph->cores     ? verdict->diagnosis->functions.threads
                                         : graph->sets.at[lane->set].threads;
    int64_t born_ns =
        verdict->trace->lanes.at[candidate->longest_lane].life.start_ns - verdict->diagnosis->steady.start_ns;
    bool late = graph->cores && born_ns > part_of_ns(verdict->diagnosis->steady_ns, SMALL_SHARE) &&
                2 * candidate->longest_ns > candidate->path_ns;
    if (candidate->fix.kind == NO_ID)
        TELL("No one function is to blame, but all of them together. The work, such as %s,", verdict->subject);
    else
        TELL("%s", verdict->subject);
    if (late)
        TELL(" runs for %s on %.120s, which starts only after %s and is then left alone.",
             format_rounded(candidate->longest_ns).text, verdict->place, format_rounded(born_ns).text);
    else if (candidate->type == CAUSE_IMBALANCE && candidate_is_uneven(candidate))
        TELL(" takes %s on %.120s against a mean of %s, and the other%s for it.",
             format_rounded(spread.most_ns).text, place_of(graph, spread.most_lane),
             format_rounded(spread.mean_ns).text, spread.runners > 2 ? "s wait" : " waits");
    else if (spread.runners > 1)
        TELL(" runs on some %s while the others wait, for %s, most on %.120s.", unit, verdict->time.text,
             verdict->place);
    else
        TELL(" runs on one thread (%.120s) for %s, while the others wait for it.", verdict->place,
             verdict->time.text);
    tell_callee(verdict);
    if (candidate->type == CAUSE_IMBALANCE) {
        TELL(late                             ? " Start that one earlier, or split it"
             : candidate_is_uneven(candidate) ? " Give each an equal share, or deal it out in smaller pieces"
                                              : " Give each an equal share in every step");
        REMEDY("spread evenly over %s %s", format_count(spread.runners).text, unit);
    } else {
        if (candidate->fix.kind != NO_ID &&
            kind_meaning(verdict->trace, candidate->fix.kind).part == PART_ANNOTATION)
            TELL(" Cache it, have less depend on it, or split it into tasks that run side by side");
        else
            TELL(" Split it among %s %s, or start it earlier beside other work", format_count(threads).text,
                 unit);
        REMEDY("shared by all %s %s", format_count(threads).text, unit);
    }
}

/* The kind that takes most of a node of work, or a wait's call; NO_ID for a gap. */
static uint32_t main_kind(const struct graph *graph, const struct graph_node *node) {
    const struct portion *most = NULL;
    each_portion(portion, graph, node) if (!most || portion->ns > most->ns) most = portion;
    return most ? graph_owner(graph, most->context) : node->kind;
}

static void tell_neighbour(const struct verdict *verdict, const char *word, int64_t time_ns) {
    const struct stretch *stretch = path_stretch_at(&verdict->slice->path, time_ns);
    const struct graph_node *last = NULL;
    each_path_node(node, stretch) {
        if (!last || node->start_ns <= time_ns) last = node;
    }
    uint32_t kind = last ? main_kind(verdict->slice->path.graph, last) : NO_ID;
    if (kind != NO_ID) TELL(", %s %.150s", word, kind_label(verdict->trace, kind));
}

static void tell_annotation(const struct verdict *verdict) {
    if (verdict->candidate->annotation != NO_ID &&
        verdict->candidate->annotation_ns > part_of_ns(verdict->candidate->path_ns, 1 - MOST_SHARE))
        TELL(", mostly in %.120s", kind_label(verdict->trace, verdict->candidate->annotation));
}

static void tell_gaps(const struct verdict *verdict) {
    const struct candidate *candidate = verdict->candidate;
    if (candidate->fix.kind == GAP_OF_DISPATCH) {
        TELL(
            "The run is launch-bound: the device is done with each kernel before the host has launched the next. %s launches take %s, %s each",
            format_count(candidate->count).text, verdict->time.text,
            format_rounded(candidate->path_ns / max64(candidate->count, 1)).text);
        tell_annotation(verdict);
        TELL("; the profiler adds to that. Fuse the kernels, or capture them in a graph");
        REMEDY("launches take no time, as in a graph or a fused kernel");
    } else if (candidate->fix.kind == GAP_AT_START) {
        TELL(
            "Threads take %s to get going once they are started, most of all %.120s. Start them less often, or use no more than there are cores",
            verdict->time.text, verdict->place);
    } else {
        TELL("Nothing that was recorded runs for %s. The longest stretch is %s on %.120s", verdict->time.text,
             format_rounded(span_ns(candidate->longest_span)).text,
             place_of(&verdict->slice->graph, candidate->longest_lane));
        tell_neighbour(verdict, "after", candidate->longest_span.start_ns - 1);
        tell_neighbour(verdict, "before", candidate->longest_span.end_ns);
        if (candidate->fix.kind == GAP_OF_STREAM)
            TELL("; the stream may be waiting for work that is not in the trace, or for another process");
        TELL(". Find out what happens there, and cut it");
    }
}

static void tell_call(const struct verdict *verdict) {
    const struct candidate *candidate = verdict->candidate;
    struct meaning meaning = kind_meaning(verdict->trace, candidate->fix.kind);
    bool on_stream = verdict->trace->lanes.at[verdict->cause->lanes.at[0]].stream;
    if (meaning.class == CLASS_COMMUNICATION && on_stream) {
        TELL(
            "Communication is exposed: the run waits %s for %s after all ranks in the trace have entered it. Overlap it with computation, or send less",
            verdict->time.text, verdict->subject);
        REMEDY("it is hidden behind computation");
    } else if (meaning.part == PART_COPY) {
        TELL(
            "The run waits %s for %s on %.120s. Copy less, or pin the host's memory and copy on a stream of its own, beside the kernels",
            verdict->time.text, verdict->subject, verdict->place);
        REMEDY("those copies take no time");
    } else if (meaning.class == CLASS_WORK) {
        TELL(
            "The pool's calls of %s take %s to end after their last chunk. Make fewer calls, or use no more threads than there are cores",
            verdict->subject, verdict->time.text);
    } else if (candidate_is_unexplained(candidate, verdict->trace)) {
        TELL(
            "%s waits %s for something that the trace does not show, most on %.120s. Find out what that is, and cut it",
            verdict->subject, verdict->time.text, verdict->place);
    } else if (candidate->fix.type == FIX_CALLS) {
        TELL(
            "%s takes %s beyond any wait for a partner that the trace shows, most on %.120s. That is the call's own cost, or a partner that was not recorded. %s",
            verdict->subject, verdict->time.text, verdict->place,
            meaning.class == CLASS_COMMUNICATION ? "Send less or less often, or overlap it with work"
                                                 : "Call it less often");
    } else {
        TELL("%s is %s overhead, and holds up the run for %s, most on %.120s. %s", verdict->subject,
             meaning.part == PART_TRACER ? "the tracer's" : "the runtime's", verdict->time.text, verdict->place,
             meaning.part == PART_TRACER ? "The program runs without it when it is not traced"
                                         : "Give it less to do, or less often");
    }
}

static void tell_host(const struct verdict *verdict) {
    const struct candidate *candidate = verdict->candidate;
    struct distribution spread = candidate->distribution;
    if (candidate->fix.type == FIX_UNSYNC) {
        TELL("%s makes the host wait for %s device", verdict->subject,
             candidate->between_devices ? "one" : "the");
        if (!candidate->between_devices && candidate->count > 1)
            TELL(" %s times", format_count(candidate->count).text);
        tell_annotation(verdict);
        if (candidate->between_devices)
            TELL(
                " before it gives work to the next, so the devices run one after the other. Launch on all before waiting for any");
        else
            TELL(
                ", and the device then has nothing queued for %s. Unless the result is needed at once, fetch it later",
                verdict->time.text);
        REMEDY("the host goes on without waiting");
        return;
    }
    TELL("The device waits for the host to get through %s, for %s, most on %.120s.", verdict->subject,
         verdict->time.text, verdict->place);
    if (spread.runners > 1 && spread.mean_ns < part_of_ns(spread.most_ns, 1 - SMALL_SHARE))
        TELL(" It takes %s there, against a mean of %s.", format_rounded(spread.most_ns).text,
             format_rounded(spread.mean_ns).text);
    TELL(" Do it once beforehand, on another thread, or while the device is at work");
    REMEDY("the device no longer waits for it");
}

/* The name of the lock that the function holds and that was waited for longest. False when out of memory. */
static bool find_lock(const struct time_slice *slice, uint32_t holder, const char **name) {
    const struct graph *graph = &slice->graph;
    const struct graph_node *longest = NULL;
    vec_each (node, &graph->nodes)
        if (node->semaphore != NO_ID && slice->naming.holders.at[node->semaphore] == holder &&
            (!longest || span_ns(node_span(node)) > span_ns(node_span(longest))))
            longest = node;
    struct item call;
    int64_t own_ns = longest ? span_ns(node_span(longest)) : -1, most_ns = own_ns,
            id = longest && wait_item(graph, longest, &call) ? item_column(graph->trace, &call, COLUMN_CAUSE)
                                                             : 0;
    if (!communicator_reduce(graph->communicator, &most_ns, 1, max64)) return false;
    int64_t first = longest && own_ns == most_ns ? (int64_t)longest->lane << 32 | max64(id, 0) : INT64_MAX;
    if (!communicator_reduce(graph->communicator, &first, 1, min64)) return false;
    *name = first < INT64_MAX && (uint32_t)first ? trace_name(graph->trace, (uint32_t)first - 1) : NULL;
    return true;
}

static void tell_lock(const struct verdict *verdict) {
    TELL("%s holds a lock", verdict->subject);
    if (verdict->lock) TELL(" (%.80s)", verdict->lock);
    TELL(" that other threads wait for, for %s. Give each thread a lock of its own, or hold it for less time",
         verdict->time.text);
    REMEDY("holders that do not exclude each other");
}

static void tell_fault(const struct verdict *verdict) {
    const struct candidate *candidate = verdict->candidate;
    const struct graph *graph = &verdict->slice->graph;
    const char *call = verdict->longest && verdict->longest->context
                           ? kind_label(verdict->trace, graph->contexts.at[verdict->longest->context].kind)
                           : "a call";
    const char *locked = candidate->under_lock_ns > part_of_ns(candidate->path_ns, MOST_SHARE)
                             ? ", under a lock that others wait for"
                             : "";
    switch (candidate->fix.type) {
    case FIX_UNLOCK: tell_lock(verdict); break;
    case FIX_WAKE:
        TELL("%s sleeps in %.80s for %s%s", verdict->subject, call, verdict->time.text, locked);
        TELL(verdict->longest && verdict->longest->polls
                 ? " although what it looks for is ready. Wait on a condition or a semaphore instead"
                 : ", and no thread is seen to end that. Shorten these pauses, or wait for the event itself");
        REMEDY("it wakes at the event");
        break;
    case FIX_IO:
        TELL(
            "%s is blocked in %.80s for %s%s, and no thread is seen to end that, as with a file or a peer outside the run. Do that less often, in larger pieces, or beside the work",
            verdict->subject, call, verdict->time.text, locked);
        break;
    case FIX_DELIVER:
        TELL(
            "The run waits %s for %s messages that are in flight, most to %.120s. Send them earlier, or see that the library moves them meanwhile",
            verdict->time.text, verdict->subject,
            verdict->trace->groups.at[verdict->trace->lanes.at[verdict->cause->lanes.at[0]].group].name);
        REMEDY("they arrive at once, and nobody idles for them");
        break;
    case FIX_TINY_GAPS:
        TELL(
            "%s comes in pieces so small that the gaps between them add up to %s, most on %.120s. Make the pieces larger",
            verdict->subject, verdict->time.text, verdict->place);
        break;
    case FIX_YIELD:
        TELL(
            "%s polls on cores that other threads need for their work. Run no more threads and ranks than there are cores, or have them yield while they wait",
            verdict->subject);
        REMEDY("those that wait give way");
        break;
    case FIX_GAPS: tell_gaps(verdict); break;
    default:
        (candidate_moves_work(candidate) ? tell_work
         : candidate->type == CAUSE_HOST ? tell_host
                                         : tell_call)(verdict);
    }
}

/* Why it gains less than it takes. */
static void tell_limit(const struct verdict *verdict, int64_t beside_ns) {
    if (beside_ns > 0 && beside_ns < INT64_MAX)
        TELL(" That is less than it takes, since others do %s of work meanwhile, which then holds up the run.",
             format_rounded(beside_ns).text);
    else
        TELL(" That is less than it takes, since something else then holds up the run.");
}

bool cause_tell(struct cause *cause, const struct candidate *candidate, const struct diagnosis *diagnosis,
                const struct time_slice *slice, int64_t beside_ns) {
    const struct graph *graph = &slice->graph;
    const struct cases *cases = path_candidates_find(&slice->candidates, candidate->fix);
    struct verdict *verdict = &(struct verdict){cause,
                                                candidate,
                                                diagnosis,
                                                graph->trace,
                                                slice,
                                                cases ? cases->longest : NULL,
                                                place_of(graph, cause->lanes.at[0])};
    if (cause->subject.name) subject_tell(cause->subject, verdict->subject, sizeof verdict->subject);
    verdict->time = label_printf("%s (%s)", format_rounded(candidate->path_ns).text,
                                 format_share(diagnosis_share(diagnosis, candidate->path_ns)).text);
    if (cause->type == CAUSE_START_UP) {
        TELL("Start-up and shutdown take %s%s%s. They do not grow with the work, so no fix is assumed.",
             format_rounded(candidate->path_ns).text, cause->subject.name ? ", such as in " : "",
             verdict->subject);
        REMEDY("none");
        return true;
    }
    bool has_functions = false;
    vec_each (kind, &graph->trace->kinds)
        has_functions |= is_own_function(kind->meaning);
    if (!has_functions && candidate->fix.type <= FIX_UNLOCK)
        TELL(
            "Your own functions are not recorded here, so all of them go by the name of the frame around them. ");
    if (candidate->fix.type == FIX_UNLOCK && !find_lock(slice, candidate->fix.kind, &verdict->lock))
        return false;
    REMEDY("that time gone");
    tell_fault(verdict);
    TELL(": up to %s (%s) sooner.", format_rounded(cause->gain.ns).text,
         format_share(diagnosis_share(diagnosis, cause->gain.ns)).text);
    if (cause_is_limited(cause)) tell_limit(verdict, beside_ns);
    gain_tell_range(cause->gain, graph->trace, cause->text, sizeof cause->text);
    return true;
}
