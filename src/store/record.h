/* record.h - an interval as readers hand it over and rows store it: an array of integers. */
#ifndef LANEVIEW_STORE_RECORD_H
#define LANEVIEW_STORE_RECORD_H

#include "base/core.h"

/* A record's place in a list, with the field that the list is being sorted by. */
struct record_key {
    int64_t field;
    size_t index;
};

/* A lane's schema says what the fields from FIELD_EXTRA on mean. */
enum { FIELD_START, FIELD_DURATION, FIELD_KIND, FIELD_EXTRA, MAX_FIELDS = 12 };

/* Chooses records. A zeroed one keeps all. */
struct record_filter {
    bool (*keep)(const void *context, const int64_t *record);
    const void *context;
};

struct interval {
    struct span span;
    uint32_t kind;
};

#endif
