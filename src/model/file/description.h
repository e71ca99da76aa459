/* description.h - the items of a trace's description, as files have them and processes send them to each other.
 */
#ifndef LANEVIEW_MODEL_FILE_DESCRIPTION_H
#define LANEVIEW_MODEL_FILE_DESCRIPTION_H

#include "model/file/codec.h"
#include "model/trace.h"

enum { MOST_SALIENT = 31 };

struct stored_schema {
    struct schema schema;
    const char *salient[MOST_SALIENT + 1];
};

void code_kind(struct codec *codec, struct kind *kind);
void code_group(struct codec *codec, struct group *group, size_t group_count);
void code_schema(struct codec *codec, struct stored_schema *stored);
/* Without its schema and title. */
void code_lane(struct codec *codec, struct lane *lane, size_t group_count);

/* Parts of those. */
void code_meaning(struct codec *codec, struct meaning *meaning);
void code_lane_place(struct codec *codec, struct lane *lane, size_t group_count);

#endif
