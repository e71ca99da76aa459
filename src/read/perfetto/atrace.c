#include "read/perfetto/atrace.h"

#include <zlib.h>

#include "read/perfetto/tracks.h"

/* Takes what follows the last bar off the text. */
static struct slice take_last(struct slice *text) {
    const char *bar = text->size ? memrchr(text->at, '|', text->size) : NULL;
    struct slice last = bar ? slice_from(*text, (size_t)(bar + 1 - text->at)) : (struct slice){"", 0};
    if (bar) text->size = (size_t)(bar - text->at);
    return last;
}

/* S and F have a name and a cookie; G, H and N have the name of a track before those. */
static void take_async(struct perfetto *perfetto, char type, uint32_t process, int64_t time_ns,
                       struct slice rest) {
    struct slice cookie = type == 'N' ? slice_of("") : take_last(&rest),
                 title = type == 'S' || type == 'F' ? rest : slice_take_field(&rest, "|");
    uint32_t track =
        perfetto_implied_track(perfetto, process, title, crc32_z(0, (const Bytef *)cookie.at, cookie.size),
                               perfetto_text(perfetto, title));
    if (type == 'N')
        track_mark(perfetto, track, time_ns, rest);
    else
        track_begin_or_end(
            perfetto, track,
            (struct slice_event){time_ns,
                                 type == 'S' || type == 'G' ? perfetto_kind(perfetto, rest, NULL) : NO_ID, 0,
                                 FROM_ATRACE});
}

bool atrace_take(struct perfetto *perfetto, int64_t tid, int64_t time_ns, struct slice text) {
    struct slice rest = slice_trim(
                     (struct slice){text.at, text.size - (text.size && text.at[text.size - 1] == '\n')}),
                 type = slice_take_field(&rest, "|"), word = slice_take_field(&rest, "|");
    int64_t pid;
    double value;
    if (!word.size || !slice_integer(word, &pid) || pid < 0) pid = -1;
    if (type.size != 1 || !*type.at || !strchr("BEICSFGHN", *type.at) ||
        (*type.at != 'E' && (pid < 0 || !rest.at)))
        return false;
    uint32_t thread = perfetto_thread(perfetto, pid, tid),
             process = pid < 0 ? NO_ID : perfetto_process(perfetto, pid);
    if (*type.at == 'B' || *type.at == 'E') {
        track_begin_or_end(perfetto, thread,
                           (struct slice_event){time_ns,
                                                *type.at == 'B' ? perfetto_kind(perfetto, rest, NULL) : NO_ID,
                                                0, FROM_ATRACE});
    } else if (*type.at == 'I') {
        track_mark(perfetto, thread, time_ns, rest);
    } else if (*type.at == 'C') {
        struct slice name = slice_take_field(&rest, "|"), number = slice_take_field(&rest, "|");
        if (!number.size || !parse_real(label_printf("%.*s", (int)min_size(number.size, 40), number.at).text,
                                        -1e300, 1e300, &value))
            return false;
        track_count(perfetto,
                    perfetto_implied_track(perfetto, process, name, UINT64_MAX, perfetto_text(perfetto, name)),
                    0, time_ns, value);
    } else {
        take_async(perfetto, *type.at, process, time_ns, rest);
    }
    return true;
}
