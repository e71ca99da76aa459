/* stack_table.h - numbers the stacks of a run's processes as they come. A stack is a list of places in modules,
 * so it means the same in every process, and gets its names only at the end. Zero it to begin. */
#ifndef LANEVIEW_STACKS_STACK_TABLE_H
#define LANEVIEW_STACKS_STACK_TABLE_H

#include "base/dict.h"
#include "base/thread_event.h"
#include "stacks/unwind.h"

enum { MOST_FRAMES = 200 };

struct code_mapping {
    uint64_t start, end, offset;
    uint32_t module;
};

typedef VEC(struct code_mapping) address_space; /* in order */

struct code_place {
    uint32_t module;
    uint64_t address; /* in the module */
    struct unwind_rule rule;
};

/* Its key in `stack_ids`, which is as long as it needs. */
struct raw_stack {
    uint32_t call; /* 1 + the id of the name of a recorded call that it ends in; or 0 */
    uint8_t sort;
    bool truncated;
    uint16_t count;
    uint32_t places[MOST_FRAMES]; /* from the innermost */
};

struct stack_table {
    struct dict pids, module_paths, place_ids, stack_ids, call_names;
    VEC(address_space) spaces;
    VEC(struct module) modules;
    VEC(uint32_t) latest_modules; /* 1 + the latest at each path */
    VEC(struct code_place) places;
    /* Called for an address that the process is not known to have; it may add mappings. May be NULL. */
    void (*find_mappings)(void *context, uint32_t pid);
    void *context;
    bool failed; /* memory ran out */
};

void stack_table_free(struct stack_table *table);

/* It takes the place of what was there, unless it only `fills` a hole. */
void stack_table_map(struct stack_table *table, uint32_t pid, struct code_mapping mapping, const char *path,
                     bool fills);
/* See module_expect. Call it before the module is mapped. */
void stack_table_expect(struct stack_table *table, const char *path, struct slice build_id);
/* Gives the process a copy of the parent's mappings; or none, for a parent of 0. */
void stack_table_inherit(struct stack_table *table, uint32_t pid, uint32_t parent);

/* These add frames to a stack: that of the kernel, one for an address, and all that the registers and the copy
 * lead to. */
void stack_add_kernel(struct stack_table *table, struct raw_stack *stack);
bool stack_add_address(struct stack_table *table, struct raw_stack *stack, uint32_t pid, uint64_t address);
void stack_add_unwound(struct stack_table *table, struct raw_stack *stack, uint32_t pid,
                       const uint64_t *registers, struct slice copy, bool is_cut);
void stack_set_call(struct stack_table *table, struct raw_stack *stack, const char *name, enum call_sort sort);
uint32_t stack_table_add(struct stack_table *table, const struct raw_stack *stack);

#endif
