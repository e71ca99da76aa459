#include "read/otf2/archive/mpi_log.h"

#include "base/sort.h"

void mpi_log_free(struct mpi_log *log) {
    vec_free(&log->transfers[SIDE_SEND]);
    vec_free(&log->transfers[SIDE_RECEIVE]);
    vec_free(&log->requests);
    vec_free(&log->collectives);
}

bool mpi_log_join(struct mpi_log *log, struct mpi_log *later) {
    if (!log->transfers[SIDE_SEND].at && !log->transfers[SIDE_RECEIVE].at && !log->requests.at &&
        !log->collectives.at) {
        *log = *later;
        return true;
    }
    vec_each (request, &later->requests)
        if (request->index != NO_ID)
            request->index +=
                (uint32_t)(request->step == END_COLLECTIVE
                               ? log->collectives.count
                               : log->transfers[request->step == POST_SEND ? SIDE_SEND : SIDE_RECEIVE].count);
    bool ok = true;
    for (size_t side = 0; side < COUNT_OF(log->transfers); side++)
        ok = ok && log->transfers[side].count + later->transfers[side].count < CANCELLED &&
             vec_append(&log->transfers[side], later->transfers[side].at, later->transfers[side].count);
    ok = ok && vec_append(&log->collectives, later->collectives.at, later->collectives.count) &&
         vec_append(&log->requests, later->requests.at, later->requests.count);
    mpi_log_free(later);
    return ok;
}

static void end_request(struct mpi_log *log, struct request *post, const struct request *end) {
    post->over = true;
    if (end->step == CANCEL && post->step == POST_SEND && post->index != NO_ID)
        log->transfers[SIDE_SEND].at[post->index].partner = CANCELLED;
    if (end->index == NO_ID) return;
    if (end->step == END_RECEIVE) {
        log->transfers[SIDE_RECEIVE].at[end->index].posted_ns = post->time_ns;
        return;
    }
    struct edge *participation = &log->collectives.at[end->index].participation;
    participation->from = edge_end(post->lane, post->time_ns);
}

struct posts {
    struct dict ids;
    id_vec latest; /* 1 + a request, for each id of a lane, and of the process */
};

/* An end belongs to its own thread's open request of that id, or else to its process's. */
static bool follow_request(struct mpi_log *log, struct posts *posts, uint32_t index) {
    struct request *request = &log->requests.at[index];
    uint64_t owners[] = {request->lane, NO_ID};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        uint64_t key[] = {owners[i], request->id};
        uint32_t *latest = dict_value(&posts->ids, &posts->latest, key, sizeof key);
        if (!latest) return false;
        if (request->step <= POST_COLLECTIVE) {
            *latest = index + 1;
        } else if (*latest && !log->requests.at[*latest - 1].over) {
            end_request(log, &log->requests.at[*latest - 1], request);
            break;
        }
    }
    return true;
}

static bool follow_requests(struct mpi_log *log, timed_index_vec *order) {
    struct posts posts = {0};
    for (size_t i = order->count = 0; i < log->requests.count; i++)
        if (!vec_push(order, (struct timed_index){log->requests.at[i].time_ns, i})) return false;
    bool ok = sort_pairs(order->at, order->count);
    vec_each (entry, order)
        ok = ok && follow_request(log, &posts, (uint32_t)entry->index);
    dict_free(&posts.ids);
    vec_free(&posts.latest);
    return ok;
}

static bool number_collectives(struct mpi_log *log, timed_index_vec *order) {
    struct dict comms = {0};
    id_vec turns = {0};
    for (size_t i = order->count = 0; i < log->collectives.count; i++)
        if (!vec_push(order, (struct timed_index){log->collectives.at[i].participation.from.time_ns, i}))
            return false;
    bool ok = sort_pairs(order->at, order->count);
    for (size_t i = 0; ok && i < order->count; i++) {
        struct collective *collective = &log->collectives.at[order->at[i].index];
        uint32_t *turn = dict_value(&comms, &turns, &collective->comm, sizeof collective->comm);
        if ((ok = turn)) collective->participation.operation = (*turn)++;
    }
    dict_free(&comms);
    vec_free(&turns);
    return ok;
}

bool mpi_log_settle(struct mpi_log *log) {
    timed_index_vec order = {0};
    bool ok = follow_requests(log, &order) && number_collectives(log, &order);
    vec_free(&order);
    return ok;
}
