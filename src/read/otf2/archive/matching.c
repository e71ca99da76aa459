#include "read/otf2/archive/matching.h"

#include "base/sort.h"
#include "base/threads.h"
#include "builder/sharing.h"
#include "builder/unmatched.h"

struct transfer_key {
    int64_t key; /* when it was posted; of a receive, later its sender */
    size_t index;
};

typedef VEC(struct transfer_key) transfer_key_vec;

static const char UNLOGGED[] = "the recorder does not log the completion of non-blocking receives";

struct process {
    transfer_key_vec sends;    /* that were not cancelled, as they were posted */
    transfer_key_vec receives; /* by sender, and then as they were posted */
    size_t matched, first_message;
};

struct matching {
    struct builder *builder;
    struct mpi_setting setting;
    struct mpi_log *logs;
    struct process *processes;
    uint32_t count;
    id_vec names; /* of each kind, and last that of a message outside all calls */
    bool (*step)(const struct matching *matching, uint32_t group);
    atomic_bool failed;
};

static void run_step(void *context, size_t group, unsigned worker) {
    (void)worker;
    struct matching *matching = context;
    if (!matching->step(matching, (uint32_t)group)) matching->failed = true;
}

static bool for_each_process(struct matching *matching, bool (*step)(const struct matching *, uint32_t)) {
    matching->step = step;
    if (!matching->builder->stopped)
        parallel_for(matching->count, matching->setting.workers, run_step, matching);
    return builder_check(matching->builder, !matching->failed) && !matching->builder->stopped;
}

static bool settle(const struct matching *matching, uint32_t group) {
    return mpi_log_settle(&matching->logs[group]);
}

struct comm_count {
    OTF2_CommRef comm;
    uint32_t count, first_operation;
};

typedef VEC(struct comm_count) comm_count_vec;

static void note_count(struct builder *builder, struct dict *ids, comm_count_vec *comms,
                       struct comm_count more) {
    struct comm_count *known = dict_value(ids, comms, &more.comm, sizeof more.comm);
    if (builder_check(builder, known) && more.count > known->count) *known = more;
}

/* The n-th collective that each member begins on a communicator is the same one. */
static void add_collectives(const struct matching *matching) {
    struct builder *builder = matching->builder;
    struct dict ids = {0};
    comm_count_vec own = {0}, all = {0};
    for (uint32_t group = 0; group < matching->count; group++)
        vec_each (collective, &matching->logs[group].collectives)
            note_count(
                builder, &ids, &own,
                (struct comm_count){collective->comm, (uint32_t)collective->participation.operation + 1});
    SHARE_WITH_ALL(builder, &own);
    dict_free(&ids);
    vec_each (comm, &own)
        note_count(builder, &ids, &all, *comm);
    for (size_t i = 1; i < all.count; i++)
        all.at[i].first_operation = all.at[i - 1].first_operation + all.at[i - 1].count;
    for (uint32_t group = 0; all.count && group < matching->count && !builder->stopped; group++) {
        vec_each (collective, &matching->logs[group].collectives) {
            collective->participation.operation +=
                all.at[dict_find(&ids, &collective->comm, sizeof collective->comm)].first_operation;
            builder_edge(builder, collective->participation);
        }
        vec_free(&matching->logs[group].collectives);
    }
    dict_free(&ids);
    vec_free(&own);
    vec_free(&all);
}

/* A receive that has come is put in the log of its own process, which is otherwise empty here. */
static void send_receives(const struct matching *matching) {
    struct builder *builder = matching->builder;
    struct exchange exchange = {0};
    struct remote {
        struct transfer receive;
        uint32_t group;
    };
    for (uint32_t group = 0; group < matching->count; group++) {
        transfer_vec *receives = &matching->logs[group].transfers[SIDE_RECEIVE];
        size_t kept = 0;
        vec_each (receive, receives) {
            unsigned loader = matching->setting.loaders->at[receive->key.peer];
            receive->lane = shared_lane(builder, receive->lane);
            if (loader == share_loader(builder))
                receives->at[kept++] = *receive;
            else
                exchange_add(&exchange, loader, &(struct remote){*receive, group}, sizeof(struct remote));
        }
        receives->count = kept;
    }
    size_t count;
    struct remote *remotes = share_exchange(builder, &exchange, sizeof *remotes, &count);
    for (size_t i = 0; i < count; i++)
        builder_check(builder,
                      vec_push(&matching->logs[remotes[i].group].transfers[SIDE_RECEIVE], remotes[i].receive));
    free(remotes);
}

static bool list_as_posted(const transfer_vec *transfers, transfer_key_vec *order) {
    if (!vec_reserve(order, transfers->count)) return false;
    for (size_t i = 0; i < transfers->count; i++)
        if (transfers->at[i].partner != CANCELLED)
            order->at[order->count++] = (struct transfer_key){transfers->at[i].posted_ns, i};
    return sort_pairs(order->at, order->count);
}

/* Non-blocking receives match in the order in which they were posted, not completed. */
static bool put_in_order(const struct matching *matching, uint32_t group) {
    const transfer_vec *transfers = matching->logs[group].transfers;
    struct process *process = &matching->processes[group];
    if (!list_as_posted(&transfers[SIDE_SEND], &process->sends) ||
        !list_as_posted(&transfers[SIDE_RECEIVE], &process->receives))
        return false;
    vec_each (entry, &process->receives)
        entry->key = transfers[SIDE_RECEIVE].at[entry->index].key.peer;
    return sort_pairs(process->receives.at, process->receives.count);
}

/* Adds what the peer has received from the group, with the key that its send has. */
static bool add_receives(const struct matching *matching, uint32_t group, uint32_t peer,
                         struct matcher *matcher, id_vec *indices) {
    const transfer_key_vec *receives = &matching->processes[peer].receives;
    for (size_t i = FIRST_WHERE(at, 0, receives->count, receives->at[at].key >= group);
         i < receives->count && receives->at[i].key == group; i++) {
        const struct transfer *receive =
            &matching->logs[peer].transfers[SIDE_RECEIVE].at[receives->at[i].index];
        uint32_t key[] = {peer, receive->key.comm, receive->key.tag};
        if (!matcher_add(matcher, key, sizeof key, SIDE_RECEIVE) ||
            !vec_push(indices, (uint32_t)receives->at[i].index))
            return false;
    }
    return true;
}

/* The matcher's first items are the sends. */
static bool match_sends(const struct matching *matching, uint32_t group) {
    struct process *process = &matching->processes[group];
    struct transfer *sends = matching->logs[group].transfers[SIDE_SEND].at;
    struct matcher matcher = {0};
    struct dict peers = {0};
    id_vec receives = {0};
    bool going = true;
    vec_each (entry, &process->sends)
        going = going && matcher_add(&matcher, &sends[entry->index].key, sizeof sends->key, SIDE_SEND);
    for (size_t i = 0, channels = matcher.channels.count; going && i < channels; i++) {
        uint32_t peer = sends[process->sends.at[matcher.channels.at[i].first[SIDE_SEND]].index].key.peer,
                 known = peers.count, id = dict_add(&peers, &peer, sizeof peer);
        going = id != NO_ID && (id < known || add_receives(matching, group, peer, &matcher, &receives));
    }
    going = going && matcher_pair(&matcher);
    for (size_t i = 0; going && receives.count && i < process->sends.count; i++) {
        struct transfer *send = &sends[process->sends.at[i].index];
        if (matcher.partner.at[i] == NO_ID) continue;
        send->partner = receives.at[matcher.partner.at[i] - process->sends.count];
        matching->logs[send->key.peer].transfers[SIDE_RECEIVE].at[send->partner].partner =
            (uint32_t)process->sends.at[i].index;
        process->matched++;
    }
    matcher_free(&matcher);
    dict_free(&peers);
    vec_free(&receives);
    return going;
}

static bool leaves_completions_out(const struct matching *matching) {
    bool posted = false, completed = false;
    for (uint32_t group = 0; !completed && group < matching->count; group++)
        vec_each (request, &matching->logs[group].requests) {
            completed |= request->step == END_RECEIVE;
            posted |= request->step == POST_RECEIVE && !request->over;
        }
    posted = share_any(matching->builder, posted);
    return !share_any(matching->builder, completed) && posted;
}

static void add_unmatched(const struct matching *matching, struct unmatched_set *unmatched, uint32_t group,
                          enum side side, const struct transfer *transfer) {
    const struct group *groups = matching->builder->trace->groups.at;
    bool send = side == SIDE_SEND;
    uint32_t peer = transfer->key.peer;
    const char *cause = flag_at(matching->setting.damaged, peer) ? "the other rank's events are cut or missing"
                        : send && unmatched->routine             ? UNLOGGED
                                                                 : "the other rank logged nothing like it";
    if (send && unmatched->routine)
        builder_edge(matching->builder,
                     edge_on_object(EDGE_UNANSWERED, transfer->lane, transfer->time_ns, peer));
    unmatched->when = transfer->posted_ns;
    unmatched_add(unmatched, send ? UNMATCHED_SEND : UNMATCHED_RECEIVE, groups[send ? group : peer].number,
                  groups[send ? peer : group].number, transfer->bytes, cause);
}

static void note_unmatched(const struct matching *matching, size_t matched) {
    struct unmatched_set unmatched = {.builder = matching->builder,
                                      .routine = leaves_completions_out(matching) ? UNLOGGED : NULL};
    size_t receives = 0;
    for (uint32_t group = 0; group < matching->count; group++)
        receives += matching->processes[group].receives.count;
    for (uint32_t group = 0; group < matching->count; group++) {
        const struct process *process = &matching->processes[group];
        const transfer_vec *transfers = matching->logs[group].transfers;
        for (size_t i = 0; process->matched < process->sends.count && i < process->sends.count; i++) {
            const struct transfer *send = &transfers[SIDE_SEND].at[process->sends.at[i].index];
            if (send->partner == NO_ID) add_unmatched(matching, &unmatched, group, SIDE_SEND, send);
        }
        for (size_t i = 0; matched < receives && i < transfers[SIDE_RECEIVE].count; i++)
            if (transfers[SIDE_RECEIVE].at[i].partner == NO_ID)
                add_unmatched(matching, &unmatched, group, SIDE_RECEIVE, &transfers[SIDE_RECEIVE].at[i]);
    }
    unmatched_end(&unmatched);
}

static bool keep_matched_sends(const struct matching *matching, uint32_t group) {
    transfer_key_vec *sends = &matching->processes[group].sends;
    size_t kept = 0;
    vec_each (entry, sends)
        if (matching->logs[group].transfers[SIDE_SEND].at[entry->index].partner != NO_ID)
            sends->at[kept++] = *entry;
    sends->count = kept;
    return true;
}

static struct edge make_message(const void *context, size_t index) {
    const struct matching *matching = context;
    size_t group = FIRST_WHERE(i, 0, matching->count, matching->processes[i].first_message > index) - 1;
    const struct process *process = &matching->processes[group];
    const struct transfer *send = &matching->logs[group]
                                       .transfers[SIDE_SEND]
                                       .at[process->sends.at[index - process->first_message].index],
                          *receive = &matching->logs[send->key.peer].transfers[SIDE_RECEIVE].at[send->partner];
    return (struct edge){EDGE_MESSAGE,
                         edge_end(send->lane, send->time_ns),
                         edge_end(receive->lane, receive->time_ns),
                         .tag = send->key.tag,
                         .bytes = send->bytes,
                         .name = matching->names.at[min_size(send->name, matching->names.count - 1)]};
}

static void add_messages(struct matching *matching) {
    struct builder *builder = matching->builder;
    size_t count = 0;
    for (uint32_t group = 0; group < matching->count; count += matching->processes[group++].matched)
        matching->processes[group].first_message = count;
    note_unmatched(matching, count);
    for (size_t id = 0; count && id <= builder->trace->kinds.count; id++) {
        const char *call = id < builder->trace->kinds.count ? builder->trace->kinds.at[id].name : "message";
        builder_check(builder, vec_push(&matching->names, builder_name(builder, call, strlen(call))));
    }
    if (builder->stopped || !count) return;
    for_each_process(matching, keep_matched_sends);
    builder_messages(builder, count, matching->setting.workers, make_message, matching);
}

static void free_process(void *context, size_t group, unsigned worker) {
    (void)worker;
    const struct matching *matching = context;
    mpi_log_free(&matching->logs[group]);
    if (!matching->processes) return;
    vec_free(&matching->processes[group].sends);
    vec_free(&matching->processes[group].receives);
}

void mpi_logs_conclude(mpi_log_vec *logs, struct builder *builder, struct mpi_setting setting) {
    struct matching matching = {builder, setting, logs->at, allocate(logs->count, sizeof(struct process)),
                                (uint32_t)logs->count};
    if (builder_check(builder, matching.processes) && for_each_process(&matching, settle)) {
        add_collectives(&matching);
        if (builder->share) send_receives(&matching);
        if (for_each_process(&matching, put_in_order) && for_each_process(&matching, match_sends))
            add_messages(&matching);
    }
    parallel_for(matching.count, setting.workers, free_process, &matching);
    free(matching.processes);
    vec_free(&matching.names);
}
