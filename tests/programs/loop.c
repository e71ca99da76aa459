/* loop.c - an OpenMP loop whose second half is five times as long as its first. */
#include "work.h"

__attribute__((noinline)) static void uneven_part(int part) {
    WORK(part ? 25 : 5);
}

int main(void) {
    for (int round = 0; round < 4; round++) {
#pragma omp parallel for num_threads(2) schedule(static)
        for (int part = 0; part < 2; part++)
            uneven_part(part);
    }
    return 0;
}
