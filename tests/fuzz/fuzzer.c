/* fuzzer.c - the libFuzzer target for the format that $FUZZ_TARGET names, or for "script". */
#include "../unit/exercise.h"
#include "cli/compat/ghc_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *target = getenv("FUZZ_TARGET");
    struct error error;
    if (target && !strcmp(target, "script")) {
        char *text = strndup((const char *)bytes, size);
        struct script script = {0};
        if (text) script_parse(&script, "script", text, &error);
        script_free(&script);
        free(text);
        return 0;
    }
    struct load_options options = {
        .format = target, .tick_hz = size % 2 ? 0 : 2000000000, .workers = 1, .memory_bytes = INT64_MAX};
    struct trace *trace = load_bytes(bytes, size, options, &error);
    /* Analysing and drawing cost many times more than parsing, so only some inputs go that far. */
    if (trace && size % 17 == 0) exercise(trace);
    trace_release(trace);
    return 0;
}
