/* of_trace.c - efficiencies from a timeline, where useful time is that of the class work. */
#include <math.h>

#include "analysis/balance/balance.h"
#include "analysis/balance/period.h"
#include "analysis/totals/launches.h"
#include "analysis/totals/occurrences.h"
#include "base/text.h"
#include "model/facts/unrecorded.h"
#include "model/slots.h"

/* A device where there are any; else a rank, or a slot where there is one process. */
struct member {
    uint32_t first_slot, capacity;
    bool measured;
    double useful_ns; /* the mean over its capacity */
    double elapsed_ns;
};

struct participants {
    const struct trace *trace;
    bool by_rank;
    VEC(struct member) members;
    id_vec member_of_slot;
    id_vec measured; /* the members that have figures so far */
};

static double useful_of(const struct member *member) {
    return member->useful_ns / member->capacity;
}

static void participants_free(struct participants *participants) {
    vec_free(&participants->members);
    vec_free(&participants->member_of_slot);
    vec_free(&participants->measured);
}

static bool participants_init(struct participants *participants, const struct trace *trace,
                              const struct totals *totals) {
    *participants =
        (struct participants){.trace = trace, .by_rank = !totals->devices.count && trace_has_ranks(trace)};
    for (uint32_t id = 0; id < trace->slots.count; id++) {
        bool joins = participants->by_rank && id && trace->slots.at[id - 1].owner == trace->slots.at[id].owner;
        if (!joins && !vec_push(&participants->members, (struct member){.first_slot = id})) return false;

        vec_last(&participants->members).capacity += trace->slots.at[id].shown;
        if (!vec_push(&participants->member_of_slot, (uint32_t)participants->members.count - 1)) return false;
    }
    return vec_reserve(&participants->measured, participants->members.count + 1);
}

static void participants_add(struct participants *participants, uint32_t slot, int64_t useful_ns,
                             int64_t elapsed_ns) {
    uint32_t id = participants->member_of_slot.at[slot];
    struct member *member = &participants->members.at[id];
    if (!member->measured) participants->measured.at[participants->measured.count++] = id;
    member->measured = true;
    member->useful_ns += (double)useful_ns;
    member->elapsed_ns = fmax(member->elapsed_ns, (double)elapsed_ns);
}

/* The figures of those who took part, each weighed by its capacity; they then start from nothing again. With
 * `as_shares`, elapsed times differ only by what was recorded, so each member's share of its own is what
 * counts. */
static struct useful_times participants_take(struct participants *participants, bool as_shares,
                                             int64_t *count) {
    struct useful_times figures = {.transfer = NAN};
    double weights = 0;
    vec_sort(&participants->measured, compare_ids); /* the last bits of a mean depend on the order */
    vec_each (id, &participants->measured)
        figures.max_elapsed = fmax(figures.max_elapsed, participants->members.at[*id].elapsed_ns);
    vec_each (id, &participants->measured) {
        struct member *member = &participants->members.at[*id];
        if (member->elapsed_ns > 0) {
            double scale = as_shares ? figures.max_elapsed / member->elapsed_ns : 1,
                   weight = member->capacity / scale;
            weights += weight;
            figures.mean_useful += (useful_of(member) * scale - figures.mean_useful) * weight / weights;
            figures.mean_elapsed += (member->elapsed_ns * scale - figures.mean_elapsed) * weight / weights;
            figures.max_useful = fmax(figures.max_useful, useful_of(member) * scale);
            ++*count;
        }
        member->useful_ns = member->elapsed_ns = 0;
        member->measured = false;
    }
    participants->measured.count = 0;
    return figures;
}

static void add_totals(struct participants *participants, const struct totals *totals) {
    const struct trace *trace = participants->trace;
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (lane_works(lane) && !totals->devices.count && *id < totals->lanes.count)
            participants_add(participants, lane->slot, totals->lanes.at[*id].class_ns[CLASS_WORK],
                             totals->recorded_ns.at[trace->groups.at[lane->group].owner]);
    }
    vec_each (device, &totals->devices)
        participants_add(participants, device->slot, device->compute_ns, totals->recorded_ns.at[device->group]);
}

struct useful_times useful_times_of(const struct trace *trace, const struct totals *totals) {
    struct participants participants;
    struct useful_times figures = {.transfer = NAN};
    if (participants_init(&participants, trace, totals)) {
        add_totals(&participants, totals);
        figures = participants_take(&participants, true, &(int64_t){0});
    }
    participants_free(&participants);
    return figures;
}

struct iterating {
    struct balance *balance;
    const struct trace *trace;
    struct participants participants;
    struct occurrences occurrences;
    id_vec first_slots; /* for each owner, 1 + its first */
    bool_vec has_own;   /* for each slot; all false between calls of measure_owner */
    bool failed;
};

static int64_t useful_ns(struct iterating *iterating, uint32_t lane, struct span window) {
    int64_t sum_ns = lane_useful_ns(iterating->trace, lane, window);
    iterating->failed |= sum_ns < 0;
    return sum_ns;
}

/* Phases come first, since their chunks bear the same names. Returns whether the occurrences are phases. */
static bool find_occurrences(struct iterating *iterating, const struct totals *totals,
                             const struct pattern *pattern) {
    struct span range = totals->range;
    const struct trace *trace = iterating->trace;
    struct occurrences *found = &iterating->occurrences;
    iterating->failed |= !vec_extend(&found->wanted, trace->kinds.count);
    for (size_t kind = 0; kind < found->wanted.count; kind++)
        found->wanted.at[kind] = pattern_matches(pattern, trace->kinds.at[kind].name);
    for (uint32_t id = 0; id < trace->lanes.count; id++)
        if (trace->lanes.at[id].phases) iterating->failed |= !occurrences_add_lane(found, id, range);
    if (found->list.count || iterating->failed) return true;
    iterating->failed |= !pattern && !occurrences_add_steps(found, range);
    if (found->list.count) return false;
    iterating->failed |= !vec_extend(&found->wanted, trace->kinds.count);
    uint32_t repeated = pattern ? NO_ID : period_find(trace, totals);
    if (!pattern && repeated == NO_ID) return true;
    for (size_t kind = 0; !pattern && kind < found->wanted.count; kind++)
        found->wanted.at[kind] = kind == repeated;
    for (uint32_t slot = 0; slot < trace->slots.count; slot++)
        iterating->failed |= !occurrences_add_slot(found, slot, range);
    for (enum role role = ROLE_THREAD; role <= ROLE_SUMMARY && (role == ROLE_THREAD || !found->list.count);
         role++)
        vec_each (id, &trace->lane_order)
            if (trace->lanes.at[*id].role == role && trace->lanes.at[*id].slot == NO_ID)
                iterating->failed |= !occurrences_add_lane(found, *id, range);
    iterating->failed |= !period_span_synchronisations(found);
    return false;
}

static void add_iteration(struct iterating *iterating, const struct occurrence *occurrence, const char *prefix,
                          struct iteration iteration) {
    char name[1024];
    snprintf(name, sizeof name, "%s%s%.900s #%lld", prefix, *prefix ? ", " : "",
             iterating->trace->kinds.at[occurrence->kind].name, (long long)occurrence->number);
    if (kind_meaning(iterating->trace, occurrence->kind).part == PART_STEP && occurrence->number == 1)
        *strrchr(name, ' ') = '\0';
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

static void measure_slot(struct iterating *iterating, uint32_t slot, struct span span) {
    const struct trace *trace = iterating->trace;
    size_t count;
    const uint32_t *lanes = slot_lanes_in(trace, slot, span, &count);
    int64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        if (!trace->lanes.at[lanes[i]].hidden) sum_ns += useful_ns(iterating, lanes[i], span);
    if (trace->slots.at[slot].shown)
        participants_add(&iterating->participants, slot, sum_ns,
                         span_ns(span) - unrecorded_ns(trace, trace->slots.at[slot].owner, span));
}

static uint32_t owner_of(const struct trace *trace, const struct occurrence *occurrence) {
    return trace->groups.at[trace->lanes.at[occurrence->lane].group].owner;
}

/* Of one owner's occurrences, each measures its own lane, and the first the slots that have none. */
static void measure_owner(struct iterating *iterating, const struct occurrence *first,
                          const struct occurrence *end) {
    const struct trace *trace = iterating->trace;
    uint32_t owner = owner_of(trace, first);
    for (const struct occurrence *own = first; own < end; own++) {
        uint32_t slot = trace->lanes.at[own->lane].slot;
        if (slot == NO_ID) continue;
        participants_add(&iterating->participants, slot, useful_ns(iterating, own->lane, own->span),
                         span_ns(own->span));
        iterating->has_own.at[slot] = true;
    }
    for (uint32_t slot = iterating->first_slots.at[owner] - 1;
         slot < trace->slots.count && trace->slots.at[slot].owner == owner; slot++) {
        if (!iterating->has_own.at[slot]) measure_slot(iterating, slot, first->span);
        iterating->has_own.at[slot] = false;
    }
}

/* The n-th occurrences of a kind, sorted by owner, make one iteration. A lone one stands for all lanes. */
static void add_round(struct iterating *iterating, const struct occurrence *round, size_t count) {
    const struct trace *trace = iterating->trace;
    struct iteration iteration = {.span = NO_TIME};
    for (size_t i = 0; i < count; i++)
        iteration.span = span_union(iteration.span, round[i].span);
    for (uint32_t slot = 0; count == 1 && slot < trace->slots.count; slot++)
        measure_slot(iterating, slot, round->span);
    for (size_t first = 0, end = 1; count > 1 && end <= count; end++) {
        if (end < count && owner_of(trace, &round[end]) == owner_of(trace, &round[first])) continue;
        measure_owner(iterating, round + first, round + end);
        first = end;
    }
    iteration.figures = participants_take(&iterating->participants, false, &iteration.participants);
    add_iteration(iterating, round, "", iteration);
}

static int compare_rounds(const void *a, const void *b, void *context) {

    const struct occurrence *first = a, *second = b;
    const struct lane *lanes = ((const struct trace *)context)->lanes.at;
    if (first->kind != second->kind) return compare64(first->kind, second->kind);
    if (first->number != second->number) return compare64(first->number, second->number);
    int by_owner = compare64(owner_of(context, first), owner_of(context, second));
    if (by_owner) return by_owner;
    return first->span.start_ns != second->span.start_ns
               ? compare64(first->span.start_ns, second->span.start_ns)
               : compare64(lanes[first->lane].place, lanes[second->lane].place);
}

static int compare_starts(const void *a, const void *b) {
    const struct iteration *first = a, *second = b;
    return first->span.start_ns != second->span.start_ns
               ? compare64(first->span.start_ns, second->span.start_ns)
               : text_compare_natural(first->name, second->name);
}

static void add_device_rounds(struct iterating *iterating, const struct totals *totals) {
    device_step_vec steps = {0};
    struct span span = NO_TIME;
    iterating->failed |= !device_steps_compute(&steps, &iterating->occurrences, totals);
    vec_each (step, &steps) {
        participants_add(&iterating->participants, step->device.slot, step->device.compute_ns,
                         span_ns(step->span));
        span = span_union(span, step->span);
        if (step != &vec_last(&steps) && step[1].kind == step->kind && step[1].number == step->number) continue;
        struct iteration iteration = {.span = span};
        iteration.figures = participants_take(&iterating->participants, false, &iteration.participants);
        add_iteration(iterating, &(struct occurrence){.kind = step->kind, .number = step->number}, "",
                      iteration);
        span = NO_TIME;
    }
    vec_free(&steps);
}

static void add_iterations(struct iterating *iterating, const struct totals *totals,
                           const struct pattern *pattern) {
    bool phases = find_occurrences(iterating, totals, pattern);
    struct occurrence *all = iterating->occurrences.list.at;
    size_t count = iterating->failed ? 0 : iterating->occurrences.list.count;
    if (totals->devices.count)
        add_device_rounds(iterating, totals);
    else if (!phases && count)
        qsort_r(all, count, sizeof *all, compare_rounds, (void *)iterating->trace);
    for (size_t first = 0, end; first < count && !iterating->failed && !totals->devices.count; first = end) {
        for (end = first + 1; !phases && end < count && all[end].kind == all[first].kind &&
                              all[end].number == all[first].number;)
            end++;
        if (phases)
            add_phase(iterating, &all[first]);
        else
            add_round(iterating, &all[first], end - first);
    }
    vec_sort(&iterating->balance->iterations, compare_starts);
    if (!iterating->balance->iterations.count)
        iterating->balance->no_iterations =
            pattern ? "no kind matches --iteration"
                    : "no barrier, collective or step repeats here; --iteration names a kind to use";
}

bool balance_of_trace(struct balance *balance, const struct trace *trace, const struct totals *totals,
                      const struct pattern *iterations) {
    *balance = (struct balance){.unit = "thread", .iterated.transfer = NAN};
    struct iterating iterating = {.balance = balance, .trace = trace, .occurrences.trace = trace};
    struct participants *participants = &iterating.participants;
    iterating.failed = !participants_init(participants, trace, totals) ||
                       !vec_extend(&iterating.has_own, trace->slots.count + 1) ||
                       !vec_extend(&iterating.first_slots, trace->groups.count + 1);
    if (!iterating.failed) {
        if (participants->by_rank) balance->unit = "rank";
        if (totals->devices.count) balance->unit = "device";
        for (uint32_t slot = (uint32_t)trace->slots.count; slot > 0; slot--)
            iterating.first_slots.at[trace->slots.at[slot - 1].owner] = slot;
        if (!trace_capacity(trace))
            balance->missing = "no thread lane that counts towards the capacity is there, or chosen";
        add_totals(participants, totals);
        vec_each (id, &participants->measured) {
            const struct member *member = &participants->members.at[*id];
            const struct lane *lane = &trace->lanes.at[slot_first_lane(trace, member->first_slot)];
            const char *name = participants->by_rank
                                   ? trace->groups.at[trace->slots.at[member->first_slot].owner].name
                               : lane->stream ? trace->groups.at[lane->group].name
                                              : lane->title;
            iterating.failed |=
                !vec_push(&balance->participants, (struct participant){name, useful_of(member)});
        }
        balance->whole = participants_take(participants, true, &(int64_t){0});
        add_iterations(&iterating, totals, iterations);
    }
    participants_free(participants);
    occurrences_free(&iterating.occurrences);
    vec_free(&iterating.has_own);
    vec_free(&iterating.first_slots);
    return !iterating.failed;
}

const char *balance_scope(const struct trace *trace) {
    return trace_has_devices(trace) ? " of devices" : trace_has_ranks(trace) ? " of ranks" : "";
}
