#include "stacks/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <limits.h>
#include <stdio.h>

#include "base/sort.h"
#include "base/text.h"

/* A symbol, a compilation unit or a function. libdw would go through all of them for each address. */
struct code_range {
    uint64_t start, end;
    const char *name;
    int rank; /* among a function's names, the lowest is shown */
    Dwarf_Die entry;
};

typedef VEC(struct code_range) code_range_vec;

struct symbols {
    struct module *module;
    struct dict *texts;
    Dwfl *session;
    Dwarf_Addr bias; /* of the DWARF, which may be in another file */
    code_range_vec named, units;
    struct dict unit_ids;
    VEC(code_range_vec) functions; /* for each unit that has been looked into */
    bool failed;
};

static int compare_ranges(const void *a, const void *b) {
    const struct code_range *first = a, *second = b;
    return first->start != second->start ? (first->start > second->start) - (first->start < second->start)
                                         : second->rank - first->rank;
}

static struct code_range *range_at(const code_range_vec *ranges, uint64_t address) {
    size_t after = FIRST_WHERE(i, 0, ranges->count, ranges->at[i].start > address);
    return after && address < ranges->at[after - 1].end ? &ranges->at[after - 1] : NULL;
}

static void add_ranges(struct symbols *symbols, code_range_vec *ranges, Dwarf_Die *entry) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
        symbols->failed |=
            start &&
            !vec_push(ranges, (struct code_range){start + symbols->bias, end + symbols->bias, .entry = *entry});
}

static void read_symbols(struct symbols *symbols, Dwfl_Module *module) {
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (!name || !symbol.st_size || symbol.st_shndx == SHN_UNDEF ||
            GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        int rank = (GELF_ST_BIND(symbol.st_info) == STB_LOCAL) << 16 |
                   (int)min_size(strspn(name, "_"), 3) << 14 | (int)min_size(strcspn(name, "@"), 1 << 13);
        symbols->failed |=
            !vec_push(&symbols->named, (struct code_range){start, start + symbol.st_size, name, rank});
    }
    Dwarf *dwarf = dwfl_module_getdwarf(module, &symbols->bias);
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; dwarf && !dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL);)
        add_ranges(symbols, &symbols->units, &unit);
}

/* Interpreters and JITs write "START SIZE NAME". Python's names end in a path, of which the folders are left
 * out. */
static void read_perf_map(struct symbols *symbols) {
    char line[1024];
    snprintf(line, sizeof line, "/tmp/perf-%u.map", symbols->module->pid);
    FILE *file = fopen(line, "re");
    for (int number = 0; file && fgets(line, sizeof line, file); number--) {
        char *name, *path;
        uint64_t start = strtoull(line, &name, 16), size = strtoull(name, &name, 16);
        name += strspn(name, " ");
        name[strcspn(name, "\n")] = '\0';
        if ((path = strchr(name, '/')) && path > name && strchr(": ", path[-1]))
            memmove(path, path_name(path), strlen(path_name(path)) + 1);
        const char *kept = dict_keep(symbols->texts, name);
        symbols->failed |=
            !kept || !vec_push(&symbols->named, (struct code_range){start, start + size, kept, number});
    }
    if (file) fclose(file);
}

static int lend_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base, char **path,
                    Elf **elf) {
    (void)module, (void)name, (void)base;
    const struct module *own = *context;
    *elf = elf_begin(-1, ELF_C_READ_MMAP, own->elf);
    *path = strdup(own->path);
    return -1;
}

static uint64_t lowest_address(const struct module *module) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD) return segment.p_vaddr & -segment.p_align;
    return 0;
}

struct symbols *symbols_open(struct module *module, struct dict *texts) {
    static const Dwfl_Callbacks CALLBACKS = {lend_elf, dwfl_standard_find_debuginfo,
                                             dwfl_offline_section_address, NULL};
    struct symbols *symbols = allocate(1, sizeof *symbols);
    if (!symbols) return NULL;
    *symbols = (struct symbols){module, texts};
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask a server about each module, and wait for downloads */
    if (module->pid) read_perf_map(symbols);
    Dwfl_Module *reported =
        module_open(module) && (symbols->session = dwfl_begin(&CALLBACKS))
            ? dwfl_report_module(symbols->session, module->path, lowest_address(module), UINT64_MAX / 2)
            : NULL;
    void **context;
    if (reported && !dwfl_report_end(symbols->session, NULL, NULL) &&
        dwfl_module_info(reported, &context, NULL, NULL, NULL, NULL, NULL, NULL)) {
        *context = module;
        read_symbols(symbols, reported);
    }
    vec_sort(&symbols->named, compare_ranges);
    vec_sort(&symbols->units, compare_ranges);
    return symbols;
}

void symbols_close(struct symbols *symbols) {
    if (!symbols) return;
    dwfl_end(symbols->session);
    vec_free(&symbols->named);
    vec_free(&symbols->units);
    vec_each (functions, &symbols->functions)
        vec_free(functions);
    vec_free(&symbols->functions);
    dict_free(&symbols->unit_ids);
    free(symbols);
}

/* A function may lie inside another, as the body of an OpenMP region does, or a lambda's class. */
static void list_functions(struct symbols *symbols, code_range_vec *functions, Dwarf_Die *parent, int depth) {
    Dwarf_Die entry;
    for (int end = depth < MOST_INLINED ? dwarf_child(parent, &entry) : 1; !end;
         end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram) add_ranges(symbols, functions, &entry);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_lexical_block || tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
            list_functions(symbols, functions, &entry, depth + 1);
    }
}

static struct code_range *function_in(struct symbols *symbols, Dwarf_Die *unit, uint64_t address) {
    size_t known = symbols->functions.count;
    code_range_vec *functions =
        dict_value(&symbols->unit_ids, &symbols->functions, &unit->addr, sizeof unit->addr);
    symbols->failed |= !functions;
    if (!functions) return NULL;
    if (symbols->functions.count > known) {
        list_functions(symbols, functions, unit, 0);
        vec_sort(functions, compare_ranges);
    }
    return range_at(functions, address);
}

/* Moves to the inlined call inside the entry that holds the address. False if there is none. */
static bool enter_inlined(Dwarf_Die *entry, Dwarf_Addr address) {
    for (int end = dwarf_child(entry, entry); !end;) {
        int tag = dwarf_tag(entry);
        bool holds = (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
                     dwarf_haspc(entry, address) > 0;
        if (holds && tag == DW_TAG_inlined_subroutine) return true;
        end = holds ? dwarf_child(entry, entry) : dwarf_siblingof(entry, entry);
    }
    return false;
}

/* Without a version, parameters, and the endings that a compiler gives to its copies of a function. */
static const char *plain_name(struct symbols *symbols, const char *symbol) {
    static const char *const ENDINGS[] = {"@",     ".constprop.", ".isra.", ".part.",
                                          ".cold", ".lto_priv.",  ".llvm.", ".localalias"};
    char *copy = strdup(symbol), *end;
    for (size_t i = 0; copy && i < COUNT_OF(ENDINGS); i++)
        if ((end = strstr(copy, ENDINGS[i])) && end > copy) *end = '\0';
    char *demangled = copy ? cplus_demangle(copy, DMGL_AUTO) : NULL;
    const char *name = copy ? dict_keep(symbols->texts, demangled ? demangled : copy) : NULL;
    free(demangled);
    free(copy);
    return name;
}

static const char *text_of(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &found));
}

static uint32_t number_of(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, attribute, &found), &number) ? 0 : (uint32_t)number;
}

static bool is_fortran(Dwarf_Die *unit) {
    int language = dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

static const char *base_name(struct symbols *symbols, const char *path) {
    return path ? dict_keep(symbols->texts, path_name(path)) : NULL;
}

/* A function that the compiler has made has no place of its own, and takes that of its first instruction. */
static struct source_frame describe(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Die *entry,
                                    const char *symbol, Dwarf_Addr start) {
    const char *name = is_fortran(unit) ? NULL
                       : symbol         ? symbol
                                        : text_of(entry, DW_AT_linkage_name),
               *file = dwarf_decl_file(entry);
    if (!name) name = text_of(entry, DW_AT_name);
    /* In DWARF 5, file 0 is the unit's own; libdw takes it for none. */
    if (!file && dwarf_hasattr_integrate(entry, DW_AT_decl_file)) file = dwarf_diename(unit);
    int line = 0;
    Dwarf_Line *first = dwarf_decl_line(entry, &line) ? dwarf_getsrc_die(unit, start) : NULL;
    if (first && !dwarf_lineno(first, &line)) file = dwarf_linesrc(first, NULL, NULL);
    return (struct source_frame){plain_name(symbols, name     ? name
                                                     : symbol ? symbol
                                                              : "(unnamed function)"),
                                 base_name(symbols, file), (uint32_t)line};
}

static void set_line(struct symbols *symbols, struct source_frame *frame, const char *path, uint32_t line) {
    frame->line = frame->file == base_name(symbols, path) ? line : 0;
}

static size_t find_in_unit(struct symbols *symbols, Dwarf_Die *unit, const struct code_range *function,
                           const char *symbol, Dwarf_Addr address, struct source_frame *frames) {
    Dwarf_Die entry = function->entry;
    Dwarf_Files *files = NULL;
    size_t count = 1;
    dwarf_getsrcfiles(unit, &files, NULL);
    frames[0] = describe(symbols, unit, &entry, symbol, function->start - symbols->bias);
    for (; count < MOST_INLINED && enter_inlined(&entry, address); count++) {
        set_line(symbols, &frames[count - 1],
                 dwarf_filesrc(files, number_of(&entry, DW_AT_call_file), NULL, NULL),
                 number_of(&entry, DW_AT_call_line));
        frames[count] = describe(symbols, unit, &entry, NULL, address);
    }
    Dwarf_Line *running = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (running && !dwarf_lineno(running, &line))
        set_line(symbols, &frames[count - 1], dwarf_linesrc(running, NULL, NULL), (uint32_t)line);
    return count;
}

size_t symbols_find(struct symbols *symbols, uint64_t address, struct source_frame frames[MOST_INLINED]) {
    const struct module *module = symbols->module;
    struct code_range *named = range_at(&symbols->named, address), *unit = range_at(&symbols->units, address),
                      *function = unit ? function_in(symbols, &unit->entry, address) : NULL;
    size_t count = 1;
    char name[NAME_MAX + 32];
    if (function) {
        count = find_in_unit(symbols, &unit->entry, function, named ? named->name : NULL,
                             address - symbols->bias, frames);
    } else if (named) {
        frames[0] = (struct source_frame){module->pid ? named->name : plain_name(symbols, named->name)};
    } else {
        snprintf(name, sizeof name, module->elf ? "%.255s+0x%" PRIx64 : "%.255s", path_name(module->path),
                 module_function_start(module, address));
        frames[0] = (struct source_frame){dict_keep(symbols->texts, name)};
    }
    for (size_t i = 0; i < count; i++)
        symbols->failed |= !frames[i].name;
    return symbols->failed ? 0 : count;
}
