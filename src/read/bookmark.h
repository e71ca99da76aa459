/* bookmark.h - lets the load of a growing file go on from where the last one came near its end.
 *
 * There a reader has its state and the builder copied, and then ends as ever: it closes open spans, joins
 * flows, and so on. The next load takes the copies in place of reading up to that byte. So each gives what a
 * plain load would. */
#ifndef LANEVIEW_READ_BOOKMARK_H
#define LANEVIEW_READ_BOOKMARK_H

#include "read/reader.h"
#include "store/record_list.h"

struct bookmark *bookmark_create(void);
void bookmark_free(struct bookmark *bookmark);

/* After a load has gone on from it, the bytes before it are yet to be compared with those that were read. This
 * does some milliseconds of that, if any is left. At a change it forgets the place, and is false. */
bool bookmark_verify_more(struct bookmark *bookmark);

/* A reader names all that it has learnt in one function, with the calls below. That both saves and restores.
 * Restoring overwrites, and frees nothing; so a vec's items may have vecs, which are named after it. */
typedef void keep_state(struct bookmark *bookmark, void *state);

#define KEEP(bookmark, value) bookmark_keep_bytes(bookmark, &(value), sizeof(value))
#define KEEP_VEC(bookmark, vec)                                                                                \
    bookmark_keep_items(bookmark, &(vec)->at, &(vec)->count, &(vec)->capacity, VEC_ITEM_SIZE(vec))
void bookmark_keep_bytes(struct bookmark *bookmark, void *bytes, size_t size);
void bookmark_keep_items(struct bookmark *bookmark, void *address_of_items, size_t *count, size_t *capacity,
                         size_t size);
void bookmark_keep_dict(struct bookmark *bookmark, struct dict *dict);
void bookmark_keep_records(struct bookmark *bookmark, struct record_list *list);
void bookmark_keep_complaints(struct bookmark *bookmark, struct complaints *complaints);
bool bookmark_is_restoring(const struct bookmark *bookmark);

/* For a source that has just been opened. If the last load left a bookmark in it, and it has only grown since,
 * this replaces the load's builder, restores the state, goes to that place and returns true. */
bool load_resume(struct load *load, struct source *source, keep_state *keep, void *state);

/* For a reader that cannot tell which record is the last whole one: whether to leave the bookmark now. */
static inline bool load_bookmark_due(const struct load *load, const struct source *source) {
    return load->bookmark_from && source->offset >= load->bookmark_from;
}

/* Does nothing unless load_resume has found that one may be left, and none has been yet. */
void load_bookmark(struct load *load, const struct source *source, keep_state *keep, void *state);

/* For the load itself, when its reader is done. */
void load_review_bookmark(struct load *load);

#endif
