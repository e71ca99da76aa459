/* mpi.c - the wrappers of MPI. Each stands under both of a call's names, since Fortran's bindings call the PMPI
 * one. Short calls are thinned like any others, but every message and collective is recorded, as matching goes
 * by their order. */
#include <sys/mman.h>

#include "preload/calls.h"
#include "preload/mpi_abi.h"

enum { FEW_REQUESTS = 32 };

/* Where a call has these arguments, counting from 0; a flag, count or indices at 0 is none. */
struct layout {
    int communicator, flag, count, indices, status;
    bool single, persistent, posts;
    enum collective_flow flow;
};

struct mpi_call {
    mpi_function *real;
    word words[MOST_WORDS];
    struct layout layout;
};

static int forward(struct mpi_call *call) {
    const word *w = call->words;
    return call->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
}

static int int_at(word array, size_t index) {
    return ((const int *)address_in(array))[index];
}

static void write_send(const word *words, word communicator, int64_t request) {
    if ((int)words[3] == mpi_abi.null_rank) return;
    struct communicator own = mpi_describe(communicator);
    event_write(&(struct thread_event){.type = ON_SEND,
                                       .rank = own.rank,
                                       .object = own.sending,
                                       .request = request,
                                       .amount = mpi_bytes(words[1], words[2]),
                                       .peer = (int)words[3],
                                       .tag = (int)words[4]},
                NULL);
}

static int send(struct mpi_call *call) {
    write_send(call->words, call->words[5], 0);
    return forward(call);
}

static int prepare_send(struct mpi_call *call) {
    int result = forward(call);
    if (!result) write_send(call->words, call->words[5], (int64_t)mpi_handle_at(call->words[6], 0));
    return result;
}

static bool has_happened(const struct mpi_call *call, int result) {
    return !result && (!call->layout.flag || int_at(call->words[call->layout.flag], 0));
}

/* The source and the tag are needed, even if the program ignores them. */
static word lend_statuses(struct mpi_call *call, void *own) {
    word *statuses = &call->words[call->layout.status];
    return *statuses = *statuses == mpi_abi.ignored_status ? (word)own : *statuses;
}

static void write_status(struct thread_event event, word statuses, size_t index) {
    event.peer = int_at(statuses + index * mpi_abi.status_bytes, mpi_abi.source_index);
    event.tag = int_at(statuses + index * mpi_abi.status_bytes, mpi_abi.source_index + 1);
    event_write(&event, NULL);
}

static int receive(struct mpi_call *call) {
    _Alignas(8) char own[MOST_STATUS_BYTES] = {0};
    word status = lend_statuses(call, own);
    int result = forward(call);
    if (!has_happened(call, result)) return result;
    struct communicator communicator = mpi_describe(call->words[call->layout.communicator]);
    write_status(
        (struct thread_event){.type = ON_RECEIVE, .rank = communicator.rank, .object = communicator.receiving},
        status, 0);
    return result;
}

static int exchange(struct mpi_call *call) {
    write_send(call->words, call->words[call->layout.communicator], 0);
    return receive(call);
}

static int post(struct mpi_call *call) {
    int result = forward(call);
    if (result || (int)call->words[3] == mpi_abi.null_rank) return result;
    struct communicator own = mpi_describe(call->words[5]);
    event_write(&(struct thread_event){.type = ON_RECEIVE,
                                       .rank = own.rank,
                                       .object = own.receiving,
                                       .request = (int64_t)mpi_handle_at(call->words[6], 0),
                                       .flags = call->layout.persistent ? EVENT_PERSISTENT : 0},
                NULL);
    return result;
}

static size_t request_count(const struct mpi_call *call) {
    return call->layout.single ? 1 : (int)call->words[0] > 0 ? (size_t)(int)call->words[0] : 0;
}

static int start(struct mpi_call *call) {
    for (size_t i = 0; i < request_count(call); i++)
        event_write(
            &(struct thread_event){.type = ON_START,
                                   .request = (int64_t)mpi_handle_at(call->words[!call->layout.single], i)},
            NULL);
    return forward(call);
}

/* A request's handle is gone once it is complete, so all are copied first. */
static int complete(struct mpi_call *call) {
    const struct layout *layout = &call->layout;
    word few[FEW_REQUESTS * (1 + MOST_STATUS_BYTES / sizeof(word))];
    size_t count = request_count(call), size = count * (sizeof(word) + MOST_STATUS_BYTES);
    word *handles = count <= FEW_REQUESTS
                        ? few
                        : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!count || handles == MAP_FAILED) return forward(call);
    for (size_t i = 0; i < count; i++)
        handles[i] = mpi_handle_at(call->words[!layout->single], i);
    word statuses = lend_statuses(call, handles + count);
    int result = forward(call);
    int done = !has_happened(call, result) ? 0
               : layout->count             ? int_at(call->words[layout->count], 0)
               : layout->indices           ? 1
                                           : (int)count;
    for (size_t i = 0; (int)i < done; i++) {
        size_t index = layout->indices ? (size_t)int_at(call->words[layout->indices], i) : i;
        if (index < count)
            write_status((struct thread_event){.type = ON_COMPLETE, .request = (int64_t)handles[index]},
                         statuses, i);
    }
    if (handles != few) munmap(handles, size);
    return result;
}

/* The root stands before the communicator, and a request after it. */
static int collective(struct mpi_call *call) {
    const struct layout *layout = &call->layout;
    int result = forward(call);
    if (result) return result;
    struct communicator own = mpi_describe(call->words[layout->communicator]);
    bool rooted = layout->flow == FROM_ROOT || layout->flow == TO_ROOT;
    if (own.sending == own.receiving)
        event_write(
            &(struct thread_event){
                .type = ON_COLLECTIVE,
                .rank = own.rank,
                .object = own.sending,
                .tag = (int32_t)layout->flow,
                .peer = rooted ? (int)call->words[layout->communicator - 1] : -1,
                .request =
                    layout->posts ? (int64_t)mpi_handle_at(call->words[layout->communicator + 1], 0) : 0},
            NULL);
    return result;
}

static int begin(struct mpi_call *call) {
    int result = forward(call);
    struct communicator world = result ? (struct communicator){0} : mpi_describe(mpi_abi.world);
    if (!result)
        event_write(&(struct thread_event){.type = ON_RANK, .rank = world.rank, .amount = world.size}, NULL);
    return result;
}

static int forget(struct mpi_call *call) {
    int result = forward(call);
    mpi_forget_communicators();
    return result;
}

/* MPI calls itself, and one name of a call the other. */
static int run(const char *name, int (*wrapper)(struct mpi_call *call), struct mpi_call *call,
               const void *user) {
    static THREAD_LOCAL bool inside;
    if (inside || !thread_is_recorded()) return forward(call);
    if (!mpi_abi.user) mpi_find_abi(user);
    inside = true;
    bool recorded = call_begin(name, CALL_MPI, 0);
    int result = mpi_abi.known ? wrapper(call) : forward(call);
    if (recorded) call_end((struct call_outcome){0});
    inside = false;
    return result;
}

#define ENTRY(symbol, name, wrapper, ...)                                                                      \
    EXPORTED mpi_function symbol;                                                                              \
    int symbol(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k,         \
               word l) {                                                                                       \
        static struct runtime_symbol real;                                                                     \
        const void *user = mpi_abi.user ? mpi_abi.user : __builtin_return_address(0);                          \
        struct mpi_call call = {__extension__(mpi_function *) runtime_find(&real, #symbol, user),              \
                                {a, b, c, d, e, f, g, h, i, j, k, l},                                          \
                                {__VA_ARGS__}};                                                                \
        return call.real ? run(name, wrapper, &call, user) : 1; /* a program without MPI has probed for it */  \
    }
#define WRAP(name, wrapper, ...)                                                                               \
    ENTRY(MPI_##name, "MPI_" #name, wrapper, __VA_ARGS__) ENTRY(PMPI_##name, "MPI_" #name, wrapper, __VA_ARGS__)
#define COLLECTIVE(name, posting_name, index, direction)                                                       \
    WRAP(name, collective, .communicator = (index), .flow = (direction))                                       \
    WRAP(posting_name, collective, .communicator = (index), .flow = (direction), .posts = true)

WRAP(Send, send, 0)
WRAP(Ssend, send, 0)
WRAP(Bsend, send, 0)
WRAP(Rsend, send, 0)
WRAP(Isend, send, 0)
WRAP(Issend, send, 0)
WRAP(Ibsend, send, 0)
WRAP(Irsend, send, 0)
WRAP(Send_init, prepare_send, 0)
WRAP(Ssend_init, prepare_send, 0)
WRAP(Bsend_init, prepare_send, 0)
WRAP(Rsend_init, prepare_send, 0)
WRAP(Recv, receive, .communicator = 5, .status = 6)
WRAP(Mprobe, receive, .communicator = 2, .status = 4)
WRAP(Improbe, receive, .communicator = 2, .flag = 3, .status = 5)
WRAP(Sendrecv, exchange, .communicator = 10, .status = 11)
WRAP(Sendrecv_replace, exchange, .communicator = 7, .status = 8)
WRAP(Irecv, post, 0)
WRAP(Recv_init, post, .persistent = true)
WRAP(Start, start, .single = true)
WRAP(Startall, start, 0)
WRAP(Wait, complete, .single = true, .status = 1)
WRAP(Test, complete, .single = true, .flag = 1, .status = 2)
WRAP(Waitall, complete, .status = 2)
WRAP(Testall, complete, .flag = 2, .status = 3)
WRAP(Waitany, complete, .indices = 2, .status = 3)
WRAP(Testany, complete, .indices = 2, .flag = 3, .status = 4)
WRAP(Waitsome, complete, .count = 2, .indices = 3, .status = 4)
WRAP(Testsome, complete, .count = 2, .indices = 3, .status = 4)

COLLECTIVE(Barrier, Ibarrier, 0, ALL_TO_ALL)
COLLECTIVE(Allreduce, Iallreduce, 5, ALL_TO_ALL)
COLLECTIVE(Allgather, Iallgather, 6, ALL_TO_ALL)
COLLECTIVE(Allgatherv, Iallgatherv, 7, ALL_TO_ALL)
COLLECTIVE(Alltoall, Ialltoall, 6, ALL_TO_ALL)
COLLECTIVE(Alltoallv, Ialltoallv, 8, ALL_TO_ALL)
COLLECTIVE(Alltoallw, Ialltoallw, 8, ALL_TO_ALL)
COLLECTIVE(Reduce_scatter, Ireduce_scatter, 5, ALL_TO_ALL)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, 5, ALL_TO_ALL)
COLLECTIVE(Bcast, Ibcast, 4, FROM_ROOT)
COLLECTIVE(Scatter, Iscatter, 7, FROM_ROOT)
COLLECTIVE(Scatterv, Iscatterv, 8, FROM_ROOT)
COLLECTIVE(Reduce, Ireduce, 6, TO_ROOT)
COLLECTIVE(Gather, Igather, 7, TO_ROOT)
COLLECTIVE(Gatherv, Igatherv, 8, TO_ROOT)
COLLECTIVE(Scan, Iscan, 5, IN_RANK_ORDER)
COLLECTIVE(Exscan, Iexscan, 5, IN_RANK_ORDER)

WRAP(Init, begin, 0)
WRAP(Init_thread, begin, 0)
WRAP(Comm_free, forget, 0)
WRAP(Comm_disconnect, forget, 0)
WRAP(Finalize, forward, 0)
WRAP(Probe, forward, 0)
WRAP(Mrecv, forward, 0)
WRAP(Comm_dup, forward, 0)
WRAP(Comm_split, forward, 0)
WRAP(Comm_create, forward, 0)
WRAP(Cart_create, forward, 0)
WRAP(Win_fence, forward, 0)
WRAP(Win_lock, forward, 0)
WRAP(Win_unlock, forward, 0)
WRAP(Win_flush, forward, 0)
WRAP(Neighbor_alltoall, forward, 0)
WRAP(Neighbor_alltoallv, forward, 0)
WRAP(Neighbor_allgather, forward, 0)
WRAP(File_open, forward, 0)
WRAP(File_close, forward, 0)
WRAP(File_read_all, forward, 0)
WRAP(File_write_all, forward, 0)
WRAP(File_read_at_all, forward, 0)
WRAP(File_write_at_all, forward, 0)
