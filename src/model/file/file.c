#include "model/file/file.h"

#include <errno.h>

#include "base/text.h"
#include "base/units.h"
#include "model/file/parts.h"

static const char MAGIC[8] = "\x89LANES\r\n";

enum { VERSION_WRITTEN = 1 };

_Static_assert(sizeof(struct header) == 48 && sizeof(struct node) == 40 && sizeof(struct block) == 16 &&
                   sizeof(struct packed) == 12,
               "these lie in files");

struct header header_of(uint64_t directory_offset, uint64_t directory_size, uint32_t directory_checksum) {
    struct header header = {.version = VERSION_WRITTEN,
                            .version_check = ~(uint32_t)VERSION_WRITTEN,
                            .file_size = directory_offset + directory_size,
                            .directory_offset = directory_offset,
                            .directory_size = directory_size,
                            .directory_checksum = directory_checksum};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    header.checksum = part_checksum(&header, offsetof(struct header, checksum));
    return header;
}

/* One wrong byte is damage, and no reason to take it for another format. */
bool lanes_file_begins(const char *bytes, size_t size) {
    size_t wrong = 0;
    for (size_t i = 0; i < min_size(size, sizeof MAGIC); i++)
        wrong += bytes[i] != MAGIC[i];
    return size >= sizeof MAGIC ? wrong <= 1 : size > 1 && !wrong;
}

static bool check_header(const struct mapping *mapping, struct header *header, struct error *error) {
    *header = (struct header){{0}};
    memcpy(header, mapping->base, min_size(mapping->size, sizeof *header));
    bool has_version =
        mapping->size >= offsetof(struct header, file_size) && header->version == ~header->version_check;
    if (has_version && header->version > VERSION_WRITTEN)
        return FAIL(
            error,
            "%s is of version %u of the format, which is newer than this laneview reads (%d); upgrade it",
            mapping->name, header->version, VERSION_WRITTEN);
    if (mapping->size < sizeof *header)
        return FAIL(error, "%s is cut short: it ends at byte %zu, in its header", mapping->name, mapping->size);
    if (!has_version ||
        !checksums_agree(header->checksum, part_checksum(header, offsetof(struct header, checksum))))
        return FAIL(error, "%s is damaged in its header; pack or copy it again", mapping->name);
    if (mapping->size < header->file_size)
        return FAIL(error, "%s is cut short: it has %s of its %s bytes; pack or copy it again", mapping->name,
                    format_count((int64_t)mapping->size).text,
                    format_count((int64_t)min_size(header->file_size, INT64_MAX)).text);
    if (mapping->size > header->file_size)
        return FAIL(error, "%s is damaged: something has been added after byte %zu", mapping->name,
                    (size_t)header->file_size);
    return true;
}

static bool check_roots(const struct filing *filing, struct error *error) {
    vec_each (lane, &filing->trace->storage->lanes) {
        vec_each (row, &lane->rows) {
            size_t top = (*row)->level_count - 1;
            if (!row_level_is_sound(*row, top))
                return FAIL(error, "%s " DAMAGED_PART, filing->mapping->name,
                            (size_t)(*row)->file->levels[top].offset);
        }
    }
    return true;
}

static bool shorten_each(struct about *about, text_vec *texts, bool (*add)(struct about *, const char *)) {
    text_vec stored = *texts;
    bool enough = true;
    *texts = (text_vec){0};
    vec_each (text, &stored)
        enough = enough && add(about, *text);
    vec_free(&stored);
    return enough;
}

/* A file may have its first input's whole path as its first name, and such paths in its warnings. */
static bool shorten_paths(struct about *about) {
    const char *first = dict_key(&about->names->dict, 0);
    return !text_starts(about->title, path_name(first)) ||
           (about_name_inputs(about, &first, 1) && shorten_each(about, &about->warnings, about_warn) &&
            shorten_each(about, &about->notes, about_note));
}

static bool read_directory(struct filing *filing, struct profile **profile, struct error *error) {
    const struct mapping *mapping = filing->mapping;
    struct codec *codec = &filing->codec;
    struct header header;
    if (!check_header(mapping, &header, error)) return false;
    codec->damaged =
        !part_fits(mapping, &(struct mapped_part){header.directory_offset, header.directory_size}) ||
        !checksums_agree(header.directory_checksum,
                         part_checksum(mapping->base + header.directory_offset, header.directory_size));
    if (!codec->damaged) {
        codec->at = mapping->base + header.directory_offset;
        codec->end = codec->at + header.directory_size;
        code_directory(filing, codec->about, profile);
    }
    if (codec->damaged && !codec->short_of_memory)
        return FAIL(error, "%s is damaged in its directory, which begins at byte %zu; pack or copy it again",
                    mapping->name, (size_t)header.directory_offset);
    if (!codec->short_of_memory && !check_roots(filing, error)) return false;
    const char *name = codec->short_of_memory ? NULL : about_keep_path(codec->about, mapping->name);
    return (name && shorten_paths(codec->about) && vec_push(&codec->about->files, name) &&
            (*profile ? about_copy(&(*profile)->about, codec->about)
                      : events_index(&filing->trace->storage->events) && trace_settle(filing->trace))) ||
           FAIL(error, "%s: memory ran out", mapping->name);
}

bool lanes_file_open(int descriptor, const char *name, struct recording *recording, struct error *error) {
    struct trace *trace = trace_create();
    *recording = (struct recording){.trace = trace};
    struct names *names = trace ? trace->about.names : NULL;
    bool opened = (IS_LITTLE_ENDIAN || FAIL(error, LITTLE_ENDIAN_ONLY)) &&
                  ((names && (names->unpacked = allocate(1, sizeof(struct unpacked)))) ||
                   FAIL(error, "%s: memory ran out", name));
    if (opened) names->free_unpacked = unpacked_free;
    opened =
        opened &&
        ((names->mapping = mapping_open(descriptor, name)) ||
         FAIL(error, "cannot map %s: %s", name, strerror(errno))) &&
        read_directory(
            &(struct filing){
                {.reading = true, .about = &trace->about}, trace, trace, NULL, names->mapping, names->unpacked},
            &recording->profile, error);
    if (!opened) recording_release(recording);
    if (!recording->profile) return opened;
    trace_release(trace);
    recording->trace = NULL;
    return true;
}
