/* filing.c - what every part of a file's directory is coded with: lists that a crew adds to, and failure. */
#include "model/file/parts.h"

void unpacked_free(void *context) {
    struct unpacked *unpacked = context;
    vec_each (digest, &unpacked->digests)
        vec_free(&digest->kinds);
    vec_free(&unpacked->digests);
    vec_free(&unpacked->schemas);
    free(unpacked);
}

size_t joint_count(struct filing *filing, size_t count) {
    if (!filing->share) return count;
    struct crew *crew = filing->share->crew;
    if (codec_failed(&filing->codec)) crew_agree(crew, false);
    uint64_t before, sum = 0;
    filing->codec.damaged |= !crew_add_up(crew, count, &before, &sum);
    return sum;
}

size_t code_joint_count(struct filing *filing, size_t count, size_t most) {
    struct codec *codec = &filing->codec;
    if (!filing->share) return code_count(codec, count, most);
    size_t sum = joint_count(filing, count);
    codec_begin_section(codec);
    if (filing->whole) code_count(codec, sum, most);
    codec_place(codec, 1 + filing->share->crew->member);
    return count;
}

void code_place_of_lane(struct filing *filing, size_t lane) {
    if (filing->share) codec_place(&filing->codec, 1 + filing->share->lanes.at[lane]);
}

bool filing_failure(const struct filing *filing, const char *path, struct error *error) {
    if (filing->spill && filing->spill->problem)
        return FAIL(error, "cannot write %s: %s", path, strerror(filing->spill->problem));
    return filing->codec.damaged ? FAIL(error, "the input has a value that is past what the format can hold")
                                 : OUT_OF_MEMORY(error);
}
