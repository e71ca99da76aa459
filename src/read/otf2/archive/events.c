/* events.c - the events of an OTF2 archive, read through libotf2 on all cores. */
#include "base/text.h"
#include "base/units.h"
#include "read/otf2/archive/reading.h"
#include "read/otf2/otf2.h"

static const struct schema SPANS = {2, {{"unfinished", COLUMN_FLAG}, {"args", COLUMN_MEMBERS}}};

static void add_up_shares(struct archive_load *loading) {
    struct builder *builder = &loading->load->builder;
    int64_t counts[sizeof loading->counts / sizeof(int64_t)];
    share_sums(builder, memcpy(counts, &loading->counts, sizeof counts), COUNT_OF(counts));
    memcpy(&loading->counts, counts, sizeof counts);
    loading->has_offsets = share_any(builder, loading->has_offsets);
    id_vec damaged = {0};
    for (uint32_t group = 0; group < loading->damaged.count; group++)
        builder_check(builder, !loading->damaged.at[group] || vec_push(&damaged, group));
    SHARE_WITH_ALL(builder, &damaged);
    vec_each (group, &damaged)
        builder_check(builder, flag_set(&loading->damaged, *group));
    vec_free(&damaged);
}

static void conclude(struct archive_load *loading) {
    struct builder *builder = &loading->load->builder;
    const struct counts *counts = &loading->counts;
    const char *path = loading->path;
    share_position(builder, STAGE_END, 0);
    share_number_lanes(builder);
    if (builder->share) add_up_shares(loading);
    mpi_logs_conclude(
        &loading->mpi, builder,
        (struct mpi_setting){&loading->damaged, &loading->loaders, (unsigned)loading->readers.count});
    skipped_note(builder, counts);
    builder->trace->threads_come_and_go = true;
    if (counts->samples)
        builder_note(
            builder,
            "stacks from samples hold until the next record, so their times are estimates; samples: %s",
            format_count(counts->samples).text);
    if (counts->left_open)
        builder_note(builder,
                     "regions that were open when their thread ended end with it, marked unfinished: %s",
                     format_count(counts->left_open).text);
    if (counts->undefined_values)
        builder_warn(
            builder,
            "%s: values and stacks that are not defined, not finite or outside all regions were left out: %s",
            path, format_count(counts->undefined_values).text);
    builder->trace->clocks = loading->has_offsets ? CLOCKS_CORRECTED : CLOCKS_UNRELATED;
    if (counts->stray_leaves)
        builder_warn(builder, "%s: leaves without an enter were ignored: %s", path,
                     format_count(counts->stray_leaves).text);
    builder->open_ended |= counts->unclosed > 0;
    if (counts->unclosed)
        builder_warn(
            builder,
            "%s: regions that were never left end at their location's last event, marked unfinished: %s", path,
            format_count(counts->unclosed).text);
    if (counts->out_of_range)
        builder_warn(builder, "%s: events more than 18 years from the start were left out: %s", path,
                     format_count(counts->out_of_range).text);
    if (counts->undefined_peers)
        builder_warn(builder, "%s: message records whose peer is not defined were left out: %s", path,
                     format_count(counts->undefined_peers).text);
}

/* A process weighs as much as it has events. */
static bool choose_locations(struct archive_load *loading) {
    struct builder *builder = &loading->load->builder;
    size_t groups = builder->common_groups = builder->trace->groups.count;
    int64_t *weights = allocate(groups, sizeof *weights), total = 0, before = 0;
    bool chosen = weights && vec_extend(&loading->loaders, groups) && vec_extend(&loading->mpi, groups);
    for (size_t i = 0; chosen && i < loading->archive.locations.count; i++) {
        const struct otf2_location *location = &loading->archive.locations.at[i];
        weights[location->group] += (int64_t)location->event_count + 1;
        total += (int64_t)location->event_count + 1;
    }
    for (size_t group = 0; chosen && total && group < groups; before += weights[group++])
        loading->loaders.at[group] = share_loader_by_weight(builder, weights[group], before, total);
    for (uint32_t i = 0; chosen && i < loading->archive.locations.count; i++)
        chosen = loading->loaders.at[loading->archive.locations.at[i].group] != share_loader(builder) ||
                 vec_push(&loading->own, i);
    free(weights);
    if (builder_check(builder, chosen)) share_insist(builder, total);
    return chosen;
}

static bool make_lanes(struct archive_load *loading) {
    struct builder *builder = &loading->load->builder;
    vec_each (index, &loading->own) {
        const struct otf2_location *location = &loading->archive.locations.at[*index];
        share_position(builder, STAGE_LANES, *index);
        uint32_t lane = location->measures ? NO_ID
                                           : builder_lane(builder, location->group,
                                                          archive_string(&loading->archive, location->name),
                                                          (int64_t)(location->self >> 1), ROLE_THREAD, &SPANS);
        if (!builder_check(builder, vec_push(&loading->lanes, lane)) || builder->stopped) return false;
        if (lane == NO_ID) continue;
        builder->trace->lanes.at[lane].named = true;
        builder->trace->lanes.at[lane].stream = location->stream;
    }
    return true;
}

static bool read_definitions(struct archive_load *loading, OTF2_Reader *reader) {
    struct load *load = loading->load;
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    bool sound = archive_read(&loading->archive, reader);
    if (!builder_check(&load->builder, !library_lacks_memory()) || load->builder.stopped)
        return FAIL(&load->error, "%s: its definitions could not be read: %s", loading->path,
                    load->builder.stopped);
    if (!loading->archive.locations.count || !loading->archive.ticks_per_second)
        return FAIL(&load->error,
                    "%s: the archive's definitions (the .def file beside it) are missing or damaged",
                    loading->path);
    if (!sound)
        builder_warn(&load->builder,
                     "%s: the archive's definitions are cut or damaged, so names or locations may be missing",
                     loading->path);
    return true;
}

bool otf2_read(struct load *load) {
    const char *path = load->inputs.at[0].path;
    if (strcmp(path_extension(path), "otf2"))
        return FAIL(
            &load->error,
            "%s is an OTF2 anchor, which libotf2 reads only as NAME.otf2, uncompressed, beside NAME.def and the folder NAME",
            path);
    library_listen();
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    if (!reader)
        return FAIL(&load->error, "%s: %s", path,
                    library_lacks_memory() ? "memory ran out" : "the OTF2 anchor is cut or damaged");
    struct archive_load loading = {
        .load = load, .path = path, .archive.builder = &load->builder, .changed = PTHREAD_COND_INITIALIZER};
    bool read = read_definitions(&loading, reader);
    if (read && choose_locations(&loading) && make_lanes(&loading)) {
        locations_read(&loading, reader);
        conclude(&loading);
    } else {
        OTF2_Reader_Close(reader);
    }
    archive_free(&loading.archive);
    dict_free(&loading.counter_names);
    vec_free(&loading.counter_uses);
    vec_free(&loading.loaders);
    vec_free(&loading.own);
    vec_free(&loading.mpi);
    vec_free(&loading.lanes);
    vec_free(&loading.readers);
    vec_free(&loading.readings);
    vec_free(&loading.damaged);
    return read;
}
