#include "model/file/file.h"

#include <errno.h>
#include <unistd.h>

#include "base/units.h"
#include "model/file/parts.h"
#include "store/texts.h"

static const char MAGIC[8] = "\x89LANES\r\n";

enum { VERSION_WRITTEN = 1 };

/* Every version begins with the first three. */
struct header {
    char magic[8];
    uint32_t version, version_check; /* the latter is the former's complement */
    uint64_t file_size, directory_offset, directory_size;
    uint32_t directory_checksum, checksum;
};

_Static_assert(sizeof(struct header) == 48 && sizeof(struct node) == 40 && sizeof(struct block) == 16 &&
                   sizeof(struct packed) == 12,
               "these lie in files");

#define LITTLE_ENDIAN_ONLY "packed files are little-endian and used as they lie, which this processor cannot do"
enum { IS_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

/* One wrong byte is damage, and no reason to take it for another format. */
bool lanes_file_begins(const char *bytes, size_t size) {
    size_t wrong = 0;
    for (size_t i = 0; i < min_size(size, sizeof MAGIC); i++)
        wrong += bytes[i] != MAGIC[i];
    return size >= sizeof MAGIC ? wrong <= 1 : size > 1 && !wrong;
}

static void free_unpacked(void *context) {
    struct unpacked *unpacked = context;
    vec_each (digest, &unpacked->digests)
        vec_free(&digest->kinds);
    vec_free(&unpacked->digests);
    vec_free(&unpacked->schemas);
    free(unpacked);
}

/* When reading, the profile is made if the file has one. */
static void code_directory(struct filing *filing, struct about *about, struct profile **profile) {
    struct codec *codec = &filing->codec;
    code_dict(codec, &about->names->dict);
    code_text(codec, &about->format);
    code_text(codec, &about->title);
    code_texts(codec, &about->warnings);
    code_texts(codec, &about->notes);
    CODE_FLAG(codec, about->incomplete);
    if (code_number(codec, *profile != NULL, 0, 1)) {
        codec->short_of_memory |= !*profile && !(*profile = profile_create());
        if (*profile) code_profile(codec, *profile);
        return;
    }
    code_args(filing, about->names->members);
    code_description(filing);
    code_rows(filing);
    if (!codec_failed(codec)) code_events(codec, filing->trace);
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
    const char *name = codec->short_of_memory ? NULL : about_keep(codec->about, mapping->name);
    return (name && vec_push(&codec->about->files, name) &&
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
    if (opened) names->free_unpacked = free_unpacked;
    opened = opened &&
             ((names->mapping = mapping_open(descriptor, name)) ||
              FAIL(error, "cannot map %s: %s", name, strerror(errno))) &&
             read_directory(
                 &(struct filing){
                     {.reading = true, .about = &trace->about}, trace, NULL, names->mapping, names->unpacked},
                 &recording->profile, error);
    if (!opened) recording_release(recording);
    if (!recording->profile) return opened;
    trace_release(trace);
    recording->trace = NULL;
    return true;
}

bool packing_begin(struct packing *packing, const char *path, struct error *error) {
    *packing = (struct packing){.spill = NULL};
    if (!IS_LITTLE_ENDIAN) return FAIL(error, LITTLE_ENDIAN_ONLY);
    if (!output_open(&packing->output, path, error)) return false;
    if ((*packing->output.path ||
         FAIL(error, "cannot write %s: a packed trace must be a plain file", packing->output.name)) &&
        (((packing->spill = malloc(sizeof *packing->spill)) &&
          spill_open(packing->spill, fileno(packing->output.file), sizeof(struct header))) ||
         FAIL(error, "cannot write %s: %s", path, strerror(errno))))
        return true;
    free(packing->spill);
    packing->spill = NULL;
    return output_close(&packing->output, false, error);
}

bool packing_check(const struct packing *packing, struct error *error) {
    return !packing->spill->problem ||
           FAIL(error, "cannot write %s: %s", packing->output.name, strerror(packing->spill->problem));
}

/* Lanes that had to be sorted have left their first blocks behind. The rows' counts tell how many are in use,
 * and reading the sizes of a few gives their mean. */
static bool is_wasteful(const struct spill *spill, const struct trace *trace) {
    enum { STRIDE = 64, TOLERATED_PARTS = 16 };
    double used = 0;
    vec_each (lane, &trace->storage->lanes)
        vec_each (row, &lane->rows)
            for (size_t i = 0; i < (*row)->block_count; i += STRIDE)
                used += (double)row_block(*row, i)->size * (double)min_size(STRIDE, (*row)->block_count - i);
    return (double)spill->size > used + used / TOLERATED_PARTS + 4096;
}

static bool start_afresh(struct packing *packing, struct error *error) {
    struct spill *first_try = packing->spill;
    output_close(&packing->output, false, error);
    bool begun = packing_begin(packing, packing->output.name, error);
    packing->first_try = first_try;
    return begun;
}

bool packing_write(struct packing *packing, struct recording recording, struct error *error) {
    if (recording.trace && is_wasteful(packing->spill, recording.trace) && !start_afresh(packing, error))
        return false;
    struct filing filing = {
        .trace = recording.trace, .spill = packing->spill, .unpacked = allocate(1, sizeof(struct unpacked))};
    if (!filing.unpacked) return OUT_OF_MEMORY(error);
    code_directory(&filing, recording_about(recording), &recording.profile);
    free_unpacked(filing.unpacked);
    size_t size = filing.codec.written.count;
    const uint8_t *place =
        codec_failed(&filing.codec) ? NULL : spill_add(packing->spill, filing.codec.written.at, size);
    struct header header = {.version = VERSION_WRITTEN,
                            .version_check = ~(uint32_t)VERSION_WRITTEN,
                            .directory_offset = place ? (uint64_t)(place - packing->spill->base) : 0,
                            .directory_size = size,
                            .directory_checksum = part_checksum(filing.codec.written.at, size)};
    vec_free(&filing.codec.written);
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    header.file_size = header.directory_offset + size;
    header.checksum = part_checksum(&header, offsetof(struct header, checksum));
    if (!packing_check(packing, error)) return false;
    if (!place)
        return filing.codec.short_of_memory
                   ? OUT_OF_MEMORY(error)
                   : FAIL(error, "the input has a value that is past what the format can hold");
    return pwrite(packing->spill->descriptor, &header, sizeof header, 0) == sizeof header ||
           FAIL(error, "cannot write %s: %s", packing->output.name, strerror(errno));
}

bool packing_end(struct packing *packing, bool complete, struct error *error) {
    bool open = packing->spill;
    struct spill *spills[] = {packing->spill, packing->first_try};
    for (size_t i = 0; i < COUNT_OF(spills); i++) {
        if (spills[i]) spill_close(spills[i]);
        free(spills[i]);
    }
    return open && output_close(&packing->output, complete, error);
}
