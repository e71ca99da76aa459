/* sections.h - what the files of this folder share. docs/lanes-format.md describes the bytes. */
#ifndef LANEVIEW_MODEL_FILE_SECTIONS_H
#define LANEVIEW_MODEL_FILE_SECTIONS_H

#include "base/error.h"
#include "model/file/description.h"
#include "model/profile.h"
#include "model/share.h"
#include "model/storage.h"
#include "store/spill.h"
#include "store/texts.h"

/* Every version begins with the first three. */
struct header {
    char magic[8];
    uint32_t version, version_check; /* the latter is the former's complement */
    uint64_t file_size, directory_offset, directory_size;
    uint32_t directory_checksum, checksum;
};

/* The directory is a list of these. */
struct section {
    char tag[4];
    uint32_t version;
    uint64_t offset, size;
    uint32_t checksum;
    uint32_t needed; /* 1 if a reader that does not know it must refuse the file */
};

typedef VEC(struct section) section_vec;

struct header header_of(uint64_t directory_offset, uint64_t directory_size, uint32_t directory_checksum);

#define LITTLE_ENDIAN_ONLY "packed files are little-endian and used as they lie, which this processor cannot do"
enum { IS_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

/* What a trace points to that is made when its file is opened. */
struct unpacked {
    VEC(struct stored_schema) schemas;
    VEC(struct lane_digest) digests; /* for each lane; without kinds if it has none */
    struct saved_alignment alignment;
};

void unpacked_free(void *context);

/* A file that is being read or written. Each code_ function does both. */
struct lanes_file {
    struct codec codec;
    struct trace *trace;     /* when writing a profile, NULL */
    struct trace *whole;     /* the same; or a share's, which only the first loader has */
    struct about *about;     /* the whole's or the profile's; or NULL likewise */
    struct profile *profile; /* or NULL */
    struct unpacked *unpacked;
    const struct mapping *mapping; /* when reading */

    /* When writing: */
    struct spill *spill; /* NULL while the bytes are only counted */
    uint64_t counted_bytes;
    bool failed_to_write;
    section_vec sections;
    const struct share *share; /* or NULL */
    args_move_vec args_moves;  /* of a share: see texts_renumber_shapes */
    uint64_t first_edges[EDGE_PARTITIONS],
        first_frame; /* the numbers that a share's first ones have in the whole */
};

/* Adds the bytes to the file, at a multiple of 8, and returns their offset. */
uint64_t file_add(struct lanes_file *file, const void *bytes, size_t size);
/* Bytes outside the section. When writing, `bytes` are added to the file. When reading, returns where they are
 * in it; NULL at a failure. A `size` of SIZE_MAX takes any. */
const void *code_part(struct lanes_file *file, struct mapped_part *part, const void *bytes, size_t size);
/* An offset or a checksum, of at most `most`. */
uint64_t code_place(struct lanes_file *file, uint64_t value, int64_t most);
/* Writes the id that one of the trace's lanes has in the whole; or reads one. */
uint32_t code_lane_id(struct lanes_file *file, uint32_t lane);
/* Says why it could not be written, and is false. */
bool file_failure(const struct lanes_file *file, const char *path, struct error *error);

/* Call once before sections_write, which may then be called twice: to count, and to write. */
bool sections_prepare(struct lanes_file *file);
/* Adds all sections that this process has to the file, and lists them in `sections`. */
bool sections_write(struct lanes_file *file);
bool sections_read(struct lanes_file *file, const struct section *sections, size_t count, struct error *error);

/* The codec must be at the start of a version 1 file's directory. */
void read_version_1(struct lanes_file *file);

/* The contents of the sections. */
void code_about(struct lanes_file *file);
void code_profile(struct codec *codec, struct profile *profile);
void code_run(struct lanes_file *file);
void code_kinds(struct lanes_file *file);
void code_groups(struct lanes_file *file);
void code_lanes(struct lanes_file *file);
void code_alignment(struct lanes_file *file);
void code_unrecorded(struct lanes_file *file);
void code_stretches(struct codec *codec, group_stretches *unrecorded, size_t group_count);
void code_args(struct lanes_file *file);
void code_rows(struct lanes_file *file);
void code_totals(struct lanes_file *file);
void code_zones(struct lanes_file *file);
void code_edges(struct lanes_file *file);
void code_work_index(struct lanes_file *file);
void code_message_index(struct lanes_file *file);
void code_marks(struct lanes_file *file);
void code_samples(struct lanes_file *file);
void code_states(struct lanes_file *file);
void code_counters(struct lanes_file *file);

/* One lane's part in those two. Call the first before either. */
void allocate_lanes(struct lanes_file *file);
void code_lane_rows(struct lanes_file *file, uint32_t lane);
void code_lane_totals(struct lanes_file *file, uint32_t id);
/* Works out the totals that are worth storing. False when out of memory. */
bool digest_lanes(struct lanes_file *file);

/* Writes a share, together with the other members. */
bool write_jointly(struct lanes_file *file, const char *path, struct error *error);

#endif
