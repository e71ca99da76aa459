/* frames.h - draw lists on the wire. Each is compressed with the one before as its dictionary, so what has not
 * changed costs next to nothing. */
#ifndef LANEVIEW_REMOTE_FRAMES_H
#define LANEVIEW_REMOTE_FRAMES_H

#include "draw/list.h"
#include "remote/wire.h"
#include <zstd.h>

/* One end of a series of frames. Zero it. */
struct frames {
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    struct writer plain, last;
    char_vec packed;
};

void frames_free(struct frames *frames);

/* Valid until the next call; empty when out of memory. */
struct slice frames_pack(struct frames *frames, const struct draw_list *list);

/* False if it is no list that the painters can take. */
bool frames_unpack(struct frames *frames, struct slice packed, struct draw_list *list);

/* The same two without the compression. */
void put_list(struct writer *writer, const struct draw_list *list);
bool take_list(struct reader *reader, struct draw_list *list);

#define LEAST_SCALE 0.25F
#define MOST_SCALE 8.0F

#endif
