/* together.c - a report under MPI: the loaders pack the input together, and the first reports on that. */
#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/communicator.h"
#include "base/text.h"
#include "cli/session.h"

/* It lies where the report will, since all loaders must see it. NULL if there is none. */
static char *agree_on_path(const struct options *options) {
    struct communicator *communicator = options->communicator;
    const char *beside = options->output && strncmp(options->output, "/dev/", 5) ? options->output : "";
    char path[PATH_MAX];
    uint64_t random;
    size_t size;
    if (!communicator_agree(communicator, !getentropy(&random, sizeof random))) return NULL;
    snprintf(path, sizeof path, "%.*s.laneview-%016" PRIx64 ".lanes", (int)(path_name(beside) - beside), beside,
             random);
    return communicator_send_to_all(communicator,
                                    (struct slice){path, communicator->loader ? 0 : strlen(path) + 1}, &size);
}

enum status command_together(const struct options *options, enum status (*report)(const struct options *)) {
    char *path = agree_on_path(options);
    enum status status = path ? pack_into(options, path) : STATUS_FAILED;
    bool first = !options->communicator->loader;
    int descriptor = first && status == STATUS_OK ? output_enter(path) : -1, cause = errno;
    if (first && status == STATUS_OK) output_leave(); /* from here on it has no name to be left behind */
    if (first && (!path || (status == STATUS_OK && descriptor < 0))) {
        say("error: cannot open the packed trace: %s", strerror(cause));
        status = STATUS_FAILED;
    }
    free(path);
    if (descriptor < 0) return status;
    struct label packed = label_printf("/proc/self/fd/%d", descriptor);
    struct options alone = *options;
    alone.packed = packed.text;
    status = report(&alone);
    close(descriptor);
    return status;
}
