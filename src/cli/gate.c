#include "cli/gate.h"

/* How many runs of the old side, and of the new, have a kind that --kinds chooses. */
struct presence {
    size_t runs[2];
};

struct measuring {
    const struct pattern *kinds;
    int64_vec elapsed_ns[2], chosen_ns[2];
    struct dict names;
    VEC(struct presence) presences;
    const char *lacking; /* the first run in which the pattern chooses nothing */
};

static bool measure(struct measuring *measuring, const struct digest *run, bool is_new) {
    int64_t chosen_ns = 0;
    bool any = false;
    vec_each (kind, &run->kinds) {
        if (!measuring->kinds || kind->stands_in || !kind->count ||
            !pattern_matches(measuring->kinds, kind->name))
            continue;
        struct presence *presence =
            dict_value(&measuring->names, &measuring->presences, kind->name, strlen(kind->name));
        if (!presence) return false;
        presence->runs[is_new]++;
        chosen_ns = min64(sum64(chosen_ns, kind->covered_ns), INT64_MAX / 2);
        any = true;
    }
    if (measuring->kinds && !any && !measuring->lacking) measuring->lacking = run->name;
    return vec_push(&measuring->elapsed_ns[is_new], run->elapsed_ns) &&
           vec_push(&measuring->chosen_ns[is_new], chosen_ns);
}

static bool object(struct gate *gate, const struct sides *sides, const struct error *obstacle) {
    if (gate->limit < 0) return sides_warn(sides, "%s", obstacle->text);
    if (!*gate->obstacle.text) gate->obstacle = *obstacle;
    return true;
}

/* A kind that comes and goes between repeats is only remarked on, and so is one whose successor the pattern may
 * choose too, as in '^solve(_v2)?$'. */
static bool check_kinds(struct gate *gate, const struct sides *sides, const struct measuring *measuring) {
    const struct side *old = sides->at, *new = old + sides->count - 1;
    struct error text;
    if (measuring->lacking) {
        error_set(&text, "--kinds %.200s chooses nothing in %.300s", gate->kinds, measuring->lacking);
        return object(gate, sides, &text);
    }
    size_t added = 0;
    vec_each (kind, &measuring->presences)
        added += !kind->runs[0];
    bool enough = true;
    vec_each (kind, &measuring->presences) {
        if (kind->runs[1] * old->runs.count >= kind->runs[0] * new->runs.count) continue;
        bool gone = !kind->runs[1] || kind->runs[0] == old->runs.count, succeeded = gone && added;
        added -= succeeded;
        error_set(&text, "%.200s, which --kinds chooses in %.300s, is missing from %s%.300s",
                  dict_key(&measuring->names, (uint32_t)(kind - measuring->presences.at)), old->name,
                  kind->runs[1] ? "some runs of " : "", new->name);
        enough &= gone && !succeeded && !gate->exceeded ? object(gate, sides, &text)
                                                        : sides_warn(sides, "%s", text.text);
    }
    return enough;
}

static void check_completeness(struct gate *gate, const struct sides *sides) {
    for (const struct side *side = sides->at; side < sides->at + sides->count && gate->limit >= 0; side++)
        if (side->runs.at->digest.incomplete && !*gate->obstacle.text)
            error_set(&gate->obstacle, "%s%.300s is incomplete (cut or damaged)",
                      sides->options->repeats ? "every run of " : "", side->name);
}

static bool judge(struct gate *gate, struct shift *elapsed, const struct sides *sides,
                  struct measuring *measuring, struct error *error) {
    for (int is_new = 0; is_new < 2; is_new++)
        vec_each (run, &sides->at[is_new ? sides->count - 1 : 0].runs)
            if (!measure(measuring, &run->digest, is_new)) return OUT_OF_MEMORY(error);
    if (!pattern_check(measuring->kinds, error)) return false;
    if (gate->kinds && !measuring->presences.count)
        return FAIL(error, "no kind of either run matches --kinds %s", gate->kinds);
    int64_vec *gated = gate->kinds ? measuring->chosen_ns : measuring->elapsed_ns;
    if (!shift_estimate(elapsed, &measuring->elapsed_ns[0], &measuring->elapsed_ns[1]) ||
        !shift_estimate(&gate->shift, &gated[0], &gated[1]))
        return OUT_OF_MEMORY(error);
    gate->exceeded = gate->limit >= 0 && !shift_is_noise(&gate->shift) &&
                     (double)shift_change_ns(&gate->shift) > gate->limit * (double)gate->shift.old_ns;
    check_completeness(gate, sides);
    if (!check_kinds(gate, sides, measuring)) return OUT_OF_MEMORY(error);
    gate->exceeded &= !*gate->obstacle.text;
    return true;
}

bool gate_judge(struct gate *gate, struct shift *elapsed, const struct sides *sides, struct error *error) {
    const struct options *options = sides->options;
    struct measuring measuring = {.kinds = options->kinds};
    *gate = (struct gate){.limit = options->fail_above,
                          .kinds = options->kinds ? pattern_text(options->kinds) : NULL};
    bool judged = judge(gate, elapsed, sides, &measuring, error);
    for (size_t i = 0; i < 2; i++) {
        vec_free(&measuring.elapsed_ns[i]);
        vec_free(&measuring.chosen_ns[i]);
    }
    dict_free(&measuring.names);
    vec_free(&measuring.presences);
    return judged;
}
