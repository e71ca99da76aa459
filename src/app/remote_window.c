#include "app/remote_window.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "app/events.h"
#include "base/text.h"

enum {
    NAP_MS = 50,
    FAREWELL_MS = LISTING_GRACE_MS + 1000,
    MOST_UNPRINTED_BYTES = 256 << 20,
    NS_PER_MS = 1000000
};

static void wake(void *context) {
    SDL_PushEvent(&(SDL_Event){.type = ((struct remote_window *)context)->wake_event});
}

static void listen_to_host(void *context) {
    struct remote_window *window = context;
    while (!cancelled(&window->listener.cancel)) {
        if (poll((struct pollfd[]){{window->shell.out, POLLIN}, {window->errors, POLLIN}}, 2, NAP_MS) <= 0)
            continue;
        wake(window);
        sem_wait(&window->heard);
    }
}

static void fail(struct remote_window *window, const char *what) {
    if (!window->over) error_set(&window->failure, "the connection to %s %s", window->shell.host, what);
    window->over = true;
}

/* What ssh cannot take yet waits for the next step. A closed pipe is left for `receive` to explain. */
static void send_packets(struct remote_window *window) {
    char_vec *bytes = &window->client.outbox.bytes;
    ssize_t size = bytes->count ? write(window->shell.in, bytes->at, bytes->count) : 0;
    if (size > 0) memmove(bytes->at, bytes->at + size, bytes->count -= (size_t)size);
    if (window->client.outbox.failed || bytes->count > MOST_BYTES_UP) fail(window, "takes nothing more");
}

bool remote_window_open(struct remote_window *window, const struct remote_options *options,
                        struct screen_options screen, struct error *error) {
    *window = (struct remote_window){
        .client.desktop = {.copy = screen_copy, .save = screen_save, .context = &window->screen}};
    bool open = shell_open(&window->shell, options->rsh, options->program, options->host, error);
    if (open) {
        client_open(&window->client, options->host, options->words, options->word_count);
        send_packets(window); /* first, so that the load runs while the window opens */
        open = screen_open(&window->screen, screen, error);
    }
    sem_init(&window->heard, 0, 0);
    window->errors = window->shell.errors;
    window->wake_event = open ? SDL_RegisterEvents(1) : 0;
    if (open &&
        (job_start(&window->listener, listen_to_host, window, (struct waker){0}) || OUT_OF_MEMORY(error))) {
        window->client.measurer = screen_measurer(&window->screen);
        window->screen.saving.waker = (struct waker){wake, window};
        window->heard_ns = monotonic_ns();
        wake(window); /* the greeting may have had company */
        return true;
    }
    shell_close(&window->shell);
    client_free(&window->client);
    screen_close(&window->screen);
    return false;
}

static void print(void *context) {
    print_lines(&((struct remote_window *)context)->printing, stdout, false);
}

static void start_printing(struct remote_window *window) {
    char_vec *fresh = &window->client.printed.bytes, *bytes = &window->printing.bytes;
    if (fresh->count > MOST_UNPRINTED_BYTES) fail(window, "brings more text than standard output takes");
    if (!fresh->count || (window->printer.started && !job_collect(&window->printer, 0))) return;
    inbox_drop_taken(&window->printing);
    if (!vec_append(bytes, fresh->at, fresh->count)) return;
    fresh->count = 0;
    if (!job_start(&window->printer, print, window, (struct waker){wake, window})) print(window);
}

/* False at the end of what the host has to say. */
static bool receive(struct remote_window *window) {
    struct inbox *inbox = &window->shell.inbox;
    size_t waiting = inbox->bytes.count - inbox->taken;
    bool open = inbox_fill(inbox, window->shell.out);
    if (inbox->bytes.count > waiting) window->heard_ns = monotonic_ns();
    shell_relay_errors(&window->shell);
    window->errors = window->shell.errors;
    if (!client_take(&window->client, inbox)) {
        fail(window, "has brought something that is not in the protocol");
        return false;
    }
    window->over |= window->client.ended;
    if (!open) fail(window, "was lost");
    start_printing(window);
    return open && !window->client.ended;
}

/* True if the window must be drawn again. */
static bool handle(struct remote_window *window, SDL_Event *event) {
    struct event input;
    event_track(&window->screen, event);
    window->over |= event->type == SDL_QUIT;
    window->closed |= event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_CLOSE;
    window->signalled |= event->type == SDL_QUIT && !window->closed;
    if (event->type == SDL_DROPFILE)
        put_packet(&window->client.outbox, PACKET_NOTICE, slice_of("A local file needs a window of its own"));
    if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT) SDL_free(event->drop.file);
    for (size_t offset = 0; event_translate(&window->screen, event, &offset, &input);)
        client_send_event(&window->client, input);
    return event->type == SDL_WINDOWEVENT;
}

/* A machine that has slept has not been left without an answer. */
static void keep_in_touch(struct remote_window *window) {
    int64_t now_ns = monotonic_ns();
    if (now_ns - window->heartbeat_ns < (int64_t)HEARTBEAT_MS * NS_PER_MS) return;
    if (now_ns - window->heartbeat_ns > (int64_t)3 * HEARTBEAT_MS * NS_PER_MS) window->heard_ns = now_ns;
    if (now_ns - window->heard_ns > (int64_t)TIMEOUT_MS * NS_PER_MS)
        fail(window, "was lost: there has been no answer for 30 s");
    put_packet(&window->client.outbox, PACKET_HEARTBEAT, slice_of(""));
    window->heartbeat_ns = now_ns;
}

static void show_title(struct remote_window *window) {
    char title[TITLE_BYTES + 100];
    bool silent = monotonic_ns() - window->heard_ns > (int64_t)2 * HEARTBEAT_MS * NS_PER_MS;
    snprintf(title, sizeof title, "%s%s", silent ? "No answer from the host: " : "", window->client.title);
    if (*window->client.title) screen_set_title(&window->screen, title);
}

void remote_window_step(struct remote_window *window, int wait_ms) {
    struct client *client = &window->client;
    SDL_Event event;
    bool exposed = false;
    if (client->outbox.bytes.count) wait_ms = min_int(wait_ms, NAP_MS);
    for (bool any = SDL_WaitEventTimeout(&event, min_int(wait_ms, HEARTBEAT_MS)); any;
         any = SDL_PollEvent(&event))
        exposed |= handle(window, &event);
    struct error notice;
    if (screen_has_saved(&window->screen, &notice)) client_notify(client, notice.text);
    screen_measure(&window->screen);
    client_resize(client, window->screen.width, window->screen.height, window->screen.scale);
    send_packets(window);
    if (!receive(window)) return;
    sem_trywait(&window->heard);
    sem_post(&window->heard);

    /* The host makes its next frame while this one is painted. A frame of another size is soon replaced. */
    bool due = (client->unshown || exposed) && client->list.width == window->screen.width &&
               client->list.height == window->screen.height;
    client_shown(client);
    keep_in_touch(window);
    send_packets(window);
    if (due) screen_show(&window->screen, &client->list);
    window->frames += due;
    show_title(window);
}

bool remote_window_close(struct remote_window *window) {
    screen_hide(&window->screen);
    window->listener.cancel = true;
    sem_post(&window->heard);
    job_stop(&window->listener);
    shell_hang_up(&window->shell);
    window->over = true;
    for (int64_t until_ns = monotonic_ns() + (int64_t)FAREWELL_MS * NS_PER_MS;
         !*window->failure.text && !window->client.ended && monotonic_ns() < until_ns && receive(window);)
        poll(&(struct pollfd){window->shell.out, POLLIN}, 1, NAP_MS);
    shell_close(&window->shell);
    if (!*window->failure.text && !window->client.ended)
        error_set(&window->failure, "laneview on %s did not end in order, so output may be missing",
                  window->shell.host);
    /* Ctrl+C in the terminal ends ssh too. */
    if (window->signalled || (!window->closed && SDL_QuitRequested())) *window->failure.text = '\0';
    if (*window->failure.text) say("error: %s", window->failure.text);
    for (; window->printer.started; start_printing(window)) {
        if (job_collect(&window->printer, LISTING_GRACE_MS)) continue;
        say("warning: the listing was cut short");
        _exit(EXIT_FAILURE); /* exit() would wait for the stream */
    }
    vec_free(&window->printing.bytes);
    client_free(&window->client);
    screen_close(&window->screen);
    return !*window->failure.text && !window->client.status;
}
