/* sections.c - which sections a file has, and how they are written and found. */
#include "model/file/sections.h"

#include "base/text.h"
#include "store/texts.h"

static void code_names(struct lanes_file *file) {
    code_dict(&file->codec, &file->about->names->dict);
}

static void code_shapes(struct lanes_file *file) {
    code_dict(&file->codec, &file->about->names->members->shapes);
}

static void code_whole_profile(struct lanes_file *file) {
    file->codec.short_of_memory |= !file->profile && !(file->profile = profile_create());
    if (file->profile) code_profile(&file->codec, file->profile);
}

/* They are read in this order, and each may refer to those before it. The version of a section that only saves
 * time is that of the rule which made it: raise it with the rule, and old files have it worked out anew. */
static const struct section_type {
    const char *tag;
    uint32_t version;
    enum {
        OF_ANY,     /* once in every file */
        OF_PROFILE, /* once in a profile's */
        OF_WHOLE,   /* once in a trace's */
        OF_SHARE,   /* once for each process that wrote a trace's */
        OF_SINGLE   /* once in a trace's, if one process wrote it */
    } scope;
    enum { NEEDED, OPTIONAL, SAVES_TIME } worth;
    void (*code)(struct lanes_file *file);
    const char *contents; /* for a warning */
} TYPES[] = {
    {"NAME", 1, OF_ANY, NEEDED, code_names},
    {"PROF", 1, OF_PROFILE, NEEDED, code_whole_profile},
    {"RUN ", 1, OF_WHOLE, NEEDED, code_run},
    {"KIND", 1, OF_WHOLE, NEEDED, code_kinds},
    {"GRUP", 1, OF_WHOLE, NEEDED, code_groups},
    {"LANE", 1, OF_WHOLE, NEEDED, code_lanes},
    {"SHAP", 1, OF_WHOLE, NEEDED, code_shapes},
    {"ARGS", 1, OF_SHARE, NEEDED, code_args},
    {"ROWS", 1, OF_SHARE, NEEDED, code_rows},
    {"UNRC", 1, OF_WHOLE, NEEDED, code_unrecorded},
    {"EDGE", 1, OF_SHARE, NEEDED, code_edges},
    {"MARK", 1, OF_SHARE, OPTIONAL, code_marks, "marks"},
    {"SAMP", 1, OF_SHARE, NEEDED, code_samples},
    {"STAT", 1, OF_SHARE, OPTIONAL, code_states, "thread states"},
    {"CNTR", 1, OF_SHARE, OPTIONAL, code_counters, "counters"},
    {"WIDX", 1, OF_SHARE, NEEDED, code_work_index},
    {"MIDX", 1, OF_SINGLE, SAVES_TIME, code_message_index},
    {"SUMS", 1, OF_SHARE, SAVES_TIME, code_totals},
    {"ZONE", 1, OF_SHARE, SAVES_TIME, code_zones},
    {"CLCK", 1, OF_SINGLE, SAVES_TIME, code_alignment},
    {"ABOU", 1, OF_ANY, NEEDED, code_about}, /* last, so that it has the damage that writing has met */
};

void unpacked_free(void *context) {
    struct unpacked *unpacked = context;
    vec_each (digest, &unpacked->digests) {
        vec_free(&digest->kinds);
        vec_free(&digest->zones);
    }
    vec_free(&unpacked->digests);
    vec_free(&unpacked->schemas);
    vec_free(&unpacked->alignment.clocks);
    free(unpacked);
}

bool sections_prepare(struct lanes_file *file) {
    return !file->trace ||
           (digest_lanes(file) && (file->share || trace_edge_index(file->trace, MESSAGE_EDGES, NULL)));
}

static bool is_written(const struct lanes_file *file, const struct section_type *type) {
    switch (type->scope) {
    case OF_ANY: return file->about;
    case OF_PROFILE: return file->profile;
    case OF_WHOLE: return file->whole;
    case OF_SHARE: return file->trace;
    default: return file->trace && !file->share;
    }
}

bool sections_write(struct lanes_file *file) {
    struct codec *codec = &file->codec;
    file->sections.count = 0;
    for (const struct section_type *type = TYPES; type < TYPES + COUNT_OF(TYPES) && !codec_failed(codec);
         type++) {
        if (!is_written(file, type)) continue;
        codec->written.count = 0;
        type->code(file);
        struct section section = {.version = type->version,
                                  .offset = file_add(file, codec->written.at, codec->written.count),
                                  .size = codec->written.count,
                                  .checksum = part_checksum(codec->written.at, codec->written.count),
                                  .needed = type->worth == NEEDED};
        memcpy(section.tag, type->tag, sizeof section.tag);
        codec->short_of_memory |= !vec_push(&file->sections, section);
    }
    return !codec_failed(codec);
}

static bool is_of(const struct section *section, const struct section_type *type) {
    return !memcmp(section->tag, type->tag, sizeof section->tag) && section->version == type->version;
}

static bool is_intact(const struct mapping *mapping, const struct section *section) {
    return part_fits(mapping, &(struct mapped_part){section->offset, section->size}) &&
           checksums_agree(section->checksum, part_checksum(mapping->base + section->offset, section->size));
}

static bool remark(struct lanes_file *file, bool (*add)(struct about *, const char *), const struct error *text,
                   struct error *error) {
    return add(file->about, text->text) || FAIL(error, "%s: memory ran out", file->mapping->name);
}

static bool read_type(struct lanes_file *file, const struct section_type *type, const struct section *sections,
                      size_t count, struct error *error) {
    struct codec *codec = &file->codec;
    const struct mapping *mapping = file->mapping;
    size_t found = 0;
    for (const struct section *section = sections; section < sections + count; section++) {
        if (!is_of(section, type) || (file->profile && type->scope != OF_ANY)) continue;
        codec->damaged = found++ && type->scope != OF_SHARE;
        bool intact = is_intact(mapping, section);
        if (!intact && type->worth != NEEDED) continue;
        if (intact && !codec->damaged) {
            codec->at = mapping->base + section->offset;
            codec->end = codec->at + section->size;
            type->code(file);
        }
        if (codec->short_of_memory) return FAIL(error, "%s: memory ran out", mapping->name);
        if (!intact || codec->damaged)
            return FAIL(error, "%s " DAMAGED_PART, mapping->name, (size_t)section->offset);
    }
    return found || type->worth != NEEDED || type->scope == OF_PROFILE ||
           (file->profile && type->scope != OF_ANY) ||
           FAIL(error, "%s is damaged: it lacks the section %s; pack or copy it again", mapping->name,
                type->tag);
}

/* By its tag; NULL if this release does not know it. */
static const struct section_type *type_of(const struct section *section) {
    for (const struct section_type *type = TYPES; type < TYPES + COUNT_OF(TYPES); type++)
        if (!memcmp(section->tag, type->tag, sizeof section->tag)) return type;
    return NULL;
}

static bool tell_if_left_out(struct lanes_file *file, const struct section *section, struct error *error) {
    const struct section_type *type = type_of(section);
    const char *name = path_name(file->mapping->name);
    struct error text;
    if (!type || !is_of(section, type)) {
        error_set(&text, "%s: the section %.4s, which a later laneview wrote, is passed over", name,
                  section->tag);
        return (type && type->worth == SAVES_TIME) || remark(file, about_note, &text, error);
    }
    if (type->worth == NEEDED || is_intact(file->mapping, section)) return true;
    file->about->incomplete |= type->worth == OPTIONAL;
    error_set(&text, "%s is damaged in the part that begins at byte %zu; %s %s", name, (size_t)section->offset,
              type->contents ? type->contents : "nothing", type->contents ? "are missing" : "is lost but time");
    return remark(file, about_warn, &text, error);
}

bool sections_read(struct lanes_file *file, const struct section *sections, size_t count, struct error *error) {
    for (const struct section *section = sections; section < sections + count; section++)
        if (section->needed && (!type_of(section) || !is_of(section, type_of(section))))
            return FAIL(
                error,
                "%s needs version %u of the section %.4s, which is newer than this laneview reads; upgrade it",
                file->mapping->name, section->version, section->tag);
    if (!(file->trace->storage->facts = allocate(1, sizeof(struct facts))))
        return FAIL(error, "%s: memory ran out", file->mapping->name);
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (!read_type(file, &TYPES[i], sections, count, error)) return false;
    for (size_t i = 0; i < count; i++)
        if (!tell_if_left_out(file, &sections[i], error)) return false;
    return true;
}
