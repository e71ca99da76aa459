/* record.c - laneview record: runs a command, and writes its trace. */
#include "record/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/session.h"

struct destination {
    char path[PATH_MAX];
    bool is_part; /* of a folder, which holds each rank's events as they are */
    bool has_made_folder;
};

/* What a launcher of MPI has told this process, or -1. */
static int64_t from_launcher(const char *const *names) {
    int64_t number;
    for (; *names; names++)
        if (getenv(*names) && parse_integer(getenv(*names), 0, INT32_MAX, &number)) return number;
    return -1;
}

static bool name_part(struct destination *destination, const char *folder, int64_t rank) {
    return snprintf(destination->path, sizeof destination->path, "%s/rank-%" PRId64 ".events", folder, rank) <
           PATH_MAX;
}

/* The parts that an earlier run on more ranks has left would open as ranks of this one. */
static bool choose_destination(const struct options *options, struct destination *destination,
                               struct error *error) {
    int64_t rank = from_launcher(
                (const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID", NULL}),
            ranks = from_launcher(
                (const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
    const char *output = options->output;
    if (output && !strcmp(output, "-")) return FAIL(error, "-o: standard output is the command's; name a file");
    if ((destination->is_part = output && strcmp(path_extension(output), "lanes"))) {
        if (!(destination->has_made_folder = !mkdir(output, 0777)) && errno != EEXIST)
            return FAIL(error, "cannot make the folder %s: %s", output, strerror(errno));
        for (int64_t stale = rank < 0 ? 1 : ranks;
             rank <= 0 && stale > 0 && name_part(destination, output, stale) && !unlink(destination->path);)
            stale++;
        return name_part(destination, output, max64(rank, 0)) || FAIL(error, "-o: the name is too long");
    }
    if (ranks > 1)
        return FAIL(error, "each of the %" PRId64 " ranks would write the same file; give -o FOLDER", ranks);
    snprintf(destination->path, sizeof destination->path, "%s", output ? output : ".");
    struct stat status;
    for (int number = 1; !output && !lstat(destination->path, &status); number++)
        snprintf(destination->path, sizeof destination->path, "%.200s-%d.lanes",
                 path_name(options->load.paths[0]), number);
    return stat(destination->path, &status) || S_ISREG(status.st_mode) ||
           FAIL(error, "cannot write %s: it is no plain file", destination->path);
}

/* The command must get the setting of SIGXFSZ that this process was given. */
static FILE *open_scratch(const char *beside) {
    sighandler_t given = signal(SIGXFSZ, SIG_IGN);
    int descriptor = output_scratch(beside), problem = errno;
    signal(SIGXFSZ, given);
    errno = problem;
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

static bool copy_part(FILE *events, const char *path, struct error *error) {
    struct output output;
    char bytes[BUFSIZ];
    if (!output_open(&output, path, error)) return false;
    rewind(events);
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, events));)
        fwrite(bytes, 1, size, output.file);
    return output_close(&output, !ferror(events) || FAIL(error, "cannot write %s: %s", path, strerror(errno)),
                        error);
}

/* It has said why if it fails. */
static bool pack_events(FILE *events, const char *path) {
    struct label name = label_printf("/proc/self/fd/%d", fileno(events));
    struct options packing = {.command = PACK, .load = {&(const char *){name.text}, 1}, .output = path};
    return command_pack(&packing) == STATUS_OK;
}

enum status command_record(const struct options *options) {
    struct destination destination = {""};
    struct record_result result = {0};
    struct error error = {""};
    struct record_options recording = {(char *const *)options->load.paths, 1000000000 / options->rate,
                                       options->all_arguments, destination.path};
    FILE *events = NULL;
    bool done =
        choose_destination(options, &destination, &error) &&
        (((recording.scratch = open_scratch(destination.path)) && (events = open_scratch(destination.path))) ||
         FAIL(&error, "cannot write %s: %s", destination.path, strerror(errno))) &&
        record_command(&recording, events, &result, &error);
    if (recording.scratch) fclose(recording.scratch);
    done = done && (destination.is_part ? copy_part(events, destination.path, &error)
                                        : pack_events(events, destination.path));
    if (events) fclose(events);
    if (!done && destination.has_made_folder) rmdir(options->output);
    if (!done && *error.text) say("error: %s", error.text);
    if (done && !options->output) say("wrote %s", destination.path);
    return done                       ? (enum status)result.status
           : !result.problem          ? STATUS_NOT_RECORDED
           : result.problem == ENOENT ? STATUS_NOT_FOUND
                                      : STATUS_CANNOT_RUN;
}
