#include "base/communicator.h"

#include "base/core.h"

#define QUITS INT64_MIN

bool communicator_init(struct communicator *communicator) {
    communicator->out = allocate(communicator->size, sizeof *communicator->out);
    communicator->in = allocate(communicator->size, sizeof *communicator->in);
    communicator->sizes = allocate(communicator->size, sizeof *communicator->sizes);
    communicator->send_buffers = allocate(communicator->size, sizeof *communicator->send_buffers);
    return communicator->out && communicator->in && communicator->sizes && communicator->send_buffers;
}

void communicator_free(struct communicator *communicator) {
    free(communicator->out);
    free(communicator->in);
    free(communicator->sizes);
    free(communicator->send_buffers);
}

/* Every call begins with this, so a loader that quits is heard wherever the others are. */
static bool swap(struct communicator *communicator, int64_t *in) {
    if (communicator->broken) return false;
    communicator->swap_numbers(communicator, communicator->out, in);
    for (communicator->first_failed = 0;
         communicator->first_failed < communicator->size && in[communicator->first_failed] != QUITS;)
        communicator->first_failed++;
    return !(communicator->broken = communicator->first_failed < communicator->size);
}

const int64_t *communicator_poll(struct communicator *communicator, int64_t number) {
    for (unsigned i = 0; i < communicator->size; i++)
        communicator->out[i] = number;
    return swap(communicator, communicator->in) ? communicator->in : NULL;
}

bool communicator_add_up(struct communicator *communicator, uint64_t number, uint64_t *before, uint64_t *all) {
    const int64_t *numbers = communicator_poll(communicator, (int64_t)number);
    for (unsigned i = 0; numbers && i < communicator->size; i++) {
        if (i == communicator->loader) *before = *all;
        *all += (uint64_t)numbers[i];
    }
    return numbers;
}

bool communicator_agree(struct communicator *communicator, bool able) {
    return communicator_poll(communicator, able ? 0 : QUITS);
}

/* Sends send_buffers[i] to loader i. */
static void *swap_buffers(struct communicator *communicator, size_t *size) {
    *size = 0;
    for (unsigned i = 0; i < communicator->size; i++)
        communicator->out[i] = (int64_t)communicator->send_buffers[i].size;
    if (!swap(communicator, communicator->sizes)) return NULL;
    size_t total = 0;
    for (unsigned i = 0; i < communicator->size; i++)
        total += (size_t)communicator->sizes[i];
    char *bytes = malloc(total + 1);
    if (!communicator_agree(communicator, bytes)) {
        free(bytes);
        return NULL;
    }
    communicator->swap_bytes(communicator, communicator->send_buffers, bytes, communicator->sizes);
    *size = total;
    return bytes;
}

static void *send_to(struct communicator *communicator, unsigned receivers, struct slice bytes, size_t *size) {
    for (unsigned i = 0; i < communicator->size; i++)
        communicator->send_buffers[i] = i < receivers ? bytes : (struct slice){0};
    return swap_buffers(communicator, size);
}

void *communicator_send_to_all(struct communicator *communicator, struct slice bytes, size_t *size) {
    return send_to(communicator, communicator->size, bytes, size);
}

void *communicator_send_to_first(struct communicator *communicator, struct slice bytes, size_t *size) {
    return send_to(communicator, 1, bytes, size);
}

bool communicator_gather_items(struct communicator *communicator, void *address_of_items, size_t *count,
                               size_t *capacity, size_t size, bool on_all) {
    if (!communicator) return true;
    char *own;
    size_t bytes;
    memcpy((void *)&own, address_of_items, sizeof own);
    void *items =
        send_to(communicator, on_all ? communicator->size : 1, (struct slice){own, *count * size}, &bytes);
    if (!items) return false;
    free(own);
    memcpy(address_of_items, (const void *)&items, sizeof items);
    *count = *capacity = bytes / size;
    return true;
}

/* Each loader combines one stretch of the values, so none gets more than they are. */
bool communicator_reduce(struct communicator *communicator, int64_t *values, size_t count,
                         int64_t (*combine)(int64_t, int64_t)) {
    if (!communicator || !count) return true;
    size_t each = (count + communicator->size - 1) / communicator->size, size;
    for (size_t i = 0; i < communicator->size; i++) {
        size_t first = min_size(i * each, count);
        communicator->send_buffers[i] =
            (struct slice){(const char *)(values + first), min_size(each, count - first) * sizeof *values};
    }
    int64_t *own = swap_buffers(communicator, &size);
    if (!own) return false;
    size_t own_count = size / sizeof *own / communicator->size;
    for (size_t loader = 1; loader < communicator->size; loader++)
        for (size_t i = 0; i < own_count; i++)
            own[i] = combine(own[i], own[loader * own_count + i]);
    int64_t *all = communicator_send_to_all(communicator,
                                            (struct slice){(const char *)own, own_count * sizeof *own}, &size);
    bool ok = all;
    if (ok) memcpy(values, all, size);
    free(own);
    free(all);
    return ok;
}

void exchange_add(struct exchange *exchange, unsigned loader, const void *item, size_t size) {
    exchange->failed |= !vec_extend(&exchange->boxes, (size_t)loader + 1) ||
                        !vec_append(&exchange->boxes.at[loader], (const char *)item, size);
}

void *exchange_run(struct exchange *exchange, struct communicator *communicator, size_t size, size_t *count) {
    for (size_t i = 0; communicator && i < communicator->size; i++)
        communicator->send_buffers[i] =
            i < exchange->boxes.count ? (struct slice){exchange->boxes.at[i].at, exchange->boxes.at[i].count}
                                      : (struct slice){0};
    *count = 0;
    void *items = communicator && (!exchange->failed || communicator_agree(communicator, false))
                      ? swap_buffers(communicator, count)
                      : NULL;
    *count /= size;
    vec_each (box, &exchange->boxes)
        vec_free(box);
    vec_free(&exchange->boxes);
    return items;
}
