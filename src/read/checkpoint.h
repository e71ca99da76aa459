/* checkpoint.h - lets the load of a followed input read only what is new.
 *
 * When a reader has joined all parts, it has its state and the builder copied, and then ends as ever: it closes
 * open spans, joins flows, and so on. The next load starts from the copies, if the files that were read are
 * unchanged or have only grown where the reader can go on. So each gives what a plain load would, of the files
 * in the order in which they came. */
#ifndef LANEVIEW_READ_CHECKPOINT_H
#define LANEVIEW_READ_CHECKPOINT_H

#include "read/reader.h"
#include "store/record_list.h"

struct checkpoint *checkpoint_create(void);
void checkpoint_free(struct checkpoint *checkpoint);

/* After a load has gone on from it, the bytes before it are yet to be compared with those that were read. This
 * does some milliseconds of that, if any is left. At a change it forgets the place, and is false. */
bool checkpoint_verify_more(struct checkpoint *checkpoint);

/* A reader names all that it has learnt in one function, with the calls below. That both saves and restores.
 * Restoring overwrites, and frees nothing; so a vec's items may have vecs, which are named after it. */
typedef void keep_state(struct checkpoint *checkpoint, void *state);

#define KEEP(checkpoint, value) checkpoint_keep_bytes(checkpoint, &(value), sizeof(value))
#define KEEP_VEC(checkpoint, vec)                                                                              \
    checkpoint_keep_items(checkpoint, &(vec)->at, &(vec)->count, &(vec)->capacity, VEC_ITEM_SIZE(vec))
void checkpoint_keep_bytes(struct checkpoint *checkpoint, void *bytes, size_t size);
void checkpoint_keep_items(struct checkpoint *checkpoint, void *address_of_items, size_t *count,
                           size_t *capacity, size_t size);
void checkpoint_keep_dict(struct checkpoint *checkpoint, struct dict *dict);
void checkpoint_keep_records(struct checkpoint *checkpoint, struct record_list *list);
void checkpoint_keep_errors(struct checkpoint *checkpoint, struct input_errors *errors);
bool checkpoint_is_restoring(const struct checkpoint *checkpoint);

/* Call it before any input is opened. If the last load's checkpoint still holds, this replaces the builder,
 * restores the state, puts the known inputs first with their `resume_offset`, and returns true. */
bool load_resume(struct load *load, keep_state *keep, void *state);

/* For a reader that cannot tell which record is the last whole one: whether to leave the checkpoint now. */
static inline bool load_checkpoint_due(const struct load *load, const struct source *source) {
    return load->checkpoint_from && source->offset >= load->checkpoint_from;
}

/* Replaces the checkpoint, if the input is followed. With a source, which is the last input's, it is at that
 * offset, and is left only once. */
void load_checkpoint(struct load *load, const struct source *source, keep_state *keep, void *state);

/* For the load itself, when its reader is done. */
void load_review_checkpoint(struct load *load);

#endif
