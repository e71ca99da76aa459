/* Cut and corrupted files, and memory that runs out: no crash, no hang, and no silent loss. */
#include "unit.h"

#include <glob.h>

#include "exercise.h"
#include "model/facts/marks.h"

#define DATA "tests/data/"

static const struct sample_file {
    const char *path;
    char record_end;   /* a cut just after one of these leaves a valid, shorter file */
    char record_start; /* and so may one just before this */
} SAMPLES[] = {
    {DATA "swift/blast-2threads/threadpool_info-step5.dat", '\n'},
    {DATA "swift/blast-1thread/thread_info-step5.dat", '\n'},
    {DATA "swift/blast-2ranks/mpiuse_report-rank0-step5.dat"},
    {DATA "diderot/heron-2w.evtlog"},
    {DATA "ghc/overlap.eventlog"},
    {DATA "tau/ramp4-plain.ppk"},
    {DATA "tau/traps4.ppk"},
    {DATA "tau/traps4/profile.0.0.0"},
    {DATA "chrome/node-workers.json"},
    {DATA "pytorch/simulated/rank0.json"},
    {DATA "faults/producers/node.cpuprofile"},
    {DATA "perfetto/everything.pftrace", .record_start = 0x0A},
    {DATA "stored/stages.events"},
    {DATA "perf/stages.data"},
    {DATA "awkward/three-members.json.gz"},
};

static int64_t size_of(struct recording recording) {
    int64_t size = 0;
    if (recording.profile) {
        vec_each (thread, &recording.profile->threads)
            size += (int64_t)thread->entries.count;
        return size;
    }
    for (uint32_t lane = 0; lane < recording.trace->lanes.count; lane++)
        size += (int64_t)mark_count(recording.trace, lane);
    return size + recording.trace->count + (int64_t)message_count(recording.trace);
}

static struct recording load(const char *path, struct error *error) {
    struct recording recording;
    load_recording(&(struct load_options){.paths = &path, .path_count = 1, .workers = 1}, NULL, &recording,
                   error);
    return recording;
}

TEST(a_cut_file_never_loses_anything_in_silence) {
    struct error error;
    for (const struct sample_file *sample = SAMPLES; sample < SAMPLES + COUNT_OF(SAMPLES); sample++) {
        char_vec bytes = read_whole(sample->path);
        struct load_options options = {.release = "2026.04"};
        struct recording whole = load_bytes(bytes.at, bytes.count, options, &error);
        assert_non_null(recording_about(whole));
        seed(1);
        for (int round = 0; round < 25; round++) {
            size_t size = 1 + (size_t)below(round < 5 ? 190 : (int64_t)bytes.count - 1);
            *error.text = '\0';
            struct recording got = load_bytes(bytes.at, size, options, &error);
            if (!recording_about(got))
                assert_true(*error.text);
            else if (size_of(got) < size_of(whole) &&
                     (!sample->record_start || bytes.at[size] != sample->record_start) &&
                     (!sample->record_end || bytes.at[size - 1] != sample->record_end))
                assert_true(recording_about(got)->warnings.count);
            if (recording_about(got)) exercise(&got);
            recording_release(&got);
        }
        recording_release(&whole);
        vec_free(&bytes);
    }
}

TEST(a_corrupted_file_opens_or_is_refused_with_a_reason) {
    for (const struct sample_file *sample = SAMPLES; sample < SAMPLES + COUNT_OF(SAMPLES); sample++) {
        char_vec original = read_whole(sample->path), bytes;
        seed(2);
        for (int round = 0; round < 25; round++) {
            assert_true(vec_copy(&bytes, &original));
            for (int64_t left = 1 + below(6); left; left--)
                bytes.at[below((int64_t)bytes.count)] = (char)below(256);
            struct error error = {""};
            struct recording got = load_bytes(bytes.at, bytes.count, (struct load_options){0}, &error);
            assert_true(recording_about(got) || *error.text);
            if (recording_about(got)) exercise(&got);
            recording_release(&got);
            vec_free(&bytes);
        }
        vec_free(&original);
    }
}

static void fail_each_allocation(const char *path, long density) {
    struct error error;
    struct recording whole = load(path, &error);
    assert_non_null(recording_about(whole));
    bool failed = true;
    for (long n = 1; failed; n += 1 + n / density) {
        *error.text = '\0';
        fail_allocation(n);
        struct recording got = load(path, &error);
        failed = fail_allocation(0);
        if (!recording_about(got))
            assert_true(failed && *error.text);
        else if (size_of(got) != size_of(whole))
            assert_true(recording_about(got)->warnings.count > recording_about(whole)->warnings.count ||
                        recording_about(got)->incomplete);
        if (recording_about(got) && n % 8 == 0) exercise(&got);
        recording_release(&got);
    }
    recording_release(&whole);
}

TEST(a_failed_allocation_stops_the_load_with_a_message) {
    for (const struct sample_file *sample = SAMPLES; sample < SAMPLES + COUNT_OF(SAMPLES); sample++)
        fail_each_allocation(sample->path, 150);
    fail_each_allocation(DATA "swift/blast-2ranks", 150);
    fail_each_allocation(DATA "stored/pytorch-1.lanes", 150);
    fail_each_allocation(DATA "stored/pytorch-2.lanes", 150);
    fail_each_allocation(DATA "awkward/unsorted-events.json", 150);
#ifdef HAVE_OTF2
    fail_each_allocation(DATA "otf2/late-sender", 15); /* libotf2 clears 32 MiB for each location */
#endif
}

TEST(a_failed_allocation_in_an_analysis_breaks_nothing) {
    static const char *const PATHS[] = {DATA "awkward/unsorted-events.json", DATA "tau/noloop4.ppk",
                                        DATA "swift/blast-2ranks"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        long n = 1;
        for (bool failed = true; failed; n += 1 + n / 40) {
            struct error error;
            struct recording got = load(PATHS[i], &error);
            fail_allocation(n);
            exercise(&got);
            failed = fail_allocation(0);
            recording_release(&got);
        }
        assert_true(n > 50);
    }
}

/* Only the padding between parts may change unnoticed, and then nothing else does. */
static void change_bytes_of(const char *path) {
    char_vec bytes = read_whole(path);
    size_t unnoticed = 0;
    seed(3);
    for (size_t at = 0; at < bytes.count;
         at += at < 48 ? 1 : 1 + (size_t)below((int64_t)bytes.count / 1500 + 8)) {
        char was = bytes.at[at];
        bytes.at[at] = (char)(was ^ 1 << below(8));
        struct error error;
        struct recording got = load_bytes(bytes.at, bytes.count, (struct load_options){0}, &error);
        const char *message = got.trace ? find_damage(got.trace) : error.text;
        assert_true(message ? strstr(message, "is damaged") != NULL : !was);
        unnoticed += !message;
        if (got.trace && !below(60)) exercise(&got);
        recording_release(&got);
        bytes.at[at] = was;
    }
    assert_true(unnoticed < bytes.count / 200);
    vec_free(&bytes);
}

TEST(any_changed_byte_of_a_packed_file_is_found) {
    change_bytes_of(DATA "stored/pytorch-1.lanes");
    change_bytes_of(DATA "stored/pytorch-2.lanes");
    change_bytes_of(DATA "stored/facts-2.lanes");
}

TEST(inputs_that_fuzzing_found_open_or_are_refused) {
    glob_t found;
    assert_int_equal(glob(DATA "fuzz/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char_vec bytes = read_whole(found.gl_pathv[i]);
        char format[32] = "";
        sscanf(found.gl_pathv[i], DATA "fuzz/%31[^.]", format);
        assert_true(format_exists(format) || !strcmp(format, "any-format"));
        assert_true(fuzz_bytes(format_exists(format) ? format : NULL, true, bytes.at, bytes.count));
        vec_free(&bytes);
    }
    globfree(&found);
}

SUITE(damage_tests, CASE(a_cut_file_never_loses_anything_in_silence),
      CASE(a_corrupted_file_opens_or_is_refused_with_a_reason),
      CASE(a_failed_allocation_stops_the_load_with_a_message),
      CASE(a_failed_allocation_in_an_analysis_breaks_nothing),
      CASE(inputs_that_fuzzing_found_open_or_are_refused), CASE(any_changed_byte_of_a_packed_file_is_found))
