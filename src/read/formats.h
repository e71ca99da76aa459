/* formats.h - tells the format of a source from its first bytes. */
#ifndef LANEVIEW_READ_FORMATS_H
#define LANEVIEW_READ_FORMATS_H

#include "read/reader.h"

const struct format *format_named(const char *name);
/* A format as a number that means the same in every process, and back; -1 stands for NULL. */
int format_number(const struct format *format);
const struct format *format_numbered(int number);
/* The format that a file of that name is meant to be of, or NULL. */
const struct format *format_claiming(const char *file_name);

/* Takes nothing from the source. NULL, with an error that says what the file is instead, if it is no trace. */
const struct format *format_sniff(struct source *source, struct error *error);

/* It takes no bytes. */
bool format_is_packed(struct source *source);

#endif
