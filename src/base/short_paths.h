/* short_paths.h - files that people pass on must not give away the folders of their inputs, which tell a login
 * or a project. Of /home/ada/old/t.json and /home/ada/new/t.json they hold old/t.json and new/t.json. A zeroed
 * one shortens nothing. */
#ifndef LANEVIEW_BASE_SHORT_PATHS_H
#define LANEVIEW_BASE_SHORT_PATHS_H

#include "base/dict.h"

struct short_paths {
    struct dict folders; /* of the inputs, with the last slash */
    id_vec hidden;       /* for each, how many of its bytes are left out */
};

/* Keeps of each path its last part, or as many as tell it from the others. False when out of memory. */
bool short_paths_init(struct short_paths *shorts, const char *const *paths, size_t count);
void short_paths_free(struct short_paths *shorts);

/* Shortens, in place, every path in the text that leads through the folder of an input. */
void short_paths_apply(const struct short_paths *shorts, char *text);

#endif
