#include "analysis/compare/digest.h"

#include <ctype.h>
#include <math.h>

#include "analysis/causes/assumptions.h"
#include "analysis/messages.h"
#include "analysis/totals/launches.h"
#include "analysis/totals/timers.h"
#include "base/bounds.h"
#include "base/short_name.h"
#include "base/text.h"

static const char IDLE[] = "(idle)";

/* Without addresses, and a step without its number. */
static void write_key(char key[MAX_NAME_BYTES + 1], const char *name, bool step) {
    char *at = key;
    for (; *name && at < key + MAX_NAME_BYTES; name++) {
        *at++ = *name;
        if (at - key >= 5 && !memcmp(at - 5, "at 0x", 5))
            while (isxdigit((unsigned char)name[1]))
                name++;
    }
    while (step && at > key && (is_digit(at[-1]) || at[-1] == '#'))
        at--;
    *at = '\0';
}

/* NULL when out of memory. */
static struct digest_kind *kind_named(struct digest *digest, const char *name, const char *label, bool step) {
    char key[MAX_NAME_BYTES + 1];
    write_key(key, name, step);
    struct digest_kind *kind = dict_value(&digest->kind_ids, &digest->kinds, key, strlen(key));
    if (!kind || kind->name) return kind;
    kind->name = dict_key(&digest->kind_ids, (uint32_t)(kind - digest->kinds.at));
    kind->label = strcmp(label, name) ? dict_keep(&digest->texts, label) : kind->name;
    return kind->label ? kind : NULL;
}

/* What the kinds leave of the elapsed time goes to the one of that name. */
static bool make_up(struct digest *digest, const char *name) {
    int64_t rest_ns = digest->elapsed_ns;
    vec_each (kind, &digest->kinds)
        rest_ns -= kind->path_ns;
    struct digest_kind *kind = rest_ns ? kind_named(digest, name, name, false) : NULL;
    if (kind) {
        kind->path_ns += rest_ns;
        kind->stands_in = true;
    }
    return kind || !rest_ns;
}

static bool add_kinds(struct digest *digest, const struct trace *trace, const struct totals *totals,
                      const path_share_vec *shares) {
    vec_each (entry, &totals->ranking) {
        uint32_t id = (uint32_t)entry->kind;
        struct sum sum = totals_of_kind(totals, id);
        struct digest_kind *kind = kind_named(digest, trace->kinds.at[id].name, kind_label(trace, id),
                                              kind_meaning(trace, id).part == PART_STEP);
        if (!kind) return false;
        kind->class = kind_meaning(trace, id).class;
        kind->sampled |= kind_is_sampled(&trace->kinds.at[id]);
        kind->count += sum.count;
        kind->total_ns = sum64(kind->total_ns, sum.total_ns);
        kind->self_ns = sum64(kind->self_ns, totals->kinds.at[id].self_ns);
        kind->covered_ns = sum64(
            kind->covered_ns,
            totals->kinds.at[id]
                .covered_ns[totals->kinds.at[id].by_role[ROLE_THREAD].count ? ROLE_THREAD : ROLE_SUMMARY]);
    }
    vec_each (share, shares) {
        struct digest_kind *kind = kind_named(digest, share->name, share->label, share->of_step);
        if (!kind) return false;
        kind->path_ns += share->path_ns;
        kind->stands_in = share->doing != DOING_WORK;
    }
    return make_up(digest, IDLE);
}

static bool add_launchers(struct digest *digest, const struct trace *trace, const struct totals *totals) {
    struct launches launches = {{0}};
    bool ok = !totals->devices.count || launches_compute(&launches, trace, totals->range);
    for (uint32_t id = 0; ok && id < launches.operators.count; id++) {
        if (!launches.operators.at[id].lead) continue;
        struct digest_kind *kind = kind_named(digest, trace->kinds.at[id].name, kind_label(trace, id), false);
        ok = kind &&
             (kind->launcher = dict_keep(&digest->texts, trace->kinds.at[launches.operators.at[id].kind].name));
    }
    launches_free(&launches);
    return ok;
}

struct lane_place lane_place_at(const struct trace *trace, size_t index, struct lane_place before) {
    const struct group *group = &trace->groups.at[trace->lanes.at[trace->lane_order.at[index]].group];
    if (index > group->first) return (struct lane_place){before.rank, before.group, before.position + 1};
    return (struct lane_place){group->rank, index && before.rank == group->rank ? before.group + 1 : 0, 0};
}

static bool add_lanes(struct digest *digest, const struct trace *trace, const struct totals *totals) {
    struct digest_lane lane = {.title = NULL};
    for (size_t i = 0; i < trace->lane_order.count; i++) {
        uint32_t id = trace->lane_order.at[i];
        lane = (struct digest_lane){lane_place_at(trace, i, lane.place),
                                    dict_keep(&digest->texts, trace->lanes.at[id].title),
                                    lane_busy_ns(&totals->lanes.at[id])};
        if (!lane.title || (trace->lanes.at[id].role == ROLE_THREAD && !vec_push(&digest->lanes, lane)))
            return false;
    }
    vec_each (device, &totals->devices) {
        const char *name = dict_keep(&digest->texts, trace->groups.at[device->group].name);
        if (!name ||
            !vec_push(&digest->devices,
                      (struct digest_device){name, device->compute_ns, device->exposed_ns, device->memory_ns,
                                             device_span_ns(device) - device->compute_ns - device->exposed_ns -
                                                 device->memory_ns}))
            return false;
    }
    return true;
}

static bool add_causes(struct digest *digest, const struct diagnosis *diagnosis) {
    vec_each (cause, &diagnosis->causes) {
        const char *name = cause->subject.name;
        struct digest_cause kept = {cause->type, name ? dict_keep(&digest->texts, name) : NULL,
                                    name ? dict_keep(&digest->texts, cause->subject.label) : NULL,
                                    cause->gain.ns};
        if ((name && (!kept.kind || !kept.label)) ||
            (cause->type != CAUSE_START_UP && !vec_push(&digest->causes, kept)))
            return false;
    }
    graph_warning(diagnosis->trace, &diagnosis->census, digest->warning, sizeof digest->warning);
    return true;
}

static bool add_messages(struct digest *digest, const struct trace *trace, struct span range) {
    struct messages messages;
    bool ok = messages_compute(&messages, trace, range, NULL, NULL);
    digest->messages = messages.all.count;
    digest->message_bytes = messages.all.bytes;
    digest->median_delay_ns = messages.all.median_ns;
    messages_free(&messages);
    return ok;
}

bool digest_of_trace(struct digest *digest, const struct trace *trace, struct span range,
                     const atomic_bool *cancel) {
    *digest = (struct digest){.elapsed_ns = span_ns(range),
                              .capacity = trace_capacity(trace),
                              .incomplete = trace->about.incomplete,
                              .open_ended = trace_fact(trace, FACT_OPEN_ENDED),
                              .simulated = trace_fact(trace, FACT_SIMULATED)};
    struct totals totals;
    struct diagnosis diagnosis = {NULL};
    bool ok = totals_compute(&totals, trace, range, cancel) &&
              diagnosis_compute(&diagnosis, trace, &totals, (struct slice_options){cancel}) &&
              add_kinds(digest, trace, &totals, &diagnosis.shares) && add_launchers(digest, trace, &totals) &&
              add_lanes(digest, trace, &totals) && add_causes(digest, &diagnosis) &&
              (digest->name = dict_keep(&digest->texts, trace->about.title));
    diagnosis_free(&diagnosis);
    if (ok) {
        digest->efficiency = efficiency_of(useful_times_of(trace, &totals));
        digest->useful_ns = totals_class_ns(&totals, trace, CLASS_WORK);
    }
    totals_free(&totals);
    return ok && add_messages(digest, trace, range);
}

static bool add_thread(struct digest *digest, const struct profile *profile,
                       const struct profile_thread *thread, bool busiest) {
    struct digest_lane lane = {{thread->node, thread->context, thread->thread},
                               dict_keep(&digest->texts, profile_thread_name(thread).text),
                               0};
    vec_each (entry, &thread->entries) {
        if (!profile_counts(profile, entry)) continue;
        const struct timer *timer = &profile->timers.at[entry->timer];
        char short_name[SHORT_NAME_BYTES];
        struct digest_kind *kind = kind_named(
            digest, timer->name, shorten_name(timer->name, short_name) ? short_name : timer->name, false);
        int64_t own_ns = profile_own_amount(profile, thread, entry);
        if (!kind) return false;
        kind->class = timer->communication ? CLASS_COMMUNICATION : CLASS_WORK;
        kind->count = sum64(kind->count, (int64_t)fmin(entry->calls, 0x1p60));
        kind->self_ns = sum64(kind->self_ns, own_ns);
        kind->covered_ns = kind->total_ns =
            sum64(kind->total_ns,
                  (int64_t)fmax(0, fmin(profile_amounts(profile, thread, entry, profile->metric).inclusive *
                                            PROFILE_NS_PER_UNIT,
                                        0x1p60)));
        if (busiest)
            kind->path_ns = sum64(kind->path_ns, min64(own_ns, MAX_TIME_NS / (int64_t)thread->entries.count));
        if (!timer->communication) lane.busy_ns = sum64(lane.busy_ns, own_ns);
    }
    digest->useful_ns = sum64(digest->useful_ns, lane.busy_ns);
    return lane.title && vec_push(&digest->lanes, lane);
}

/* A profile has no order of events, so the thread that works most stands in for the critical path. */
bool digest_of_profile(struct digest *digest, const struct profile *profile) {
    *digest = (struct digest){.of_profile = true,
                              .incomplete = profile->about.incomplete,
                              .capacity = (int64_t)profile->threads.count};
    struct profile_totals totals;
    struct balance balance = {.unit = NULL};
    const struct thread_totals *busiest = NULL;
    bool ok =
        profile_totals_compute(&totals, profile, NULL, NULL) && balance_of_profile(&balance, profile, NULL);
    digest->elapsed_ns = totals.longest;
    digest->efficiency = efficiency_of(balance.whole);
    vec_each (thread, &totals.threads)
        if (!busiest || thread->busy > busiest->busy) busiest = thread;
    vec_each (thread, &totals.threads)
        ok = ok && add_thread(digest, profile, thread->thread, thread == busiest);
    profile_totals_free(&totals);
    balance_free(&balance);
    return ok && make_up(digest, IDLE) && (digest->name = dict_keep(&digest->texts, profile->about.title));
}

static void halve(int64_t *own, int64_t other) {
    *own = (int64_t)(((int128)*own + other) / 2);
}

bool digest_blend(struct digest *digest, const struct digest *other) {
    vec_each (theirs, &other->kinds) {
        struct digest_kind *kind = kind_named(digest, theirs->name, theirs->label, false);
        if (!kind) return false;
        kind->class = theirs->class;
        kind->stands_in = theirs->stands_in;
        kind->sampled |= theirs->sampled;
    }
    vec_each (kind, &digest->kinds) {
        uint32_t id = dict_find(&other->kind_ids, kind->name, strlen(kind->name));
        struct digest_kind theirs = id == NO_ID ? (struct digest_kind){.count = 0} : other->kinds.at[id];
        kind->count = (kind->count + theirs.count + 1) / 2;
        halve(&kind->total_ns, theirs.total_ns);
        halve(&kind->self_ns, theirs.self_ns);
        halve(&kind->covered_ns, theirs.covered_ns);
        halve(&kind->path_ns, theirs.path_ns);
    }
    halve(&digest->elapsed_ns, other->elapsed_ns);
    return make_up(digest, IDLE);
}

void digest_free(struct digest *digest) {
    dict_free(&digest->kind_ids);
    dict_free(&digest->texts);
    vec_free(&digest->kinds);
    vec_free(&digest->lanes);
    vec_free(&digest->causes);
    vec_free(&digest->devices);
}
