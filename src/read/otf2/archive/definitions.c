#include "read/otf2/archive/definitions.h"

#include <math.h>

#include "base/text.h"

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
    const char **string = name == NO_ID ? NULL : DEFINE(&archive->string_ids, &archive->strings, self);
    if (string) *string = trace_name(archive->builder->trace, name);
    return go_on(archive, string);
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description, OTF2_RegionRole role,
                                   OTF2_Paradigm paradigm, OTF2_RegionFlag flags, OTF2_StringRef file,
                                   uint32_t first_line, uint32_t last_line) {
    (void)canonical, (void)description, (void)flags, (void)last_line;
    struct archive *archive = context;
    struct otf2_region *region = DEFINE(&archive->region_ids, &archive->regions, self);
    if (region) *region = (struct otf2_region){name, role, paradigm, file, first_line, 0};
    return go_on(archive, region);
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator) {
    (void)node;
    struct archive *archive = context;
    struct otf2_process *process = DEFINE(&archive->process_ids, &archive->processes, self);
    if (process)
        *process = (struct otf2_process){
            self, type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR ? creator : OTF2_UNDEFINED_LOCATION_GROUP, name,
            NO_ID};
    return go_on(archive, process);
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events, OTF2_LocationGroupRef process) {
    struct archive *archive = context;

    struct otf2_location *location = DEFINE(&archive->location_ids, &archive->locations, self);
    if (location)
        *location = (struct otf2_location){self,
                                           name,
                                           process,
                                           NO_ID,
                                           (uint32_t)min_size(events, UINT32_MAX),
                                           type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                                           type == OTF2_LOCATION_TYPE_METRIC};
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
    struct otf2_comm *comm = DEFINE(&archive->comm_ids, &archive->comms, self);
    if (comm) *comm = (struct otf2_comm){group, OTF2_UNDEFINED_GROUP};
    return go_on(archive, comm);
}

static OTF2_CallbackCode on_inter_comm(void *context, OTF2_CommRef self, OTF2_StringRef name,
                                       OTF2_GroupRef group, OTF2_GroupRef other, OTF2_CommRef common,
                                       OTF2_CommFlag flags) {
    (void)name, (void)common, (void)flags;
    struct archive *archive = context;
    struct otf2_comm *comm = DEFINE(&archive->comm_ids, &archive->comms, self);
    if (comm) *comm = (struct otf2_comm){group, other};
    return go_on(archive, comm);
}

static OTF2_CallbackCode on_attribute(void *context, OTF2_AttributeRef self, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type) {
    (void)description, (void)type;
    struct archive *archive = context;
    uint32_t *attribute = DEFINE(&archive->attribute_ids, &archive->attributes, self);
    if (attribute) *attribute = name;
    return go_on(archive, attribute);
}

static OTF2_CallbackCode on_parameter(void *context, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type) {
    (void)type;
    struct archive *archive = context;
    uint32_t *parameter = DEFINE(&archive->parameter_ids, &archive->parameters, self);
    if (parameter) *parameter = name;
    return go_on(archive, parameter);
}

static OTF2_CallbackCode on_frame(void *context, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                  OTF2_SourceCodeLocationRef line, OTF2_CallingContextRef parent) {
    struct archive *archive = context;
    struct otf2_frame *frame = DEFINE(&archive->frame_ids, &archive->frames, self);
    if (frame) *frame = (struct otf2_frame){region, parent, line, 0};
    return go_on(archive, frame);
}

static OTF2_CallbackCode on_place(void *context, OTF2_SourceCodeLocationRef self, OTF2_StringRef file,
                                  uint32_t number) {
    (void)file;
    struct archive *archive = context;
    uint32_t *line = DEFINE(&archive->place_ids, &archive->lines, self);
    if (line) *line = number;
    return go_on(archive, line);
}

static double factor_of(OTF2_Base base, int64_t exponent) {
    return pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
}

static OTF2_CallbackCode on_timer(void *context, OTF2_InterruptGeneratorRef self, OTF2_StringRef name,
                                  OTF2_InterruptGeneratorMode mode, OTF2_Base base, int64_t exponent,
                                  uint64_t period) {
    (void)name;
    struct archive *archive = context;
    int64_t *period_ns = DEFINE(&archive->timer_ids, &archive->periods_ns, self);
    double ns = (double)period * factor_of(base, exponent) * 1e9;
    if (period_ns && mode == OTF2_INTERRUPT_GENERATOR_MODE_TIME && ns < 1e12) *period_ns = llround(ns);
    return go_on(archive, period_ns);
}

static OTF2_CallbackCode on_quantity(void *context, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                     OTF2_StringRef description, OTF2_MetricType type, OTF2_MetricMode mode,
                                     OTF2_Type value_type, OTF2_Base base, int64_t exponent,
                                     OTF2_StringRef unit) {
    (void)description, (void)type, (void)mode, (void)value_type;
    struct archive *archive = context;
    struct otf2_quantity *quantity = DEFINE(&archive->quantity_ids, &archive->quantities, self);
    if (quantity) *quantity = (struct otf2_quantity){name, unit, factor_of(base, exponent)};
    return go_on(archive, quantity);
}

static OTF2_CallbackCode on_metric(void *context, OTF2_MetricRef self, uint8_t count,
                                   const OTF2_MetricMemberRef *quantities, OTF2_MetricOccurrence occurrence,
                                   OTF2_RecorderKind recorder) {
    (void)occurrence, (void)recorder;
    struct archive *archive = context;
    struct otf2_metric *metric = DEFINE(&archive->metric_ids, &archive->metrics, self);
    if (metric) metric->like = self;
    return go_on(archive, metric && vec_append(&metric->quantities, quantities, count));
}

static OTF2_CallbackCode on_metric_instance(void *context, OTF2_MetricRef self, OTF2_MetricRef like,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                            uint64_t scope) {
    (void)recorder, (void)scope_type, (void)scope;
    struct archive *archive = context;
    struct otf2_metric *metric = DEFINE(&archive->metric_ids, &archive->metrics, self);
    if (metric) metric->like = like;
    return go_on(archive, metric);
}

static const struct otf2_members *members_of(const struct archive *archive, OTF2_GroupType type, uint32_t id) {
    return LOOK_UP(&archive->member_ids, &archive->members, members_key(type, id));
}

static void give_devices_ranks(struct archive *archive) {
    vec_each (device, &archive->processes) {
        const struct otf2_process *host = LOOK_UP(&archive->process_ids, &archive->processes, device->creator);
        if (!host || host->group == NO_ID || device->group == NO_ID) continue;
        struct group *groups = archive->builder->trace->groups.at;
        groups[device->group].rank = groups[host->group].rank;
        groups[device->group].order = groups[host->group].order;
        groups[device->group].name =
            builder_text(archive->builder, "%s %s", groups[host->group].name, groups[device->group].name);
    }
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
        group->order = group->number = group->rank = (int64_t)rank;
        group->name = name;
    }
    give_devices_ranks(archive);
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
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_comm);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_frame);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(callbacks, on_place);
    OTF2_GlobalDefReaderCallbacks_SetInterruptGeneratorCallback(callbacks, on_timer);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_quantity);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, archive);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    bool ok = OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count) == OTF2_SUCCESS;
    OTF2_Reader_CloseGlobalDefReader(reader, definitions);
    archive->undefined_region.name = OTF2_UNDEFINED_STRING;
    make_groups(archive);
    return ok;
}

void archive_free(struct archive *archive) {
    struct dict *dicts[] = {&archive->string_ids,    &archive->region_ids,    &archive->process_ids,
                            &archive->location_ids,  &archive->member_ids,    &archive->comm_ids,
                            &archive->attribute_ids, &archive->parameter_ids, &archive->frame_ids,
                            &archive->timer_ids,     &archive->quantity_ids,  &archive->metric_ids,
                            &archive->side_ids,      &archive->place_ids};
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
    vec_each (metric, &archive->metrics)
        vec_free(&metric->quantities);
    vec_free(&archive->attributes);
    vec_free(&archive->parameters);
    vec_free(&archive->frames);
    vec_free(&archive->lines);
    vec_free(&archive->periods_ns);
    vec_free(&archive->quantities);
    vec_free(&archive->metrics);
    vec_free(&archive->sides);
}

const char *archive_string(const struct archive *archive, OTF2_StringRef id) {
    const char *const *name = LOOK_UP(&archive->string_ids, &archive->strings, id);
    return name ? *name : "(no name)";
}

struct otf2_region *archive_region(struct archive *archive, OTF2_RegionRef id) {
    struct otf2_region *region = LOOK_UP(&archive->region_ids, &archive->regions, id);
    return region ? region : &archive->undefined_region;
}

static uint32_t process_at(const struct archive *archive, OTF2_GroupRef group, uint64_t rank, uint32_t own) {
    const struct otf2_members *ranks = members_of(archive, OTF2_GROUP_TYPE_COMM_GROUP, group);
    if (!ranks) return members_of(archive, OTF2_GROUP_TYPE_COMM_SELF, group) ? own : NO_ID;
    const struct otf2_members *all = members_of(archive, OTF2_GROUP_TYPE_COMM_LOCATIONS, ranks->paradigm);
    uint64_t index = ranks->global ? rank : rank < ranks->ids.count ? ranks->ids.at[rank] : UINT64_MAX;
    const struct otf2_location *location =
        all && index < all->ids.count ? LOOK_UP(&archive->location_ids, &archive->locations, all->ids.at[index])
                                      : NULL;
    return location ? location->group : NO_ID;
}

static size_t size_of(const struct archive *archive, OTF2_GroupRef group) {
    const struct otf2_members *ranks = members_of(archive, OTF2_GROUP_TYPE_COMM_GROUP, group);
    return !ranks ? 1 : ranks->global ? archive->processes.count : ranks->ids.count;
}

static bool is_in_first_group(struct archive *archive, OTF2_CommRef id, OTF2_GroupRef group, uint32_t own) {
    size_t known = archive->sides.count;
    bool *side = DEFINE(&archive->side_ids, &archive->sides, (uint64_t)id << 32 | own);
    if (!builder_check(archive->builder, side)) return false;
    for (size_t rank = 0; archive->sides.count > known && !*side && rank < size_of(archive, group); rank++)
        *side = process_at(archive, group, rank, NO_ID) == own;
    return *side;
}

/* In an intercommunicator, ranks are those of the group that one is not in. */
uint32_t archive_peer(struct archive *archive, OTF2_CommRef id, uint32_t rank, uint32_t own) {
    const struct otf2_comm *comm = LOOK_UP(&archive->comm_ids, &archive->comms, id);
    if (!comm) return NO_ID;
    bool across = comm->other != OTF2_UNDEFINED_GROUP && is_in_first_group(archive, id, comm->group, own);
    return process_at(archive, across ? comm->other : comm->group, rank, own);
}

size_t archive_comm_size(const struct archive *archive, OTF2_CommRef id) {
    const struct otf2_comm *comm = LOOK_UP(&archive->comm_ids, &archive->comms, id);
    return !comm ? 1
                 : size_of(archive, comm->group) +
                       (comm->other == OTF2_UNDEFINED_GROUP ? 0 : size_of(archive, comm->other));
}

bool archive_comm_is_inter(const struct archive *archive, OTF2_CommRef id) {
    const struct otf2_comm *comm = LOOK_UP(&archive->comm_ids, &archive->comms, id);
    return comm && comm->other != OTF2_UNDEFINED_GROUP;
}

const char *archive_attribute_name(const struct archive *archive, OTF2_AttributeRef id) {
    const uint32_t *name = LOOK_UP(&archive->attribute_ids, &archive->attributes, id);
    return archive_string(archive, name ? *name : OTF2_UNDEFINED_STRING);
}

const char *archive_parameter_name(const struct archive *archive, OTF2_ParameterRef id) {
    const uint32_t *name = LOOK_UP(&archive->parameter_ids, &archive->parameters, id);
    return archive_string(archive, name ? *name : OTF2_UNDEFINED_STRING);
}

uint32_t archive_line(const struct archive *archive, OTF2_SourceCodeLocationRef id) {
    const uint32_t *line = LOOK_UP(&archive->place_ids, &archive->lines, id);
    return line ? *line : 0;
}

struct otf2_frame *archive_frame(const struct archive *archive, OTF2_CallingContextRef id) {
    return LOOK_UP(&archive->frame_ids, &archive->frames, id);
}

int64_t archive_period_ns(const struct archive *archive, OTF2_InterruptGeneratorRef id) {
    const int64_t *period_ns = LOOK_UP(&archive->timer_ids, &archive->periods_ns, id);
    return period_ns ? *period_ns : 0;
}

const struct otf2_quantity *archive_quantity(const struct archive *archive, OTF2_MetricRef id, size_t index) {
    const struct otf2_metric *metric = LOOK_UP(&archive->metric_ids, &archive->metrics, id);
    if (metric) metric = LOOK_UP(&archive->metric_ids, &archive->metrics, metric->like);
    return metric && index < metric->quantities.count
               ? LOOK_UP(&archive->quantity_ids, &archive->quantities, metric->quantities.at[index])
               : NULL;
}
