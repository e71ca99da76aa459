#include "read/swift/messages.h"

#include <inttypes.h>

#include "base/sort.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "builder/matcher.h"
#include "builder/unmatched.h"
#include "read/swift/shares.h"

/* What has become of a message end. */
enum fate { FATE_MATCHED, FATE_ALONE, FATE_OTHER_SIZE, FATE_NEVER_COMPLETED };

/* In each matcher, item i is request i. Under MPI, a message is matched by the loader that has its sender: the
 * receives of other loaders follow its own requests. */
struct matching {
    struct swift_run *run;
    struct matcher messages; /* a send's posting with a receive's completion */
    struct matcher requests; /* a posting with its completion */
    struct matcher tasks;    /* a completion with a task; the tasks follow the requests, in time order */
    struct matcher sizeless; /* what `messages` left over, whatever the size */
    timed_index_vec task_order;
    size_t own_count;
    id_vec origins;     /* for each remote receive, its index on its own loader */
    VEC(uint8_t) fates; /* for each request that is a message end */
    VEC(struct edge_end) remote_ends;
    atomic_bool failed;
};

static bool is_away(const struct swift_run *run, const struct mpiuse_row *row) {
    return !row->send && !swift_owns(run, row->other);
}

static bool pair_messages(struct matching *matching) {
    vec_each (row, &matching->run->requests) {
        struct mpiuse_key key = mpiuse_key(row);
        if (!matcher_add(&matching->messages,
                         mpiuse_is_message_end(row->send, row->posted) && !is_away(matching->run, row) ? &key
                                                                                                       : NULL,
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
        if (!vec_push(&matching->task_order, (struct timed_index){run->transfers.at[i].start_ns, i}))
            return false;
    if (!sort_pairs(matching->task_order.at, matching->task_order.count)) return false;
    vec_each (entry, &matching->task_order) {
        const struct swift_transfer *transfer = &run->transfers.at[entry->index];
        int64_t task[] = {transfer->rank, transfer->type, transfer->subtype, transfer->tag};
        if (!matcher_add(&matching->tasks, task, sizeof task, SIDE_RECEIVE)) return false;
    }
    return matcher_pair(&matching->tasks);
}

/* They share nothing that they write, so they run side by side; but under MPI the last must wait for the
 * remote receives. */
static bool (*const PAIRINGS[])(struct matching *) = {pair_tasks, pair_requests, pair_messages};

static void run_pairing(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct matching *matching = context;
    if (!PAIRINGS[index](matching)) matching->failed = true;
}

/* A receive of the wrong size may never complete, so its posting counts too. */
static bool is_pending_receive(const struct matching *matching, size_t index) {
    const struct mpiuse_row *row = &matching->run->requests.at[index];
    return !row->send && row->posted &&
           (index >= matching->own_count || matching->requests.partner.at[index] == NO_ID);
}

static void take_remote_receives(struct matching *matching) {
    struct swift_run *run = matching->run;
    struct exchange exchange = {0};
    struct remote {
        struct mpiuse_row row;
        uint32_t origin;
    };
    for (uint32_t i = 0; i < matching->own_count && !run->builder->stopped; i++) {
        const struct mpiuse_row *row = &run->requests.at[i];
        if (is_away(run, row) && (!row->posted || is_pending_receive(matching, i)))
            exchange_add(&exchange, swift_loader_of(run, row->other), &(struct remote){*row, i},
                         sizeof(struct remote));
    }
    size_t count;
    struct remote *remotes = share_exchange(run->builder, &exchange, sizeof *remotes, &count);
    for (size_t i = 0; i < count; i++)
        builder_check(run->builder, vec_push(&run->requests, remotes[i].row) &&
                                        vec_push(&matching->origins, remotes[i].origin));
    free(remotes);
}

static bool pair_leftovers(struct matching *matching) {
    const struct swift_run *run = matching->run;
    for (size_t i = 0; i < run->requests.count; i++) {
        const struct mpiuse_row *row = &run->requests.at[i];
        struct mpiuse_key key = mpiuse_key(row);
        key.bytes = 0;
        bool left = mpiuse_is_message_end(row->send, row->posted) ? matching->messages.partner.at[i] == NO_ID
                                                                  : is_pending_receive(matching, i);
        if (!matcher_add(&matching->sizeless, left && !is_away(run, row) ? &key : NULL, sizeof key,
                         row->send ? SIDE_SEND : SIDE_RECEIVE))
            return false;
    }
    return matcher_pair(&matching->sizeless);
}

static enum fate fate_of(const struct matching *matching, size_t index) {
    const struct mpiuse_row *rows = matching->run->requests.at;
    uint32_t near = matching->sizeless.partner.at[index];
    if (matching->messages.partner.at[index] != NO_ID) return FATE_MATCHED;
    if (near == NO_ID) return FATE_ALONE;
    return rows[near].bytes != rows[index].bytes ? FATE_OTHER_SIZE : FATE_NEVER_COMPLETED;
}

static bool pair_all(struct matching *matching) {
    struct swift_run *run = matching->run;
    struct builder *builder = run->builder;
    parallel_for(COUNT_OF(PAIRINGS) - (builder->share != NULL), load_workers(run->load), run_pairing, matching);
    builder_check(builder, !matching->failed);
    if (builder->share) take_remote_receives(matching);
    if (builder->stopped ||
        !builder_check(builder, (!builder->share || pair_messages(matching)) && pair_leftovers(matching) &&
                                    vec_extend(&matching->fates, run->requests.count)))
        return false;
    for (size_t i = 0; i < run->requests.count; i++)
        matching->fates.at[i] = (uint8_t)fate_of(matching, i);
    return true;
}

/* What the loader of a remote receive is told. */
struct verdict {
    uint32_t origin, remote;
    enum fate fate;
};

static struct verdict *tell_fates(struct matching *matching, size_t *count) {
    const struct swift_run *run = matching->run;
    struct exchange exchange = {0};
    for (uint32_t remote = 0; remote < matching->origins.count; remote++)
        exchange_add(&exchange, swift_loader_of(run, run->requests.at[matching->own_count + remote].rank),
                     &(struct verdict){matching->origins.at[remote], remote,
                                       matching->fates.at[matching->own_count + remote]},
                     sizeof(struct verdict));
    struct verdict *verdicts = share_exchange(run->builder, &exchange, sizeof *verdicts, count);
    for (size_t i = 0; i < *count; i++)
        matching->fates.at[verdicts[i].origin] = (uint8_t)verdicts[i].fate;
    return verdicts;
}

static int64_t time_of(const struct swift_rank *rank, const struct mpiuse_row *row) {
    if (!rank->clock.hz) return 0;
    int128 time_ns =
        (int128)(int64_t)((uint64_t)row->etic - (uint64_t)rank->step_etic) * 1000000000 / rank->clock.hz;
    return time_ns > MAX_TIME_NS ? MAX_TIME_NS : time_ns < -MAX_TIME_NS ? -MAX_TIME_NS : (int64_t)time_ns;
}

/* The item of the task that handled the request, or NO_ID. */
static uint32_t task_item(const struct matching *matching, size_t index) {
    uint32_t completion =
        matching->run->requests.at[index].posted ? matching->requests.partner.at[index] : (uint32_t)index;
    return completion == NO_ID ? NO_ID : matching->tasks.partner.at[completion];
}

static struct edge_end end_of(const struct matching *matching, size_t index) {
    if (index >= matching->own_count) return matching->remote_ends.at[index - matching->own_count];
    const struct builder *builder = matching->run->builder;
    const struct mpiuse_row *row = &matching->run->requests.at[index];
    const struct swift_rank *rank = swift_find_rank(matching->run, row->rank);
    uint32_t item = task_item(matching, index);
    const struct swift_transfer *task =
        item == NO_ID ? NULL
                      : &matching->run->transfers.at[matching->task_order.at[item - matching->own_count].index];
    int64_t time_ns = time_of(rank, row);

    return (struct edge_end){time_ns, task ? task->start_ns : time_ns,
                             shared_lane(builder, task ? task->lane : rank->message_lane), 0};
}

static void send_ends(struct matching *matching, const struct verdict *verdicts, size_t count) {
    const struct swift_run *run = matching->run;
    struct exchange exchange = {0};
    struct remote_end {
        struct edge_end end;
        uint32_t remote;
    };
    for (size_t i = 0; i < count; i++)
        if (verdicts[i].fate == FATE_MATCHED)
            exchange_add(&exchange, swift_loader_of(run, run->requests.at[verdicts[i].origin].other),
                         &(struct remote_end){end_of(matching, verdicts[i].origin), verdicts[i].remote},
                         sizeof(struct remote_end));
    builder_check(run->builder, vec_extend(&matching->remote_ends, matching->origins.count));
    struct remote_end *ends = share_exchange(run->builder, &exchange, sizeof *ends, &count);
    for (size_t i = 0; i < count; i++)
        matching->remote_ends.at[ends[i].remote] = ends[i].end;
    free(ends);
}

static const char *likely_cause(const struct matching *matching, size_t index) {
    const struct swift_run *run = matching->run;
    const struct mpiuse_row *row = &run->requests.at[index];
    const struct swift_rank *other = swift_find_rank(run, row->other);
    enum fate fate = matching->fates.at[index];
    if (!other || !other->has_report)
        return builder_text(run->builder, "the report of rank %d is missing", row->other);
    if (fate == FATE_OTHER_SIZE) return "size mismatch: the two ranks give different sizes";
    if (other->report_cut)
        return builder_text(run->builder, "the report of rank %d is cut or damaged", row->other);
    return fate == FATE_NEVER_COMPLETED ? "the receive was posted but never completed"
                                        : "the other rank logged nothing like it in this step";
}

/* An end that has a partner but no task needs a lane. */
static void account_for(const struct matching *matching, size_t index, struct unmatched_set *unmatched) {
    struct swift_run *run = matching->run;
    const struct mpiuse_row *row = &run->requests.at[index];
    struct mpiuse_key key = mpiuse_key(row);
    if (row->posted && matching->requests.partner.at[index] == NO_ID)
        unmatched_add(unmatched, UNMATCHED_PENDING, key.from, key.to, row->bytes,
                      swift_find_rank(run, row->rank)->report_cut ? "the report is cut or damaged"
                                                                  : "the run hung or was stopped there");
    if (!mpiuse_is_message_end(row->send, row->posted)) return;
    unmatched->when++;
    if (matching->fates.at[index] != FATE_MATCHED) {
        unmatched_add(unmatched, row->send ? UNMATCHED_SEND : UNMATCHED_RECEIVE, key.from, key.to, row->bytes,
                      likely_cause(matching, index));
        return;
    }
    struct swift_rank *rank = swift_find_rank(run, row->rank);
    builder_cover(run->builder, rank->group, time_of(rank, row));
    if (rank->message_lane == NO_ID && task_item(matching, index) == NO_ID)
        rank->message_lane = builder_lane(run->builder, rank->group, "messages", INT64_MAX, ROLE_SUMMARY, NULL);
}

struct filling {
    const struct matching *matching;
    id_vec sends; /* that are matched */
};

static struct edge make_message(const void *context, size_t index) {
    const struct filling *filling = context;
    const struct matching *matching = filling->matching;
    uint32_t send = filling->sends.at[index];
    const struct mpiuse_row *row = &matching->run->requests.at[send];
    return (struct edge){
        EDGE_MESSAGE,    end_of(matching, send), end_of(matching, matching->messages.partner.at[send]),
        .tag = row->tag, .bytes = row->bytes,    .name = row->name};
}

static void make_messages(const struct matching *matching) {
    const struct swift_run *run = matching->run;
    struct filling filling = {matching};
    for (uint32_t i = 0; i < matching->own_count; i++)
        if (matching->fates.at[i] == FATE_MATCHED && run->requests.at[i].send)
            builder_check(run->builder, vec_push(&filling.sends, i));
    builder_messages(run->builder, filling.sends.count, load_workers(run->load), make_message, &filling);
    vec_free(&filling.sends);
}

static void add_messages(struct matching *matching) {
    struct swift_run *run = matching->run;
    struct builder *builder = run->builder;
    struct unmatched_set unmatched = {.builder = builder};
    size_t count;
    struct verdict *verdicts = tell_fates(matching, &count);
    vec_each (report, &run->reports) {
        share_position(builder, STAGE_MESSAGES, (int64_t)report->input);
        unmatched.when = (int64_t)report->input << 34;
        for (size_t i = report->first; i < report->first + report->count && !builder->stopped;
             i++, unmatched.when++)
            account_for(matching, i, &unmatched);
    }
    share_position(builder, STAGE_END, 0);
    share_number_lanes(builder);
    send_ends(matching, verdicts, count);
    free(verdicts);
    make_messages(matching);
    unmatched_end(&unmatched);
}

/* Every completion is followed by its task, of which a dump keeps at least the last run. */
static void check_tasks(const struct matching *matching) {
    const struct swift_run *run = matching->run;
    int64_t missing = 0, rank = -1;
    bool found = false;
    vec_each (channel, &matching->tasks.channels) {
        found |= channel->count[SIDE_SEND] && channel->count[SIDE_RECEIVE];
        if (channel->count[SIDE_RECEIVE]) continue;
        const struct mpiuse_row *row = &run->requests.at[channel->first[SIDE_SEND]];
        rank = missing ? min64(rank, row->rank) : row->rank;
        missing += channel->count[SIDE_SEND];
    }
    missing = share_sum(run->builder, missing);
    rank = share_first(run->builder, rank);
    found = share_any(run->builder, found);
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
        if (rank->has_report && !rank->has_step && (rank->has_pool || run->has_tasks)) adrift = rank;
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
    if (!share_any(run->builder, run->requests.count)) return;
    share_tick_rate(run);
    struct matching matching = {.run = run, .own_count = run->requests.count};
    if (pair_all(&matching)) {
        check_tasks(&matching);
        add_messages(&matching);
    }
    matcher_free(&matching.messages);
    matcher_free(&matching.requests);
    matcher_free(&matching.tasks);
    matcher_free(&matching.sizeless);
    vec_free(&matching.task_order);
    vec_free(&matching.origins);
    vec_free(&matching.fates);
    vec_free(&matching.remote_ends);
}
