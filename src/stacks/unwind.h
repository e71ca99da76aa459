/* unwind.h - from one frame of an x86-64 stack to its caller's, by the module's unwind table. libdw reads the
 * table, once for each address; its own unwinder would do so for each frame. */
#ifndef LANEVIEW_STACKS_UNWIND_H
#define LANEVIEW_STACKS_UNWIND_H

#include "stacks/module.h"

/* Compilers find a frame through no others. */
enum unwind_register {
    REGISTER_PC,
    REGISTER_SP,
    REGISTER_BP,
    REGISTER_BX,
    UNWIND_REGISTERS,
    FROM_FRAME = UNWIND_REGISTERS
};

struct unwind_rule {
    /* For each of the caller's registers. Its stack pointer is the frame's address. */
    struct unwind_step {
        enum { STEP_UNKNOWN, STEP_KEEP, STEP_ADD, STEP_LOAD } type;
        unsigned base; /* a register, or FROM_FRAME */
        int32_t offset;
    } steps[UNWIND_REGISTERS];
    bool of_signal; /* the caller was interrupted, so its pc is no return address */
};

/* Where the table has nothing, as for generated code, it follows the frame pointer. */
struct unwind_rule unwind_rule_at(struct module *module, uint64_t address);

/* A copy of the memory from that address up. */
struct stack_bytes {
    uint64_t address;
    struct slice bytes;
};

enum unwinding { UNWOUND, UNWOUND_ALL, UNWOUND_PAST_COPY };
enum unwinding unwind_frame(const struct unwind_rule *rule, const struct stack_bytes *stack,
                            uint64_t registers[UNWIND_REGISTERS]);

#endif
