/* autograd.h - ties PyTorch's backward pass to the forward pass. For devices it runs on threads of its own,
 * while the thread that asked for it waits without any record of that. */
#ifndef LANEVIEW_READ_CHROME_AUTOGRAD_H
#define LANEVIEW_READ_CHROME_AUTOGRAD_H

#include "read/chrome/state.h"

/* Notes an operator that has a sequence number, or evaluates a node of the backward pass. */
bool autograd_note(device_note_vec *forward, device_note_vec *backward, uint32_t lane,
                   const struct chrome_event *event, struct span span);

/* Adds the dependencies of the file that has been read, and forgets its notes. */
void autograd_end_file(struct chrome *chrome);

#endif
