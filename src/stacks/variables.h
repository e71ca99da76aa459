/* variables.h - the static variables of a recorded process, by which its locks are named. */
#ifndef LANEVIEW_STACKS_VARIABLES_H
#define LANEVIEW_STACKS_VARIABLES_H

#include "stacks/stack_table.h"

struct data_place {
    const struct module *module; /* until the table changes */
    uint64_t address;            /* in the module */
};

/* False if the address is in no module's data. This is quick. */
bool variable_locate(struct stack_table *table, uint32_t pid, uint64_t address, struct data_place *place);
/* Its name, and the offset in it if there is one. It goes through all symbols; false if none is there. */
bool variable_name(struct data_place place, char *name, size_t size);

#endif
