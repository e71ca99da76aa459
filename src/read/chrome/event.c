#include "read/chrome/event.h"

#include "base/json.h"

#define KEY(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

static inline struct slice *field_for(struct chrome_event *event, struct slice key) {
    if (key.size - 1 >= 4) return NULL;
    switch (load_le32(key.at) & UINT32_MAX >> (32 - 8 * key.size)) {
    case KEY('p', 'h', 0, 0): return &event->ph;
    case KEY('t', 's', 0, 0): return &event->ts;
    case KEY('i', 'd', 0, 0): return &event->id;
    case KEY('b', 'p', 0, 0): return &event->bp;
    case KEY('c', 'a', 't', 0): return &event->cat;
    case KEY('d', 'u', 'r', 0): return &event->dur;
    case KEY('p', 'i', 'd', 0): return &event->pid;
    case KEY('t', 'i', 'd', 0): return &event->tid;
    case KEY('n', 'a', 'm', 'e'): return &event->name;
    case KEY('a', 'r', 'g', 's'): return &event->args;
    default: return NULL;
    }
}

/* Finds a known key that its value follows at once. Its branches are predicted, so the next member need not
 * wait for a scan of this one. */
static inline struct slice *known_key(const char **at, struct chrome_event *event) {
    const char *key = *at + 1;
    struct slice *field;
    if (**at != '"') return NULL;
#pragma GCC unroll 3
    for (size_t size = 2; size <= 4; size++) {
        if (memcmp(key + size, "\":", 2) || !key[size - 1] ||
            !(field = field_for(event, (struct slice){key, size})))
            continue;
        *at = json_skip(key + size + 2);
        return field;
    }
    return NULL;
}

bool chrome_parse_event(const char **text, struct chrome_event *event, bool *commas) {
    static const struct chrome_event EMPTY;
    *event = EMPTY;
    const char *at = json_skip(*text + 1);
    for (struct slice key, value; *at != '}'; at = *at == ',' && at[1] == '"' ? at + 1 : json_skip(at)) {
        struct slice *field = known_key(&at, event);
        bool has_key = field;
        if (!has_key && (has_key = json_key(&at, &key)) && !(field = field_for(event, key))) {
            event->text.at = *text;
            event->bound |= slice_is(key, "bind_id");
        }
        if (!has_key || !json_value(&at, &value)) {
            *text = at;
            return false;
        }
        if (*at == ',' && at[1] != '"') *commas |= json_take_decimals(&at, &value);
        if (field) *field = value;
    }
    if (event->text.at) event->text.size = (size_t)(at + 1 - *text);
    *text = at + 1;
    return true;
}
