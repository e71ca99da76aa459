#include "remote/host.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/text.h"

/* With two frames on their way the link stays busy, and no more can pile up. The exact picture is begun sooner
 * than in a local window, since it has still to travel. */
enum {
    MOST_UNSHOWN = 2,
    SETTLE_MS = 60,
    MOST_GLYPHS = 1 << 18,
    LARGEST_FONT_PX = 256,
    PRINT_BYTES = 1 << 14,
    PATIENCE_MS = 2 * TIMEOUT_MS
};

struct glyph_key {
    uint32_t font, size_px, character;
};

static void send_bytes(struct host *host, struct slice bytes) {
    pthread_mutex_lock(&host->sending);
    while (bytes.size && !host->cut_off) {
        ssize_t size = write(host->out, bytes.at, bytes.size);
        if (size > 0)
            bytes = slice_from(bytes, (size_t)size);
        else if (errno == EAGAIN ? !poll(&(struct pollfd){host->out, POLLOUT}, 1, PATIENCE_MS) : errno != EINTR)
            host->cut_off = true;
    }
    pthread_mutex_unlock(&host->sending);
}

/* Any thread. */
static void send_packet(struct host *host, enum packet_type type, struct slice body) {
    struct writer writer = {0};
    put_packet(&writer, type, body);
    if (writer.failed) host->cut_off = true;
    send_bytes(host, written(&writer));
    vec_free(&writer.bytes);
}

static bool take_words(struct host *host, struct slice body) {
    if (!body.size || body.at[body.size - 1] || !vec_append(&host->opening, body.at, body.size)) return false;
    for (char *word = host->opening.at; word < host->opening.at + body.size; word += strlen(word) + 1)
        if (!vec_push(&host->words, word)) return false;
    return true;
}

bool host_open(struct host *host, int in, int out) {
    *host = (struct host){in, out, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), PTHREAD_MUTEX_INITIALIZER};
    if (!isatty(out)) fcntl(out, F_SETFL, O_NONBLOCK);
    send_bytes(host, slice_of(label_printf(GREETING "%d\n", PROTOCOL_VERSION).text));
    uint32_t type;
    struct slice body;
    enum arrival arrival;
    while ((arrival = inbox_next(&host->inbox, MOST_BYTES_UP, &type, &body)) == ARRIVAL_NONE)
        if (!inbox_fill(&host->inbox, in)) return false;
    return host->wake >= 0 && arrival == ARRIVAL_PACKET && type == PACKET_OPEN && take_words(host, body);
}

static void say_farewell(struct host *host, int status) {
    send_packet(host, PACKET_END, (struct slice){(const char[]){(char)status, 0, 0, 0}, sizeof(uint32_t)});
}

void host_close(struct host *host, int status) {
    say_farewell(host, status);
    close(host->wake);
    frames_free(&host->frames);
    dict_free(&host->glyphs);
    vec_free(&host->advances);
    vec_free(&host->inbox.bytes);
    vec_free(&host->opening);
    vec_free(&host->words);
}

static ssize_t print(void *context, const char *bytes, size_t size) {
    struct host *host = context;
    for (size_t done = 0; done < size; done += PRINT_BYTES)
        send_packet(host, PACKET_PRINT, (struct slice){bytes + done, min_size(size - done, PRINT_BYTES)});
    return host->cut_off ? 0 : (ssize_t)size;
}

FILE *host_printer(struct host *host) {
    return fopencookie(host, "w", (cookie_io_functions_t){.write = print});
}

static void wake(void *context) {
    eventfd_write(((struct host *)context)->wake, 1);
}

static bool copy(void *context, const char *text) {
    send_packet(context, PACKET_COPY, slice_of(text));
    return true;
}

static void send_list(struct host *host, enum packet_type type, const struct draw_list *list) {
    struct slice packed = frames_pack(&host->frames, list);
    if (!packed.size) {
        say("error: memory ran out");
        host->cut_off = true;
    }
    send_packet(host, type, packed);
}

/* The client chooses the form, as it knows what was asked for. */
static void save(void *context, const struct draw_list *list, const char *extension, struct error *notice) {
    (void)extension;
    send_list(context, PACKET_PICTURE, list);
    error_set(notice, "Saving…");
}

static float *advance_of(struct host *host, struct glyph_key key) {
    size_t known = host->advances.count;
    float *advance = known < MOST_GLYPHS ? dict_value(&host->glyphs, &host->advances, &key, sizeof key) : NULL;
    if (advance && host->advances.count > known) *advance = (float)key.size_px;
    return advance;
}

static float advance(void *context, enum font font, int size_px, uint32_t character) {
    const float *known = advance_of(context, (struct glyph_key){font, (uint32_t)size_px, character});
    return known ? *known : (float)size_px;
}

static void take_advances(struct host *host, struct reader *reader) {
    while (reader->rest.size && !reader->bad) {
        struct glyph_key key = {take_word(reader)};
        key.size_px = take_word(reader);
        key.character = take_word(reader);
        bool all_asked = host->asked == host->advances.count;
        float *known = advance_of(host, key), measured = take_real(reader, 0, 8 * LARGEST_FONT_PX);
        if (known) *known = measured;
        if (all_asked) host->asked = host->advances.count;
    }
}

static void ask_for_advances(struct host *host) {
    while (host->asked < host->advances.count && !host->cut_off) {
        struct writer writer = {0};
        for (size_t left = MOST_MEASURED; left && host->asked < host->advances.count; left--) {
            struct glyph_key key;
            memcpy(&key, dict_key(&host->glyphs, (uint32_t)host->asked++), sizeof key);
            put_word(&writer, key.font);
            put_word(&writer, key.size_px);
            put_word(&writer, key.character);
        }
        if (!writer.failed) send_packet(host, PACKET_MEASURE, written(&writer));
        vec_free(&writer.bytes);
    }
}

/* False if it makes no sense. */
static bool take_packet(struct host *host, uint32_t type, struct slice body) {
    struct viewer *viewer = &host->viewer;
    struct reader reader = {body};
    struct event event;
    switch (type) {
    case PACKET_SIZE:
        viewer->view.width = take_int(&reader, 1, MAX_PICTURE_PX);
        viewer->view.height =
            take_int(&reader, 1, min_int(MAX_PICTURE_PX, MAX_PICTURE_AREA_PX / viewer->view.width));
        viewer->view.scale = take_real(&reader, LEAST_SCALE, MOST_SCALE);
        break;
    case PACKET_ADVANCES: take_advances(host, &reader); break;
    case PACKET_NOTICE: error_set(&viewer->view.controls.notice, "%.*s", (int)body.size, body.at); break;
    case PACKET_EVENT:
        event = take_event(&reader);
        if (!reader.bad && viewer->view.width) viewer_take(viewer, event);
        return !reader.bad;
    case PACKET_SHOWN: return host->unshown-- > 0;
    case PACKET_HEARTBEAT: send_packet(host, PACKET_HEARTBEAT, slice_of("")); return true;
    default: return false;
    }
    viewer->dirty = true;
    return !reader.bad;
}

static bool take_packets(struct host *host) {
    uint32_t type;
    struct slice body;
    for (enum arrival arrival;
         !host->viewer.quitting &&
         (arrival = inbox_next(&host->inbox, MOST_BYTES_UP, &type, &body)) != ARRIVAL_NONE;) {
        if (arrival == ARRIVAL_PACKET && take_packet(host, type, body)) continue;
        say("error: the window has sent something that is not in the protocol");
        return false;
    }
    return true;
}

static void send_frame(struct host *host) {
    char title[TITLE_BYTES];
    host->viewer.dirty = false;
    viewer_compose(&host->viewer);
    ask_for_advances(host);
    send_list(host, PACKET_FRAME, &host->viewer.list);
    host->unshown++;
    viewer_title(&host->viewer, title);
    if (!strcmp(title, host->title)) return;
    memcpy(host->title, title, sizeof title);
    send_packet(host, PACKET_TITLE, slice_of(title));
}

/* False once the other end has gone, or has been silent for long. */
static bool await_input(struct host *host, int64_t *heard_ns) {
    struct pollfd sources[] = {{host->in, POLLIN}, {host->wake, POLLIN}};
    int wait_ms = viewer_wait_ms(&host->viewer);
    poll(sources, COUNT_OF(sources), wait_ms < 0 ? TIMEOUT_MS : wait_ms);
    host->viewer.dirty |= !eventfd_read(host->wake, &(eventfd_t){0});
    if (!sources[0].revents && monotonic_ns() - *heard_ns > INT64_C(1000000) * PATIENCE_MS) {
        say("error: the window has been silent for a minute, so its host has ended");
        host->cut_off = true;
    }
    if (!sources[0].revents) return !host->cut_off;
    *heard_ns = monotonic_ns();
    return inbox_fill(&host->inbox, host->in);
}

bool host_serve(struct host *host, const struct viewer_options *options, bool strict) {
    struct viewer *viewer = &host->viewer;
    struct measurer measurer = {advance, host};
    viewer_open(viewer, options, (struct desktop){{wake, host}, copy, save, host, SETTLE_MS});
    viewer->list.measurer = measurer;
    int64_t heard_ns = monotonic_ns();
    bool sound;
    while ((sound = take_packets(host)) && !viewer->quitting) {
        if (viewer_poll(viewer) && viewer->view.width && host->unshown < MOST_UNSHOWN) send_frame(host);
        if (host->cut_off || !await_input(host, &heard_ns)) break;
    }
    sound = sound && !host->cut_off && !viewer_failed(viewer, strict);
    bool printed;
    if (!viewer_stop(viewer, &printed)) {
        if (printed) say_farewell(host, !sound);
        _exit(!sound || !printed);
    }
    viewer_close(viewer);
    return sound;
}
