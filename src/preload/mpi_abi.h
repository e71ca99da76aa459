/* mpi_abi.h - what the wrappers must know of the program's MPI. There are two binary interfaces, Open MPI's and
 * MPICH's, which Intel's, Cray's and MVAPICH share. They differ in a few sizes and constants, which are found
 * out at run time. So one library serves both, and is built without either. */
#ifndef LANEVIEW_PRELOAD_MPI_ABI_H
#define LANEVIEW_PRELOAD_MPI_ABI_H

#include <stdbool.h>

#include "preload/wrap.h"

/* Every argument of a call is an integer, a handle or a pointer, and so is passed as one word. */
typedef uintptr_t word;
enum { MOST_WORDS = 12, MOST_STATUS_BYTES = 24, WORLD = 1 };
typedef int mpi_function(word, word, word, word, word, word, word, word, word, word, word, word);

static inline void *address_in(word argument) {
    return (void *)argument; /* NOLINT(performance-no-int-to-ptr) */
}

struct mpi_abi {
    bool known;
    word world, ignored_status;
    int null_rank;
    size_t handle_bytes, status_bytes, source_index; /* the tag is the next int of a status */
    const void *user;
};

extern struct mpi_abi mpi_abi;

/* `user` is code that calls MPI. */
void mpi_find_abi(const void *user);

word mpi_handle_at(word array, size_t index);
int64_t mpi_bytes(word count, word type);

struct communicator {
    uint64_t sending, receiving; /* ids that all its members find alike; they differ between two groups */
    int rank, size;
};

struct communicator mpi_describe(word handle);
/* Call when a handle may come to mean another. */
void mpi_forget_communicators(void);

#endif
