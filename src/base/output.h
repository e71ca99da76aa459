/* output.h - a file that appears whole or not at all. It is written under a temporary name and renamed,
 * so a full disk or an interrupt leaves an earlier file as it was. One may be open at a time. */
#ifndef LANEVIEW_BASE_OUTPUT_H
#define LANEVIEW_BASE_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

struct output {
    FILE *file;
    const char *name;
    bool nameless;
    FILE *stream; /* that `file` leads to, if it is checked */
    void (*check)(const void *context);
    const void *check_context;
    char path[PATH_MAX]; /* what the temporary file becomes; empty when writing to a stream or a device */
};

/* A path of NULL or "-" is standard output. */
bool output_open(struct output *output, const char *path, struct error *error);

/* What has gone to a stream or a device cannot be taken back. So `check`, which does not return if something is
 * wrong, is called around each write to one. False when out of memory. */
bool output_check_writes(struct output *output, void (*check)(const void *context), const void *context);

/* Keeps the file if `complete` and all of it was written. Where `complete` is false the error is left alone. */
bool output_close(struct output *output, bool complete, struct error *error);

/* Opens a file that other processes can write to as well. Returns the name that it has meanwhile, or NULL. */
const char *output_open_for_several(struct output *output, const char *path, struct error *error);
/* For those others: a descriptor, or -1. Until output_leave, a fatal signal removes the file. */
int output_enter(const char *temporary_name);
void output_leave(void);
/* The descriptor of a file without a name, in the folder of that path; or -1. */
int output_scratch(const char *beside);

/* For a program that must end at once: removes what has been written. */
void output_abandon(void);

/* Whether two paths lead to one existing regular file. */
bool same_file(const char *a, const char *b);

#endif
