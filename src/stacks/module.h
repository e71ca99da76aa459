/* module.h - a program or a library whose code a process has run. Its file is held from first use, so it may be
 * deleted meanwhile. Addresses are the file's own, as if it were loaded where it was linked. */
#ifndef LANEVIEW_STACKS_MODULE_H
#define LANEVIEW_STACKS_MODULE_H

#include "base/slice.h"

struct Elf;
struct Dwarf_CFI_s;

/* The paths of code that has no file. */
#define VDSO_PATH "[vdso]"
#define KERNEL_PATH "[kernel]"
#define ANONYMOUS_PATH "[generated code]"

/* Zero it and set `path`. */
struct module {
    const char *path;
    uint32_t pid; /* of generated code */
    bool tried;
    struct Elf *elf; /* NULL if it cannot be read */
    struct Dwarf_CFI_s *unwind_table;
    bool is_program;
    char *image;         /* of a small program, which a build may soon write over; or of the vdso */
    int64_t modified_ns; /* its file, when that was opened */
};

/* Opens it, unless that has been tried. False if it cannot be read. */
bool module_open(struct module *module);
/* Whether another file has taken the place of the one that it has opened. */
bool module_is_replaced(const struct module *module);
void module_close(struct module *module);

/* The address of the byte at that offset in the file; the offset itself if the file cannot be read. */
uint64_t module_address(struct module *module, uint64_t offset);
/* The start of the function that the unwind table has at the address; or the address. */
uint64_t module_function_start(const struct module *module, uint64_t address);
/* If its file has another build id, it takes the copy that perf keeps under ~/.debug, or else counts as
 * unreadable. */
void module_expect(struct module *module, struct slice build_id);

#endif
