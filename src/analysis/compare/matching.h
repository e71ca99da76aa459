/* matching.h - which kinds of two runs are the same, as a person would take them: a line may have moved, a
 * compiler may have numbered its kernels anew, and a library may have chosen another kernel for an operator. */
#ifndef LANEVIEW_ANALYSIS_COMPARE_MATCHING_H
#define LANEVIEW_ANALYSIS_COMPARE_MATCHING_H

#include "analysis/compare/digest.h"
#include "base/bounds.h"

struct kind_change {
    struct digest_kind old, new; /* all zero but for names and class on a side that lacks it */
    bool moved;                  /* the path holds more or less of it, although it takes as long as it did */
};

typedef VEC(struct kind_change) kind_change_vec;

/* Kinds of one name are the same, unless others show that their numbers have shifted. False when out of memory.
 */
bool kinds_match(kind_change_vec *changes, const struct digest *old, const struct digest *new);

/* The name without a line number or a serial number. */
void name_without_numbers(const char *name, char plain[MAX_NAME_BYTES + 1]);

#endif
