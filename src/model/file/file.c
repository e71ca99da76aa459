#include "model/file/file.h"

#include <errno.h>

#include "base/units.h"
#include "model/file/sections.h"

static const char MAGIC[8] = "\x89LANES\r\n";

enum { VERSION_WRITTEN = 2 };

_Static_assert(sizeof(struct header) == 48 && sizeof(struct section) == 32 && sizeof(struct node) == 40 &&
                   sizeof(struct block) == 16 && sizeof(struct packed) == 12,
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

static bool check_roots(const struct lanes_file *file, struct error *error) {
    vec_each (lane, &file->trace->storage->lanes)
        vec_each (row, &lane->rows)
            if (!row_root_is_sound(*row))
                return FAIL(error, "%s " DAMAGED_PART, file->mapping->name,
                            (size_t)(*row)->file->levels[(*row)->level_count - 1].offset);
    return true;
}

static bool read_directory(struct lanes_file *file, struct error *error) {
    const struct mapping *mapping = file->mapping;
    struct codec *codec = &file->codec;
    struct header header;
    if (!check_header(mapping, &header, error)) return false;
    struct mapped_part directory = {header.directory_offset, header.directory_size};
    codec->damaged = !part_fits(mapping, &directory) ||
                     !checksums_agree(header.directory_checksum,
                                      part_checksum(mapping->base + directory.offset, directory.size));
    if (!codec->damaged && header.version > 1)
        return sections_read(file, (const struct section *)(mapping->base + directory.offset),
                             directory.size / sizeof(struct section), error);
    if (!codec->damaged) {
        codec->at = mapping->base + directory.offset;
        codec->end = codec->at + directory.size;
        read_version_1(file);
    }
    if (codec->short_of_memory) return FAIL(error, "%s: memory ran out", mapping->name);
    return !codec->damaged ||
           FAIL(error, "%s is damaged in its directory, which begins at byte %zu; pack or copy it again",
                mapping->name, (size_t)directory.offset);
}

static bool settle(struct lanes_file *file, struct error *error) {
    const char *name = about_keep_path(file->about, file->mapping->name);
    return (name && vec_push(&file->about->files, name) &&
            (file->profile ? about_copy(&file->profile->about, file->about) : trace_settle(file->trace))) ||
           FAIL(error, "%s: memory ran out", file->mapping->name);
}

bool lanes_file_open(int descriptor, const char *name, struct recording *recording, struct error *error) {
    struct trace *trace = trace_create();
    struct names *names = trace ? trace->about.names : NULL;
    bool opened = (IS_LITTLE_ENDIAN || FAIL(error, LITTLE_ENDIAN_ONLY)) &&
                  ((names && (names->unpacked = allocate(1, sizeof(struct unpacked)))) ||
                   FAIL(error, "%s: memory ran out", name));
    *recording = (struct recording){.trace = trace};
    if (opened) {
        names->free_unpacked = unpacked_free;
        names->mapping = mapping_open(descriptor, name);
        struct lanes_file file = {{.reading = true, .about = &trace->about},
                                  trace,
                                  trace,
                                  &trace->about,
                                  .unpacked = names->unpacked,
                                  .mapping = names->mapping};
        opened = (names->mapping || FAIL(error, "cannot map %s: %s", name, strerror(errno))) &&
                 read_directory(&file, error) && check_roots(&file, error) && settle(&file, error);
        recording->profile = file.profile;
    }
    if (!opened) recording_release(recording);
    if (!recording->profile) return opened;
    trace_release(trace);
    recording->trace = NULL;
    return true;
}
