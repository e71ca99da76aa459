#include "preload/mpi_abi.h"

#include <dlfcn.h>
#include <string.h>

enum { MPICH_WORLD = 0x44000000, SAMPLED_MEMBERS = 16, KNOWN_COMMUNICATORS = 4 };

struct mpi_abi mpi_abi;
static atomic_uint generation = 1;

#define ASK(name, ...) RUNTIME(int (*)(word, ...), "PMPI_" #name, mpi_abi.user)(__VA_ARGS__)

void mpi_find_abi(const void *user) {
    void *world = RUNTIME(void *, "ompi_mpi_comm_world", user),
         *copy = world ? dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") : NULL;
    /* A program has its own copy of that variable. */
    if (world)
        mpi_abi = (struct mpi_abi){true, (word)(copy ? copy : world), 0, -2, sizeof(void *), 24, 0, user};
    else if (RUNTIME(void *, "MPIR_Dup_fn", user))
        mpi_abi = (struct mpi_abi){true, MPICH_WORLD, 1, -1, sizeof(int), 20, 2, user};
    mpi_abi.user = user;
}

word mpi_handle_at(word array, size_t index) {
    word handle = 0;
    memcpy(&handle, (const char *)address_in(array) + index * mpi_abi.handle_bytes, mpi_abi.handle_bytes);
    return handle;
}

int64_t mpi_bytes(word count, word type) {
    int size = 0;
    return (int)count && !ASK(Type_size, type, &size) ? (int64_t)(int)count * size : 0;
}

/* A hash of some members' ranks in the world. So a duplicate has the id of its original. It frees the group. */
static uint64_t id_of_group(word group) {
    int size = 0, ranks[SAMPLED_MEMBERS], in_world[SAMPLED_MEMBERS] = {0};
    word world = 0;
    ASK(Group_size, group, &size);
    ASK(Comm_group, mpi_abi.world, &world);
    for (int i = 0; i < SAMPLED_MEMBERS; i++)
        ranks[i] = (int)((int64_t)(size - 1) * i / (SAMPLED_MEMBERS - 1));
    ASK(Group_translate_ranks, group, SAMPLED_MEMBERS, ranks, world, in_world);
    ASK(Group_free, (word)&group);
    ASK(Group_free, (word)&world);
    uint64_t id = (uint64_t)size;
    for (int i = 0; i < SAMPLED_MEMBERS; i++)
        id = (id ^ (uint32_t)in_world[i]) * UINT64_C(0x100000001B3);
    return id;
}

struct communicator mpi_describe(word handle) {
    static THREAD_LOCAL struct known_communicator {
        word handle;
        unsigned generation;
        struct communicator communicator;
    } known[KNOWN_COMMUNICATORS];
    static THREAD_LOCAL unsigned next;
    handle = mpi_handle_at((word)&handle, 0);
    for (size_t i = 0; i < KNOWN_COMMUNICATORS; i++)
        if (known[i].handle == handle && known[i].generation == generation) return known[i].communicator;
    struct communicator found = {WORLD, WORLD, -1};
    word group = 0, remote = 0;
    int between_groups = 0;
    if (!ASK(Comm_rank, handle, &found.rank) && !ASK(Comm_size, handle, &found.size) &&
        handle != mpi_abi.world && !ASK(Comm_test_inter, handle, &between_groups) &&
        !ASK(Comm_group, handle, &group)) {
        uint64_t own = id_of_group(group),
                 other = between_groups && !ASK(Comm_remote_group, handle, &remote) ? id_of_group(remote) : own;
        found.sending = own * 31 + other;
        found.receiving = other * 31 + own;
    }
    known[next++ % KNOWN_COMMUNICATORS] = (struct known_communicator){handle, generation, found};
    return found;
}

void mpi_forget_communicators(void) {
    generation++;
}
