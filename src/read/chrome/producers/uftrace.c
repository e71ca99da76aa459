/* uftrace.c - it files a thread's name under a process that has the thread's id. */
#include "read/chrome/producers/producers.h"

void uftrace_end_file(struct chrome *chrome) {
    each_thread_of_file(thread, chrome) {
        if (thread->name || thread->lane == NO_ID) continue;
        char key[CHROME_KEY_BYTES];
        uint32_t other = dict_find(&chrome->thread_ids, key,
                                   chrome_key(key, chrome->file, slice_of(thread->tid), slice_of(thread->tid)));
        if (other >= chrome->threads.count || chrome->threads.at[other].lane != NO_ID) continue;
        thread->name = chrome->threads.at[other].name;
        chrome_label(chrome, (uint32_t)(thread - chrome->threads.at));
    }
}
