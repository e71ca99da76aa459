#include "stacks/unwind.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/bytes.h"

static const int DWARF_NUMBERS[UNWIND_REGISTERS] = {16, 7, 6, 3};

static struct unwind_step from_register(uint64_t number, uint64_t offset) {
    for (unsigned base = 0; base < UNWIND_REGISTERS; base++)
        if ((uint64_t)DWARF_NUMBERS[base] == number)
            return (struct unwind_step){STEP_ADD, base, (int32_t)offset};
    return (struct unwind_step){STEP_UNKNOWN};
}

/* Of an expression that is a register or the frame plus a number, and perhaps what is stored there. */
static struct unwind_step step_of(const Dwarf_Op *operations, size_t count) {
    struct unwind_step step = {STEP_UNKNOWN};
    for (const Dwarf_Op *next = operations; next < operations + count; next++) {
        if (next->atom == DW_OP_call_frame_cfa)
            step = (struct unwind_step){STEP_ADD, FROM_FRAME, 0};
        else if (next->atom == DW_OP_bregx)
            step = from_register(next->number, next->number2);
        else if (next->atom >= DW_OP_breg0 && next->atom <= DW_OP_breg31)
            step = from_register(next->atom - DW_OP_breg0, next->number);
        else if (next->atom == DW_OP_plus_uconst)
            step.offset = (int32_t)((uint64_t)step.offset + next->number);
        else if (next->atom == DW_OP_deref && step.type == STEP_ADD)
            step.type = STEP_LOAD;
        else
            return (struct unwind_step){STEP_UNKNOWN};
    }
    return step;
}

/* The stubs of the procedure linkage table have an expression that asks whether a word has been pushed yet. */
static struct unwind_step frame_step(Dwarf_Frame *frame, uint64_t address) {
    enum { STUB_BYTES = 16, STUB_OPERATIONS = 9 };
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count)) return (struct unwind_step){STEP_UNKNOWN};
    if (count != STUB_OPERATIONS || operations[1].atom != DW_OP_breg16) return step_of(operations, count);
    return (struct unwind_step){STEP_ADD, REGISTER_SP,
                                address % STUB_BYTES >= (uint64_t)operations[4].atom - DW_OP_lit0 ? 16 : 8};
}

/* libdw's expression is of the place where the register is saved. It calls rbx undefined where the table says
 * nothing. */
static struct unwind_step register_step(Dwarf_Frame *frame, enum unwind_register which) {
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, DWARF_NUMBERS[which], room, &operations, &count))
        return (struct unwind_step){STEP_UNKNOWN};
    if (!count) return (struct unwind_step){which == REGISTER_PC ? STEP_UNKNOWN : STEP_KEEP};
    struct unwind_step step = step_of(operations, count);
    step.type = step.type == STEP_ADD ? STEP_LOAD : STEP_UNKNOWN;
    return step;
}

struct unwind_rule unwind_rule_at(struct module *module, uint64_t address) {
    struct unwind_rule rule = {
        {{STEP_LOAD, FROM_FRAME, -8}, {STEP_ADD, REGISTER_BP, 16}, {STEP_LOAD, FROM_FRAME, -16}, {STEP_KEEP}}};
    Dwarf_Frame *frame = NULL;
    if (!module_open(module) || !module->unwind_table ||
        dwarf_cfi_addrframe(module->unwind_table, address, &frame))
        return rule;
    dwarf_frame_info(frame, NULL, NULL, &rule.of_signal);
    for (enum unwind_register which = 0; which < UNWIND_REGISTERS; which++)
        rule.steps[which] = which == REGISTER_SP ? frame_step(frame, address) : register_step(frame, which);
    free(frame);
    return rule;
}

/* False if what it needs is not in the copy. `values` has the registers and the frame's address. */
static bool take_step(struct unwind_step step, const struct stack_bytes *stack, const uint64_t *values,
                      uint64_t *value) {
    if (step.type == STEP_KEEP) return true;
    *value = step.type == STEP_UNKNOWN ? 0 : values[step.base] + (uint64_t)step.offset;
    if (step.type != STEP_LOAD) return true;
    uint64_t offset = *value - stack->address;
    if (stack->bytes.size < sizeof *value || offset > stack->bytes.size - sizeof *value) return false;
    *value = load64(stack->bytes.at + offset);
    return true;
}

/* A register that lies below the copy has just been popped, at the end of a function. */
enum unwinding unwind_frame(const struct unwind_rule *rule, const struct stack_bytes *stack,
                            uint64_t registers[UNWIND_REGISTERS]) {
    uint64_t values[UNWIND_REGISTERS + 1] = {0};
    memcpy(values, registers, UNWIND_REGISTERS * sizeof *registers);
    if (!take_step(rule->steps[REGISTER_SP], stack, values, &values[FROM_FRAME])) return UNWOUND_PAST_COPY;
    if (values[FROM_FRAME] <= values[REGISTER_SP]) return UNWOUND_ALL;
    registers[REGISTER_SP] = values[FROM_FRAME];
    if (!take_step(rule->steps[REGISTER_PC], stack, values, &registers[REGISTER_PC])) return UNWOUND_PAST_COPY;
    for (enum unwind_register which = REGISTER_BP; which < UNWIND_REGISTERS; which++)
        if (!take_step(rule->steps[which], stack, values, &registers[which])) registers[which] = values[which];
    return registers[REGISTER_PC] ? UNWOUND : UNWOUND_ALL;
}
