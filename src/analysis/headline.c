#include "analysis/headline.h"

#include "base/text.h"
#include "model/facts/edges.h"

static void add_count(char *text, size_t size, const char *separator, int64_t count, const char *noun) {
    text_append(text, size, "%s%s %s%s", *text ? separator : "", format_count(count).text, noun,
                noun[strlen(noun) - 1] == 's' ? "es" : plural(count));
}

void trace_headline(const struct trace *trace, const char *separator, char *text, size_t size) {
    int64_t processes = trace->census.processes, threads = trace->census.threads,
            devices = trace->census.devices;
    *text = '\0';
    if (processes > 1)
        add_count(text, size, separator, processes,
                  trace->clocks == CLOCKS_SHARED && !trace->census.ranked ? "process" : "rank");
    add_count(text, size, separator, threads, "thread");
    if (trace_capacity(trace) - devices != threads)
        text_append(text, size, " (%s at once)", format_count(trace_capacity(trace) - devices).text);
    if (devices) add_count(text, size, separator, devices, "device");
    add_count(text, size, separator, trace->count, "interval");
    if (message_count(trace)) add_count(text, size, separator, (int64_t)message_count(trace), "message");
    if (!trace->timeless) text_append(text, size, "%s%s", separator, format_duration(trace->extent_ns).text);
}

void profile_headline(int64_t threads, int64_t timers, int64_t length_ns, const char *separator, char *text,
                      size_t size) {
    *text = '\0';
    add_count(text, size, separator, threads, "thread");
    add_count(text, size, separator, timers, "timer");
    if (length_ns >= 0) text_append(text, size, "%s%s", separator, format_duration(length_ns).text);
}
