#include "remote/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

enum {
    MOST_CHATTER_BYTES = 1 << 16,
    LONGEST_LINE_BYTES = 1 << 16,
    PATIENCE_MS = 1000,
    NO_RSH = 119,
    NOT_RUNNABLE = 126,
    NOT_FOUND = 127,
    USAGE = 2
};

size_t remote_host_length(const char *name) {
    size_t length = strcspn(name, ":/[");
    if (name[length] == '[')
        length += strcspn(name + length, "]/") + (name[length + strcspn(name + length, "]/")] == ']');
    return name[length] == ':' && lstat(name, &(struct stat){0}) ? length : 0;
}

/* ssh may put the name into a command of its own, such as a ProxyCommand. */
static bool take_host(struct shell *shell, struct slice host, struct error *error) {
    size_t size = 0;
    bool plain = host.size < sizeof shell->host;
    for (size_t i = 0; plain && i < host.size; i++) {
        char c = host.at[i];
        if (c != '[' && c != ']') shell->host[size++] = c;
        plain = is_digit(c) || (unsigned)((c | 0x20) - 'a') < 26 || strchr("[]._-@:%+", c);
    }
    return (plain && size && *shell->host != '-' && !strstr(shell->host, "@-")) ||
           FAIL(error, "'%.*s' cannot be the name of a host, and there is no such file here",
                (int)min_size(host.size, 300), host.at);
}

/* In single quotes, which every shell takes alike; but a leading ~/ is the host's to expand. */
static bool write_command(char_vec *line, const char *program) {
    size_t home = text_starts(program, "~/") ? 2 : 0;
    bool ok = vec_append(line, program, home) && vec_push(line, '\'');
    for (program += home; ok && *program; program++)
        ok = strchr("'\\!", *program) ? vec_append(line, ((char[]){'\'', '\\', *program, '\''}), 4)
                                      : vec_push(line, *program);
    return ok && vec_append(line, "' --serve", sizeof "' --serve");
}

/* The shell splits `rsh` into words, as git and rsync would. A terminal, or a command of their own, which the
 * user's settings of ssh may ask for, is meant for logging in and would keep ours from running. */
#define RUN_RSH                                                                                                \
    "run() { command -v \"$1\" >/dev/null || exit %d; rsh=$1; shift; "                                         \
    "case ${rsh##*/} in ssh) set -- -T -o RemoteCommand=none \"$@\";; esac; exec \"$rsh\" \"$@\"; }; run %s \"$@\""

static bool spawn(struct shell *shell, const char *rsh, const char *program) {
    int *ours[] = {&shell->in, &shell->out, &shell->errors}, theirs[] = {-1, -1, -1};
    char_vec line = {0};
    char *script = NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool ready = write_command(&line, program) && asprintf(&script, RUN_RSH, NO_RSH, rsh) >= 0;
    for (int i = 0, ends[2]; ready && i < 3 && (ready = !pipe2(ends, O_CLOEXEC)); i++) {
        *ours[i] = ends[!i];
        fcntl(*ours[i], F_SETFL, O_NONBLOCK);
        ready = !posix_spawn_file_actions_adddup2(&actions, theirs[i] = ends[!!i], i);
    }
    ready =
        ready &&
        !(errno = posix_spawn(&shell->child, "/bin/sh", &actions, NULL,
                              (char *[]){"sh", "-c", script, "laneview", shell->host, line.at, NULL}, environ));
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        if (theirs[i] >= 0) close(theirs[i]);
    posix_spawn_file_actions_destroy(&actions);
    free(script);
    vec_free(&line);
    return ready;
}

void print_lines(struct inbox *inbox, FILE *out, bool all) {
    char line[LONGEST_LINE_BYTES + 1];
    for (size_t left; (left = min_size(inbox->bytes.count - inbox->taken, LONGEST_LINE_BYTES));) {
        const char *at = inbox->bytes.at + inbox->taken, *end = memchr(at, '\n', left);
        if (!end && !all && left < LONGEST_LINE_BYTES) break;
        size_t size = end ? (size_t)(end - at) : left;
        *(char *)mempcpy(line, at, size - (size && at[size - 1] == '\r')) = '\0';
        text_print(out, line);
        fputc('\n', out);
        inbox->taken += size + (end != NULL);
    }
    fflush(out);
}

static void close_end(int *descriptor) {
    if (*descriptor >= 0) close(*descriptor);
    *descriptor = -1;
}

void shell_relay_errors(struct shell *shell) {
    if (shell->errors >= 0 && !inbox_fill(&shell->said, shell->errors)) close_end(&shell->errors);
    print_lines(&shell->said, stderr, shell->errors < 0);
}

static bool explain_silence(struct shell *shell, const char *rsh, const char *program, struct error *error) {
    int status = shell_close(shell);
    if (status == NO_RSH)
        return FAIL(error, "cannot start %s: there is no such program here; --rsh names another", rsh);
    if (status == NOT_FOUND || status == NOT_RUNNABLE)
        return FAIL(
            error,
            "%s was not found on %s. Install laneview there (`make GUI=0` is enough), or say where it is with --remote-program PATH",
            program, shell->host);
    if (status == USAGE)
        return FAIL(error, "%s on %s is too old to serve a window; install this version there", program,
                    shell->host);
    return FAIL(error, "%s could not reach laneview on %s, and ended with status %d", rsh, shell->host, status);
}

static void tell_of_chatter(const struct shell *shell, struct slice chatter) {
    struct slice line = slice_of("");
    while (!line.size && slice_next_line(&chatter, &line))
        line = slice_trim(line);
    if (!line.size) line = slice_trim(chatter);
    if (line.size)
        say("note: a login script on %s printed '%.*s'; it should be silent unless the shell is interactive",
            shell->host, (int)min_size(line.size, 100), line.at);
}

/* It may wait for ever, since ssh may be asking for a password. */
static bool await_greeting(struct shell *shell, int64_t *version) {
    char_vec *bytes = &shell->inbox.bytes;
    for (bool going = true; going && bytes->count < MOST_CHATTER_BYTES;) {
        poll((struct pollfd[]){{shell->out, POLLIN}, {shell->errors, POLLIN}}, 2, -1);
        shell_relay_errors(shell);
        going = inbox_fill(&shell->inbox, shell->out);
        char *greeting = bytes->count ? memmem(bytes->at, bytes->count, GREETING, strlen(GREETING)) : NULL,
             *end = greeting ? memchr(greeting, '\n', (size_t)(bytes->at + bytes->count - greeting)) : NULL;
        if (!end) continue;
        tell_of_chatter(shell, (struct slice){bytes->at, (size_t)(greeting - bytes->at)});
        shell->inbox.taken = (size_t)(end + 1 - bytes->at);
        *end = '\0';
        if (!parse_integer(greeting + strlen(GREETING), 0, INT32_MAX, version) || end[-1] == '\r')
            *version = -1;
        return true;
    }
    if (bytes->count) tell_of_chatter(shell, (struct slice){bytes->at, bytes->count});
    return false;
}

bool shell_open(struct shell *shell, const char *rsh, const char *program, struct slice host,
                struct error *error) {
    *shell = (struct shell){.in = -1, .out = -1, .errors = -1};
    int64_t version;
    if (!take_host(shell, host, error)) return false;
    if (!spawn(shell, rsh, program)) return FAIL(error, "cannot start %s: %s", rsh, strerror(errno));
    if (!await_greeting(shell, &version)) return explain_silence(shell, rsh, program, error);
    if (version < 0)
        return FAIL(
            error,
            "the connection to %s changes the bytes on their way; ssh must not ask for a terminal (leave -t out of --rsh)",
            shell->host);
    return version == PROTOCOL_VERSION ||
           FAIL(
               error,
               "laneview on %s speaks version %d of the protocol, and this one version %d; install the same release on both",
               shell->host, (int)version, PROTOCOL_VERSION);
}

void shell_hang_up(struct shell *shell) {
    close_end(&shell->in);
}

int shell_close(struct shell *shell) {
    enum { NAP_MS = 10 };
    int status = -1;
    shell_hang_up(shell);
    close_end(&shell->out);
    for (int waited_ms = 0; shell->child > 0 && !waitpid(shell->child, &status, WNOHANG); waited_ms += NAP_MS) {
        shell_relay_errors(shell);
        if (waited_ms >= PATIENCE_MS) kill(shell->child, waited_ms < 2 * PATIENCE_MS ? SIGTERM : SIGKILL);
        poll(NULL, 0, NAP_MS);
    }
    shell->child = 0;
    shell_relay_errors(shell);
    close_end(&shell->errors);
    print_lines(&shell->said, stderr, true);
    vec_free(&shell->inbox.bytes);
    vec_free(&shell->said.bytes);
    shell->inbox.taken = shell->said.taken = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
