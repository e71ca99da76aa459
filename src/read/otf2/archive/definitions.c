#include "read/otf2/archive/definitions.h"

#include "base/text.h"
#include "read/meanings.h"

#define LOOK_UP(dict, values, key) look_up(dict, (values)->at, VEC_ITEM_SIZE(values), key)
#define DEFINE(dict, values, key) dict_value(dict, values, &(uint64_t){key}, sizeof(uint64_t))

static void *look_up(const struct dict *dict, void *items, size_t size, uint64_t key) {
    uint32_t id = dict_find(dict, &key, sizeof key);
    return id == NO_ID ? NULL : (char *)items + id * size;
}

/* One id may stand for a group of each type. The list of all locations is found by its paradigm. */
static uint64_t members_key(OTF2_GroupType type, uint32_t id) {
    return (uint64_t)type << 32 | id;
}

static OTF2_CallbackCode go_on(struct archive *archive, bool defined) {
    return builder_check(archive->builder, defined) ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_clock(void *context, uint64_t rate, uint64_t first_tick, uint64_t length,
                                  uint64_t date) {
    (void)length, (void)date;
    struct archive *archive = context;
    archive->ticks_per_second = rate;
    archive->first_tick = first_tick;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef self, const char *text) {
    struct archive *archive = context;
    uint32_t name = builder_name(archive->builder, text, strlen(text));
    uint32_t *string = name == NO_ID ? NULL : DEFINE(&archive->string_ids, &archive->strings, self);
    if (string) *string = name;
    return go_on(archive, string);
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description, OTF2_RegionRole role,
                                   OTF2_Paradigm paradigm, OTF2_RegionFlag flags, OTF2_StringRef file,
                                   uint32_t first_line, uint32_t last_line) {
    (void)canonical, (void)description, (void)role, (void)flags, (void)file, (void)first_line, (void)last_line;
    struct archive *archive = context;
    struct otf2_region *region = DEFINE(&archive->region_ids, &archive->regions, self);
    if (region) *region = (struct otf2_region){name, paradigm == OTF2_PARADIGM_MPI, 0};
    return go_on(archive, region);
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator) {
    (void)type, (void)node, (void)creator;
    struct archive *archive = context;
    struct otf2_process *process = DEFINE(&archive->process_ids, &archive->processes, self);
    if (process) *process = (struct otf2_process){self, name, NO_ID};
    return go_on(archive, process);
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events, OTF2_LocationGroupRef process) {
    (void)events;
    struct archive *archive = context;
    if (type == OTF2_LOCATION_TYPE_METRIC) return OTF2_CALLBACK_SUCCESS;
    struct otf2_location *location = DEFINE(&archive->location_ids, &archive->locations, self);
    if (location) *location = (struct otf2_location){self, name, process, NO_ID};
    return go_on(archive, location);
}

static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef self, OTF2_StringRef name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count,
                                  const uint64_t *ids) {
    (void)name;
    struct archive *archive = context;
    struct otf2_members *members =
        DEFINE(&archive->member_ids, &archive->members,
               members_key(type, type == OTF2_GROUP_TYPE_COMM_LOCATIONS ? paradigm : self));
    if (!members) return go_on(archive, false);
    members->paradigm = paradigm;
    members->global = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
    members->ids.count = 0;
    return go_on(archive, vec_append(&members->ids, ids, count));
}

static OTF2_CallbackCode on_comm(void *context, OTF2_CommRef self, OTF2_StringRef name, OTF2_GroupRef group,
                                 OTF2_CommRef parent, OTF2_CommFlag flags) {
    (void)name, (void)parent, (void)flags;
    struct archive *archive = context;
    OTF2_GroupRef *comm = DEFINE(&archive->comm_ids, &archive->comms, self);
    if (comm) *comm = group;
    return go_on(archive, comm);
}

static const struct otf2_members *members_of(const struct archive *archive, OTF2_GroupType type, uint32_t id) {
    return LOOK_UP(&archive->member_ids, &archive->members, members_key(type, id));
}

static void make_groups(struct archive *archive) {
    struct builder *builder = archive->builder;
    vec_each (location, &archive->locations) {
        struct otf2_process *process = LOOK_UP(&archive->process_ids, &archive->processes, location->process);
        if (process && process->group == NO_ID)
            process->group =
                builder_group(builder, archive_string(archive, process->name), process->self, true);
        location->group =
            process ? process->group : builder_group(builder, "unknown process", location->process, true);
    }
    /* Where there are MPI ranks, they number the processes. */
    const struct otf2_members *world = members_of(archive, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI);
    if (!world) return;
    vec_each (group, &builder->trace->groups)
        group->order = group->number += (int64_t)world->ids.count;
    for (size_t rank = 0; rank < world->ids.count; rank++) {
        const struct otf2_location *location =
            LOOK_UP(&archive->location_ids, &archive->locations, world->ids.at[rank]);
        if (!location || location->group == NO_ID) continue;
        const char *name = builder_text(builder, "rank %zu", rank);
        struct group *group = &builder->trace->groups.at[location->group];
        group->order = group->number = (int64_t)rank;
        group->name = name;
    }
}

bool archive_read(struct archive *archive, OTF2_Reader *reader) {
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = definitions ? OTF2_GlobalDefReaderCallbacks_New() : NULL;
    if (!callbacks) return false;
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, archive);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    bool whole = OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count) == OTF2_SUCCESS;
    OTF2_Reader_CloseGlobalDefReader(reader, definitions);
    make_groups(archive);
    return whole;
}

void archive_free(struct archive *archive) {
    struct dict *dicts[] = {&archive->string_ids,   &archive->region_ids, &archive->process_ids,
                            &archive->location_ids, &archive->member_ids, &archive->comm_ids};
    for (size_t i = 0; i < COUNT_OF(dicts); i++)
        dict_free(dicts[i]);
    vec_each (members, &archive->members)
        vec_free(&members->ids);
    vec_free(&archive->strings);
    vec_free(&archive->regions);
    vec_free(&archive->processes);
    vec_free(&archive->locations);
    vec_free(&archive->members);
    vec_free(&archive->comms);
}

const char *archive_string(const struct archive *archive, OTF2_StringRef id) {
    const uint32_t *name = LOOK_UP(&archive->string_ids, &archive->strings, id);
    return name ? trace_name(archive->builder->trace, *name) : "(no name)";
}

uint32_t archive_kind(struct archive *archive, OTF2_RegionRef id) {
    struct otf2_region undefined = {OTF2_UNDEFINED_STRING, false, 0},
                       *region = LOOK_UP(&archive->region_ids, &archive->regions, id);
    if (!region) region = &undefined;
    if (!region->kind) {
        const char *name = archive_string(archive, region->name);
        struct meaning meaning = meaning_of_name(slice_of(name));
        if (region->mpi) meaning.class = CLASS_COMMUNICATION;
        region->kind = builder_kind(archive->builder, name, strlen(name), meaning) + 1;
    }
    return region->kind - 1;
}

uint32_t archive_peer(const struct archive *archive, OTF2_CommRef comm, uint32_t rank, uint32_t own) {
    const OTF2_GroupRef *group = LOOK_UP(&archive->comm_ids, &archive->comms, comm);
    const struct otf2_members *ranks = group ? members_of(archive, OTF2_GROUP_TYPE_COMM_GROUP, *group) : NULL;
    if (!ranks) return group && members_of(archive, OTF2_GROUP_TYPE_COMM_SELF, *group) ? own : NO_ID;
    const struct otf2_members *all = members_of(archive, OTF2_GROUP_TYPE_COMM_LOCATIONS, ranks->paradigm);
    uint64_t index = ranks->global ? rank : rank < ranks->ids.count ? ranks->ids.at[rank] : UINT64_MAX;
    const struct otf2_location *location =
        all && index < all->ids.count ? LOOK_UP(&archive->location_ids, &archive->locations, all->ids.at[index])
                                      : NULL;
    return location ? location->group : NO_ID;
}

size_t archive_comm_size(const struct archive *archive, OTF2_CommRef comm) {
    const OTF2_GroupRef *group = LOOK_UP(&archive->comm_ids, &archive->comms, comm);
    const struct otf2_members *ranks = group ? members_of(archive, OTF2_GROUP_TYPE_COMM_GROUP, *group) : NULL;
    return !ranks ? 1 : ranks->global ? archive->processes.count : ranks->ids.count;
}
