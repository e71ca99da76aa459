/* parts.h - what the files of this folder share. */
#ifndef LANEVIEW_MODEL_FILE_PARTS_H
#define LANEVIEW_MODEL_FILE_PARTS_H

#include "model/file/codec.h"
#include "model/profile.h"
#include "model/storage.h"
#include "store/spill.h"

enum { MOST_SALIENT = 31 };

struct stored_schema {
    struct schema schema;
    const char *salient[MOST_SALIENT + 1];
};

/* What a trace points to that is made when its file is opened. */
struct unpacked {
    VEC(struct stored_schema) schemas;
    VEC(struct lane_digest) digests; /* for each lane; without kinds if it has none */
};

struct filing {
    struct codec codec;
    struct trace *trace;
    struct spill *spill;           /* that is written to, */
    const struct mapping *mapping; /* or else read */
    struct unpacked *unpacked;
};

/* Bytes outside the directory. When writing, `bytes` are added to the file. Returns where they are in it; NULL
 * at a failure. */
const void *code_part(struct filing *filing, struct mapped_part *part, const void *bytes, size_t size);

/* In the order of the directory. */
void code_args(struct filing *filing, struct texts *texts);
void code_description(struct filing *filing);
void code_rows(struct filing *filing);
void code_events(struct codec *codec, struct trace *trace);
void code_profile(struct codec *codec, struct profile *profile);

#endif
