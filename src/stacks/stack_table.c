#include "stacks/stack_table.h"

#include <stddef.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/sort.h"
#include "base/text.h"

void stack_table_free(struct stack_table *table) {
    struct dict *dicts[] = {&table->pids, &table->module_paths, &table->place_ids, &table->stack_ids,
                            &table->call_names};
    for (size_t i = 0; i < COUNT_OF(dicts); i++)
        dict_free(dicts[i]);
    vec_each (space, &table->spaces)
        vec_free(space);
    vec_each (module, &table->modules)
        module_close(module);
    vec_free(&table->spaces);
    vec_free(&table->modules);
    vec_free(&table->places);
    vec_free(&table->latest_modules);
}

static address_space *space_of(struct stack_table *table, uint32_t pid) {
    address_space *space = dict_value(&table->pids, &table->spaces, &pid, sizeof pid);
    table->failed |= !space;
    return space;
}

/* Each process has generated code of its own. A file that is built anew becomes another module. */
static uint32_t module_at(struct stack_table *table, const char *path, uint32_t pid) {
    char key[sizeof ANONYMOUS_PATH + sizeof pid];
    if (pid) memcpy(mempcpy(key, ANONYMOUS_PATH, sizeof ANONYMOUS_PATH), &pid, sizeof pid);
    uint32_t *latest = dict_value(&table->module_paths, &table->latest_modules, pid ? key : path,
                                  pid ? sizeof key : strlen(path));
    if (latest && *latest && !module_is_replaced(&table->modules.at[*latest - 1])) return *latest - 1;
    if (latest &&
        vec_push(&table->modules,
                 (struct module){dict_key(&table->module_paths, (uint32_t)(latest - table->latest_modules.at)),
                                 pid}))
        return (*latest = (uint32_t)table->modules.count) - 1;
    table->failed = true;
    return NO_ID;
}

void stack_table_expect(struct stack_table *table, const char *path, struct slice build_id) {
    uint32_t id = module_at(table, path, 0);
    if (id != NO_ID) module_expect(&table->modules.at[id], build_id);
}

static size_t first_ending_after(const address_space *space, uint64_t address) {
    return FIRST_WHERE(i, 0, space->count, space->at[i].end > address);
}

/* A program is opened at once, since a build may soon delete it. */
void stack_table_map(struct stack_table *table, uint32_t pid, struct code_mapping mapping, const char *path,
                     bool fills) {
    bool generated = strcmp(path, VDSO_PATH) &&
                     (*path != '/' || text_starts(path, "//anon") || text_starts(path, "/memfd:"));
    address_space *space = space_of(table, pid);
    if (!space || mapping.start >= mapping.end ||
        (mapping.module = module_at(table, path, generated ? pid : 0)) == NO_ID ||
        (table->failed |= !vec_reserve(space, space->count + 2)))
        return;
    if (generated) mapping.offset = mapping.start;
    if (!space->count) {
        table->modules.at[mapping.module].is_program = true;
        module_open(&table->modules.at[mapping.module]);
    }
    size_t first = first_ending_after(space, mapping.start),
           end = FIRST_WHERE(i, first, space->count, space->at[i].start >= mapping.end), count = 0;
    if (fills && first < end) return;
    struct code_mapping parts[3];
    if (first < end && space->at[first].start < mapping.start)
        (parts[count] = space->at[first]), parts[count++].end = mapping.start;
    parts[count++] = mapping;
    if (first < end && space->at[end - 1].end > mapping.end) {
        const struct code_mapping *last = &space->at[end - 1];
        parts[count++] = (struct code_mapping){mapping.end, last->end,
                                               last->offset + (mapping.end - last->start), last->module};
    }
    memmove(space->at + first + count, space->at + end, (space->count - end) * sizeof *space->at);
    memcpy(space->at + first, parts, count * sizeof *parts);
    space->count += count - (end - first);
}

void stack_table_inherit(struct stack_table *table, uint32_t pid, uint32_t parent) {
    address_space *space = pid == parent ? NULL : space_of(table, pid);
    uint32_t from = parent ? dict_find(&table->pids, &parent, sizeof parent) : NO_ID;
    if (space) vec_free(space);
    if (space && from != NO_ID) table->failed |= !vec_copy(space, &table->spaces.at[from]);
}

static const struct code_mapping *mapping_at(struct stack_table *table, uint32_t pid, uint64_t address) {
    const address_space *space = space_of(table, pid);
    size_t index = space ? first_ending_after(space, address) : 0;
    return space && index < space->count && space->at[index].start <= address ? &space->at[index] : NULL;
}

static bool add_place(struct stack_table *table, struct raw_stack *stack, uint32_t module, uint64_t offset) {
    size_t known = table->places.count;
    uint64_t key[] = {module, offset};
    stack->truncated |= stack->count == MOST_FRAMES;
    if (module == NO_ID || stack->count == MOST_FRAMES) return false;
    struct code_place *place = dict_value(&table->place_ids, &table->places, key, sizeof key);
    table->failed |= !place;
    if (!place) return false;
    if (table->places.count > known) {
        uint64_t address = module_address(&table->modules.at[module], offset);
        *place = (struct code_place){module, address, unwind_rule_at(&table->modules.at[module], address)};
    }
    stack->places[stack->count++] = (uint32_t)(place - table->places.at);
    return true;
}

void stack_add_kernel(struct stack_table *table, struct raw_stack *stack) {
    add_place(table, stack, module_at(table, KERNEL_PATH, 0), 0);
}

/* An address in no code ends the stack. */
bool stack_add_address(struct stack_table *table, struct raw_stack *stack, uint32_t pid, uint64_t address) {
    const struct code_mapping *mapping = mapping_at(table, pid, address);
    if (!mapping && table->find_mappings) {
        table->find_mappings(table->context, pid);
        mapping = mapping_at(table, pid, address);
    }
    return mapping && add_place(table, stack, mapping->module, address - mapping->start + mapping->offset);
}

/* An interpreter makes its functions known through generated trampolines, which it calls and which call it.
 * They have no unwind table and may keep no frame pointer; their frame is one word. */
static bool is_in_trampoline(struct stack_table *table, const struct raw_stack *stack, uint32_t pid,
                             const struct stack_bytes *bytes, const uint64_t *frame) {
    uint64_t offset = frame[REGISTER_SP] + sizeof(uint64_t) - bytes->address;
    if (stack->count < 2 || !table->modules.at[table->places.at[stack->places[stack->count - 1]].module].pid ||
        frame[REGISTER_BP] == frame[REGISTER_SP] || offset > bytes->bytes.size ||
        bytes->bytes.size - offset < sizeof(uint64_t))
        return false;
    const struct code_mapping *caller = mapping_at(table, pid, load64(bytes->bytes.at + offset));
    return caller && !table->modules.at[caller->module].pid &&
           caller->module == table->places.at[stack->places[stack->count - 2]].module;
}

/* A return address may lie past the end of the function that has made the call. */
void stack_add_unwound(struct stack_table *table, struct raw_stack *stack, uint32_t pid,
                       const uint64_t *registers, struct slice copy, bool is_cut) {
    uint64_t frame[UNWIND_REGISTERS];
    memcpy(frame, registers, sizeof frame);
    struct stack_bytes bytes = {registers[REGISTER_SP], copy};
    enum unwinding state = UNWOUND;
    for (bool returns = false;
         state == UNWOUND && stack_add_address(table, stack, pid, frame[REGISTER_PC] - returns);) {
        static const struct unwind_rule OF_TRAMPOLINE = {
            {{STEP_LOAD, FROM_FRAME, -8}, {STEP_ADD, REGISTER_SP, 16}, {STEP_KEEP}, {STEP_KEEP}}};
        const struct unwind_rule *rule = is_in_trampoline(table, stack, pid, &bytes, frame)
                                             ? &OF_TRAMPOLINE
                                             : &table->places.at[stack->places[stack->count - 1]].rule;
        state = unwind_frame(rule, &bytes, frame);
        returns = !rule->of_signal;
    }
    stack->truncated |= is_cut && state == UNWOUND_PAST_COPY;
}

/* A wait for data is named by what it waits on. */
void stack_set_call(struct stack_table *table, struct raw_stack *stack, const char *name, enum call_sort sort) {
    char text[64];
    snprintf(text, sizeof text, "%.40s%s", name,
             sort == CALL_PIPE     ? " (pipe)"
             : sort == CALL_SOCKET ? " (socket)"
             : sort == CALL_FILE   ? " (file)"
                                   : "");
    table->failed |= !(stack->call = dict_add(&table->call_names, text, strlen(text)) + 1);
    stack->sort = (uint8_t)sort;
}

uint32_t stack_table_add(struct stack_table *table, const struct raw_stack *stack) {
    uint32_t id = dict_add(&table->stack_ids, stack,
                           offsetof(struct raw_stack, places) + stack->count * sizeof *stack->places);
    table->failed |= id == NO_ID;
    return id;
}
