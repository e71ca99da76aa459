/* strays.h - gathers sends and receives without a partner by ranks and cause, and warns of them. */
#ifndef LANEVIEW_READ_STRAYS_H
#define LANEVIEW_READ_STRAYS_H

#include "model/builder.h"

/* Zero it and set `builder`. */
struct strays {
    struct builder *builder;
    struct dict keys;
};

/* The cause is told apart by its address, and must outlive the trace. */
void strays_add(struct strays *strays, enum stray_type type, int64_t from, int64_t to, int64_t bytes,
                const char *cause);
void strays_end(struct strays *strays);

#endif
