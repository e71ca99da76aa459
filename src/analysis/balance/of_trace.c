/* of_trace.c - efficiencies from a timeline, where useful time is that of the class work. */
#include <math.h>

#include "analysis/balance/balance.h"
#include "analysis/totals/occurrences.h"
#include "base/text.h"

/* Gathers the lanes' time into that of participants: a rank's is the mean over its capacity, and lanes that
 * take turns on one core are one thread. */
struct participants {
    const struct trace *trace;
    bool by_rank;
    struct member {
        uint32_t lane; /* its first */
        double useful_ns, elapsed_ns;
    } * members;
    uint32_t *member_of_lane; /* NO_ID for one that takes no part */
    size_t count;
};

static void participants_free(struct participants *participants) {
    free(participants->members);
    free(participants->member_of_lane);
}

bool balance_is_by_rank(const struct trace *trace) {
    size_t ranks = 0;
    vec_each (group, &trace->groups)
        ranks += group->capacity > 0;
    return ranks > 1;
}

static bool participants_init(struct participants *participants, const struct trace *trace) {
    *participants = (struct participants){.trace = trace,
                                          .by_rank = balance_is_by_rank(trace),
                                          .members = allocate(trace->lanes.count, sizeof(struct member)),
                                          .member_of_lane = allocate(trace->lanes.count, sizeof(uint32_t))};
    struct dict ids = {0};
    bool whole = participants->members && participants->member_of_lane;
    for (size_t i = 0; whole && i < trace->lanes.count; i++)
        participants->member_of_lane[i] = NO_ID;
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (!whole || !lane_works(lane)) continue;
        uint32_t key[] = {lane->group, participants->by_rank ? 0 : lane->slot,
                          !participants->by_rank && lane->slot == NO_ID ? *id : 0};
        uint32_t member = participants->member_of_lane[*id] = dict_add(&ids, key, sizeof key);
        whole = member != NO_ID;
        if (member == participants->count) participants->members[participants->count++].lane = *id;
    }
    dict_free(&ids);
    return whole;
}

static void participants_add(struct participants *participants, uint32_t lane, int64_t useful_ns,
                             int64_t elapsed_ns) {
    struct member *member = &participants->members[participants->member_of_lane[lane]];
    member->useful_ns +=
        (double)useful_ns /
        (participants->by_rank
             ? participants->trace->groups.at[participants->trace->lanes.at[lane].group].capacity
             : 1);
    member->elapsed_ns = fmax(member->elapsed_ns, (double)elapsed_ns);
}

/* The figures of those who took part, who then start from nothing again. */
static struct useful_times participants_take(struct participants *participants, int64_t *count) {
    struct useful_times figures = {.transfer = NAN};
    for (struct member *member = participants->members; member < participants->members + participants->count;
         member++) {
        if (member->elapsed_ns > 0) useful_times_add(&figures, count, member->useful_ns, member->elapsed_ns);
        member->useful_ns = member->elapsed_ns = 0;
    }
    return figures;
}

static void add_totals(struct participants *participants, const struct totals *totals) {
    for (uint32_t id = 0; id < min_size(totals->lanes.count, participants->trace->lanes.count); id++)
        if (participants->member_of_lane[id] != NO_ID)
            participants_add(participants, id, totals->lanes.at[id].class_ns[CLASS_WORK],
                             span_ns(totals->range));
}

struct useful_times useful_times_of(const struct trace *trace, const struct totals *totals) {
    struct participants participants;
    struct useful_times figures = {.transfer = NAN};
    if (participants_init(&participants, trace)) {
        add_totals(&participants, totals);
        figures = participants_take(&participants, &(int64_t){0});
    }
    participants_free(&participants);
    return figures;
}

struct iterating {
    struct balance *balance;
    const struct trace *trace;
    struct participants participants;
    struct occurrences occurrences;
    bool_vec has_own; /* for each lane; all false between calls of measure_group */
    bool failed;
};

static int64_t useful_ns(struct iterating *iterating, uint32_t lane, struct span window) {
    int64_t sum_ns = lane_class_ns(iterating->trace, lane, CLASS_WORK, window);
    iterating->failed |= sum_ns < 0;
    return sum_ns;
}

/* Phases come first, since their chunks bear the same names. Returns whether the occurrences are phases. */
static bool find_occurrences(struct iterating *iterating, struct span range, const struct pattern *pattern) {
    const struct trace *trace = iterating->trace;
    struct occurrences *found = &iterating->occurrences;
    iterating->failed |= !vec_extend(&found->wanted, trace->kinds.count);
    for (size_t kind = 0; kind < found->wanted.count; kind++)
        found->wanted.at[kind] = pattern_matches(pattern, trace->kinds.at[kind].name);
    for (uint32_t id = 0; id < trace->lanes.count; id++)
        if (trace->lanes.at[id].phases) iterating->failed |= !occurrences_add_lane(found, id, range);
    if (!pattern || found->list.count) return true;
    for (enum role role = ROLE_THREAD; role <= ROLE_SUMMARY && !found->list.count; role++)
        vec_each (id, &trace->lane_order)
            if (trace->lanes.at[*id].role == role)
                iterating->failed |= !occurrences_add_lane(found, *id, range);
    return false;
}

static void add_iteration(struct iterating *iterating, const struct occurrence *occurrence, const char *prefix,
                          struct iteration iteration) {
    char name[1024];
    snprintf(name, sizeof name, "%s%s%.900s #%lld", prefix, *prefix ? ", " : "",
             iterating->trace->kinds.at[occurrence->kind].name, (long long)occurrence->number);
    iteration.name = dict_keep(&iterating->balance->texts, name);
    if (!(iteration.figures.max_useful > 0)) iteration.missing = "nothing useful ran in it";
    iterating->failed |= !balance_add_iteration(iterating->balance, iteration);
}

/* A phase is shared by the threads that follow its lane in its group. */
static void add_phase(struct iterating *iterating, const struct occurrence *phase) {
    const struct trace *trace = iterating->trace;
    const struct lane *host = &trace->lanes.at[phase->lane];
    const struct group *group = &trace->groups.at[host->group];
    struct iteration iteration = {.span = phase->span, .figures.transfer = NAN};
    for (size_t i = 0; i < group->count; i++) {
        uint32_t id = trace->lane_order.at[group->first + i];
        if (lane_works(&trace->lanes.at[id]) && trace->lanes.at[id].order >= host->order)
            useful_times_add(&iteration.figures, &iteration.participants,
                             (double)useful_ns(iterating, id, phase->span), (double)span_ns(phase->span));
    }
    add_iteration(iterating, phase, iterating->participants.by_rank ? group->name : "", iteration);
}

static void measure(struct iterating *iterating, uint32_t lane, struct span span) {
    if (lane_works(&iterating->trace->lanes.at[lane]))
        participants_add(&iterating->participants, lane, useful_ns(iterating, lane, span), span_ns(span));
}

/* Of one group's occurrences, each measures its own lane, and the first the lanes that have none. */
static void measure_group(struct iterating *iterating, const struct occurrence *first,
                          const struct occurrence *end) {
    const struct trace *trace = iterating->trace;
    const struct group *group = &trace->groups.at[trace->lanes.at[first->lane].group];
    for (const struct occurrence *occurrence = first; occurrence < end; occurrence++) {
        measure(iterating, occurrence->lane, occurrence->span);
        iterating->has_own.at[occurrence->lane] = true;
    }
    for (size_t i = 0; i < group->count; i++) {
        uint32_t lane = trace->lane_order.at[group->first + i];
        if (!iterating->has_own.at[lane]) measure(iterating, lane, first->span);
        iterating->has_own.at[lane] = false;
    }
}

/* The n-th occurrences of a kind, sorted by group, make one iteration. A lone one stands for all lanes. */
static void add_round(struct iterating *iterating, const struct occurrence *round, size_t count) {
    const struct trace *trace = iterating->trace;
    struct iteration iteration = {.span = NO_TIME};
    for (size_t i = 0; i < count; i++)
        iteration.span = span_union(iteration.span, round[i].span);
    if (count == 1) {
        vec_each (lane, &trace->lane_order)
            measure(iterating, *lane, round->span);
    } else {
        for (size_t first = 0, end = 1; end <= count; end++) {
            if (end < count &&
                trace->lanes.at[round[end].lane].group == trace->lanes.at[round[first].lane].group)
                continue;
            measure_group(iterating, round + first, round + end);
            first = end;
        }
    }
    iteration.figures = participants_take(&iterating->participants, &iteration.participants);
    add_iteration(iterating, round, "", iteration);
}

static int compare_rounds(const void *a, const void *b, void *context) {
    const struct lane *lanes = context;
    const struct occurrence *first = a, *second = b;
    if (first->kind != second->kind) return compare64(first->kind, second->kind);
    if (first->number != second->number) return compare64(first->number, second->number);
    int by_group = compare64(lanes[first->lane].group, lanes[second->lane].group);
    if (by_group) return by_group;
    return first->span.start_ns != second->span.start_ns
               ? compare64(first->span.start_ns, second->span.start_ns)
               : compare64(first->lane, second->lane);
}

static int compare_starts(const void *a, const void *b) {
    const struct iteration *first = a, *second = b;
    return first->span.start_ns != second->span.start_ns
               ? compare64(first->span.start_ns, second->span.start_ns)
               : text_compare_natural(first->name, second->name);
}

static void add_iterations(struct iterating *iterating, struct span range, const struct pattern *pattern) {
    bool phases = find_occurrences(iterating, range, pattern);
    struct occurrence *all = iterating->occurrences.list.at;
    size_t count = iterating->failed ? 0 : iterating->occurrences.list.count;
    if (!phases && count) qsort_r(all, count, sizeof *all, compare_rounds, iterating->trace->lanes.at);
    for (size_t first = 0, end; first < count && !iterating->failed; first = end) {
        for (end = first + 1; !phases && end < count && all[end].kind == all[first].kind &&
                              all[end].number == all[first].number;)
            end++;
        if (phases)
            add_phase(iterating, &all[first]);
        else
            add_round(iterating, &all[first], end - first);
    }
    vec_sort(&iterating->balance->iterations, compare_starts);
    if (!count)
        iterating->balance->no_iterations =
            pattern ? "no kind matches --iteration"
                    : "no parallel phases are marked here; --iteration names a kind to use";
}

bool balance_of_trace(struct balance *balance, const struct trace *trace, const struct totals *totals,
                      const struct pattern *iterations) {
    *balance = (struct balance){.unit = "thread", .iterated.transfer = NAN};
    struct iterating iterating = {.balance = balance, .trace = trace, .occurrences.trace = trace};
    struct participants *participants = &iterating.participants;
    iterating.failed =
        !participants_init(participants, trace) || !vec_extend(&iterating.has_own, trace->lanes.count);
    if (!iterating.failed) {
        if (participants->by_rank) balance->unit = "rank";
        if (!participants->count)
            balance->missing = "no thread lane that counts towards the capacity is there, or chosen";
        add_totals(participants, totals);
        for (size_t i = 0; i < participants->count; i++) {
            const struct lane *lane = &trace->lanes.at[participants->members[i].lane];
            struct participant participant = {participants->by_rank ? trace->groups.at[lane->group].name
                                                                    : lane->title,
                                              participants->members[i].useful_ns};
            iterating.failed |= !vec_push(&balance->participants, participant);
        }
        balance->whole = participants_take(participants, &(int64_t){0});
        add_iterations(&iterating, totals->range, iterations);
    }
    participants_free(participants);
    occurrences_free(&iterating.occurrences);
    vec_free(&iterating.has_own);
    return !iterating.failed;
}
