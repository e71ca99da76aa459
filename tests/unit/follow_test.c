/* A growing file or folder, read on from a checkpoint, against a plain load of what it holds by then. */
#include "unit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "model/intervals/listing.h"
#include "read/checkpoint.h"
#include "store/mapping.h"

#define DATA "tests/data/"

static const char *const PATHS[] = {DATA "swift/blast-2threads/threadpool_info-step5.dat",
                                    DATA "swift/blast-2threads/thread_info-step5.dat",
                                    DATA "swift/blast-2ranks/thread_info_MPI-step5.dat",
                                    DATA "diderot/heron-2w.evtlog",
                                    DATA "ghc/overlap.eventlog",
                                    DATA "ghc/spans.eventlog",
                                    DATA "chrome/node-workers.json",
                                    DATA "chrome/clang-time-trace.json",
                                    DATA "pytorch/simulated/rank0.json"};

struct follower {
    int file;
    struct label name;
    struct checkpoint *checkpoint;
    struct trace *last;
    int resumed;
};

static struct follower follower_start(void) {
    struct follower follower = {memfd_create("growing", 0), .checkpoint = checkpoint_create()};
    follower.name = label_printf("/proc/self/fd/%d", follower.file);
    return follower;
}

static void follower_end(struct follower *follower) {
    trace_release(follower->last);
    checkpoint_free(follower->checkpoint);
    close(follower->file);
}

static struct trace *load(const struct follower *follower, struct checkpoint *checkpoint) {
    const char *path = follower->name.text;
    struct recording recording;
    struct error error;
    load_recording(&(struct load_options){&path, 1, .release = "2026.04", .following = true,
                                          .checkpoint = checkpoint, .workers = 1 + (unsigned)below(2),
                                          .part_bytes = 1500},
                   NULL, &recording, &error);
    return recording.trace;
}

static void append(struct follower *follower, const char *bytes, size_t size) {
    assert_int_equal(write(follower->file, bytes, size), size);
}

/* A load that has gone on from a checkpoint shares its names with the one before. */
static void check(struct follower *follower) {
    struct trace *got = load(follower, follower->checkpoint), *expected = load(follower, NULL);
    assert_int_equal(!got, !expected);
    if (!got) return;
    follower->resumed += follower->last && got->about.names == follower->last->about.names;
    assert_same_trace(trace_retain(got), expected);
    trace_release(expected);
    trace_release(follower->last);
    follower->last = got;
}

static void follow_in_parts(const char_vec *bytes, int least_resumed) {
    struct follower follower = follower_start();
    for (size_t sent = 0, size; sent < bytes->count; sent += size) {
        size = min_size(1 + (size_t)below(below(4) ? (int64_t)bytes->count / 5 : 50), bytes->count - sent);
        append(&follower, bytes->at + sent, size);
        check(&follower);
    }
    assert_in_range(follower.resumed, least_resumed, 100);
    follower_end(&follower);
}

TEST(a_load_from_a_checkpoint_equals_a_plain_one) {
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        char_vec bytes = read_whole(PATHS[i]);
        seed(i);
        follow_in_parts(&bytes, 2);
        for (int fault = 0; fault < 8; fault++)
            bytes.at[bytes.count / 2 + (size_t)below((int64_t)bytes.count / 2)] = "x\n{\""[below(4)];
        follow_in_parts(&bytes, 0);
        vec_free(&bytes);
    }
}

/* Parents come after their children, and begins, flows and async spans stay open across checkpoints. */
TEST(what_is_open_or_late_at_a_checkpoint_ends_as_in_a_plain_load) {
    for (int round = 0; round < 3; round++) {
        char_vec text = {0};
        seed((uint64_t)round);
        for (int i = 0; i < 2500; i++) {
            char line[200];
            int length = (int)below(below(30) ? 10 : 3000);
            snprintf(
                line, sizeof line,
                "%s{\"ph\":\"%c\",\"name\":\"f%d\",\"cat\":\"c\",\"id\":%d,\"pid\":%d,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"args\":{\"n\":%d}}",
                i ? ",\n" : "[", below(3) ? 'X' : "BEiCsfbe"[below(8)], (int)below(i / 300 + 2), (int)below(9),
                (int)below(round + 1), (int)below(2), 3000 + 5 * i - length, length, i);
            assert_true(vec_append(&text, line, strlen(line)));
        }
        follow_in_parts(&text, 5);
        vec_free(&text);
    }
}

TEST(a_file_that_is_written_anew_is_read_from_its_start) {
    char_vec bytes = read_whole("assets/threadpool_info-step5.dat");
    size_t most = bytes.count * 9 / 10;
    const size_t changed[] = {200, most / 2, most - 200};
    for (size_t i = 0; i < COUNT_OF(changed); i++) {
        struct follower follower = follower_start();
        append(&follower, bytes.at, most);
        check(&follower);
        assert_int_equal(pwrite(follower.file, "x\n", 2, (off_t)changed[i]), 2);
        append(&follower, bytes.at + most, 100);
        check(&follower);
        assert_int_equal(ftruncate(follower.file, (off_t)most / 2), 0);
        check(&follower);
        assert_int_equal(follower.resumed, 0);
        follower_end(&follower);
    }
    vec_free(&bytes);
}

TEST(a_file_that_turns_out_to_be_of_another_format_is_read_from_its_start) {
    static const char TASKS[] = "-1 -1 -1 1 1000 9000 0 0 0 0 1000000000\n0 1 0 0 2000 5000 1 0 0 0 -1\n";
    char_vec pool = read_whole(PATHS[0]);
    struct follower follower = follower_start();
    append(&follower, TASKS, strlen(TASKS));
    check(&follower);
    assert_string_equal(follower.last->about.format, "swift-tasks");
    append(&follower, pool.at, pool.count);
    check(&follower);
    follower_end(&follower);
    vec_free(&pool);
}

/* It does not depend on the ids of lanes and kinds, which follow the order in which files came. */
static uint64_t summary_of(const struct trace *trace) {
    uint64_t sum = (uint64_t)trace->about.incomplete + (uint64_t)trace_capacity(trace) * 7;
    struct listing listing;
    assert_true(listing_start(&listing, trace, trace_span(trace)));
    for (struct item item; listing_next(&listing, &item);) {
        const char *lane = trace->lanes.at[item.lane].title, *kind = trace->kinds.at[item.kind].name;
        sum += part_checksum(lane, strlen(lane)) * (uint64_t)part_checksum(kind, strlen(kind)) ^
               part_checksum(&item.span, sizeof item.span);
    }
    listing_end(&listing);
    vec_each (warning, &trace->about.warnings)
        sum += part_checksum(*warning, strlen(*warning));
    for (enum edge_partition partition = 0; partition < EDGE_PARTITIONS; partition++)
        sum = sum * 31 + edge_count(trace, partition);
    return sum;
}

struct growing_file {
    const char *source;
    int parts; /* in which it is written */
    char_vec bytes;
    int written;
};

static struct label path_in(const char *folder, const struct growing_file *file) {
    return label_printf("%s/%s", folder, path_name(file->source));
}

static void write_next_part(const char *folder, struct growing_file *file) {
    if (!file->written) file->bytes = read_whole(file->source);
    size_t from = file->bytes.count * (size_t)file->written / (size_t)file->parts,
           to = file->bytes.count * (size_t)++file->written / (size_t)file->parts;
    int descriptor = open(path_in(folder, file).text, O_WRONLY | O_CREAT | O_APPEND, 0600);
    assert_int_equal(write(descriptor, file->bytes.at + from, to - from), to - from);
    close(descriptor);
}

/* The first so many files are written one after the other, and the rest at the same time. No load but the first
 * may start afresh. */
static void follow_folder(struct growing_file *files, size_t count, size_t in_sequence) {
    char folder[] = "/tmp/laneview-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct follower follower = {-1, label_printf("%s", folder), checkpoint_create()};
    int loads = 0;
    for (size_t done = 0; done < count; loads++) {
        struct growing_file *file = &files[done < in_sequence ? done : (size_t)below((int64_t)count)];
        while (file->written == file->parts)
            file = &files[below((int64_t)count)];
        write_next_part(folder, file);
        done += file->written == file->parts;
        struct trace *got = load(&follower, follower.checkpoint), *expected = load(&follower, NULL);
        assert_int_equal(summary_of(got), summary_of(expected));
        follower.resumed += follower.last && got->about.names == follower.last->about.names;
        trace_release(expected);
        trace_release(follower.last);
        follower.last = got;
    }
    assert_int_equal(follower.resumed, loads - 1);
    follower_end(&follower);
    for (size_t i = 0; i < count; i++) {
        unlink(path_in(folder, &files[i]).text);
        vec_free(&files[i].bytes);
    }
    assert_int_equal(rmdir(folder), 0);
}

TEST(a_folder_that_gains_files_and_rows_is_not_read_again) {
#define RANKS DATA "swift/blast-2ranks/"
    for (int round = 0; round < 3; round++) {
        seed((uint64_t)round);
        follow_folder((struct growing_file[]){{RANKS "thread_info_MPI-step5.dat", 3},
                                              {RANKS "threadpool_info-rank0-step5.dat", 4},
                                              {RANKS "threadpool_info-rank1-step5.dat", 4},
                                              {RANKS "mpiuse_report-rank0-step5.dat", 3},
                                              {RANKS "mpiuse_report-rank1-step5.dat", 3}},
                      5, 1);
    }
    follow_folder((struct growing_file[]){{DATA "pytorch/simulated/rank1.json", 3},
                                          {DATA "pytorch/simulated/rank0.json", 3}},
                  2, 2);
    follow_folder((struct growing_file[]){{DATA "pytorch/gloo-slow-rank/rank0.json.gz", 1},
                                          {DATA "pytorch/gloo-slow-rank/rank1.json.gz", 3}},
                  2, 2);
}

TEST(a_failed_allocation_leaves_no_wrong_checkpoint) {
    for (size_t i = 0; i < COUNT_OF(PATHS); i += 2) {
        char_vec bytes = read_whole(PATHS[i]);
        size_t part = min_size(bytes.count / 3, 6000);
        bool failed = true;
        for (long n = 1; failed; n += 1 + n / 6) {
            struct follower follower = follower_start();
            append(&follower, bytes.at, part);
            trace_release(load(&follower, follower.checkpoint));
            append(&follower, bytes.at + part, part);
            fail_allocation(n);
            trace_release(load(&follower, follower.checkpoint));
            failed = fail_allocation(0);
            append(&follower, bytes.at + 2 * part, part);
            check(&follower);
            follower_end(&follower);
        }
        vec_free(&bytes);
    }
}

SUITE(follow_tests, CASE(a_load_from_a_checkpoint_equals_a_plain_one),
      CASE(what_is_open_or_late_at_a_checkpoint_ends_as_in_a_plain_load),
      CASE(a_folder_that_gains_files_and_rows_is_not_read_again),
      CASE(a_file_that_is_written_anew_is_read_from_its_start),
      CASE(a_file_that_turns_out_to_be_of_another_format_is_read_from_its_start),
      CASE(a_failed_allocation_leaves_no_wrong_checkpoint))
