/* potentials.c - the second pass of a diagnosis: the candidates of all time slices, by what they might gain. */
#include "analysis/causes/examination.h"
#include "analysis/causes/workloads.h"

static bool summarise(void *context, struct time_slice *slice, struct summary *summary) {
    const struct examination *examination = context;
    struct path_candidates *own = &slice->candidates;
    bool ok = path_candidates_gather(own, &slice->path, &slice->naming, examination->diagnosis->poller) &&
              workloads_summarise(&slice->graph, &slice->naming, summary) &&
              summary_put(summary, own->list.at, own->list.count);
    for (size_t i = 0; ok && i < own->list.count; i++)
        ok = summary_put(summary, own->cases.at[i].lanes.at, own->cases.at[i].lanes.count);
    return ok;
}

static bool merge_lanes(struct examination *examination, uint32_t number, struct summary *summary) {
    summary_each (struct lane_time, more, summary) {
        uint32_t key[] = {number, (uint32_t)more->lane};
        struct candidate_lane *sum = dict_value(&examination->lane_ids, &examination->lanes, key, sizeof key);
        if (!sum) return false;
        *sum = (struct candidate_lane){number, key[1], sum->path_ns + more->ns};
    }
    return true;
}

static bool merge(void *context, struct summary *summary) {
    struct examination *examination = context;
    workloads_merge(&examination->diagnosis->functions, summary);
    summary_each (struct candidate, more, summary) {
        uint32_t key[] = {more->fix.type, more->fix.kind};
        struct candidate *candidate =
            dict_value(&examination->candidate_ids, &examination->candidates, key, sizeof key);
        if (!candidate) return false;
        if (candidate->path_ns)
            candidate_merge(candidate, more);
        else
            *candidate = *more;
        candidate->number = (uint32_t)(candidate - examination->candidates.at);
        if (!merge_lanes(examination, candidate->number, summary)) return false;
    }
    return true;
}

/* Work that is only moved gains what the path has of it beyond the average thread or device. */
static void find_potentials(candidate_vec *candidates, const struct diagnosis *diagnosis) {
    const struct functions *functions = &diagnosis->functions;
    vec_each (all, candidates) {
        if (!candidate_moves_work(all)) continue;
        int64_t takers = all->fix.type == FIX_EVEN_KERNELS ? max64(diagnosis->devices, 1) : functions->threads,
                most_ns = 0;
        int64_t total_ns = all->fix.kind != NO_ID          ? functions->times[all->fix.kind].named_ns
                           : all->fix.type == FIX_EVEN_OUT ? diagnosis->work_ns
                                                           : 0;
        all->potential_ns = takers > 1 ? all->path_ns - total_ns / takers : 0;
        for (const struct candidate *each = candidates->at;
             all->fix.kind == NO_ID && each < candidates->at + candidates->count; each++)
            if (each != all && each->fix.type == all->fix.type && each->path_ns > most_ns)
                most_ns = each->path_ns, all->example = each->fix.kind;
        if (all->example != NO_ID && functions->times[all->example].named_ns >= total_ns && total_ns)
            all->potential_ns = 0;
    }
}

bool examination_gather(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    if (!workloads_start(&diagnosis->functions, diagnosis_least_gain_ns(diagnosis)) ||
        !slices_run(&diagnosis->slices, (struct slice_pass){summarise, merge, examination}))
        return false;
    find_potentials(&examination->candidates, diagnosis);
    vec_sort(&examination->candidates, candidates_compare_potentials);
    return true;
}

int candidates_compare_potentials(const void *a, const void *b) {
    const struct candidate *first = a, *second = b;
    int order = compare64(second->potential_ns, first->potential_ns);
    if (!order) order = compare64(first->fix.type, second->fix.type);
    return order ? order : compare64(first->longest_span.start_ns, second->longest_span.start_ns);
}
