/* definitions.h - the global definitions of an OTF2 archive. Its ids are sparse, so each table is a dict. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_DEFINITIONS_H
#define LANEVIEW_READ_OTF2_ARCHIVE_DEFINITIONS_H

#include <otf2/otf2.h>

#include "read/reader.h"

struct otf2_region {
    OTF2_StringRef name;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    OTF2_StringRef file;
    uint32_t line;
    atomic_uint kind; /* 1 + the kind, once it has been used */
};

struct otf2_process {
    OTF2_LocationGroupRef self, creator;
    OTF2_StringRef name;
    uint32_t group;
};

struct otf2_location {
    OTF2_LocationRef self;
    OTF2_StringRef name;
    OTF2_LocationGroupRef process;
    uint32_t group;
    uint32_t event_count; /* as the definitions state it, up to UINT32_MAX */
    bool stream;
    bool measures; /* it records metrics alone, and is no thread */
};

struct otf2_members {
    OTF2_Paradigm paradigm;
    bool global;
    VEC(uint64_t) ids;
};

/* An intercommunicator has two groups. */
struct otf2_comm {
    OTF2_GroupRef group, other;
};

struct otf2_frame {
    OTF2_RegionRef region;
    OTF2_CallingContextRef parent;
    OTF2_SourceCodeLocationRef place;
    uint32_t stack; /* 1 + its id in the trace, once it has been sampled */
};

/* One of the values in a metric's records. */
struct otf2_quantity {
    OTF2_StringRef name, unit;
    double factor;
};

struct otf2_metric {
    VEC(OTF2_MetricMemberRef) quantities;
    OTF2_MetricRef like; /* an instance has the quantities of its class */
};

struct archive {
    struct builder *builder;
    uint64_t ticks_per_second, first_tick;

    struct dict string_ids, region_ids, process_ids, location_ids, member_ids, comm_ids, attribute_ids,
        parameter_ids, frame_ids, timer_ids, quantity_ids, metric_ids, side_ids, place_ids;
    text_vec strings;
    VEC(struct otf2_region) regions;
    struct otf2_region undefined_region;
    VEC(struct otf2_process) processes;
    VEC(struct otf2_location) locations;
    VEC(struct otf2_members) members;
    VEC(struct otf2_comm) comms;
    id_vec attributes, parameters; /* their names' strings */
    VEC(struct otf2_frame) frames;
    id_vec lines;         /* of the places in the source */
    int64_vec periods_ns; /* of the sampling timers */
    VEC(struct otf2_quantity) quantities;
    VEC(struct otf2_metric) metrics;
    bool_vec sides; /* for each intercommunicator and process asked about, whether it is in the first group */
};

/* Reads the definitions and makes a group for each process. False if they are damaged; what was read stays. */
bool archive_read(struct archive *archive, OTF2_Reader *reader);
void archive_free(struct archive *archive);

const char *archive_string(const struct archive *archive, OTF2_StringRef id);
struct otf2_region *archive_region(struct archive *archive, OTF2_RegionRef id);

/* The group of a communicator's rank, as seen from the group `own`; NO_ID if it is not defined. It changes the
 * archive if that is an intercommunicator. */
uint32_t archive_peer(struct archive *archive, OTF2_CommRef id, uint32_t rank, uint32_t own);
/* 1 for a communicator that is not defined. */
size_t archive_comm_size(const struct archive *archive, OTF2_CommRef id);
bool archive_comm_is_inter(const struct archive *archive, OTF2_CommRef id);

const char *archive_attribute_name(const struct archive *archive, OTF2_AttributeRef id);
const char *archive_parameter_name(const struct archive *archive, OTF2_ParameterRef id);
/* These are NULL, or 0, for what is not defined. */
uint32_t archive_line(const struct archive *archive, OTF2_SourceCodeLocationRef id);
struct otf2_frame *archive_frame(const struct archive *archive, OTF2_CallingContextRef id);
int64_t archive_period_ns(const struct archive *archive, OTF2_InterruptGeneratorRef id);
const struct otf2_quantity *archive_quantity(const struct archive *archive, OTF2_MetricRef id, size_t index);

#endif
