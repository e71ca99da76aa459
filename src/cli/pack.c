/* pack.c - laneview pack: the whole trace as one file that opens at once. */
#include "analysis/clocks.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/session.h"
#include "model/file/packing.h"

#define STRICT_REFUSAL "nothing was written, since --strict allows no warning"

static bool is_fit_to_keep(const struct options *options, const struct about *own, const struct about *whole,
                           struct error *error) {
    if (options->command == PACK) session_tell(whole);
    return session_spares_input(own, options->output, error) &&
           (options->command != PACK || !options->strict || !whole->warnings.count ||
            FAIL(error, STRICT_REFUSAL));
}

/* The damaged parts of a packed input are found as they are copied. */
static bool tolerates_damage(const struct options *options, const struct about *about, struct error *error) {
    struct error damage;
    if (!about_damage(about, &damage)) return true;
    say("warning: %s", damage.text);
    return !options->strict || FAIL(error, STRICT_REFUSAL);
}

/* A load that stopped for want of room would pack as a trace with a hole in it. */
static bool load_and_write(const struct options *options, struct share *share, struct packing *packing,
                           struct recording *recording, struct error *error) {
    struct load_options load = options->load;
    load.spill = packing->spill;
    load.share = share;
    load.as_recorded = load.whole_or_nothing = true;
    bool loaded = session_load(&load, recording, error);
    if (!packing_check(packing, error) || !loaded) return false;
    const struct about *own = recording_about(*recording);
    if ((!share || share->merged) && !is_fit_to_keep(options, own, share ? &share->merged->about : own, error))
        return false;
    struct saved_alignment alignment = {0};
    bool written = (share || !recording->trace || clocks_save_alignment(recording->trace, &alignment) ||
                    OUT_OF_MEMORY(error)) &&
                   packing_write(packing, *recording, error);
    vec_free(&alignment.clocks);
    about_check_unchanged(own);
    return written && tolerates_damage(options, own, error);
}

static bool pack(const struct options *options, const char *path, struct share *share, struct error *error) {
    struct packing packing;
    struct recording recording = {NULL};
    for (size_t i = 0; i < options->load.path_count; i++)
        if (!session_spares(options->load.paths[i], options->output, error)) return false;
    if (!packing_begin(&packing, path, share, error)) return false;
    /* No loader may list the input's folder while another's scratch file still has its name there. */
    bool done = (!share || communicator_agree(share->communicator, true)) &&
                load_and_write(options, share, &packing, &recording, error);
    recording_release(&recording);
    return packing_end(&packing, done, error);
}

/* Under MPI, only the first loader that has failed says why. */
enum status pack_into(const struct options *options, const char *path) {
    struct share share = {.communicator = options->communicator};
    struct error error;
    memory_keep_small_pages();
    bool done = pack(options, path, share.communicator ? &share : NULL, &error);
    share_free(&share);
    if (share.communicator && !communicator_agree(share.communicator, done) &&
        share.communicator->first_failed != share.communicator->loader)
        return STATUS_FAILED;
    return session_status(&(struct session){.options = options}, done, &error);
}

enum status command_pack(const struct options *options) {
    return pack_into(options, options->output);
}
