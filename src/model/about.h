/* about.h - what a trace and a profile both say of themselves: where they came from, and what was wrong. */
#ifndef LANEVIEW_MODEL_ABOUT_H
#define LANEVIEW_MODEL_ABOUT_H

#include <stdatomic.h>

#include "base/dict.h"
#include "base/error.h"
#include "base/short_paths.h"

/* The strings of one load, shared by all that is made of it. */
struct names {
    atomic_uint references;
    struct dict dict;   /* goes into a packed file, */
    struct dict others; /* and this does not as a whole: it has inputs' paths, and the details of kinds */
    struct short_paths short_paths;        /* for warnings and notes */
    struct texts *members;                 /* of intervals: see COLUMN_MEMBERS */
    struct mapping *mapping;               /* of a packed file, or NULL */
    void *unpacked;                        /* what was made of that and must last as long, */
    void (*free_unpacked)(void *unpacked); /* and how it is freed */
};

struct about {
    const char *format, *title;
    text_vec files;    /* all that were opened */
    text_vec warnings; /* something was lost, guessed or is wrong */
    text_vec notes;    /* something was chosen or applied */
    bool incomplete;   /* a part of the input was lost */
    struct names *names;
};

/* These two are false when out of memory. Free the result either way. */
bool about_init(struct about *about);
bool about_copy(struct about *copy, const struct about *about);
void about_free(struct about *about);

/* Abandons the caller's work (see store/mapping.h) if the input is a packed file that has been written to since
 * it was opened. */
void about_check_unchanged(const struct about *about);
/* Whether that has been found to be so. It does not ask the file system. */
bool about_is_revoked(const struct about *about);

/* The warning about parts of a packed file that have been found damaged so far, by any thread. False if none
 * has. */
bool about_damage(const struct about *about, struct error *warning);

/* Keeps a string for as long as the names. Not while a load adds to them; NULL when out of memory. */
const char *about_keep(struct about *about, const char *text);
/* The same for a text that holds an input's path, and so must not be stored. */
const char *about_keep_path(struct about *about, const char *text);
/* Sets how paths are shortened, once. False when out of memory. */
bool about_name_inputs(struct about *about, const char *const *paths, size_t count);
/* These add a copy in which paths are short. False when out of memory. */
bool about_warn(struct about *about, const char *text);
bool about_note(struct about *about, const char *text);

#endif
