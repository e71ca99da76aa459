/* together.c - a report under MPI: the loaders pack the input together, and the first reports on that. For a
 * diagnosis, each goes through some of its time slices. */
#include <errno.h>
#include <fcntl.h>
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

/* Once all who need it have it open, it has no name to be left behind. -1 if any has failed. */
static int open_and_unlink(struct communicator *communicator, const char *path, bool needed) {
    bool first = !communicator->loader;
    int descriptor = first ? output_enter(path) : open(needed ? path : "/dev/null", O_RDONLY | O_CLOEXEC),
        cause = errno;
    bool opened = communicator_agree(communicator, descriptor >= 0);
    if (first) output_leave();
    if (!opened && communicator->first_failed == communicator->loader)
        say("error: cannot open the packed trace: %s", strerror(cause));
    if (communicator_agree(communicator, true)) return descriptor;
    if (descriptor >= 0) close(descriptor);
    return -1;
}

enum status command_together(const struct options *options, enum status (*report)(const struct options *)) {
    struct communicator *communicator = options->communicator;
    bool takes_part = !communicator->loader || options->command == EXPLAIN;
    char *path = agree_on_path(options);
    if (!path && !communicator->loader) say("error: cannot name the packed trace: %s", strerror(errno));
    int descriptor =
        path && pack_into(options, path) == STATUS_OK ? open_and_unlink(communicator, path, takes_part) : -1;
    free(path);
    if (descriptor < 0) return STATUS_FAILED;
    struct label packed = label_printf("/proc/self/fd/%d", descriptor);
    struct options alone = *options;
    alone.packed = packed.text;
    if (communicator->loader) say_nothing();
    enum status status = takes_part ? report(&alone) : STATUS_OK;
    communicator_agree(communicator, status == STATUS_OK);
    close(descriptor);
    return communicator->loader ? STATUS_OK : status;
}
