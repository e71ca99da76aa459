/* ranks.c - rank 0 works and then sends; rank 1 waits for a message from any source. */
#include <mpi.h>

#include "work.h"

__attribute__((noinline)) static void prepare(void) {
    WORK(20);
}

int main(int count, char **arguments) {
    int rank, values[25] = {0};
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int tag = 0; tag < 4; tag++) {
        if (rank) {
            MPI_Request request;
            MPI_Irecv(values, 25, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            prepare();
            MPI_Send(values, 25, MPI_INT, 1, tag, MPI_COMM_WORLD);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
