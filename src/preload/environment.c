#include "preload/environment.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "preload/events.h"

#define PRELOAD "LD_PRELOAD="
#define SEGMENT SEGMENT_VARIABLE "="

static char library[PATH_MAX], segment[sizeof SEGMENT + 16];

/* The index of the variable; or of the NULL at the end. */
static size_t find(char *const *variables, const char *start) {
    size_t index = 0;
    while (variables && variables[index] && strncmp(variables[index], start, strlen(start)))
        index++;
    return index;
}

static void remove_variable(size_t index) {
    for (; environ[index]; index++)
        environ[index] = environ[index + 1];
}

/* This library is the first that is preloaded, and a colon follows it if the variable was set before. */
const char *environment_take(void) {
    const char *own = environ ? environ[find(environ, SEGMENT)] : NULL;
    char *preload = own ? environ[find(environ, PRELOAD)] : NULL;
    if (!preload || strlen(own) >= sizeof segment) return NULL;
    memcpy(segment, own, strlen(own) + 1);
    remove_variable(find(environ, SEGMENT));
    char *list = preload + strlen(PRELOAD);
    size_t length = strcspn(list, ":");
    if (length < sizeof library) memcpy(library, list, length);
    if (list[length])
        memmove(list, list + length + 1, strlen(list + length));
    else
        remove_variable(find(environ, PRELOAD));
    return segment + strlen(SEGMENT);
}

static bool goes_on(void) {
    return shared && !shared->stopped;
}

size_t environment_size(char *const *variables) {
    const char *preload = variables ? variables[find(variables, PRELOAD)] : NULL;
    return (find(variables, "\n=") + 3) * sizeof(char *) + sizeof PRELOAD + strlen(library) +
           (preload ? strlen(preload) : 0);
}

char *const *environment_add(char *const *variables, void *room) {
    if (!goes_on() || (variables && variables[find(variables, SEGMENT)])) return variables;
    size_t count = find(variables, "\n="), preload = find(variables, PRELOAD);
    char **copy = room, *text = (char *)(copy + count + 3), *end = stpcpy(stpcpy(text, PRELOAD), library);
    for (size_t i = 0; i < count; i++)
        copy[i] = variables[i];
    if (preload < count) stpcpy(stpcpy(end, ":"), variables[preload] + strlen(PRELOAD));
    copy[preload] = text;
    count += preload == count;
    copy[count] = segment;
    copy[count + 1] = NULL;
    return copy;
}

static char *put_quoted(char *at, const char *text) {
    for (*at++ = '\''; *text; text++)
        if (*text == '\'')
            at = stpcpy(at, "'\\''");
        else
            *at++ = *text;
    return stpcpy(at, "'");
}

size_t environment_command_size(const char *command) {
    return 4 * (strlen(library) + (command ? strlen(command) : 0)) + sizeof segment + 128;
}

const char *environment_wrap_command(const char *command, char *room) {
    if (!command || !goes_on()) return command;
    char *at = put_quoted(stpcpy(stpcpy(stpcpy(room, "export "), segment), " " PRELOAD), library);
    stpcpy(put_quoted(stpcpy(at, "\"${LD_PRELOAD+:$LD_PRELOAD}\"; exec /bin/sh -c "), command), " sh");
    return room;
}
