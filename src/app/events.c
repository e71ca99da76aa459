#include "app/events.h"

#include "base/text.h"

enum { FIRST_NON_LATIN = 0x370 };

static uint32_t modifiers_of(unsigned state) {
    return (state & KMOD_SHIFT ? KEY_SHIFT : 0U) | (state & KMOD_CTRL ? KEY_CTRL : 0U);
}

/* What the key in that place types on an English layout; 0 if nothing that we use. */
static uint32_t latin_of(SDL_Scancode code, unsigned state) {
    static const char *const ROW = "-=[]\\#;'`,./";
    if (code >= SDL_SCANCODE_A && code <= SDL_SCANCODE_Z)
        return (uint32_t)('a' + (code - SDL_SCANCODE_A)) | modifiers_of(state);
    return code >= SDL_SCANCODE_MINUS && code <= SDL_SCANCODE_SLASH ? (uint32_t)ROW[code - SDL_SCANCODE_MINUS]
                                                                    : 0;
}

/* Keys that type something arrive as text instead, in the user's own layout. */
static uint32_t key_of(const SDL_Keysym *pressed) {
    static const struct {
        SDL_Keycode code;
        enum key key;
    } KEYS[] = {{SDLK_LEFT, KEY_LEFT},    {SDLK_RIGHT, KEY_RIGHT},         {SDLK_UP, KEY_UP},
                {SDLK_DOWN, KEY_DOWN},    {SDLK_PAGEUP, KEY_PAGE_UP},      {SDLK_PAGEDOWN, KEY_PAGE_DOWN},
                {SDLK_HOME, KEY_HOME},    {SDLK_BACKSPACE, KEY_BACKSPACE}, {SDLK_ESCAPE, KEY_ESCAPE},
                {SDLK_RETURN, KEY_ENTER}, {SDLK_KP_ENTER, KEY_ENTER},      {SDLK_TAB, KEY_TAB},
                {SDLK_END, KEY_END},      {SDLK_DELETE, KEY_DELETE}};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (KEYS[i].code == pressed->sym) return KEYS[i].key | modifiers_of(pressed->mod);
    if (pressed->mod & KMOD_CTRL && pressed->sym > 0x7F && !(pressed->sym & SDLK_SCANCODE_MASK))
        return (latin_of(pressed->scancode, 0) | KEY_CTRL);
    return pressed->mod & KMOD_CTRL && pressed->sym >= 'a' && pressed->sym <= 'z'
               ? (uint32_t)pressed->sym | KEY_CTRL
               : 0;
}

static uint32_t next_typed(const char *text, size_t *offset) {
    const char *at = text + *offset;
    uint32_t character = *at ? text_next(&at) : 0;
    *offset = (size_t)(at - text);
    return character >= 'A' && character <= 'Z' ? (character - 'A' + 'a') | KEY_SHIFT : character;
}

bool event_translate(const struct screen *screen, const SDL_Event *from, size_t *offset, struct event *event) {
    *event = (struct event){.type = EVENT_KEY};
    if (from->type == SDL_TEXTINPUT) {
        event->key = next_typed(from->text.text, offset);
        if ((event->key & ~(uint32_t)KEY_SHIFT) >= FIRST_NON_LATIN)
            event->latin_key = latin_of(screen->last_key, screen->modifiers);
        return event->key;
    }
    if (screen->pasted) {
        *offset += strspn(screen->pasted + *offset, "\r");
        event->key = *offset < 2 * (size_t)TEXT_BOX_BYTES ? next_typed(screen->pasted, offset) : 0;
        if (event->key) event->key = (event->key == '\t' ? ' ' : event->key) | KEY_PASTED;
        return event->key;
    }
    if ((*offset)++) return false;
    event->modifiers = modifiers_of(screen->modifiers);
    switch (from->type) {
    case SDL_KEYDOWN: return (event->key = key_of(&from->key.keysym));
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        event->type = from->type == SDL_MOUSEBUTTONDOWN ? EVENT_PRESS : EVENT_RELEASE;
        event->right_button = from->button.button == SDL_BUTTON_RIGHT;
        break;
    case SDL_MOUSEMOTION: event->type = EVENT_MOVE; break;
    case SDL_MOUSEWHEEL:
        event->type = EVENT_WHEEL;
        event->wheel_x = from->wheel.preciseX;
        event->wheel_y = from->wheel.preciseY;
        event->time_ms = from->wheel.timestamp;
        break;
    case SDL_WINDOWEVENT: event->type = EVENT_LEAVE; return from->window.event == SDL_WINDOWEVENT_LEAVE;
    default: return false;
    }
    event->x = (int)((float)screen->pointer.x * screen->pixels_per_point);
    event->y = (int)((float)screen->pointer.y * screen->pixels_per_point);
    return true;
}

void event_track(struct screen *screen, const SDL_Event *event) {
    SDL_free(screen->pasted);
    screen->pasted = event->type == SDL_KEYDOWN && key_of(&event->key.keysym) == (KEY_CTRL | 'v')
                         ? SDL_GetClipboardText()
                         : NULL;
    if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP) screen->modifiers = event->key.keysym.mod;
    if (event->type == SDL_KEYDOWN) screen->last_key = event->key.keysym.scancode;
    if (event->type == SDL_MOUSEMOTION) screen->pointer = (SDL_Point){event->motion.x, event->motion.y};
    if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP)
        screen->pointer = (SDL_Point){event->button.x, event->button.y};
}
