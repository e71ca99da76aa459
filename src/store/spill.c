#include "store/spill.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

enum { SHED_US = 20000 };

/* Pages that were read count towards the process's size until they are let go. */
static void shed_pages(void *context) {
    struct spill *spill = context;
    for (; !cancelled(&spill->shedding.cancel); usleep(SHED_US))
        madvise((void *)spill->base, min_size(spill->size, spill->room), MADV_DONTNEED);
}

/* Address space is reserved once, so that blocks never move. Under `ulimit -v` the file and the heap get half
 * each, so that a higher limit gives more to both. Some kernels have less than the 8 TiB that are tried first.
 */
bool spill_open(struct spill *spill, int descriptor, size_t kept) {
    *spill = (struct spill){.descriptor = descriptor, .size = kept};
    errno = ENOMEM;
    for (size_t room = (size_t)min64(INT64_C(1) << 43, memory_free_address_bytes() / 2);
         room >= 1 << 20 && !spill->base; room /= 2) {
        void *base = mmap(NULL, room, PROT_READ, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
        if (base == MAP_FAILED) continue;
        spill->base = base;
        spill->room = room;
    }
    if (spill->base) job_start_prompt(&spill->shedding, shed_pages, spill);
    return spill->base;
}

void spill_trim(struct spill *spill) {
    job_stop(&spill->shedding);
    size_t room = min_size(spill->size, spill->room);
    if (mremap((void *)spill->base, spill->room, room, 0) != MAP_FAILED) spill->room = room;
    job_start_prompt(&spill->shedding, shed_pages, spill);
}

void spill_close(struct spill *spill) {
    job_stop(&spill->shedding);
    if (spill->base) munmap((void *)spill->base, spill->room);
    spill->base = NULL;
}

bool spill_write(struct spill *spill, const void *bytes, size_t size, uint64_t offset) {
    errno = ENOMEM;
    for (size_t done = 0; done < size;) {
        ssize_t written = offset + size > spill->room ? -1
                                                      : pwrite(spill->descriptor, (const char *)bytes + done,
                                                               size - done, (off_t)(offset + done));
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) {
            atomic_compare_exchange_strong(&spill->problem, &(int){0}, written ? errno : EIO);
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

const void *spill_add(struct spill *spill, const void *bytes, size_t size) {
    uint64_t offset = atomic_fetch_add(&spill->size, (size + 7) / 8 * 8);
    return spill_write(spill, bytes, size, offset) ? spill->base + offset : NULL;
}

bool spill_peek(const struct spill *spill, const void *address, void *bytes, size_t size) {
    return pread(spill->descriptor, bytes, size, (const uint8_t *)address - spill->base) == (ssize_t)size;
}
