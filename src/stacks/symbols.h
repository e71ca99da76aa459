/* symbols.h - the functions and lines of a module: from its symbols and DWARF, a separate debug file, or
 * perf-PID.map. */
#ifndef LANEVIEW_STACKS_SYMBOLS_H
#define LANEVIEW_STACKS_SYMBOLS_H

#include "base/dict.h"
#include "stacks/module.h"

struct source_frame {
    const char *name;
    const char *file;    /* the base name of the one that defines the function; or NULL */
    uint32_t first_line; /* of the function */
    uint32_t line;       /* that runs; 0 if that is unknown, or in another file */
};

enum { MOST_INLINED = 32 };

struct symbols;

/* Texts are kept in the dict. NULL when out of memory. */
struct symbols *symbols_open(struct module *module, struct dict *texts);
void symbols_close(struct symbols *symbols);

/* The function at the address, and then those that are inlined there. A function without a symbol is named by
 * its module and start. Returns how many; 0 when out of memory. */
size_t symbols_find(struct symbols *symbols, uint64_t address, struct source_frame frames[MOST_INLINED]);

#endif
