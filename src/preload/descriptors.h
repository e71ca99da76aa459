/* descriptors.h - what a descriptor is, and which object its waits are for. */
#ifndef LANEVIEW_PRELOAD_DESCRIPTORS_H
#define LANEVIEW_PRELOAD_DESCRIPTORS_H

#include "preload/calls.h"

enum direction { READS, WRITES };

/* 0 if its other end is not known. */
uint64_t descriptor_object(int number, enum direction waiter);
/* As call_begin. It also marks the thread as one that may end a wait at the other end. */
bool transfer_begin(const char *name, int number, enum direction direction);

#endif
