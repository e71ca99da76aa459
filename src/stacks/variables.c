#include "stacks/variables.h"

#include <gelf.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdio.h>

#include "base/sort.h"

/* A module's data follows its code. */
bool variable_locate(struct stack_table *table, uint32_t pid, uint64_t address, struct data_place *place) {
    uint32_t id = dict_find(&table->pids, &pid, sizeof pid);
    if (id == NO_ID) return false;
    const address_space *space = &table->spaces.at[id];
    size_t after = FIRST_WHERE(i, 0, space->count, space->at[i].start > address);
    if (!after) return false;
    const struct code_mapping *code = &space->at[after - 1];
    struct module *module = &table->modules.at[code->module];
    uint64_t middle = (code->end - code->start) / 2;
    *place = (struct data_place){module, address - code->start - middle +
                                             module_address(module, code->offset + middle)};
    GElf_Phdr segment;
    for (int i = 0; module->elf && gelf_getphdr(module->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_W &&
            place->address - segment.p_vaddr < segment.p_memsz)
            return true;
    return false;
}

bool variable_name(struct data_place place, char *name, size_t size) {
    Elf *elf = place.module->elf;
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        Elf_Data *symbols =
            header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;
        for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
            uint64_t offset = place.address - symbol.st_value;
            const char *linked = GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && offset < symbol.st_size
                                     ? elf_strptr(elf, header.sh_link, symbol.st_name)
                                     : NULL;
            if (!linked) continue;
            char *plain = cplus_demangle(linked, DMGL_AUTO);
            snprintf(name, size, offset ? "%s+%" PRIu64 : "%s", plain ? plain : linked, offset);
            free(plain);
            return true;
        }
    }
    return false;
}
