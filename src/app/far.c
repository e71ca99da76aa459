#include "app/far.h"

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
    SDL_PushEvent(&(SDL_Event){.type = ((struct far_window *)context)->wake_event});
}

static void listen_to_host(void *context) {
    struct far_window *far = context;
    while (!cancelled(&far->listener.cancel)) {
        if (poll((struct pollfd[]){{far->shell.out, POLLIN}, {far->errors, POLLIN}}, 2, NAP_MS) <= 0) continue;
        wake(far);
        sem_wait(&far->heard);
    }
}

static void fail(struct far_window *far, const char *what) {
    if (!far->over) error_set(&far->failure, "the connection to %s %s", far->shell.host, what);
    far->over = true;
}

/* What ssh cannot take yet waits for the next step. A closed pipe is left for `receive` to explain. */
static void send_letters(struct far_window *far) {
    char_vec *bytes = &far->guest.outbox.bytes;
    ssize_t size = bytes->count ? write(far->shell.in, bytes->at, bytes->count) : 0;
    if (size > 0) memmove(bytes->at, bytes->at + size, bytes->count -= (size_t)size);
    if (far->guest.outbox.failed || bytes->count > MOST_BYTES_UP) fail(far, "takes nothing more");
}

bool far_open(struct far_window *far, const struct far_options *options, struct screen_options screen,
              struct error *error) {
    *far = (struct far_window){
        .guest.desktop = {.copy = screen_copy, .save = screen_save, .context = &far->screen}};
    bool open = shell_open(&far->shell, options->rsh, options->program, options->host, error);
    if (open) {
        guest_open(&far->guest, options->host, options->words, options->word_count);
        send_letters(far); /* first, so that the load runs while the window opens */
        open = screen_open(&far->screen, screen, error);
    }
    sem_init(&far->heard, 0, 0);
    far->errors = far->shell.errors;
    far->wake_event = open ? SDL_RegisterEvents(1) : 0;
    if (open && (job_start(&far->listener, listen_to_host, far, (struct waker){0}) || OUT_OF_MEMORY(error))) {
        far->guest.measurer = screen_measurer(&far->screen);
        far->screen.saving.waker = (struct waker){wake, far};
        far->heard_ns = monotonic_ns();
        wake(far); /* the greeting may have had company */
        return true;
    }
    shell_close(&far->shell);
    guest_free(&far->guest);
    screen_close(&far->screen);
    return false;
}

static void print(void *context) {
    print_lines(&((struct far_window *)context)->printing, stdout, false);
}

static void start_printing(struct far_window *far) {
    char_vec *fresh = &far->guest.printed.bytes, *bytes = &far->printing.bytes;
    if (fresh->count > MOST_UNPRINTED_BYTES) fail(far, "brings more text than standard output takes");
    if (!fresh->count || (far->printer.started && !job_collect(&far->printer, 0))) return;
    inbox_drop_taken(&far->printing);
    if (!vec_append(bytes, fresh->at, fresh->count)) return;
    fresh->count = 0;
    if (!job_start(&far->printer, print, far, (struct waker){wake, far})) print(far);
}

/* False at the end of what the host has to say. */
static bool receive(struct far_window *far) {
    struct inbox *inbox = &far->shell.inbox;
    size_t waiting = inbox->bytes.count - inbox->taken;
    bool open = inbox_fill(inbox, far->shell.out);
    if (inbox->bytes.count > waiting) far->heard_ns = monotonic_ns();
    shell_relay_errors(&far->shell);
    far->errors = far->shell.errors;
    if (!guest_take(&far->guest, inbox)) {
        fail(far, "has brought something that is not in the protocol");
        return false;
    }
    far->over |= far->guest.ended;
    if (!open) fail(far, "was lost");
    start_printing(far);
    return open && !far->guest.ended;
}

/* True if the window must be drawn again. */
static bool handle(struct far_window *far, SDL_Event *event) {
    struct event input;
    event_track(&far->screen, event);
    far->over |= event->type == SDL_QUIT;
    far->closed |= event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_CLOSE;
    far->signalled |= event->type == SDL_QUIT && !far->closed;
    if (event->type == SDL_DROPFILE)
        put_letter(&far->guest.outbox, LETTER_NOTICE, slice_of("A local file needs a window of its own"));
    if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT) SDL_free(event->drop.file);
    for (size_t offset = 0; event_translate(&far->screen, event, &offset, &input);)
        guest_send_event(&far->guest, input);
    return event->type == SDL_WINDOWEVENT;
}

/* A machine that has slept has not been left without an answer. */
static void keep_in_touch(struct far_window *far) {
    int64_t now_ns = monotonic_ns();
    if (now_ns - far->pulsed_ns < (int64_t)PULSE_MS * NS_PER_MS) return;
    if (now_ns - far->pulsed_ns > (int64_t)3 * PULSE_MS * NS_PER_MS) far->heard_ns = now_ns;
    if (now_ns - far->heard_ns > (int64_t)SILENCE_MS * NS_PER_MS)
        fail(far, "was lost: there has been no answer for 30 s");
    put_letter(&far->guest.outbox, LETTER_PULSE, slice_of(""));
    far->pulsed_ns = now_ns;
}

static void show_title(struct far_window *far) {
    char title[TITLE_BYTES + 100];
    bool silent = monotonic_ns() - far->heard_ns > (int64_t)2 * PULSE_MS * NS_PER_MS;
    snprintf(title, sizeof title, "%s%s", silent ? "No answer from the host: " : "", far->guest.title);
    if (*far->guest.title) screen_set_title(&far->screen, title);
}

void far_step(struct far_window *far, int wait_ms) {
    struct guest *guest = &far->guest;
    SDL_Event event;
    bool exposed = false;
    if (guest->outbox.bytes.count) wait_ms = min_int(wait_ms, NAP_MS);
    for (bool any = SDL_WaitEventTimeout(&event, min_int(wait_ms, PULSE_MS)); any; any = SDL_PollEvent(&event))
        exposed |= handle(far, &event);
    struct error notice;
    if (screen_has_saved(&far->screen, &notice)) guest_notify(guest, notice.text);
    screen_measure(&far->screen);
    guest_resize(guest, far->screen.width, far->screen.height, far->screen.scale);
    send_letters(far);
    if (!receive(far)) return;
    sem_trywait(&far->heard);
    sem_post(&far->heard);

    /* The host makes its next frame while this one is painted. A frame of another size is soon replaced. */
    bool due = (guest->unshown || exposed) && guest->list.width == far->screen.width &&
               guest->list.height == far->screen.height;
    guest_shown(guest);
    keep_in_touch(far);
    send_letters(far);
    if (due) screen_show(&far->screen, &guest->list);
    far->frames += due;
    show_title(far);
}

bool far_close(struct far_window *far) {
    screen_hide(&far->screen);
    far->listener.cancel = true;
    sem_post(&far->heard);
    job_stop(&far->listener);
    shell_hang_up(&far->shell);
    far->over = true;
    for (int64_t until_ns = monotonic_ns() + (int64_t)FAREWELL_MS * NS_PER_MS;
         !*far->failure.text && !far->guest.ended && monotonic_ns() < until_ns && receive(far);)
        poll(&(struct pollfd){far->shell.out, POLLIN}, 1, NAP_MS);
    shell_close(&far->shell);
    if (!*far->failure.text && !far->guest.ended)
        error_set(&far->failure, "laneview on %s did not end in order, so output may be missing",
                  far->shell.host);
    /* Ctrl+C in the terminal ends ssh too. */
    if (far->signalled || (!far->closed && SDL_QuitRequested())) *far->failure.text = '\0';
    if (*far->failure.text) say("error: %s", far->failure.text);
    for (; far->printer.started; start_printing(far)) {
        if (job_collect(&far->printer, LISTING_GRACE_MS)) continue;
        say("warning: the listing was cut short");
        _exit(EXIT_FAILURE); /* exit() would wait for the stream */
    }
    vec_free(&far->printing.bytes);
    guest_free(&far->guest);
    screen_close(&far->screen);
    return !*far->failure.text && !far->guest.status;
}
