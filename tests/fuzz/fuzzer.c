/* fuzzer.c - the libFuzzer target that $FUZZ_TARGET names: one of TARGETS, or else the reader of that format.
 * It writes into the current folder, where tests/fuzz/run has put fixed.eventlog. */
#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "../unit/exercise.h"
#include "base/bytes.h"
#include "base/units.h"
#include "cli/compat/compat.h"
#include "cli/compat/ghc_script.h"
#include "cli/options.h"
#include "read/io/lines.h"

static void save(const char *path, const char *bytes, size_t size) {
    remove(path); /* some file systems flush a file that is overwritten */
    FILE *file = fopen(path, "w");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file)) abort();
}

static void any_format(const char *bytes, size_t size) {
    if (!fuzz_bytes(NULL, true, bytes, size)) abort();
}

/* The bytes are files with FILE_BREAK between them, each under a line with its name. */
static void folder(const char *bytes, size_t size) {
    enum { MOST_FILES = 8 };
    struct label paths[MOST_FILES];
    size_t count = 0;
    mkdir("run", 0777);
    mkdir("run/MULTI__A", 0777);
    mkdir("run/MULTI__B", 0777);
    for (struct slice rest = {bytes, size}, name; count < MOST_FILES && slice_next_line(&rest, &name);) {
        struct slice next = slice_after(rest, FILE_BREAK);
        bool inner = slice_starts(name, "A/") || slice_starts(name, "B/");
        char safe[41] = "";
        sscanf(label_printf("%.*s", (int)name.size, name.at).text + 2 * inner, "%40[a-zIMP0-9._-]", safe);
        paths[count] = label_printf("run/%s%.*s%s", inner ? "MULTI__" : "", 2 * inner, name.at,
                                    islower(*safe) ? safe : "x");
        save(paths[count++].text, rest.at, next.at ? rest.size - next.size - strlen(FILE_BREAK) : rest.size);
        rest = next;
    }
    struct error error;
    struct load_options options = {(const char *[]){"run"},     1,
                                   .has_step = size % 4 == 0,   .step = 8,
                                   .workers = size % 3 ? 1 : 2, .part_bytes = size % 3 ? 0 : 1 + size % 97,
                                   .memory_bytes = INT64_MAX};
    struct recording recording;
    if (load_recording(&options, NULL, &recording, &error) && size % 7 == 0) exercise(&recording);
    recording_release(&recording);
    while (count)
        remove(paths[--count].text);
}

static void match_mpireports(const char *bytes, size_t size) {
    save("input", bytes, size);
    compat_match_mpireports(2, (char *[]){"", "input", NULL});
}

static void log_analyze(const char *bytes, size_t size) {
    save("input", bytes, size);
    compat_log_analyze(3, (char *[]){"", "-log", "input", NULL});
}

static void ghc_events_analyze(const char *bytes, size_t size) {
    save("input", bytes, size);
    compat_ghc_events_analyze(size % 2 ? 3 : 4, (char *[]){"", "-b7", "input", "--window=window", NULL});
}

static void script(const char *bytes, size_t size) {
    struct error error;
    struct script parsed = {0};
    char *text = strndup(bytes, size);
    if (text && script_parse(&parsed, "script", text, &error)) {
        save("input", bytes, size);
        compat_ghc_events_analyze(4,
                                  (char *[]){"", "--totals", "--script-totals=input", "fixed.eventlog", NULL});
    }
    script_free(&parsed);
    free(text);
}

/* Each line is an argument. */
static void options(const char *bytes, size_t size) {
    enum { MOST_ARGUMENTS = 32 };
    char *text = strndup(bytes, size), *rest = text, *argv[MOST_ARGUMENTS + 1] = {""};
    int argc = 1;
    while (rest && argc < MOST_ARGUMENTS)
        argv[argc++] = strsep(&rest, "\n");
    struct options parsed;
    struct error error;
    options_parse(&parsed, &(struct command){"", 1 << size % 9, .outputs = "txt csv png"}, argc, argv, &error);
    options_free(&parsed);
    free(text);
}

/* The header is made to state the right size, or hardly any insertion would get past it. */
static void lanes(const char *bytes, size_t size) {
    enum { SIZE_AT = 16, DIRECTORY_AT = 24, DIRECTORY_SIZE_AT = 32, HEADER_BYTES = 48 };
    uint8_t *copy = malloc(size + 1);
    if (!copy) abort();
    memcpy(copy, bytes, size);
    if (size >= HEADER_BYTES && size % 16) {
        store_le64(copy + SIZE_AT, size);
        store_le64(copy + DIRECTORY_SIZE_AT, size - load_le64(copy + DIRECTORY_AT));
    }
    if (!fuzz_bytes("lanes", true, copy, size)) abort();
    free(copy);
}

static void remote_client(const char *bytes, size_t size) {
    if (!fuzz_client(bytes, size)) abort();
}

static void remote_host(const char *bytes, size_t size) {
    fuzz_host("fixed.eventlog", bytes, size);
}

static const struct target {
    const char *name;
    void (*run)(const char *bytes, size_t size);
} TARGETS[] = {
    {"any-format", any_format},
    {"folder", folder},
    {"remote-client", remote_client},
    {"remote-host", remote_host},
    {"lanes", lanes},
    {"match-mpireports", match_mpireports},
    {"log-analyze", log_analyze},
    {"ghc-events-analyze", ghc_events_analyze},
    {"script", script},
    {"options", options},
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        if (!strcmp(name, TARGETS[i].name)) return TARGETS[i].run((const char *)bytes, size), 0;
    if (!name || !format_exists(name) || !fuzz_bytes(name, false, bytes, size)) abort();
    return 0;
}
