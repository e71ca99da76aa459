#include "read/otf2/archive/mpi_log.h"

#include "base/sort.h"
#include "base/threads.h"
#include "builder/unmatched.h"

static const char UNLOGGED[] = "the recorder does not log the completion of non-blocking receives";

enum { SHARES_OF_A_WORKER = 4, MESSAGES_AT_ONCE = 16384 };

struct conclusion {
    struct mpi_log log;
    struct builder *builder;
    const bool_vec *damaged;
    unsigned workers;
    size_t shares;      /* of the receivers, which are matched apart */
    uint32_t *partners; /* for each transfer, or NO_ID */
    keyed_vec sends;
    id_vec names; /* of each kind, and last that of a message outside all calls */
    struct message *messages;
    atomic_bool failed;
};

static void free_log(struct mpi_log *log) {
    vec_free(&log->transfers);
    vec_free(&log->requests);
    vec_free(&log->collectives);
}

bool mpi_log_join(struct mpi_log *log, struct mpi_log *later) {
    vec_each (request, &later->requests)
        if (request->index != NO_ID)
            request->index +=
                (uint32_t)(request->step == END_COLLECTIVE ? log->collectives.count : log->transfers.count);
    bool whole = log->transfers.count + later->transfers.count < NO_ID &&
                 vec_append(&log->transfers, later->transfers.at, later->transfers.count) &&
                 vec_append(&log->collectives, later->collectives.at, later->collectives.count) &&
                 vec_append(&log->requests, later->requests.at, later->requests.count);
    free_log(later);
    return whole;
}

static void end_request(struct conclusion *conclusion, struct request *post, const struct request *end) {
    post->over = true;
    if (end->step == CANCEL && post->step == POST_SEND && post->index != NO_ID)
        conclusion->log.transfers.at[post->index].cancelled = true;
    if (end->index == NO_ID) return;
    if (end->step == END_RECEIVE) {
        conclusion->log.transfers.at[end->index].posted_ns = post->time_ns;
        return;
    }
    struct participation *participation = &conclusion->log.collectives.at[end->index].participation;
    participation->span.start_ns = post->time_ns;
    participation->entry_lane = post->lane;
}

struct posts {
    struct dict ids;
    id_vec latest; /* 1 + a request, for each id of a lane, and of a process */
};

/* An end belongs to its own thread's open request of that id, or else to its process's. */
static bool follow_request(struct conclusion *conclusion, struct posts *posts, uint32_t index) {
    struct request *request = &conclusion->log.requests.at[index];
    uint64_t owners[] = {request->lane, ~(uint64_t)conclusion->builder->trace->lanes.at[request->lane].group};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        uint64_t key[] = {owners[i], request->id};
        uint32_t *latest = dict_value(&posts->ids, &posts->latest, key, sizeof key);
        if (!latest) return false;
        if (request->step <= POST_COLLECTIVE) {
            *latest = index + 1;
        } else if (*latest && !conclusion->log.requests.at[*latest - 1].over) {
            end_request(conclusion, &conclusion->log.requests.at[*latest - 1], request);
            break;
        }
    }
    return true;
}

static bool follow_requests(struct conclusion *conclusion, keyed_vec *order) {
    struct posts posts = {0};
    for (size_t i = order->count = 0; i < conclusion->log.requests.count; i++)
        if (!vec_push(order, (struct keyed){conclusion->log.requests.at[i].time_ns, i})) return false;
    bool whole = sort_keyed(order->at, order->count);
    vec_each (entry, order)
        whole = whole && follow_request(conclusion, &posts, (uint32_t)entry->value);
    dict_free(&posts.ids);
    vec_free(&posts.latest);
    return whole;
}

/* The n-th collective that each member begins on a communicator is the same one. */
static bool number_collectives(struct conclusion *conclusion, keyed_vec *order) {
    struct dict turn_ids = {0}, operations = {0};
    id_vec turns = {0};
    for (size_t i = order->count = 0; i < conclusion->log.collectives.count; i++)
        if (!vec_push(order, (struct keyed){conclusion->log.collectives.at[i].participation.span.start_ns, i}))
            return false;
    bool whole = sort_keyed(order->at, order->count);
    for (size_t i = 0; whole && i < order->count; i++) {
        struct collective collective = conclusion->log.collectives.at[order->at[i].value];
        uint32_t key[] = {conclusion->builder->trace->lanes.at[collective.participation.lane].group,
                          collective.comm};
        uint32_t *turn = dict_value(&turn_ids, &turns, key, sizeof key);
        if (!(whole = turn)) break;
        key[0] = (*turn)++;
        collective.participation.operation = dict_add(&operations, key, sizeof key);
        builder_participation(conclusion->builder, collective.participation);
    }
    dict_free(&turn_ids);
    dict_free(&operations);
    vec_free(&turns);
    return whole;
}

static bool leaves_completions_out(const struct conclusion *conclusion) {
    bool posted = false;
    vec_each (request, &conclusion->log.requests) {
        if (request->step == END_RECEIVE) return false;
        posted |= request->step == POST_RECEIVE && !request->over;
    }
    return posted;
}

static void add_unmatched(struct conclusion *conclusion, struct unmatched_set *unmatched,
                          const struct transfer *transfer) {
    const struct group *groups = conclusion->builder->trace->groups.at;
    bool send = transfer->side == SIDE_SEND;
    const char *cause = flag_at(conclusion->damaged, send ? transfer->key.to : transfer->key.from)
                            ? "the other rank's events are cut or missing"
                        : send && unmatched->routine ? UNLOGGED
                                                     : "the other rank logged nothing like it";
    struct unanswered end = {{transfer->time_ns, transfer->time_ns, transfer->key.from, transfer->lane},
                             transfer->key.to};
    if (send && unmatched->routine) builder_unanswered(conclusion->builder, end);
    unmatched_add(unmatched, send ? UNMATCHED_SEND : UNMATCHED_RECEIVE, groups[transfer->key.from].number,
                  groups[transfer->key.to].number, transfer->bytes, cause);
}

/* Deals the transfers that count into the shares from 1 on. Share 0 gets all sends, and is only sorted. */
static bool deal(const struct conclusion *conclusion, keyed_vec *shares) {
    vec_each (transfer, &conclusion->log.transfers) {
        struct keyed entry = {transfer->posted_ns, (uint64_t)(transfer - conclusion->log.transfers.at)};
        if (!transfer->cancelled &&
            (!vec_push(&shares[1 + transfer->key.to % (uint32_t)conclusion->shares], entry) ||
             (transfer->side == SIDE_SEND && !vec_push(shares, entry))))
            return false;
    }
    return true;
}

struct matching {
    struct conclusion *conclusion;
    keyed_vec *shares;
};

/* Non-blocking receives match in the order in which they were posted, not completed. */
static void match_share(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct conclusion *conclusion = ((struct matching *)context)->conclusion;
    keyed_vec *order = &((struct matching *)context)->shares[index];
    struct matcher matcher = {0};
    bool going = sort_keyed(order->at, order->count);
    for (size_t i = 0; index && going && i < order->count; i++) {
        const struct transfer *transfer = &conclusion->log.transfers.at[order->at[i].value];
        going = matcher_add(&matcher, &transfer->key, sizeof transfer->key, transfer->side);
    }
    going = going && matcher_pair(&matcher);
    for (size_t i = 0; going && i < matcher.partner.count; i++)
        conclusion->partners[order->at[i].value] =
            matcher.partner.at[i] == NO_ID ? NO_ID : (uint32_t)order->at[matcher.partner.at[i]].value;
    if (!going) conclusion->failed = true;
    matcher_free(&matcher);
}

static bool match_transfers(struct conclusion *conclusion) {
    conclusion->shares = (size_t)SHARES_OF_A_WORKER * conclusion->workers;
    keyed_vec *shares = allocate(conclusion->shares + 1, sizeof *shares);
    if (!shares) return false;
    bool dealt =
        (conclusion->partners = allocate(conclusion->log.transfers.count, sizeof *conclusion->partners)) &&
        deal(conclusion, shares);
    if (dealt)
        parallel_for(conclusion->shares + 1, conclusion->workers, match_share,
                     &(struct matching){conclusion, shares});
    conclusion->sends = *shares;
    for (size_t i = 1; i <= conclusion->shares; i++)
        vec_free(&shares[i]);
    free(shares);
    return dealt && !conclusion->failed;
}

static bool note_unmatched(struct conclusion *conclusion, keyed_vec *order) {
    for (size_t i = order->count = 0; i < conclusion->log.transfers.count; i++)
        if (conclusion->partners[i] == NO_ID &&
            !vec_push(order, (struct keyed){conclusion->log.transfers.at[i].posted_ns, i}))
            return false;
    if (!sort_keyed(order->at, order->count)) return false;
    struct unmatched_set unmatched = {.builder = conclusion->builder,
                                      .routine = leaves_completions_out(conclusion) ? UNLOGGED : NULL};
    vec_each (entry, order)
        add_unmatched(conclusion, &unmatched, &conclusion->log.transfers.at[entry->value]);
    unmatched_end(&unmatched);
    return true;
}

static void fill_messages(void *context, size_t index, unsigned worker) {
    (void)worker;
    const struct conclusion *conclusion = context;
    for (size_t i = index * MESSAGES_AT_ONCE;
         i < min_size(conclusion->sends.count, (index + 1) * MESSAGES_AT_ONCE); i++) {
        uint64_t id = conclusion->sends.at[i].value;
        const struct transfer *send = &conclusion->log.transfers.at[id],
                              *receive = &conclusion->log.transfers.at[conclusion->partners[id]];
        conclusion->messages[i] =
            (struct message){{send->time_ns, send->time_ns, send->key.from, send->lane},
                             {receive->time_ns, receive->time_ns, send->key.to, receive->lane},
                             send->bytes,
                             send->key.tag,
                             conclusion->names.at[min_size(send->name, conclusion->names.count - 1)]};
    }
}

static bool make_messages(struct conclusion *conclusion) {
    struct builder *builder = conclusion->builder;
    keyed_vec *sends = &conclusion->sends;
    size_t count = 0;
    vec_each (send, sends)
        if (conclusion->partners[send->value] != NO_ID) sends->at[count++] = *send;
    sends->count = count;
    for (size_t id = 0; count && id <= builder->trace->kinds.count; id++) {
        const char *call = id < builder->trace->kinds.count ? builder->trace->kinds.at[id].name : "message";
        if (!vec_push(&conclusion->names, builder_name(builder, call, strlen(call))) || builder->stopped)
            return false;
    }
    if ((conclusion->messages = builder_messages(builder, count)))
        parallel_for((count - 1) / MESSAGES_AT_ONCE + 1, conclusion->workers, fill_messages, conclusion);
    return true;
}

void mpi_log_conclude(struct mpi_log *log, struct builder *builder, const bool_vec *damaged, unsigned workers) {
    struct conclusion conclusion = {.log = *log, .builder = builder, .damaged = damaged, .workers = workers};
    keyed_vec order = {0};
    *log = (struct mpi_log){0};
    if (!builder->stopped)
        builder_check(builder, follow_requests(&conclusion, &order) &&
                                   number_collectives(&conclusion, &order) && match_transfers(&conclusion) &&
                                   note_unmatched(&conclusion, &order) && make_messages(&conclusion));
    vec_free(&order);
    vec_free(&conclusion.sends);
    vec_free(&conclusion.names);
    free(conclusion.partners);
    free_log(&conclusion.log);
}
