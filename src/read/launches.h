/* launches.h - ties the work of a device to the call that has launched it. */
#ifndef LANEVIEW_READ_LAUNCHES_H
#define LANEVIEW_READ_LAUNCHES_H

#include "builder/builder.h"

void launch_link(struct builder *builder, uint32_t host, struct interval call, uint32_t stream,
                 struct interval work);

#endif
