/* nsys_mpi.c - MPI's calls, and the messages between the files of several ranks. */
#include "base/text.h"
#include "builder/matcher.h"
#include "builder/unmatched.h"
#include "read/database/nsys_tables.h"

enum { START, END, TID, NAME, PEER, TAG, BYTES, REQUEST, COMMUNICATOR };

/* A request's posting or its completion. */
struct request_use {
    int64_t request;
    struct edge_end place;
    uint32_t process;
    size_t end; /* of a posting: the message's; SIZE_MAX for a completion */
};

struct calls {
    struct nsys *nsys;
    message_end_vec *ends;
    VEC(struct request_use) requests;
    int64_t last[NAME + 1]; /* a call with several requests has a row for each */
    struct dict communicators;
};

static void add_call(void *context, struct database_row row) {
    struct calls *calls = context;
    struct nsys *nsys = calls->nsys;
    const int64_t *values = row.values;
    struct span span;
    if (!run_span(nsys->run, values[START], values[END], &span)) return;
    uint32_t kind = nsys_named(nsys, values[NAME], USE_CALL), process = nsys_process(nsys, values[TID]),
             lane = run_thread(nsys->run, process, nsys_tid(values[TID]));
    if (kind == NO_ID || lane == NO_ID) return;
    if (memcmp(calls->last, values, sizeof calls->last))
        nsys_add_host(nsys, values[TID], span, kind,
                      (int64_t[MAX_FIELDS]){[HOST_PEER] = max64(values[PEER], -1),
                                            max64(values[TAG], -1),
                                            max64(values[BYTES], -1)},
                      0);
    memcpy(calls->last, values, sizeof calls->last);
    enum part part = kind_meaning(nsys->builder->trace, kind).part;
    bool sends = part == PART_SEND || part == PART_SYNCHRONOUS_SEND, ok = flag_set(&nsys->active, lane),
         ends = values[PEER] >= 0 &&
                (sends || part == PART_POST || !strcmp(nsys->builder->trace->kinds.at[kind].name, "MPI_Recv"));
    struct edge_end place = edge_end(lane, sends || part == PART_POST ? span.start_ns : span.end_ns);
    if (values[REQUEST] != SQL_NULL &&
        (part == PART_COMPLETION || part == PART_TEST || (ends && part == PART_POST)))
        ok = ok && vec_push(&calls->requests,
                            (struct request_use){values[REQUEST], place, process,
                                                 part == PART_POST ? calls->ends->count : SIZE_MAX});
    if (part == PART_POST) place.lane = NO_ID;
    if (ends)
        ok = ok &&
             vec_push(calls->ends, (struct message_end){place, process, values[PEER], values[TAG],
                                                        max64(values[BYTES], -1), sends}) &&
             dict_add(&calls->communicators, (int64_t[2]){process, values[COMMUNICATOR]}, sizeof(int64_t[2])) !=
                 NO_ID;
    builder_check(nsys->builder, ok);
}

static void add_rank(void *context, struct database_row row) {
    struct nsys *nsys = context;
    uint32_t process = nsys_process(nsys, row.values[0]);
    if (process != NO_ID && row.values[1] >= 0 && row.values[1] < INT32_MAX)
        nsys->run->processes.at[process].rank = row.values[1];
}

static int compare_uses(const void *a, const void *b) {
    const struct request_use *first = a, *second = b;
    int order = compare64(first->process, second->process);
    if (!order) order = compare64(first->request, second->request);
    return order ? order : compare64(first->place.time_ns, second->place.time_ns);
}

/* A receive is complete at the next wait for its request. */
static void complete_receives(struct calls *calls) {
    const struct request_use *posted = NULL;
    vec_sort(&calls->requests, compare_uses);
    vec_each (use, &calls->requests) {
        if (use->end != SIZE_MAX)
            posted = use;
        else if (posted && posted->process == use->process && posted->request == use->request) {
            calls->ends->at[posted->end].place = use->place;
            posted = NULL;
        }
    }
}

/* A peer counts within its communicator, and nothing says which of two processes' are the same. So messages are
 * left to be inferred unless each process uses only one. */
void nsys_read_mpi(struct nsys *nsys, message_end_vec *ends) {
    static const char *const TABLES[] = {"MPI_P2P_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_COLLECTIVES_EVENTS",
                                         "MPI_OTHER_EVENTS"};
    struct calls calls = {nsys, ends};
    size_t first = ends->count;
    struct dict processes = {0};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        NSYS_SCAN(nsys, TABLES[i], false, add_call, &calls,
                  "SELECT start, \"end\", globalTid, textId, %s, %s, %s, %s, %s FROM \"%w\" ORDER BY 3, 1",
                  OPTIONAL(nsys, "remoteRank"), OPTIONAL(nsys, "tag"), OPTIONAL(nsys, "size"),
                  OPTIONAL(nsys, "requestHandle"), OPTIONAL(nsys, "commHandle"));
    NSYS_SCAN(nsys, "MPI_RANKS", false, add_rank, nsys, "SELECT globalTid, rank FROM \"%w\"");
    if (!nsys->builder->stopped) complete_receives(&calls);
    for (size_t i = first; i < ends->count; i++)
        builder_check(nsys->builder, dict_add(&processes, &ends->at[i].process, sizeof(uint32_t)) != NO_ID);
    for (size_t i = first; calls.communicators.count > processes.count && i < ends->count; i++)
        ends->at[i].process = NO_ID;
    dict_free(&processes);
    dict_free(&calls.communicators);
    vec_free(&calls.requests);
}

static bool add_ends(struct matcher *matcher, const struct run *run, const message_end_vec *ends) {
    vec_each (end, ends) {
        int64_t rank = end->process == NO_ID ? -1 : run->processes.at[end->process].rank,
                key[] = {end->sends ? rank : end->peer, end->sends ? end->peer : rank, end->tag};
        if (rank < 0 || end->tag < 0) {
            builder_note(
                run->builder,
                "messages are not listed, since some have no rank or tag, or a process uses several communicators");
            return false;
        }
        if (!builder_check(run->builder,
                           matcher_add(matcher, key, sizeof key, end->sends ? SIDE_SEND : SIDE_RECEIVE)))
            return false;
    }
    return builder_check(run->builder, matcher_pair(matcher));
}

void nsys_match_messages(struct run *run, message_end_vec *ends) {
    static const char ALONE[] = "the other rank's file is not here, or does not have the call";
    struct matcher matcher = {{0}};
    struct unmatched_set unmatched = {run->builder, .routine = ALONE};
    bool paired = ends->count && !run->builder->stopped && add_ends(&matcher, run, ends);
    for (size_t i = 0; paired && i < ends->count; i++) {
        const struct message_end *end = &ends->at[i], *other = matcher.partner.at[i] == NO_ID
                                                                   ? NULL
                                                                   : &ends->at[matcher.partner.at[i]];
        int64_t rank = run->processes.at[end->process].rank;
        if (!other)
            unmatched_add(&unmatched, end->sends ? UNMATCHED_SEND : UNMATCHED_RECEIVE,
                          end->sends ? rank : end->peer, end->sends ? end->peer : rank, end->bytes, ALONE);
        else if (end->sends && other->place.lane == NO_ID)
            unmatched_add(&unmatched, UNMATCHED_PENDING, rank, end->peer, end->bytes, ALONE);
        else if (end->sends)
            builder_edge(run->builder,
                         (struct edge){EDGE_MESSAGE, end->place, other->place, .tag = end->tag,
                                       .bytes = end->bytes, .name = builder_name(run->builder, "MPI", 3)});
    }
    unmatched_end(&unmatched);
    matcher_free(&matcher);
    vec_free(ends);
}
