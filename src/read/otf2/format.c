/* format.c - every build recognises OTF2, so that one without libotf2 can say what is missing. */
#include "read/otf2/otf2.h"

#ifndef HAVE_OTF2
bool otf2_read(struct load *load) {
    return FAIL(
        &load->error,
        "%s is an OTF2 trace, but this laneview was built without libotf2; install it (Debian: libotf2-trace-dev) and build again",
        load->inputs.at[0].path);
}
#endif

static bool sniff(const char *bytes, size_t size) {
    return size >= 7 && bytes[0] == 3 && !memcmp(bytes + 2, "OTF2", 5);
}

const struct format OTF2 = {.name = "otf2", .sniff = sniff, .read = otf2_read, .shares = true};
