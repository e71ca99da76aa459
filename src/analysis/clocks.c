#include "analysis/clocks.h"

#include <math.h>

#include "base/sort.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "model/facts/edges.h"
#include "model/filter/filter.h"
#include "model/intervals/intervals.h"

struct group_difference {
    int64_t ns;
    size_t group;
};

typedef VEC(struct group_difference) group_difference_vec;

#define UNBOUNDED INT64_MAX

/* offset[to] <= offset[from] + room_ns. The nodes are the groups, and then one for each barrier: the moment
 * at which all were inside. */
struct constraint {
    uint32_t from, to;
    int64_t room_ns;
};

typedef VEC(struct constraint) constraint_vec;

struct problem {
    struct trace *trace;
    size_t groups, nodes;
    uint32_t reference;
    uint32_t *clocks; /* for each group: the first of its rank, which stands for them all */
    constraint_vec constraints;
    int64_t slack_ns; /* added to every constraint, where drift makes them contradict each other */
    int64_t *offsets, *lowest, *highest, *trial;
};

static uint32_t clock_of(const struct problem *problem, uint32_t lane) {
    return problem->clocks[problem->trace->lanes.at[lane].group];
}

static bool find_clocks(struct problem *problem) {
    struct dict ranks = {0};
    id_vec firsts = {0}; /* 1 + that of each */
    bool ok = (problem->clocks = allocate(problem->groups, sizeof *problem->clocks));
    for (uint32_t id = 0; ok && id < problem->groups; id++) {
        int64_t rank = problem->trace->groups.at[id].rank;
        uint32_t *first = dict_value(&ranks, &firsts, &rank, sizeof rank);
        if (!(ok = first)) break;
        if (!*first || rank < 0) *first = id + 1;
        problem->clocks[id] = *first - 1;
    }
    dict_free(&ranks);
    vec_free(&firsts);
    return ok;
}

/* What a stretch of the messages says. */
struct evidence {
    struct dict pairs;
    constraint_vec constraints; /* the tightest for each pair of groups */
    int64_t negative;           /* messages that arrive before they leave */
    bool failed;
};

struct survey {
    const struct problem *problem;
    size_t count;
    struct evidence *parts;
};

static void constrain(struct evidence *evidence, struct constraint constraint) {
    size_t known = evidence->constraints.count;
    struct constraint *tightest =
        dict_value(&evidence->pairs, &evidence->constraints, &constraint, 2 * sizeof(uint32_t));
    if (tightest && (evidence->constraints.count > known || constraint.room_ns < tightest->room_ns))
        *tightest = constraint;
    evidence->failed |= !tightest;
}

static bool call_with(const struct trace *trace, struct edge_end end, enum part part, struct item *call) {
    return item_at(trace, end.lane, end.time_ns, call) && kind_meaning(trace, call->kind).part == part;
}

static void gather_constraints(void *context, size_t part, unsigned worker) {
    (void)worker;
    const struct survey *survey = context;
    const struct trace *trace = survey->problem->trace;
    const uint32_t *clocks = survey->problem->clocks;
    struct evidence evidence = {.negative = 0};
    bool synchronous = false;
    vec_each (kind, &trace->kinds)
        synchronous |= kind->meaning.part == PART_SYNCHRONOUS_SEND;
    for (size_t i = message_count(trace) * part / survey->count,
                end = message_count(trace) * (part + 1) / survey->count;
         i < end; i++) {
        struct edge message = message_at(trace, i);
        struct item send, receive;
        uint32_t sender = clocks[message.from.group], receiver = clocks[message.to.group];
        if (sender == receiver) continue; /* as also for one that is lost */
        constrain(&evidence, (struct constraint){receiver, sender, span_ns(edge_span(message))});
        if (synchronous && call_with(trace, message.from, PART_SYNCHRONOUS_SEND, &send) &&
            call_with(trace, message.to, PART_RECEIVE, &receive))
            constrain(&evidence,
                      (struct constraint){sender, receiver, send.span.end_ns - receive.span.start_ns});
    }
    survey->parts[part] = evidence;
}

static void count_negative(void *context, size_t part, unsigned worker) {
    (void)worker;
    const struct survey *survey = context;
    const struct trace *trace = survey->problem->trace;
    int64_t negative = 0;
    for (size_t i = message_count(trace) * part / survey->count,
                end = message_count(trace) * (part + 1) / survey->count;
         i < end; i++)
        negative += span_ns(edge_span(message_at(trace, i))) < 0;
    survey->parts[part].negative = negative;
}

/* Goes through the messages on all cores, and finds what one would. The caller frees the constraints. */
static struct evidence survey_messages(const struct problem *problem, void (*look)(void *, size_t, unsigned)) {
    enum { MESSAGES_WORTH_A_THREAD = 20000 };
    struct survey survey = {
        problem, min_size(message_count(problem->trace) / MESSAGES_WORTH_A_THREAD + 1, core_count())};
    if (!(survey.parts = allocate(survey.count, sizeof *survey.parts)))
        return (struct evidence){.failed = true};
    parallel_for(survey.count, (unsigned)survey.count, look, &survey);
    struct evidence all = survey.parts[0];
    for (struct evidence *part = survey.parts + 1; part < survey.parts + survey.count; part++) {
        vec_each (constraint, &part->constraints)
            constrain(&all, *constraint);
        all.negative += part->negative;
        all.failed |= part->failed;
        dict_free(&part->pairs);
        vec_free(&part->constraints);
    }
    dict_free(&all.pairs);
    free(survey.parts);
    return all;
}

static bool gather(struct problem *problem) {
    const struct trace *trace = problem->trace;
    struct evidence evidence = survey_messages(problem, gather_constraints);
    bool ok = !evidence.failed;
    problem->constraints = evidence.constraints;
    each_edge (part, i, trace, COLLECTIVE_EDGES) {
        uint32_t group = clock_of(problem, part.to.lane),
                 moment = (uint32_t)problem->groups + (uint32_t)part.operation;
        ok = ok && (part.flow != FLOW_ALL_TO_ALL ||
                    (vec_push(&problem->constraints, (struct constraint){moment, group, -part.from.time_ns}) &&
                     vec_push(&problem->constraints, (struct constraint){group, moment, part.to.time_ns})));
    }
    return ok;
}

/* Lowers the values until they meet every constraint (Bellman-Ford). With `reverse`, the values are the
 * negated offsets. False if the constraints contradict each other. */
static bool relax(const struct problem *problem, int64_t *values, bool reverse) {
    /* Passes in alternate directions settle in a few; a large problem that does not is taken to contradict
     * itself. */
    enum { LEAST_PASSES = 24, MOST_STEPS = 10000000 };
    size_t count = problem->constraints.count,
           passes = min_size(2 * problem->groups + 2, LEAST_PASSES + MOST_STEPS / (count + 1));
    for (size_t pass = 0; pass < passes; pass++) {
        bool changed = false;
        for (size_t i = 0; i < count; i++) {
            const struct constraint *constraint = &problem->constraints.at[pass % 2 ? count - 1 - i : i];
            int64_t from = values[reverse ? constraint->to : constraint->from],
                    *to = &values[reverse ? constraint->from : constraint->to];
            if (from == UNBOUNDED) continue;
            int64_t limit = from + constraint->room_ns + problem->slack_ns;
            if (limit < -8 * MAX_OFFSET_NS) return false;
            if (limit >= *to || limit > 8 * MAX_OFFSET_NS) continue;
            *to = limit;
            changed = true;
        }
        if (!changed) return true;
    }
    return false;
}

/* Moves the offsets as little as it can to where causality holds. Returns how far the furthest moved, or -1. */
static int64_t repair(const struct problem *problem, const int64_t *offsets, int64_t *repaired) {
    for (size_t i = 0; i < problem->nodes; i++)
        repaired[i] = i < problem->groups ? offsets[i] : UNBOUNDED;
    if (!relax(problem, repaired, false)) return -1;
    int64_t moved_ns = 0;
    for (size_t i = 0; i < problem->groups; i++)
        moved_ns = max64(moved_ns, offsets[i] - repaired[i]);
    return moved_ns;
}

/* The least, to within a fifth, at which the constraints can all be met. */
static void find_slack(struct problem *problem) {
    int64_t low_ns = 0, high_ns = 2 * MAX_OFFSET_NS;
    while (high_ns - low_ns > low_ns / 5 + 1) {
        if (repair(problem, problem->offsets, problem->trial) >= 0)
            high_ns = problem->slack_ns;
        else
            low_ns = problem->slack_ns;
        problem->slack_ns = clamp64((int64_t)sqrt((double)(low_ns + 1) * (double)high_ns), low_ns + 1, high_ns);
    }
    problem->slack_ns = high_ns;
}

static void find_bounds(struct problem *problem) {
    find_slack(problem);
    for (size_t i = 0; i < problem->nodes; i++)
        problem->lowest[i] = problem->highest[i] = i == problem->reference ? 0 : UNBOUNDED;
    relax(problem, problem->highest, false);
    relax(problem, problem->lowest, true);
    for (size_t i = 0; i < problem->groups; i++) {
        uint32_t clock = problem->clocks[i];
        problem->trace->groups.at[i].lowest_ns =
            problem->lowest[clock] == UNBOUNDED ? INT64_MIN : -problem->lowest[clock];
        problem->trace->groups.at[i].highest_ns = problem->highest[clock];
    }
}

/* Everybody leaves a barrier at about the same time, so the median difference from the first process's
 * exit is a good estimate. Returns the largest, or -1 if there is no barrier or no memory. */
static int64_t estimate_from_exits(const struct problem *problem, int64_t *offsets) {
    const struct trace *trace = problem->trace;
    int64_t *exits = problem->trial + problem->groups, largest_ns = -1;
    for (size_t i = problem->groups; i < problem->nodes; i++)
        problem->trial[i] = UNBOUNDED;
    each_edge (part, i, trace, COLLECTIVE_EDGES) {
        if (part.flow == FLOW_ALL_TO_ALL && part.blocking &&
            clock_of(problem, part.to.lane) == problem->reference)
            exits[part.operation] = part.to.time_ns;
    }
    group_difference_vec differences = {0};
    int64_t *left = allocate(problem->groups, sizeof *left); /* until each group's median */
    bool ok = left;
    each_edge (part, i, trace, COLLECTIVE_EDGES) {
        uint32_t group = clock_of(problem, part.to.lane);
        if (!ok || exits[part.operation] == UNBOUNDED) continue;
        ok = vec_push(&differences, (struct group_difference){exits[part.operation] - part.to.time_ns, group});
        left[group]++;
    }
    if (ok && sort_pairs(differences.at, differences.count)) {
        vec_each (difference, &differences) {
            int64_t before = left[difference->group];
            if (before <= 0 || (left[difference->group] -= 2) > 0) continue;
            offsets[difference->group] = difference->ns;
            largest_ns = max64(largest_ns, llabs(difference->ns));
        }
    }
    vec_free(&differences);
    free(left);
    return largest_ns;
}

static void take_recorded(const struct problem *problem) {
    for (size_t i = 0; i < problem->groups; i++)
        problem->offsets[i] = problem->trace->groups.at[i].clock_ns;
}

static void take_step_starts(const struct problem *problem) {
    memset(problem->offsets, 0, problem->groups * sizeof *problem->offsets);
}

/* Counters of different hosts may fit the messages by chance only if the bounds are open. */
static bool recorded_is_plausible(const struct problem *problem) {
    vec_each (group, &problem->trace->groups)
        if (problem->trace->clocks == CLOCKS_STEP &&
            (group->lowest_ns == INT64_MIN || group->highest_ns == INT64_MAX))
            return false;
    return true;
}

/* Sets the offsets, and returns how they were found. NULL means as recorded. */
static const char *choose(struct problem *problem) {
    enum { NOTICEABLE_NS = 1000000 };
    const struct trace *trace = problem->trace;
    take_recorded(problem);
    int64_t violation_ns = repair(problem, problem->offsets, problem->trial);
    if (!violation_ns && trace->clocks != CLOCKS_UNRELATED && recorded_is_plausible(problem)) return NULL;

    static const char BY_BOUNDS[] = "causality";
    const char *how = "the recorded clock offsets, and causality";
    if (trace->clocks == CLOCKS_STEP) {
        take_step_starts(problem);
        if (!repair(problem, problem->offsets, problem->trial)) return "each rank's start";
        how = BY_BOUNDS;
    } else if (trace->clocks == CLOCKS_UNRELATED || violation_ns > NOTICEABLE_NS) {
        int64_t largest_ns = estimate_from_exits(problem, problem->offsets);
        if (!violation_ns && largest_ns < NOTICEABLE_NS) return take_recorded(problem), NULL;
        how = largest_ns < 0 ? BY_BOUNDS : "the exits from collectives";
    }
    for (size_t i = 0; how == BY_BOUNDS && i < problem->groups; i++)
        if (problem->lowest[i] != UNBOUNDED && problem->highest[i] != UNBOUNDED)
            problem->offsets[i] = (problem->highest[i] - problem->lowest[i]) / 2;
    if (repair(problem, problem->offsets, problem->trial) >= 0)
        memcpy(problem->offsets, problem->trial, problem->groups * sizeof *problem->offsets);
    return how;
}

static bool apply(struct problem *problem, const char *how, bool chosen_by_user) {
    struct trace *trace = problem->trace;
    int64_t base_ns = problem->offsets[problem->reference], largest_ns = 0;
    for (size_t i = 0; i < problem->groups; i++)
        problem->offsets[i] =
            problem->clocks[i] == i ? problem->offsets[i] - base_ns : problem->offsets[problem->clocks[i]];
    if (!trace_set_offsets(trace, problem->offsets)) return false;
    vec_each (group, &trace->groups)
        largest_ns = max64(largest_ns, llabs(clock_correction_ns(group, group->offset_ns)));
    struct evidence evidence = survey_messages(problem, count_negative);
    int64_t negative = evidence.negative;
    if (evidence.failed) return false;
    char text[400];
    if (!how)
        snprintf(text, sizeof text, "clocks: the ranks' times are used as recorded%s",
                 chosen_by_user || !problem->constraints.count || negative ? ""
                                                                           : ", which agrees with causality");
    else if (!largest_ns)
        snprintf(text, sizeof text, "clocks: the ranks are aligned by %s", how);
    else
        snprintf(
            text, sizeof text,
            "clocks: the ranks' clocks were moved by up to %s to align them by %s; --align raw leaves them as recorded",
            format_duration(largest_ns).text, how);
    if (!about_note(&trace->about, text)) return false;
    snprintf(text, sizeof text, "clocks: %s of %s messages arrive before they leave; %s",
             format_count(negative).text, format_count((int64_t)message_count(trace)).text,
             chosen_by_user
                 ? "--align auto corrects the skew"
                 : "no constant offsets can mend that, so the clocks drift or sends are logged late");
    return !negative || about_warn(&trace->about, text);
}

static bool has_one_clock(const struct trace *trace) {
    return trace->clocks == CLOCKS_SHARED || trace->groups.count < 2 || trace->timeless;
}

/* Raise the version with any change to what this file finds. */
static int64_t rule_for(const struct trace *trace) {
    enum { VERSION_OF_RULE = 1 };
    uint64_t signature = 0;
    vec_each (kind, &trace->kinds)
        signature = signature * 31 + (kind->meaning.part == PART_SYNCHRONOUS_SEND) +
                    2U * (kind->meaning.part == PART_RECEIVE);
    return (int64_t)(signature << 8 | VERSION_OF_RULE);
}

static bool restore(struct trace *trace, const struct saved_alignment *saved) {
    int64_t *offsets_ns = allocate(trace->groups.count, sizeof *offsets_ns);
    for (size_t i = 0; offsets_ns && i < trace->groups.count; i++) {
        offsets_ns[i] = saved->clocks.at[i].offset_ns;
        trace->groups.at[i].lowest_ns = saved->clocks.at[i].lowest_ns;
        trace->groups.at[i].highest_ns = saved->clocks.at[i].highest_ns;
    }
    bool restored = offsets_ns && trace_set_offsets(trace, offsets_ns) &&
                    about_note(&trace->about, saved->note) &&
                    (!saved->warning || about_warn(&trace->about, saved->warning));
    free(offsets_ns);
    return restored;
}

bool clocks_align(struct trace *trace, enum alignment alignment) {
    if (has_one_clock(trace))
        return alignment == ALIGN_AUTO ||
               about_note(&trace->about, "--align was ignored: this input has only one clock");
    struct problem problem = {
        .trace = trace, .groups = trace->groups.count, .nodes = trace->groups.count + collective_count(trace)};
    for (uint32_t i = 0; i < problem.groups; i++)
        if (trace->groups.at[i].order < trace->groups.at[problem.reference].order) problem.reference = i;
    int64_t base_ns = trace->groups.at[problem.reference].clock_ns;
    vec_each (group, &trace->groups)
        group->clock_ns -= base_ns;
    if (alignment == ALIGN_AUTO && trace->saved_alignment && trace->saved_alignment->rule == rule_for(trace))
        return restore(trace, trace->saved_alignment);
    int64_t *values = allocate(4 * problem.nodes, sizeof *values);
    /* The constraints are on the readers' own times. */
    bool ok = values && trace_set_offsets(trace, values) && find_clocks(&problem) && gather(&problem);
    if (ok) {
        problem.reference = problem.clocks[problem.reference];
        problem.offsets = values;
        problem.lowest = values + problem.nodes;
        problem.highest = values + 2 * problem.nodes;
        problem.trial = values + 3 * problem.nodes;
        find_bounds(&problem);
        const char *how = alignment == ALIGN_AUTO                                   ? choose(&problem)
                          : alignment == ALIGN_STEP && trace->clocks == CLOCKS_STEP ? "each rank's start"
                                                                                    : NULL;
        if (alignment != ALIGN_AUTO) (how ? take_step_starts : take_recorded)(&problem);
        ok = apply(&problem, how, alignment != ALIGN_AUTO);
    }
    vec_free(&problem.constraints);
    free(problem.clocks);
    free(values);
    return ok;
}

bool clocks_save_alignment(struct trace *trace, struct saved_alignment *saved) {
    if (has_one_clock(trace)) return true;
    struct trace *copy = trace_filter(trace, (struct filter){NULL}, NULL);
    bool enough = copy && clocks_align(copy, ALIGN_AUTO);
    for (size_t i = 0; enough && i < copy->groups.count; i++) {
        const struct group *group = &copy->groups.at[i];
        enough = vec_push(&saved->clocks,
                          (struct saved_clock){group->offset_ns, group->lowest_ns, group->highest_ns});
    }
    if (enough) {
        saved->rule = rule_for(trace);
        saved->note = vec_last(&copy->about.notes);
        saved->warning =
            copy->about.warnings.count > trace->about.warnings.count ? vec_last(&copy->about.warnings) : NULL;
        trace->saved_alignment = saved;
    }
    trace_release(copy);
    return enough;
}
