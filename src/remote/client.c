#include "remote/client.h"

#include "base/bounds.h"
#include "base/text.h"
#include "view/document/readout.h"

#define CONSENT_NS (INT64_C(1000000) * TIMEOUT_MS / 2)

enum { LAST_CHARACTER = 0x10FFFF, SIZE_WORDS = 3 };

void client_free(struct client *client) {
    vec_free(&client->outbox.bytes);
    vec_free(&client->printed.bytes);
    frames_free(&client->frames);
    draw_free(&client->list);
}

/* It frees the body. */
static void post(struct client *client, enum packet_type type, struct writer *body) {
    put_packet(&client->outbox, type, written(body));
    client->outbox.failed |= body->failed;
    vec_free(&body->bytes);
}

void client_open(struct client *client, struct slice host, const char *const *words, size_t count) {
    struct writer body = {0};
    put_bytes(&body, host.at, host.size);
    put_bytes(&body, "", 1);
    for (size_t i = 0; i < count; i++)
        put_bytes(&body, words[i], strlen(words[i]) + 1);
    post(client, PACKET_OPEN, &body);
}

static void put_advance(const struct client *client, struct writer *body, enum font font, int size_px,
                        uint32_t character) {
    put_word(body, font);
    put_word(body, (uint32_t)size_px);
    put_word(body, character);
    put_real(body, client->measurer.advance(client->measurer.context, font, size_px, character));
}

static struct draw_list fonts_at(float scale) {
    struct draw_list list = {.width = 0};
    draw_begin(&list, 1, 1, scale, 0);
    return list;
}

/* These spare most first frames a round trip. */
static void send_usual_advances(struct client *client) {
    struct draw_list list = fonts_at(client->scale);
    struct writer body = {0};
    for (enum font font = 0; font < FONT_COUNT; font++) {
        for (uint32_t character = ' '; character <= '~'; character++)
            put_advance(client, &body, font, list.font_px[font], character);
        for (const char *sign = "…µ·×→▸▾"; *sign;)
            put_advance(client, &body, font, list.font_px[font], text_next(&sign));
    }
    post(client, PACKET_ADVANCES, &body);
}

void client_resize(struct client *client, int width, int height, float scale) {
    bool rescaled = scale != client->scale;
    if (width == client->width && height == client->height && !rescaled) return;
    client->width = width;
    client->height = height;
    client->scale = scale;
    if (rescaled) send_usual_advances(client);
    struct writer body = {0};
    put_word(&body, (uint32_t)width);
    put_word(&body, (uint32_t)height);
    put_real(&body, scale);
    post(client, PACKET_SIZE, &body);
}

/* A click means an action if it is level with that action's words, and near them. */
static enum action action_clicked(const struct draw_list *list, int x, int y) {
    enum action action = ACTION_NONE;
    vec_each (command, &list->commands) {
        struct box words = command->box;
        if (command->op != DRAW_TEXT || y < words.y - PX(16) || y >= words.y + PX(5) || x < words.x - PX(160) ||
            x >= words.x + PX(280))
            continue;
        const char *text = list->strings.at + command->offset;
        for (size_t i = 0; i < BINDING_COUNT; i++)
            if (!strcmp(text, BINDINGS[i].meaning)) action = BINDINGS[i].action;
    }
    return action;
}

void client_send_event(struct client *client, struct event event) {
    enum action action = event.type == EVENT_KEY     ? action_of_key(event.key)
                         : event.type == EVENT_PRESS ? action_clicked(&client->list, event.x, event.y)
                                                     : ACTION_NONE;
    if (action >= ACTION_SAVE_PNG && action <= ACTION_COPY_PANE) {
        memmove(client->consents, client->consents + 1, sizeof client->consents - sizeof *client->consents);
        client->consents[COUNT_OF(client->consents) - 1] =
            (struct consent){action, event.type == EVENT_KEY, monotonic_ns() + CONSENT_NS};
    }
    struct writer body = {0};
    put_event(&body, event);
    post(client, PACKET_EVENT, &body);
}

void client_shown(struct client *client) {
    for (; client->unshown; client->unshown--)
        put_packet(&client->outbox, PACKET_SHOWN, slice_of(""));
}

/* A size that the window no longer has is not answered, as measuring in it would upset the fonts. */
static bool measure(struct client *client, struct reader reader) {
    struct draw_list list = fonts_at(client->scale);
    struct writer body = {0};
    reader.bad = reader.rest.size > (size_t)MOST_MEASURED * SIZE_WORDS * sizeof(uint32_t);
    while (reader.rest.size && !reader.bad) {
        enum font font = (enum font)take_int(&reader, 0, FONT_COUNT - 1);
        int size_px = take_int(&reader, 0, INT32_MAX), character = take_int(&reader, 1, LAST_CHARACTER);
        if (!reader.bad && size_px == list.font_px[font])
            put_advance(client, &body, font, size_px, (uint32_t)character);
    }
    post(client, PACKET_ADVANCES, &body);
    return !reader.bad;
}

void client_notify(struct client *client, const char *notice) {
    put_packet(&client->outbox, PACKET_NOTICE, slice_of(notice));
}

/* Uses up the oldest that still holds; its action is ACTION_NONE if there is none. A table needs its own key.
 */
static struct consent take_consent(struct client *client, bool to_save, bool for_table) {
    for (struct consent *consent = client->consents; consent < client->consents + COUNT_OF(client->consents);
         consent++) {
        struct consent taken = *consent;
        if (taken.until_ns < monotonic_ns() || !action_extension(taken.action) == to_save ||
            for_table != (taken.action == ACTION_COPY_PANE && taken.by_key))
            continue;
        consent->until_ns = 0;
        return taken;
    }
    return (struct consent){ACTION_NONE};
}

static bool save(struct client *client, struct slice packed) {
    struct draw_list list = {.width = 0};
    struct error notice = {"Nothing was saved: over ssh that takes its own key, or a click"};
    bool sound = frames_unpack(&client->frames, packed, &list);
    const char *extension = sound ? action_extension(take_consent(client, true, false).action) : NULL;
    if (extension) client->desktop.save(client->desktop.context, &list, extension, &notice);
    client_notify(client, notice.text);
    draw_free(&list);
    return sound;
}

/* Without control characters. */
static void copy_text(char *to, size_t size, struct slice from) {
    char raw[READOUT_BYTES];
    snprintf(raw, sizeof raw, "%.*s", (int)min_size(from.size, sizeof raw), from.at);
    text_copy_visible(to, size, raw);
}

/* A line end could run a command where the text is pasted, so only a table has those, and tabs. */
static bool copy(struct client *client, struct slice body) {
    bool is_table = body.size && memchr(body.at, '\n', body.size);
    if (take_consent(client, false, is_table).action == ACTION_NONE) {
        client_notify(client, is_table ? "Nothing was copied: over ssh, several lines take Ctrl+D"
                                       : "Nothing was copied: over ssh that takes its own key, or a click");
        return true;
    }
    char *raw = strndup(body.size ? body.at : "", body.size), *text = malloc(3 * body.size + 1), *end = text;
    for (const char *at = raw; raw && text && *at;)
        end += is_table && (*at == '\n' || *at == '\t') ? text_encode((uint32_t)*at++, end)
                                                        : text_encode(text_next_visible(&at), end);
    if (text) *end = '\0';
    if (!raw || !text || !client->desktop.copy(client->desktop.context, text))
        client_notify(client, "The clipboard cannot be reached");
    free(raw);
    free(text);
    return true;
}

static bool take_packet(struct client *client, uint32_t type, struct slice body) {
    switch (type) {
    case PACKET_FRAME: client->unshown++; return frames_unpack(&client->frames, body, &client->list);
    case PACKET_PICTURE: return save(client, body);
    case PACKET_MEASURE: return measure(client, (struct reader){body});
    case PACKET_TITLE: copy_text(client->title, sizeof client->title, body); return true;
    case PACKET_PRINT: return vec_append(&client->printed.bytes, body.at, body.size);
    case PACKET_COPY: return copy(client, body);
    case PACKET_END:
        client->ended = true;
        client->status = take_word(&(struct reader){body}) != 0;
        return true;
    default: return type == PACKET_HEARTBEAT;
    }
}

bool client_take(struct client *client, struct inbox *inbox) {
    uint32_t type;
    struct slice body;
    for (enum arrival arrival; (arrival = inbox_next(inbox, MOST_BYTES_DOWN, &type, &body)) != ARRIVAL_NONE;)
        if (arrival != ARRIVAL_PACKET || !take_packet(client, type, body)) return false;
    return true;
}
