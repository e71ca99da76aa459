#include "read/formats.h"

#include "base/text.h"

enum { SNIFF_BYTES = 4096 };

extern const struct format SWIFT_THREADPOOL, SWIFT_TASKS, SWIFT_MPIUSE, DIDEROT, GHC, TAU_PACKED, TAU_TEXT,
    CHROME, CPUPROFILE, NSYS, ROCPD, PERFETTO, OTF2, LANES, RECORDED_EVENTS, PERF;

/* Formats with a magic number come first, the loosest text formats last. */
static const struct format *const FORMATS[] = {&LANES,
                                               &RECORDED_EVENTS,
                                               &PERF,
                                               &DIDEROT,
                                               &GHC,
                                               &TAU_PACKED,
                                               &OTF2,
                                               &ROCPD,
                                               &NSYS,
                                               &PERFETTO,
                                               &TAU_TEXT,
                                               &CPUPROFILE,
                                               &CHROME,
                                               &SWIFT_MPIUSE,
                                               &SWIFT_THREADPOOL,
                                               &SWIFT_TASKS};

#define MAGIC(offset, bytes) offset, sizeof(bytes) - 1, bytes

static const char NSYS_REPORT[] =
    "is a report of Nsight Systems, in a closed format; `nsys export --type sqlite` makes a file of it that laneview reads";

static const struct stranger {
    size_t offset, size;
    const char *magic, *what;
} STRANGERS[] = {
    {MAGIC(257, "ustar"), "is a tar archive; unpack it with `tar -xf`"},
    {MAGIC(0, "\xfd"
              "7zXZ"),
     "is compressed with xz; unpack it with `xz -dk`, or pipe `xzcat` into `laneview -`"},
    {MAGIC(0, "BZh"),
     "is compressed with bzip2; unpack it with `bzip2 -dk`, or pipe `bzcat` into `laneview -`"},
    {MAGIC(0, "NVIDIA Tegra Profiler Report"), NSYS_REPORT},
    {MAGIC(0, "PK\3\4"), "is a zip archive; unpack it with `unzip`"},
    {MAGIC(0, "\x1f\x8b"), "is compressed twice; unpack it once"},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), "is compressed twice; unpack it once"},
    {MAGIC(0, "\xff\xfe"), "is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`"},
    {MAGIC(0, "\xfe\xff"), "is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`"},
    {MAGIC(0, "# task ntasks"),
     "is not a trace but SWIFT's totals per task (thread_stats); open the thread_info file"},
    {MAGIC(0, "# rank otherrank"), "is not a trace but SWIFT's hang diagnostics (task_dump)"},
    {MAGIC(0, "# dtic step"), "is not a trace but SWIFT's memory report (memuse_report)"},
    {MAGIC(0, "# type\tname"),
     "is not a trace but SWIFT's task labels, which are read when they lie beside a dump"},
    {MAGIC(0, "# subtype\tname"),
     "is not a trace but SWIFT's task labels, which are read when they lie beside a dump"},
};

static const char KNOWN[] =
    "laneview reads SWIFT threadpool dumps, task dumps and MPI-use reports, Diderot logs, GHC eventlogs, "
    "TAU profiles, Chrome trace JSON, Perfetto's traces, V8 profiles, Nsight Systems' SQLite, rocpd, OTF2, perf.data and its own recordings";

const struct format *format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (!strcmp(FORMATS[i]->name, name)) return FORMATS[i];
    return NULL;
}

int format_number(const struct format *format) {
    int number = COUNT_OF(FORMATS) - 1;
    while (number >= 0 && FORMATS[number] != format)
        number--;
    return number;
}

const struct format *format_numbered(int number) {
    return number < 0 ? NULL : FORMATS[number];
}

const struct format *format_claiming(const char *file_name) {
    const struct format *claimant = NULL;
    for (size_t i = 0; i < COUNT_OF(FORMATS) && (!claimant || claimant->yields); i++)
        if (FORMATS[i]->claims_name && FORMATS[i]->claims_name(file_name)) claimant = FORMATS[i];
    return claimant;
}

bool format_exists(const char *name) {
    return format_named(name);
}

void format_names(char *buffer, size_t size) {
    *buffer = '\0';
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        text_append(buffer, size, "%s%s", i ? ", " : "", FORMATS[i]->name);
}

bool format_is_packed(struct source *source) {
    size_t size;
    const char *bytes = source_peek(source, SNIFF_BYTES, &size);
    return LANES.sniff(bytes, size);
}

static const char *name_stranger(const char *bytes, size_t size) {
    for (const struct stranger *stranger = STRANGERS; stranger < STRANGERS + COUNT_OF(STRANGERS); stranger++)
        if (size >= stranger->offset + stranger->size &&
            !memcmp(bytes + stranger->offset, stranger->magic, stranger->size))
            return stranger->what;
    const char *first_return = memchr(bytes, '\r', size);
    bool lines_matter = !memchr(bytes, '\0', size) && !strchr("[{", bytes[strspn(bytes, " \t\r")]);
    if (lines_matter && first_return && first_return + 1 < bytes + size && !memchr(bytes, '\n', size))
        return "has lines that end in CR alone; convert it with `tr '\\r' '\\n'`";
    return NULL;
}

const struct format *format_sniff(struct source *source, struct error *error) {
    size_t size = 0;
    /* A slow pipe is asked for no more than it takes to tell. */
    for (size_t wanted = source->regular ? SNIFF_BYTES : 1; wanted <= SNIFF_BYTES; wanted = size + 1) {
        const char *bytes = source_peek(source, wanted, &size);
        size_t mark = text_starts(bytes, "\xEF\xBB\xBF") ? 3 : 0;
        const char *stranger = name_stranger(bytes + mark, size - mark);
        if (stranger) {
            error_set(error, "%s %s%s%s", source->name, stranger, strstr(stranger, "not a trace") ? ". " : "",
                      strstr(stranger, "not a trace") ? KNOWN : "");
            return NULL;
        }
        for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
            if (FORMATS[i]->sniff(bytes + mark, size - mark)) return FORMATS[i];
        if (size < wanted) break;
    }
    if (*source->damage)
        error_set(error, "%s: %s", source->name, source->damage);
    else if (!size)
        error_set(error, "%s is empty", source->name);
    else if (!strcmp(path_extension(source->name), "nsys-rep") ||
             !strcmp(path_extension(source->name), "qdrep"))
        error_set(error, "%s %s", source->name, NSYS_REPORT);
    else if (!strcmp(path_extension(source->name), "evtlog"))
        error_set(error, "%s: byte 0: wrong magic number for a Diderot log, so it is not a trace. %s",
                  source->name, KNOWN);
    else
        error_set(error, "%s: line 1: not a trace in a known format. %s", source->name, KNOWN);
    return NULL;
}
