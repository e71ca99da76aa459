/* description.c - the sections that say what a trace's kinds, groups and lanes are. */
#include "model/file/description.h"
#include "base/bounds.h"
#include "model/file/sections.h"

/* These enumerations are stored by number, so a new value goes at the end. */
_Static_assert(CLASS_COMMUNICATION == 3 && PART_CONTENTION == 39 && SOURCE_OPTION == 6 && COLUMN_LINE == 7 &&
                   CLOCKS_STEP == 3 && UNMATCHED_PENDING == 2 && EDGE_WAKE == 14 && EDGE_TAKE == 21,
               "files have these values");

void code_about(struct lanes_file *file) {
    struct codec *codec = &file->codec;
    struct error damage;
    if (!codec->reading && about_damage(file->about, &damage))
        codec->short_of_memory |= !(file->about->incomplete = about_warn(file->about, damage.text));
    code_text(codec, &file->about->format);
    code_text(codec, &file->about->title);
    code_texts(codec, &file->about->warnings);
    code_texts(codec, &file->about->notes);
    CODE_FLAG(codec, file->about->incomplete);
}

void code_meaning(struct codec *codec, struct meaning *meaning) {
    CODE_ID(codec, meaning->class, CLASS_COUNT);
    CODE_ID(codec, meaning->part, PART_COUNT);
    CODE_ID(codec, meaning->source, SOURCE_COUNT);
}

void code_kind(struct codec *codec, struct kind *kind) {
    code_text(codec, &kind->name);
    code_optional_text(codec, &kind->category);
    code_optional_text(codec, &kind->module);
    code_optional_text(codec, &kind->file);
    CODE(codec, kind->line, 0, UINT32_MAX);
    CODE_FLAG(codec, kind->by_rule);
    if (!kind->by_rule) code_meaning(codec, &kind->meaning);
}

void code_group(struct codec *codec, struct group *group, size_t group_count) {
    code_text(codec, &group->name);
    CODE_ANY(codec, group->order);
    CODE_ANY(codec, group->number);
    CODE_ANY(codec, group->rank);
    CODE_FLAG(codec, group->process);
    CODE_FLAG(codec, group->collapsed);
    CODE_ID(codec, group->owner, group_count);
    code_span(codec, &group->stated);
    CODE(codec, group->clock_ns, -MAX_OFFSET_NS, MAX_OFFSET_NS);
    CODE(codec, group->offset_ns, -MAX_OFFSET_NS, MAX_OFFSET_NS);
    if (codec->reading) group->lowest_ns = INT64_MIN, group->highest_ns = INT64_MAX;
}

void code_schema(struct codec *codec, struct stored_schema *stored) {
    struct schema *schema = &stored->schema;
    CODE(codec, schema->count, 0, MAX_COLUMNS);
    for (size_t i = 0; i < schema->count; i++) {
        code_text(codec, &schema->columns[i].label);
        CODE(codec, schema->columns[i].type, 0, COLUMN_LINE);
    }
    size_t count = 0;
    for (; schema->salient && schema->salient[count] && count < MOST_SALIENT; count++)
        stored->salient[count] = schema->salient[count];
    count = code_count(codec, count, MOST_SALIENT);
    for (size_t i = 0; i < count; i++)
        code_text(codec, &stored->salient[i]);
    schema->salient = stored->salient;
}

/* For writing: each lane's schema, as an index into those that it adds to `unpacked`. */
static bool list_schemas(const struct lanes_file *file, id_vec *of_lanes) {
    struct dict known = {0};
    bool ok = true;
    vec_each (lane, &file->whole->lanes) {
        struct stored_schema *stored =
            ok ? dict_value(&known, &file->unpacked->schemas, (const void *)&lane->schema, sizeof(void *))
               : NULL;
        if (stored) stored->schema = *lane->schema;
        ok = stored && vec_push(of_lanes, (uint32_t)(stored - file->unpacked->schemas.at));
    }
    dict_free(&known);
    return ok;
}

void code_lane(struct codec *codec, struct lane *lane, size_t group_count) {
    code_text(codec, &lane->name);
    code_lane_place(codec, lane, group_count);
}

void code_lane_place(struct codec *codec, struct lane *lane, size_t group_count) {
    code_optional_text(codec, &lane->aside);
    CODE_ID(codec, lane->group, group_count);
    CODE_ANY(codec, lane->order);
    CODE(codec, lane->role, ROLE_THREAD, ROLE_SUMMARY);
    CODE(codec, lane->slot_number, 0, NO_ID);
    code_span(codec, &lane->stated);
    bool *flags[] = {&lane->named, &lane->helper, &lane->stream, &lane->phases, &lane->crossed};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        CODE_FLAG(codec, *flags[i]);
}

void code_lanes(struct lanes_file *file) {
    struct codec *codec = &file->codec;
    struct unpacked *unpacked = file->unpacked;
    id_vec schemas = {0};
    codec->short_of_memory |= !codec->reading && !list_schemas(file, &schemas);
    CODE_FLAG(codec, file->whole->threads_come_and_go);
    code_each (stored, codec, &unpacked->schemas, MAX_LANES)
        code_schema(codec, stored);
    code_each (lane, codec, &file->whole->lanes, MAX_LANES) {
        int64_t schema = code_number(codec, schemas.at ? schemas.at[lane - file->whole->lanes.at] : 0, 0,
                                     (int64_t)unpacked->schemas.count - 1);
        if (codec->reading && !codec->damaged) lane->schema = &unpacked->schemas.at[schema].schema;
        code_lane(codec, lane, file->whole->groups.count);
    }
    vec_free(&schemas);
    if (!codec->reading) unpacked->schemas.count = 0;
    if (codec->reading) allocate_lanes(file);
}

static void code_figures(struct codec *codec, struct trace *trace) {
    code_each (fact, codec, &trace->facts, SIZE_MAX) {
        code_text(codec, &fact->name);
        code_text(codec, &fact->value);
    }
    code_each (tally, codec, &trace->tallies, SIZE_MAX) {
        code_text(codec, &tally->scope);
        code_text(codec, &tally->name);
        CODE_ANY(codec, tally->value);
    }
    code_each (unmatched, codec, &trace->unmatched, SIZE_MAX) {
        CODE(codec, unmatched->type, UNMATCHED_SEND, UNMATCHED_PENDING);
        CODE_ANY(codec, unmatched->from);
        CODE_ANY(codec, unmatched->to);
        CODE(codec, unmatched->count, 0, INT64_C(1) << 40);
        CODE_AMOUNT(codec, unmatched->bytes);
        code_text(codec, &unmatched->cause);
    }
}

void code_run(struct lanes_file *file) {
    struct codec *codec = &file->codec;
    struct trace *trace = file->whole;
    bool has_step = code_number(codec, trace->steps.count > 0, 0, 1);
    CODE_ANY(codec, trace->step);
    codec->short_of_memory |= codec->reading && has_step && !vec_push(&trace->steps, trace->step);
    CODE(codec, trace->clocks, CLOCKS_SHARED, CLOCKS_STEP);
    CODE_AMOUNT(codec, trace->absent_ranks);
    code_optional_text(codec, &trace->timeless);
    code_optional_text(codec, &trace->unrecorded_hint);
    CODE_AMOUNT(codec, trace->time_writer.rate);
    CODE(codec, trace->time_writer.phase, 0, 15);
    CODE_FLAG(codec, trace->opens_at_zero);
    code_figures(codec, trace);
}

void code_kinds(struct lanes_file *file) {
    code_each (kind, &file->codec, &file->whole->kinds, MAX_KINDS)
        code_kind(&file->codec, kind);
}

void code_groups(struct lanes_file *file) {
    code_each (group, &file->codec, &file->whole->groups, MAX_LANES) {
        code_group(&file->codec, group, file->whole->groups.count);
        CODE_AMOUNT(&file->codec, group->cores);
    }
}

void code_stretches(struct codec *codec, group_stretches *unrecorded, size_t group_count) {
    code_each (stretches, codec, unrecorded, group_count) {
        code_each (stretch, codec, stretches, SIZE_MAX) {
            CODE(codec, stretch->start_ns, stretch > stretches->at ? stretch[-1].end_ns : -STORED_TIME_NS,
                 STORED_TIME_NS);
            CODE(codec, stretch->end_ns, stretch->start_ns + 1, STORED_TIME_NS);
        }
    }
}

void code_unrecorded(struct lanes_file *file) {
    code_stretches(&file->codec, &file->whole->storage->facts->unrecorded, file->whole->groups.count);
}

void code_alignment(struct lanes_file *file) {
    struct codec *codec = &file->codec;
    struct saved_alignment *saved = file->trace->saved_alignment
                                        ? (struct saved_alignment *)file->trace->saved_alignment
                                        : &file->unpacked->alignment;
    CODE_ANY(codec, saved->rule);
    if (!saved->rule) return;
    code_each (clock, codec, &saved->clocks, file->trace->groups.count) {
        CODE(codec, clock->offset_ns, -MAX_OFFSET_NS, MAX_OFFSET_NS);
        CODE(codec, clock->lowest_ns, INT64_MIN, 8 * MAX_OFFSET_NS);
        CODE(codec, clock->highest_ns, -8 * MAX_OFFSET_NS, INT64_MAX);
    }
    code_text(codec, &saved->note);
    code_optional_text(codec, &saved->warning);
    codec->damaged |= saved->clocks.count != file->trace->groups.count;
    if (codec->reading) file->trace->saved_alignment = saved;
}
