/* tensorflow.c - its timeline makes each row of a device a process, such as "/device:GPU:0/stream:12 Compute".
 * They become the threads of one. */
#include "base/text.h"
#include "read/chrome/producers/producers.h"

void tensorflow_end_file(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    struct dict names = {0};
    id_vec devices = {0}; /* 1 + the process of each */
    each_thread_of_file(thread, chrome) {
        struct chrome_process *process = &chrome->processes.at[thread->process];
        const char *name = process->name, *row = name && *name == '/' ? strrchr(name, '/') + 1 : "";
        if (thread->lane == NO_ID || !(text_starts(row, "stream:") || text_starts(row, "memcpy "))) continue;
        uint32_t *device = dict_value(&names, &devices, name, (size_t)(row - name));
        if (!builder_check(builder, device)) break;
        if (!*device) *device = thread->process + 1;
        if (*device != thread->process + 1) process->group = NO_ID;
        thread->name = builder_text(builder, "%.*s", (int)strcspn(row, " "), row);
        thread->process = *device - 1;
        builder->trace->lanes.at[thread->lane].group = chrome->processes.at[thread->process].group;
    }
    for (uint32_t id = 0; id < devices.count; id++) {
        const char *name = dict_key(&names, id);
        chrome->processes.at[devices.at[id] - 1].name =
            builder_text(builder, "%.*s", (int)strlen(name) - 1, name);
    }
    for (size_t id = chrome->first.thread; devices.count && id < chrome->threads.count; id++)
        chrome_label(chrome, (uint32_t)id);
    vec_free(&devices);
    dict_free(&names);
}
