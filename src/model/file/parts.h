/* parts.h - what the files of this folder share. */
#ifndef LANEVIEW_MODEL_FILE_PARTS_H
#define LANEVIEW_MODEL_FILE_PARTS_H

#include "base/error.h"
#include "model/file/description.h"
#include "model/profile.h"
#include "model/share.h"
#include "model/storage.h"
#include "store/spill.h"

/* Every version begins with the first three. */
struct header {
    char magic[8];
    uint32_t version, version_check; /* the latter is the former's complement */
    uint64_t file_size, directory_offset, directory_size;
    uint32_t directory_checksum, checksum;
};

struct header header_of(uint64_t directory_offset, uint64_t directory_size, uint32_t directory_checksum);

#define LITTLE_ENDIAN_ONLY "packed files are little-endian and used as they lie, which this processor cannot do"
enum { IS_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

/* What a trace points to that is made when its file is opened. */
struct unpacked {
    VEC(struct stored_schema) schemas;
    VEC(struct lane_digest) digests; /* for each lane; without kinds if it has none */
};

void unpacked_free(void *context);

struct filing {
    struct codec codec;
    struct trace *trace;
    struct trace *whole;           /* the same; or a share's, which only the first member has */
    struct spill *spill;           /* that is written to, */
    const struct mapping *mapping; /* or else read */
    struct unpacked *unpacked;
    const struct share *share; /* or NULL */
    keyed_vec args_moves;      /* of a share: see texts_renumber_shapes */
};

/* When reading, the profile is made if the file has one. `about` is NULL where `whole` is, but for a profile.
 */
void code_directory(struct filing *filing, struct about *about, struct profile **profile);
/* Says why it could not be written, and is false. */
bool filing_failure(const struct filing *filing, const char *path, struct error *error);

/* The count of a list that all members of a crew add to, in their order. Returns how many items to code. */
size_t code_joint_count(struct filing *filing, size_t count, size_t most);
#define code_each_joint(item, filing, vec, most)                                                               \
    CODE_LENGTH(&(filing)->codec, vec, code_joint_count(filing, (vec)->count, most));                          \
    vec_each (item, vec)                                                                                       \
        if (!codec_failed(&(filing)->codec))
/* The sum of the members' counts; for one alone, its own. */
size_t joint_count(struct filing *filing, size_t count);
/* What follows belongs to that lane, in a section that has something for each. */
void code_place_of_lane(struct filing *filing, size_t lane);

/* In the order of the directory. */
void code_args(struct filing *filing, struct texts *texts);
void code_description(struct filing *filing);
void code_rows(struct filing *filing);
void code_events(struct filing *filing);
void code_profile(struct codec *codec, struct profile *profile);

/* No less than code_args and code_rows will add outside the directory. */
uint64_t parts_room(const struct filing *filing);

/* Writes a share, together with the other members. */
bool write_jointly(struct filing *filing, const char *path, struct error *error);

#endif
