#include "remote/guest.h"

#include "base/bounds.h"
#include "base/text.h"
#include "view/document/readout.h"

enum { LAST_CHARACTER = 0x10FFFF, BUTTON_MARGIN_PX = 14, SIZE_WORDS = 3 };

void guest_free(struct guest *guest) {
    vec_free(&guest->outbox.bytes);
    vec_free(&guest->printed.bytes);
    frames_free(&guest->frames);
    draw_free(&guest->list);
}

/* It frees the body. */
static void post(struct guest *guest, enum letter_type type, struct writer *body) {
    put_letter(&guest->outbox, type, written(body));
    guest->outbox.failed |= body->failed;
    vec_free(&body->bytes);
}

void guest_open(struct guest *guest, struct slice host, const char *const *words, size_t count) {
    struct writer body = {0};
    put_bytes(&body, host.at, host.size);
    put_bytes(&body, "", 1);
    for (size_t i = 0; i < count; i++)
        put_bytes(&body, words[i], strlen(words[i]) + 1);
    post(guest, LETTER_OPEN, &body);
}

static void put_advance(const struct guest *guest, struct writer *body, enum font font, int size_px,
                        uint32_t character) {
    put_word(body, font);
    put_word(body, (uint32_t)size_px);
    put_word(body, character);
    put_real(body, guest->measurer.advance(guest->measurer.context, font, size_px, character));
}

static struct draw_list fonts_at(float scale) {
    struct draw_list list = {.width = 0};
    draw_begin(&list, 1, 1, scale, 0);
    return list;
}

/* These spare most first frames a round trip. */
static void send_usual_advances(struct guest *guest) {
    struct draw_list list = fonts_at(guest->scale);
    struct writer body = {0};
    for (enum font font = 0; font < FONT_COUNT; font++) {
        for (uint32_t character = ' '; character <= '~'; character++)
            put_advance(guest, &body, font, list.font_px[font], character);
        for (const char *sign = "…µ·×→▸▾"; *sign;)
            put_advance(guest, &body, font, list.font_px[font], text_next(&sign));
    }
    post(guest, LETTER_ADVANCES, &body);
}

void guest_resize(struct guest *guest, int width, int height, float scale) {
    bool rescaled = scale != guest->scale;
    if (width == guest->width && height == guest->height && !rescaled) return;
    guest->width = width;
    guest->height = height;
    guest->scale = scale;
    if (rescaled) send_usual_advances(guest);
    struct writer body = {0};
    put_word(&body, (uint32_t)width);
    put_word(&body, (uint32_t)height);
    put_real(&body, scale);
    post(guest, LETTER_SIZE, &body);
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

void guest_send_event(struct guest *guest, struct event event) {
    uint32_t key = event.type == EVENT_KEY ? event.key & ~(uint32_t)KEY_SHIFT : 0;
    guest->wanted_pictures += key == (KEY_CTRL | 's') ||
                              (event.type == EVENT_PRESS && is_on_save_button(&guest->list, event.x, event.y));
    guest->wanted_copies += key == (KEY_CTRL | 'c');
    struct writer body = {0};
    put_event(&body, event);
    post(guest, LETTER_EVENT, &body);
}

void guest_shown(struct guest *guest) {
    for (; guest->unshown; guest->unshown--)
        put_letter(&guest->outbox, LETTER_SHOWN, slice_of(""));
}

/* A size that the window no longer has is not answered, as measuring in it would upset the fonts. */
static bool measure(struct guest *guest, struct reader reader) {
    struct draw_list list = fonts_at(guest->scale);
    struct writer body = {0};
    reader.bad = reader.rest.size > (size_t)MOST_MEASURED * SIZE_WORDS * sizeof(uint32_t);
    while (reader.rest.size && !reader.bad) {
        enum font font = (enum font)take_int(&reader, 0, FONT_COUNT - 1);
        int size_px = take_int(&reader, 0, INT32_MAX), character = take_int(&reader, 1, LAST_CHARACTER);
        if (!reader.bad && size_px == list.font_px[font])
            put_advance(guest, &body, font, size_px, (uint32_t)character);
    }
    post(guest, LETTER_ADVANCES, &body);
    return !reader.bad;
}

void guest_notify(struct guest *guest, const char *notice) {
    put_letter(&guest->outbox, LETTER_NOTICE, slice_of(notice));
}

static bool save(struct guest *guest, struct slice packed) {
    struct draw_list list = {.width = 0};
    struct error notice = {"Nothing was saved, since no picture was asked for here"};
    bool sound = frames_unpack(&guest->frames, packed, &list);
    if (sound && guest->wanted_pictures) {
        guest->wanted_pictures--;
        guest->desktop.save(guest->desktop.context, &list, &notice);
    }
    guest_notify(guest, notice.text);
    draw_free(&list);
    return sound;
}

/* Without control characters. */
static void copy_text(char *to, size_t size, struct slice from) {
    char raw[READOUT_BYTES];
    snprintf(raw, sizeof raw, "%.*s", (int)min_size(from.size, sizeof raw), from.at);
    text_copy_visible(to, size, raw);
}

static bool take_letter(struct guest *guest, uint32_t type, struct slice body) {
    char text[READOUT_BYTES];
    switch (type) {
    case LETTER_FRAME: guest->unshown++; return frames_unpack(&guest->frames, body, &guest->list);
    case LETTER_PICTURE: return save(guest, body);
    case LETTER_MEASURE: return measure(guest, (struct reader){body});
    case LETTER_TITLE: copy_text(guest->title, sizeof guest->title, body); return true;
    case LETTER_PRINT: return vec_append(&guest->printed.bytes, body.at, body.size);
    case LETTER_COPY:
        if (!guest->wanted_copies) return true;
        guest->wanted_copies--;
        copy_text(text, sizeof text, body);
        if (!guest->desktop.copy(guest->desktop.context, text))
            guest_notify(guest, "The clipboard cannot be reached");
        return true;
    case LETTER_END:
        guest->ended = true;
        guest->status = take_word(&(struct reader){body}) != 0;
        return true;
    default: return type == LETTER_PULSE;
    }
}

bool guest_take(struct guest *guest, struct inbox *inbox) {
    uint32_t type;
    struct slice body;
    for (enum arrival arrival; (arrival = inbox_next(inbox, MOST_BYTES_DOWN, &type, &body)) != ARRIVAL_NONE;)
        if (arrival != ARRIVAL_LETTER || !take_letter(guest, type, body)) return false;
    return true;
}
