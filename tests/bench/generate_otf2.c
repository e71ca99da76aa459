/* generate_otf2.c - writes FOLDER/traces.otf2: sixteen ranks in a ring, two spans for each message.
 *   generate_otf2 FOLDER MESSAGES [meeting]     with that word, an MPI_Allreduce ends every tenth round
 * Unlike the recorded samples it has a tick rate other than 1 GHz, a communicator whose ranks run backwards,
 * and non-blocking receives with their completions. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 16, ROUND_TICKS = 250000, FIRST_TICK = 1000000 };
enum { NO_NAME, NODE, THREAD, SEND, RECEIVE, ALLREDUCE, FIRST_RANK_NAME };

static OTF2_FlushType before_flush(void *context, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                                   bool last) {
    (void)context, (void)type, (void)location, (void)caller, (void)last;
    return OTF2_FLUSH;
}

static void write_events(OTF2_EvtWriter *writer, uint32_t rank, uint64_t rounds, bool meeting) {
    for (uint64_t round = 0; round < rounds; round++) {
        uint64_t start = FIRST_TICK + round * ROUND_TICKS,
                 sent = start + 20000 + (round * 7919 + rank * UINT64_C(104729)) % 100000;
        OTF2_EvtWriter_Enter(writer, NULL, sent, 0);
        OTF2_EvtWriter_MpiSend(writer, NULL, sent + 500, RANKS - 1 - (rank + 1) % RANKS, 0, 7, 4096);
        OTF2_EvtWriter_Leave(writer, NULL, sent + 5000, 0);
        OTF2_EvtWriter_Enter(writer, NULL, sent + 10000, 1);
        uint32_t sender = RANKS - 1 - (rank + RANKS - 1) % RANKS;
        if (round % 100) {
            OTF2_EvtWriter_MpiRecv(writer, NULL, start + 200000, sender, 0, 7, 4096);
        } else {
            OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, sent + 10500, 1);
            OTF2_EvtWriter_MpiIrecv(writer, NULL, start + 200000, sender, 0, 7, 4096, 1);
        }
        OTF2_EvtWriter_Leave(writer, NULL, start + 202500, 1);
        if (!meeting || round % 10 != 9) continue;
        OTF2_EvtWriter_Enter(writer, NULL, start + 205000 + UINT64_C(1000) * rank, 2);
        OTF2_EvtWriter_Leave(writer, NULL, start + 240000, 2);
    }
}

static void write_definitions(OTF2_GlobalDefWriter *writer, uint64_t rounds, bool meeting) {
    uint64_t forwards[RANKS], backwards[RANKS];
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 2500000000, FIRST_TICK, rounds * ROUND_TICKS,
                                              OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(writer, NO_NAME, "");
    OTF2_GlobalDefWriter_WriteString(writer, NODE, "node");
    OTF2_GlobalDefWriter_WriteString(writer, THREAD, "Master thread");
    OTF2_GlobalDefWriter_WriteString(writer, SEND, "MPI_Send");
    OTF2_GlobalDefWriter_WriteString(writer, RECEIVE, "MPI_Recv");
    OTF2_GlobalDefWriter_WriteString(writer, ALLREDUCE, "MPI_Allreduce");
    for (uint32_t name = SEND; name <= ALLREDUCE; name++)
        OTF2_GlobalDefWriter_WriteRegion(writer, name - SEND, name, name, NO_NAME,
                                         name == ALLREDUCE ? OTF2_REGION_ROLE_COLL_ALL2ALL
                                                           : OTF2_REGION_ROLE_POINT2POINT,
                                         OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, NO_NAME, 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, NODE, NODE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        char name[32];
        snprintf(name, sizeof name, "MPI Rank %u", rank);
        OTF2_GlobalDefWriter_WriteString(writer, FIRST_RANK_NAME + rank, name);
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, FIRST_RANK_NAME + rank,
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(writer, rank, THREAD, OTF2_LOCATION_TYPE_CPU_THREAD,
                                           rounds * 6 + (meeting ? rounds / 10 * 2 : 0), rank);
        forwards[rank] = backwards[RANKS - 1 - rank] = rank;
    }
    OTF2_GlobalDefWriter_WriteGroup(writer, 0, NO_NAME, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, RANKS, forwards);
    OTF2_GlobalDefWriter_WriteGroup(writer, 1, NO_NAME, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, RANKS, backwards);
    OTF2_GlobalDefWriter_WriteComm(writer, 0, NO_NAME, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

int main(int argc, char **argv) {
    static const OTF2_FlushCallbacks FLUSH = {before_flush, NULL};
    OTF2_Archive *archive = argc == 3 || argc == 4
                                ? OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, 1 << 20, 4 << 20,
                                                    OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)
                                : NULL;
    if (!archive) return 2;
    uint64_t rounds = strtoull(argv[2], NULL, 10) / RANKS;
    OTF2_Archive_SetFlushCallbacks(archive, &FLUSH, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, rank);
        write_events(writer, rank, rounds, argc == 4);
        OTF2_Archive_CloseEvtWriter(archive, writer);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), rounds, argc == 4);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
