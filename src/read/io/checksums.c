#include "read/io/checksums.h"

#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 64 << 10, CHUNKS_AT_A_TIME = 256 };

struct chunk_checksum {
    atomic_uint size; /* of what the checksum covers; only the file's last chunk has less than all */
    uint32_t checksum;
};

bool checksums_grow(struct checksums *checksums, int64_t file_size) {
    checksums->file_size = max64(checksums->file_size, file_size);
    return vec_extend(&checksums->chunks, (size_t)(file_size + CHUNK_BYTES - 1) / CHUNK_BYTES);
}

void checksums_free(struct checksums *checksums) {
    vec_free(&checksums->chunks);
    *checksums = (struct checksums){.owed = 0};
}

static uint32_t add_bytes(uint32_t checksum, int descriptor, size_t offset, size_t size) {
    uint8_t bytes[CHUNK_BYTES];
    return (uint32_t)crc32_z(checksum, bytes, (size_t)max64(pread(descriptor, bytes, size, (off_t)offset), 0));
}

void checksums_cover(struct checksums *checksums, int descriptor, int64_t offset, size_t size) {
    size_t end = min_size((size_t)offset + size, (size_t)checksums->file_size);
    for (size_t start = (size_t)offset / CHUNK_BYTES * CHUNK_BYTES; start < end; start += CHUNK_BYTES) {
        struct chunk_checksum *chunk = &checksums->chunks.at[start / CHUNK_BYTES];
        unsigned wanted = (unsigned)min_size(CHUNK_BYTES, (size_t)checksums->file_size - start),
                 covered = atomic_exchange(&chunk->size, wanted);
        if (covered < wanted)
            chunk->checksum = add_bytes(chunk->checksum, descriptor, start + covered, wanted - covered);
    }
}

bool checksums_verify_at(const struct checksums *checksums, int descriptor, int64_t offset) {
    size_t index = (size_t)offset / CHUNK_BYTES;
    if (index >= checksums->chunks.count) return true;
    const struct chunk_checksum *chunk = &checksums->chunks.at[index];
    return chunk->checksum == add_bytes(0, descriptor, index * CHUNK_BYTES, chunk->size);
}

bool checksums_verify_more(struct checksums *checksums, int descriptor) {
    for (size_t left = CHUNKS_AT_A_TIME; left && checksums->owed; left--, checksums->owed--) {
        if (!checksums_verify_at(checksums, descriptor, (int64_t)checksums->next * CHUNK_BYTES)) return false;
        checksums->next = (checksums->next + 1) % checksums->chunks.count;
    }
    return true;
}
