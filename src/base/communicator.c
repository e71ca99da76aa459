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

void *communicator_exchange(struct communicator *communicator, size_t *size) {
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
    return communicator_exchange(communicator, size);
}

void *communicator_send_to_all(struct communicator *communicator, struct slice bytes, size_t *size) {
    return send_to(communicator, communicator->size, bytes, size);
}

void *communicator_send_to_first(struct communicator *communicator, struct slice bytes, size_t *size) {
    return send_to(communicator, 1, bytes, size);
}
