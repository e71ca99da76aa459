#include "remote/client.h"

#include "base/bounds.h"
#include "base/text.h"
#include "view/document/readout.h"

enum { LAST_CHARACTER = 0x10FFFF, BUTTON_MARGIN_PX = 14, SIZE_WORDS = 3 };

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

static bool is_on_save_button(const struct draw_list *list, int x, int y) {
    vec_each (command, &list->commands)
        if (command->op == DRAW_TEXT && !strcmp(list->strings.at + command->offset, "Save") &&
            box_holds((struct box){command->box.x - PX(BUTTON_MARGIN_PX),
                                   command->box.y - 2 * PX(BUTTON_MARGIN_PX), 5 * PX(BUTTON_MARGIN_PX),
                                   3 * PX(BUTTON_MARGIN_PX)},
                      x, y))
            return true;
    return false;
}

void client_send_event(struct client *client, struct event event) {
    uint32_t key = event.type == EVENT_KEY ? event.key & ~(uint32_t)KEY_SHIFT : 0;
    client->wanted_pictures += key == (KEY_CTRL | 's') || (event.type == EVENT_PRESS &&
                                                           is_on_save_button(&client->list, event.x, event.y));
    client->wanted_copies += key == (KEY_CTRL | 'c');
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

static bool save(struct client *client, struct slice packed) {
    struct draw_list list = {.width = 0};
    struct error notice = {"Nothing was saved, since no picture was asked for here"};
    bool sound = frames_unpack(&client->frames, packed, &list);
    if (sound && client->wanted_pictures) {
        client->wanted_pictures--;
        client->desktop.save(client->desktop.context, &list, &notice);
    }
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

static bool take_packet(struct client *client, uint32_t type, struct slice body) {
    char text[READOUT_BYTES];
    switch (type) {
    case PACKET_FRAME: client->unshown++; return frames_unpack(&client->frames, body, &client->list);
    case PACKET_PICTURE: return save(client, body);
    case PACKET_MEASURE: return measure(client, (struct reader){body});
    case PACKET_TITLE: copy_text(client->title, sizeof client->title, body); return true;
    case PACKET_PRINT: return vec_append(&client->printed.bytes, body.at, body.size);
    case PACKET_COPY:
        if (!client->wanted_copies) return true;
        client->wanted_copies--;
        copy_text(text, sizeof text, body);
        if (!client->desktop.copy(client->desktop.context, text))
            client_notify(client, "The clipboard cannot be reached");
        return true;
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
