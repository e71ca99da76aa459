#include "analysis/compare/comparison.h"

#include "base/text.h"

const char *const VERDICT_NAMES[VERDICTS] = {"same", "faster", "slower", "unknown"};

static int compare_kinds(const void *a, const void *b) {
    const struct kind_change *first = a, *second = b;
    int order = compare64(llabs(kind_change_ns(second)), llabs(kind_change_ns(first)));
    if (!order)
        order = compare64(llabs(second->new.self_ns - second->old.self_ns),
                          llabs(first->new.self_ns - first->old.self_ns));
    if (!order) order = compare64(second->new.path_ns, first->new.path_ns);
    return order ? order : strcmp(first->new.name, second->new.name);
}

/* Nested calls count for their caller on the path, so its own time and its whole time are both looked at. A
 * change in the number of threads moves work without changing its sum, so nothing is said then. */
static bool has_only_moved(const struct comparison *comparison, const struct kind_change *kind) {
    int64_t change_ns = kind_change_ns(kind), sign = change_ns < 0 ? -1 : 1;
    return change_ns && !kind->new.stands_in &&
           comparison->old->capacity ==
               comparison->new->capacity &&max64(sign * (kind->new.self_ns - kind->old.self_ns),
                                                 sign * (kind->new.covered_ns - kind->old.covered_ns)) <
                   llabs(change_ns) / 4;
}

static bool join_kinds(struct comparison *comparison) {
    if (!kinds_match(&comparison->kinds, comparison->old, comparison->new)) return false;
    vec_each (kind, &comparison->kinds)
        kind->moved = has_only_moved(comparison, kind);
    vec_sort(&comparison->kinds, compare_kinds);
    return true;
}

static bool are_one_kind(const char *first, const char *second) {
    char plain[2][MAX_NAME_BYTES + 1];
    name_without_numbers(first, plain[0]);
    name_without_numbers(second, plain[1]);
    return !strcmp(plain[0], plain[1]);
}

static const struct digest_cause *find_cause(const struct digest *digest, const struct digest_cause *wanted) {
    vec_each (cause, &digest->causes)
        if (cause->kind && wanted->kind && !strcmp(cause->kind, wanted->kind)) return cause;
    vec_each (cause, &digest->causes)
        if (cause->kind && wanted->kind
                ? are_one_kind(cause->kind, wanted->kind) &&
                      dict_find(&digest->kind_ids, wanted->kind, strlen(wanted->kind)) == NO_ID
                : cause->kind == wanted->kind && cause->type == wanted->type)
            return cause;
    return NULL;
}

static bool join_causes(struct comparison *comparison) {
    vec_each (cause, &comparison->old->causes)
        if (!vec_push(&comparison->causes, (struct cause_change){cause, find_cause(comparison->new, cause)}))
            return false;
    vec_each (cause, &comparison->new->causes)
        if (!find_cause(comparison->old, cause) &&
            !vec_push(&comparison->causes, (struct cause_change){NULL, cause}))
            return false;
    return true;
}

static int64_t lane_change_ns(const struct lane_change *lane) {
    return llabs((lane->new ? lane->new->busy_ns : 0) - (lane->old ? lane->old->busy_ns : 0));
}

static int compare_lanes(const void *a, const void *b) {
    const struct lane_change *first = a, *second = b;
    int order = compare64(lane_change_ns(second), lane_change_ns(first));
    return order ? order
                 : text_compare_natural((first->new ? first->new : first->old)->title,
                                        (second->new ? second->new : second->old)->title);
}

static bool join_lanes(struct comparison *comparison) {
    struct dict places = {0};
    bool ok = true;
    for (int is_new = 0; is_new < 2; is_new++)
        vec_each (lane, &(is_new ? comparison->new : comparison->old)->lanes) {
            struct lane_change *change =
                ok ? dict_value(&places, &comparison->lanes, &lane->place, sizeof lane->place) : NULL;
            if ((ok = change)) *(is_new ? &change->new : &change->old) = lane;
        }
    dict_free(&places);
    vec_sort(&comparison->lanes, compare_lanes);
    return ok;
}

bool comparison_compute(struct comparison *comparison, const struct digest *old, const struct digest *new,
                        const struct shift *repeats, double least_change) {
    int64_t change_ns = new->elapsed_ns - old->elapsed_ns;
    *comparison = (struct comparison){
        .old = old,
        .new = new,
        .shift =
            repeats ? *repeats : (struct shift){old->elapsed_ns, new->elapsed_ns, change_ns, change_ns, false}};
    const struct shift *shift = &comparison->shift;
    bool significant = shift->bounded && (shift->low_ns > 0 || shift->high_ns < 0);
    if (old->incomplete || new->incomplete)
        comparison->verdict = VERDICT_UNKNOWN;
    else if (significant ||
             (!shift->noise_known && (double)llabs(change_ns) > least_change * (double)old->elapsed_ns))
        comparison->verdict = change_ns < 0 ? VERDICT_FASTER : VERDICT_SLOWER;
    return join_kinds(comparison) && join_causes(comparison) && join_lanes(comparison);
}

void comparison_free(struct comparison *comparison) {
    vec_free(&comparison->kinds);
    vec_free(&comparison->causes);
    vec_free(&comparison->lanes);
}

/* The first that changed with the run: one that has only moved comes second to any that explains half as much.
 */
static const struct kind_change *find_culprit(const struct comparison *comparison, int64_t sign) {
    const struct kind_change *first = NULL;
    vec_each (kind, &comparison->kinds) {
        if (sign * kind_change_ns(kind) <= 0) continue;
        if (!first) first = kind;
        if (!kind->moved)
            return llabs(kind_change_ns(kind)) >= llabs(shift_change_ns(&comparison->shift)) / 2 ? kind : first;
    }
    return first;
}

static void tell_culprit(const struct comparison *comparison, char *text, size_t size) {
    int64_t change_ns = shift_change_ns(&comparison->shift);
    const struct kind_change *kind = find_culprit(comparison, change_ns < 0 ? -1 : 1);
    if (!kind) return;
    int64_t own_ns = kind_change_ns(kind);
    text_append(text, size,
                llabs(own_ns) >= llabs(change_ns) / 2 ? ", mostly because of "
                                                      : ", for many small reasons, of which the largest is ");
    text_append(text, size, "%s%.200s: %s %s %s", kind->new.stands_in ? "time in no kind " : "",
                kind->new.label, format_duration(llabs(own_ns)).text, own_ns < 0 ? "less" : "more",
                comparison->new->of_profile ? "on the busiest thread" : "on the critical path");
    if (kind->new.stands_in || comparison->old->capacity != comparison->new->capacity) return;
    if (!kind->old.count || !kind->new.count)
        text_append(text, size, " (it is %s)", kind->new.count ? "new" : "gone");
    else if (kind->moved)
        text_append(text, size, ", although its total is much the same");
    else if (kind->old.sampled || kind->new.sampled)
        return;
    else if (llabs(kind->new.count - kind->old.count) > kind->old.count / 10)
        text_append(text, size, " (%s calls in place of %s)", format_count(kind->new.count).text,
                    format_count(kind->old.count).text);
    else
        text_append(text, size, " (a mean of %s in place of %s)",
                    format_duration(kind->new.total_ns / kind->new.count).text,
                    format_duration(kind->old.total_ns / kind->old.count).text);
}

static void tell_incomplete(const struct comparison *comparison, char *text, size_t size) {
    const struct digest *old = comparison->old, *new = comparison->new;
    if (old->incomplete && new->incomplete)
        snprintf(text, size, "%.200s and %.200s are incomplete", old->name, new->name);
    else
        snprintf(text, size, "%.200s is incomplete", (old->incomplete ? old : new)->name);
    text_append(
        text, size,
        " (cut or damaged), so the change in time is not known. What could be read takes %s in place of %s.",
        format_duration(new->elapsed_ns).text, format_duration(old->elapsed_ns).text);
}

void comparison_tell(const struct comparison *comparison, char *text, size_t size) {
    if (comparison->verdict == VERDICT_UNKNOWN) {
        tell_incomplete(comparison, text, size);
        return;
    }
    const struct shift *shift = &comparison->shift;
    struct label share = format_percent((double)llabs(shift_change_ns(shift)) / (double)shift->old_ns);
    bool changed = shift_change_ns(shift) || (comparison->kinds.count && kind_change_ns(comparison->kinds.at));
    if (comparison->verdict != VERDICT_SAME)
        snprintf(text, size, "%.200s is %s (%s) %s than %.200s", comparison->new->name,
                 format_duration(llabs(shift_change_ns(shift))).text, share.text,
                 VERDICT_NAMES[comparison->verdict], comparison->old->name);
    else if (changed)
        snprintf(text, size, "%.200s takes as long as %.200s: the difference of %s (%s) is %s",
                 comparison->new->name, comparison->old->name, format_change(shift_change_ns(shift)).text,
                 share.text, shift->noise_known ? "within the noise" : "too small to tell from noise");
    else
        snprintf(text, size, "%.200s takes just as long as %.200s, with no change", comparison->new->name,
                 comparison->old->name);
    if (comparison->verdict != VERDICT_SAME) tell_culprit(comparison, text, size);
    text_append(text, size, ".");
}
