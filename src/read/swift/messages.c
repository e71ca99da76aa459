#include "read/swift/messages.h"

#include <inttypes.h>

#include "base/sort.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "builder/matcher.h"
#include "builder/unmatched.h"

/* In each matcher, item i is request i. */
struct matching {
    struct swift_run *run;
    struct matcher messages; /* a send's posting with a receive's completion */
    struct matcher requests; /* a posting with its completion */
    struct matcher tasks;    /* a completion with a task; the tasks follow the requests, in time order */
    struct matcher sizeless; /* what `messages` left over, whatever the size */
    keyed_vec task_order;
    atomic_bool failed;
};

static bool pair_messages(struct matching *matching) {
    vec_each (row, &matching->run->requests) {
        struct mpiuse_key key = mpiuse_key(row);
        if (!matcher_add(&matching->messages, mpiuse_is_message_end(row->send, row->posted) ? &key : NULL,
                         sizeof key, row->send ? SIDE_SEND : SIDE_RECEIVE))
            return false;
    }
    return matcher_pair(&matching->messages);
}

static bool pair_requests(struct matching *matching) {
    vec_each (row, &matching->run->requests) {
        struct mpiuse_key key = mpiuse_key(row);
        key.from = row->send ? key.from : -1 - key.from;
        if (!matcher_add(&matching->requests, &key, sizeof key, row->posted ? SIDE_SEND : SIDE_RECEIVE))
            return false;
    }
    return matcher_pair(&matching->requests);
}

static bool pair_tasks(struct matching *matching) {
    const struct swift_run *run = matching->run;
    vec_each (row, &run->requests) {
        int64_t task[] = {row->rank, row->type, row->subtype, row->tag};
        if (!matcher_add(&matching->tasks, row->posted || !run->task_file ? NULL : task, sizeof task,
                         SIDE_SEND))
            return false;
    }
    for (size_t i = 0; i < run->transfers.count; i++)
        if (!vec_push(&matching->task_order, (struct keyed){run->transfers.at[i].start_ns, i})) return false;
    if (!sort_keyed(matching->task_order.at, matching->task_order.count)) return false;
    vec_each (entry, &matching->task_order) {
        const struct swift_transfer *transfer = &run->transfers.at[entry->value];
        int64_t task[] = {transfer->rank, transfer->type, transfer->subtype, transfer->tag};
        if (!matcher_add(&matching->tasks, task, sizeof task, SIDE_RECEIVE)) return false;
    }
    return matcher_pair(&matching->tasks);
}

/* They share nothing that they write, so they run side by side. */
static bool (*const PAIRINGS[])(struct matching *) = {pair_tasks, pair_requests, pair_messages};

static void run_pairing(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct matching *matching = context;
    if (!PAIRINGS[index](matching)) matching->failed = true;
}

static bool pair_all(struct matching *matching) {
    const struct swift_run *run = matching->run;
    parallel_for(COUNT_OF(PAIRINGS), core_count(), run_pairing, matching);
    bool going = !matching->failed;
    for (size_t i = 0; going && i < run->requests.count; i++) {
        const struct mpiuse_row *row = &run->requests.at[i];
        struct mpiuse_key key = mpiuse_key(row);
        key.bytes = 0;
        /* A receive of the wrong size may never complete, so its posting counts too. */
        bool left = mpiuse_is_message_end(row->send, row->posted)
                        ? matching->messages.partner.at[i] == NO_ID
                        : !row->send && matching->requests.partner.at[i] == NO_ID;
        going = matcher_add(&matching->sizeless, left ? &key : NULL, sizeof key,
                            row->send ? SIDE_SEND : SIDE_RECEIVE);
    }
    return going && matcher_pair(&matching->sizeless);
}

static int64_t time_of(const struct swift_rank *rank, const struct mpiuse_row *row) {
    if (!rank->clock.hz) return 0;
    int128 time_ns =
        (int128)(int64_t)((uint64_t)row->etic - (uint64_t)rank->step_etic) * 1000000000 / rank->clock.hz;
    return time_ns > MAX_TIME_NS ? MAX_TIME_NS : time_ns < -MAX_TIME_NS ? -MAX_TIME_NS : (int64_t)time_ns;
}

static struct message_end end_of(struct matching *matching, size_t index) {
    struct swift_run *run = matching->run;
    const struct mpiuse_row *row = &run->requests.at[index];
    struct swift_rank *rank = swift_find_rank(run, row->rank);
    struct message_end end = {time_of(rank, row), time_of(rank, row), rank->group, NO_ID};
    builder_cover(run->builder, rank->group, end.time_ns);
    uint32_t completion = row->posted ? matching->requests.partner.at[index] : (uint32_t)index;
    uint32_t task = completion == NO_ID ? NO_ID : matching->tasks.partner.at[completion];
    if (task != NO_ID) {
        const struct swift_transfer *transfer =
            &run->transfers.at[matching->task_order.at[task - run->requests.count].value];
        end.lane = transfer->lane;
        end.anchor_ns = transfer->start_ns;
        return end;
    }
    if (rank->message_lane == NO_ID)
        rank->message_lane = builder_lane(run->builder, rank->group, "messages", INT64_MAX, ROLE_SUMMARY, NULL);
    end.lane = rank->message_lane;
    return end;
}

static const char *likely_cause(const struct matching *matching, size_t index) {
    const struct swift_run *run = matching->run;
    const struct mpiuse_row *row = &run->requests.at[index];
    const struct swift_rank *other = swift_find_rank(run, row->other);
    uint32_t near = matching->sizeless.partner.at[index];
    if (!other || !other->report)
        return builder_text(run->builder, "the report of rank %d is missing", row->other);
    if (near != NO_ID && run->requests.at[near].bytes != row->bytes)
        return "size mismatch: the two ranks give different sizes";
    if (other->report->cut)
        return builder_text(run->builder, "the report of rank %d is cut or damaged", row->other);
    return near != NO_ID ? "the receive was posted but never completed"
                         : "the other rank logged nothing like it in this step";
}

static void add_messages(struct matching *matching) {
    struct swift_run *run = matching->run;
    struct unmatched_set unmatched = {.builder = run->builder};
    for (size_t i = 0; i < run->requests.count && !run->builder->stopped; i++) {
        const struct mpiuse_row *row = &run->requests.at[i];
        struct mpiuse_key key = mpiuse_key(row);
        uint32_t partner = matching->messages.partner.at[i];
        if (row->posted && matching->requests.partner.at[i] == NO_ID)
            unmatched_add(&unmatched, UNMATCHED_PENDING, key.from, key.to, row->bytes,
                          swift_find_rank(run, row->rank)->report->cut ? "the report is cut or damaged"
                                                                       : "the run hung or was stopped there");
        if (!mpiuse_is_message_end(row->send, row->posted)) continue;
        if (partner == NO_ID) {
            unmatched_add(&unmatched, row->send ? UNMATCHED_SEND : UNMATCHED_RECEIVE, key.from, key.to,
                          row->bytes, likely_cause(matching, i));
        } else if (row->send) {
            struct message message = {
                .send = end_of(matching, i), .bytes = row->bytes, .tag = row->tag, .name = row->name};
            message.receive = end_of(matching, partner);
            builder_message(run->builder, message);
        }
    }
    unmatched_end(&unmatched);
}

/* Every completion is followed by its task, of which a dump keeps at least the last run. */
static void check_tasks(const struct matching *matching) {
    const struct swift_run *run = matching->run;
    int64_t missing = 0, rank = 0;
    bool found = false;
    vec_each (channel, &matching->tasks.channels) {
        found |= channel->count[SIDE_SEND] && channel->count[SIDE_RECEIVE];
        if (channel->count[SIDE_RECEIVE]) continue;
        const struct mpiuse_row *row = &run->requests.at[channel->first[SIDE_SEND]];
        if (!missing) rank = row->rank;
        missing += channel->count[SIDE_SEND];
    }
    /* Under a wrong guess at the names, no task is known as a send or a receive. */
    if (!missing || (run->guessed_names && !found)) return;
    builder_warn_of_end(run->builder,
                        "%s: it lacks the tasks of %s completed request%s, the first on rank %" PRId64
                        ", so it may be cut, or not belong with the reports or the task names",
                        run->task_file, format_count(missing).text, plural(missing), rank);
    run->builder->trace->about.incomplete = true;
}

/* Reports have no tick rate; a rank without one borrows the run's or another rank's. */
static void share_tick_rate(struct swift_run *run) {
    int64_t hz = run->tick_hz;
    vec_each (rank, &run->ranks)
        hz = hz ? hz : rank->clock.hz;
    const struct swift_rank *adrift = NULL;
    vec_each (rank, &run->ranks) {
        if (rank->report && !rank->has_step && (rank->has_pool || run->has_tasks)) adrift = rank;
        if (!rank->clock.hz && hz) rank->clock = tick_clock_at(hz);
    }
    if (adrift)
        builder_warn(run->builder,
                     "no task dump gives the step start of rank %" PRId64
                     ", so its messages are placed only roughly against the threads",
                     adrift->number);
    if (hz) return;
    run->builder->trace->timeless =
        "MPI-use reports have no tick rate: give --cpufreq HZ, or add a task or threadpool dump of the run.";
    builder_note(
        run->builder,
        "MPI-use reports have no tick rate, so there are no times: give --cpufreq HZ, or add a task or threadpool dump of the run");
}

void swift_match(struct swift_run *run) {
    if (!run->requests.count) return;
    share_tick_rate(run);
    struct matching matching = {.run = run};
    if (builder_check(run->builder, pair_all(&matching))) {
        check_tasks(&matching);
        add_messages(&matching);
    }
    matcher_free(&matching.messages);
    matcher_free(&matching.requests);
    matcher_free(&matching.tasks);
    matcher_free(&matching.sizeless);
    vec_free(&matching.task_order);
}
