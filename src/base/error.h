/* error.h - why something failed, in words for the user. */
#ifndef LANEVIEW_BASE_ERROR_H
#define LANEVIEW_BASE_ERROR_H

#include "base/core.h"

struct error {
    char text[1024];
    bool lasting; /* no change to the input will mend it; error_set clears this */
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Sets the error and is false, so that a function can `return FAIL(error, ...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define OUT_OF_MEMORY(error) FAIL(error, "out of memory")

#endif
