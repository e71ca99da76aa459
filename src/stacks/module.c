#include "stacks/module.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/sort.h"
#include "base/text.h"

enum { MOST_COPIED_BYTES = 16 << 20 };

/* Every process of this kernel has the same. */
static Elf *open_vdso(struct module *module) {
    const Elf64_Ehdr *header =
        (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    if (!size || !(module->image = malloc(size))) return NULL;
    return elf_memory(memcpy(module->image, header, size), size);
}

static int64_t modified_ns(const struct stat *status) {
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec);
}

static Elf *open_file(struct module *module) {
    const char *path = module->path;
    struct stat status;
    int descriptor =
        *path == '/' && !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) return NULL;
    module->modified_ns = modified_ns(&status);
    size_t size = (size_t)status.st_size;
    bool copied = module->is_program && size <= MOST_COPIED_BYTES && (module->image = malloc(size + 1)) &&
                  read(descriptor, module->image, size) == status.st_size;
    Elf *elf = copied ? elf_memory(module->image, size) : elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && !copied) elf_cntl(elf, ELF_C_FDREAD);
    close(descriptor);
    return elf;
}

bool module_is_replaced(const struct module *module) {
    struct stat status;
    return module->modified_ns && !stat(module->path, &status) && modified_ns(&status) != module->modified_ns;
}

bool module_open(struct module *module) {
    if (module->tried) return module->elf;
    module->tried = true;
    elf_version(EV_CURRENT);
    module->elf = strcmp(module->path, VDSO_PATH) ? open_file(module) : open_vdso(module);
    if (elf_kind(module->elf) != ELF_K_ELF) module_close(module);
    if (module->elf) module->unwind_table = dwarf_getcfi_elf(module->elf);
    return module->elf;
}

void module_close(struct module *module) {
    dwarf_cfi_end(module->unwind_table);
    elf_end(module->elf);
    free(module->image);
    module->unwind_table = NULL;
    module->elf = NULL;
    module->image = NULL;
}

uint64_t module_address(struct module *module, uint64_t offset) {
    GElf_Phdr segment;
    for (int i = 0; module_open(module) && gelf_getphdr(module->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

/* Linkers write that table's index in one encoding: pairs of 32-bit offsets from its start. */
uint64_t module_function_start(const struct module *module, uint64_t address) {
    enum { COUNT_OFFSET = 8, TABLE_OFFSET = 12, ENTRY_BYTES = 8 };
    static const uint8_t ENCODING[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                       DW_EH_PE_datarel | DW_EH_PE_sdata4};
    GElf_Phdr segment = {0};
    size_t size = 0;
    const char *file = module->elf ? elf_rawfile(module->elf, &size) : NULL;
    for (int i = 0; file && segment.p_type != PT_GNU_EH_FRAME && gelf_getphdr(module->elf, i, &segment);)
        i++;
    if (segment.p_type != PT_GNU_EH_FRAME || segment.p_offset > size ||
        size - segment.p_offset < TABLE_OFFSET || memcmp(file + segment.p_offset, ENCODING, sizeof ENCODING))
        return address;
    const char *table = file + segment.p_offset + TABLE_OFFSET;
    size_t count = min_size(load32(file + segment.p_offset + COUNT_OFFSET),
                            (size - segment.p_offset - TABLE_OFFSET) / ENTRY_BYTES),
           after = FIRST_WHERE(i, 0, count,
                               segment.p_vaddr + (uint64_t)(int32_t)load32(table + i * ENTRY_BYTES) > address);
    return after ? segment.p_vaddr + (uint64_t)(int32_t)load32(table + (after - 1) * ENTRY_BYTES) : address;
}

/* Older versions of perf pad an id with zeros. */
static bool has_build_id(struct module *module, struct slice wanted) {
    const void *bytes = NULL;
    ssize_t size = module_open(module) ? dwelf_elf_gnu_build_id(module->elf, &bytes) : 0;
    if (size > 0 && !memcmp(bytes, wanted.at, min_size((size_t)size, wanted.size))) return true;
    module_close(module);
    return false;
}

void module_expect(struct module *module, struct slice build_id) {
    const char *home = getenv("HOME"), *path = module->path;
    if (*path != '/' || has_build_id(module, build_id) || !home) return;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s/.debug/.build-id", home);
    for (size_t i = 0; i < build_id.size; i++)
        text_append(copy, sizeof copy, i < 2 ? "/%02x" : "%02x", (unsigned char)build_id.at[i]);
    text_append(copy, sizeof copy, "/elf");
    module->path = copy;
    module->tried = false;
    has_build_id(module, build_id);
    module->path = path;
    module->modified_ns = 0; /* the file at that path is not the one that was recorded */
}
