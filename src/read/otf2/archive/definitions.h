/* definitions.h - the global definitions of an OTF2 archive. Its ids are sparse, so each table is a dict. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_DEFINITIONS_H
#define LANEVIEW_READ_OTF2_ARCHIVE_DEFINITIONS_H

#include <otf2/otf2.h>

#include "read/reader.h"

struct otf2_region {
    OTF2_StringRef name;
    bool mpi;
    uint32_t kind; /* 1 + the kind, once it has been used */
};

struct otf2_process {
    OTF2_LocationGroupRef self;
    OTF2_StringRef name;
    uint32_t group;
};

struct otf2_location {
    OTF2_LocationRef self;
    OTF2_StringRef name;
    OTF2_LocationGroupRef process;
    uint32_t group;
};

struct otf2_members {
    OTF2_Paradigm paradigm;
    bool global;
    VEC(uint64_t) ids;
};

struct archive {
    struct builder *builder;
    uint64_t ticks_per_second, first_tick;
    struct dict string_ids, region_ids, process_ids, location_ids, member_ids, comm_ids;
    id_vec strings;
    VEC(struct otf2_region) regions;
    VEC(struct otf2_process) processes;
    VEC(struct otf2_location) locations; /* those that are threads or streams */
    VEC(struct otf2_members) members;
    VEC(OTF2_GroupRef) comms;
};

/* Reads the definitions and makes a group for each process. False if they are damaged; what was read stays. */
bool archive_read(struct archive *archive, OTF2_Reader *reader);
void archive_free(struct archive *archive);

const char *archive_string(const struct archive *archive, OTF2_StringRef id);
uint32_t archive_kind(struct archive *archive, OTF2_RegionRef id);

/* The group of a communicator's rank, as seen from the group `own`; NO_ID if it is not defined. */
uint32_t archive_peer(const struct archive *archive, OTF2_CommRef comm, uint32_t rank, uint32_t own);
/* 1 for a communicator that is not defined. */
size_t archive_comm_size(const struct archive *archive, OTF2_CommRef comm);

#endif
