/* tasks.c - an OpenMP team waits for one thread to make its tasks; or, with an argument, shares a dynamic loop.
 */
#include <stdio.h>

#include "work.h"

__attribute__((noinline)) static void prepare(void) {
    WORK(30);
}

__attribute__((noinline)) static int run_part(int part) {
    WORK(5);
    return part;
}

int main(int argc, char **argv) {
    int parts[8] = {0}, sum = 0;
    if (argc > 1) {
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : sum)
        for (int part = 0; part < 16; part++)
            sum += run_part(part);
        return printf("%d\n", sum) < 0;
    }
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int round = 0; round < 3; round++) {
        prepare();
        for (int part = 0; part < 8; part++) {
#pragma omp task shared(parts)
            parts[part] += run_part(part);
        }
#pragma omp taskwait
#pragma omp taskloop shared(parts) grainsize(1)
        for (int part = 7; part > 0; part -= 2)
            parts[part] += run_part(1);
    }
    for (int part = 0; part < 8; part++)
        sum += parts[part];
    return printf("%d\n", sum) < 0;
}
