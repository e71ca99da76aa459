/* main.c - laneview-mpi: the ranks of an MPI job as a communicator. Nothing else knows MPI. */
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include "base/communicator.h"
#include "base/text.h"
#include "base/threads.h"
#include "cli/cli.h"

enum { LONGEST_MESSAGE_BYTES = 1 << 30, FIRST_NAP_NS = 2000000, LONGEST_NAP_US = 1000 };

/* MPI's own waiting spins, which would take the cores from ranks that are still reading. But a nap is longer
 * than a round of a simulation. */
static void wait_for(MPI_Request *requests, int count) {
    int64_t start_ns = monotonic_ns();
    for (int done = 0; MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE) == MPI_SUCCESS && !done;) {
        int64_t waited_ns = monotonic_ns() - start_ns;
        if (waited_ns < FIRST_NAP_NS)
            sched_yield();
        else
            usleep((unsigned)min64(waited_ns / 16000, LONGEST_NAP_US));
    }
}

static void swap_numbers(struct communicator *communicator, const int64_t *out, int64_t *in) {
    MPI_Request *request = communicator->context;
    MPI_Ialltoall(out, 1, MPI_INT64_T, in, 1, MPI_INT64_T, MPI_COMM_WORLD, request);
    wait_for(request, 1);
}

/* MPI counts bytes in an int, so long send_buffers go in several rounds. */
static void swap_bytes(struct communicator *communicator, const struct slice *out, char *in,
                       const int64_t *sizes) {
    MPI_Request *requests = communicator->context;
    for (int64_t done = 0, count = 1; count; done += LONGEST_MESSAGE_BYTES) {
        char *place = in;
        count = 0;
        for (int loader = 0; loader < (int)communicator->size; place += sizes[loader++]) {
            int to_take = (int)clamp64(sizes[loader] - done, 0, LONGEST_MESSAGE_BYTES),
                to_give = (int)clamp64((int64_t)out[loader].size - done, 0, LONGEST_MESSAGE_BYTES);
            if (to_take)
                MPI_Irecv(place + done, to_take, MPI_BYTE, loader, 0, MPI_COMM_WORLD, &requests[count++]);
            if (to_give)
                MPI_Isend(out[loader].at + done, to_give, MPI_BYTE, loader, 0, MPI_COMM_WORLD,
                          &requests[count++]);
        }
        wait_for(requests, (int)count);
    }
}

/* Ranks that are not bound to cores of their own would each start a thread for every core of the node. */
static void share_cores(void) {
    MPI_Comm node;
    int neighbours;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    cores_limit((unsigned)(max64(sysconf(_SC_NPROCESSORS_ONLN), 1) / neighbours));
}

int main(int argc, char **argv) {
    int level, rank, size;
    cli_prepare();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    share_cores();
    struct communicator communicator = {(unsigned)rank, (unsigned)size, swap_numbers, swap_bytes,
                                        allocate(2 * (size_t)size, sizeof(MPI_Request))};
    if (!communicator.context || !communicator_init(&communicator)) {
        say("error: out of memory");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    int status = cli_run_in_communicator(argc, argv, &communicator);
    free(communicator.context);
    communicator_free(&communicator);
    MPI_Finalize();
    return status;
}
