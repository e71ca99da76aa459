/* meanings.h - what well-known calls and categories mean, by assets/meanings.tsv; and what the user says
 * instead. */
#ifndef LANEVIEW_READ_MEANINGS_H
#define LANEVIEW_READ_MEANINGS_H

#include "base/slice.h"
#include "read/load.h"

/* Work, from SOURCE_DEFAULT, for one that the table does not know. */
struct meaning meaning_of_name(struct slice name);
/* Of a name that has a meaning only in that category, or that producer's traces. */
struct meaning meaning_within(struct slice scope, struct slice name);
/* Of a list with commas between. */
struct meaning meaning_of_categories(struct slice categories);

/* By its name, within its category or anywhere; or else its module, or else its category. */
struct meaning meaning_of_kind(const struct kind *kind);

/* Applies the last of the options' classes that matches the name, if any. */
void meaning_overrule(struct meaning *meaning, const char *name, const struct load_options *options);

#endif
