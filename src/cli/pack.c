/* pack.c - laneview pack: the whole trace as one file that opens at once. */
#include "cli/session.h"
#include "model/file/file.h"

/* A load that stopped for want of room would pack as a trace with a hole in it. */
static bool pack(const struct options *options, struct packing *packing, struct recording *recording,
                 struct error *error) {
    struct load_options load = options->load;
    load.spill = packing->spill;
    load.whole_or_nothing = true;
    bool loaded = session_load(&load, recording, error);
    if (!packing_check(packing, error) || !loaded) return false;
    const struct about *about = recording_about(*recording);
    session_tell(about);
    return session_spares_input(about, options->output, error) &&
           (!options->strict || !about->warnings.count ||
            FAIL(error, "nothing was written, since --strict allows no warning")) &&
           packing_write(packing, *recording, error);
}

enum status command_pack(const struct options *options) {
    struct packing packing;
    struct recording recording = {NULL};
    struct error error;
    bool done = true;
    for (size_t i = 0; done && i < options->load.path_count; i++)
        done = session_spares(options->load.paths[i], options->output, &error);
    if (done && (done = packing_begin(&packing, options->output, &error))) {
        done = pack(options, &packing, &recording, &error);
        recording_release(&recording);
        done = packing_end(&packing, done, &error);
    }
    return session_status(&(struct session){.options = options}, done, &error);
}
