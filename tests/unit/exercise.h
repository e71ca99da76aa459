/* exercise.h - loads bytes as a file, and puts a trace through every analysis, report and picture. */
#ifndef LANEVIEW_TESTS_UNIT_EXERCISE_H
#define LANEVIEW_TESTS_UNIT_EXERCISE_H

#include "draw/list.h"
#include "read/load.h"

/* This sequence splits the bytes into up to three files, which are opened together. */
#define FILE_BREAK "\f\f\n"

/* Empty if the bytes are refused. */
struct recording load_bytes(const void *bytes, size_t size, struct load_options options, struct error *error);
/* A profile gets its chart. */
void exercise(struct recording *recording);

/* Reads every part of a packed trace. NULL if all are sound; else what the program would say as it ends. */
const char *find_damage(const struct trace *trace);

/* What the fuzzer does with an input: loads it in that format (in any, for NULL) and, if `use` is set,
 * exercises it and wanders about in its window. False if it was refused without a reason. */
bool fuzz_bytes(const char *format, bool use, const void *bytes, size_t size);

/* Takes the bytes as a frame from a host, and paints it; then as packets from one. False if they made it save
 * or copy. */
bool fuzz_client(const void *bytes, size_t size);
/* Serves that trace to a window that sends the bytes. */
void fuzz_host(const char *path, const void *bytes, size_t size);

/* A font in which every character is half as wide as it is high. */
extern const struct measurer PLAIN_FONT;

#endif
