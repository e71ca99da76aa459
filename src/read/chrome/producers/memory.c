#include "read/chrome/producers/memory.h"

/* These are the numbers of c10::DeviceType. HIP's devices call themselves CUDA's too. */
static struct label device_of(struct slice args) {
    int64_t type = 0, id = 0;
    json_number(json_member(args, "Device Type"), 0, &type);
    json_number(json_member(args, "Device Id"), 0, &id);
    return !type ? label_printf("CPU")
                 : label_printf("%s %lld",
                                type == 1 || type == 6 ? "GPU"
                                : type == 12           ? "XPU"
                                : type == 19           ? "MTIA"
                                                       : "device",
                                (long long)id);
}

/* The host's allocator mostly reserves nothing, and then has no such curve. */
void memory_note(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, int64_t time_ns) {
    static const char *const KEYS[] = {"Total Allocated", "Total Reserved"}, *const WORDS[] = {"allocated",
                                                                                               "reserved"};
    if (!slice_is(event->name, "\"[memory]\"")) return;
    struct label device = device_of(event->args);
    uint32_t process = chrome->threads.at[thread].process;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        double bytes;
        char key[CHROME_KEY_BYTES];
        if (!json_real(json_member(event->args, KEYS[i]), &bytes) ||
            (i && bytes == 0 &&
             dict_find(&chrome->counter_ids, key,
                       chrome_key(key, process, slice_of(device.text), slice_of(KEYS[i]))) == NO_ID))
            continue;
        uint32_t id =
            chrome_id(chrome, &chrome->counter_ids, process, slice_of(device.text), slice_of(KEYS[i]));
        if (id == chrome->counters.count)
            chrome_add_counter(chrome, process, builder_text(chrome->builder, "%s %s", device.text, WORDS[i]),
                               true);
        if (id < chrome->counters.count)
            builder_counter_value(chrome->builder, chrome->counters.at[id], time_ns, bytes);
    }
}
