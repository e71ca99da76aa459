/* order.h - where neither a sort index nor a number says in which order a file's processes or threads stand,
 * the text of their ids does. Until the end of the file, they stand as they have come. */
#ifndef LANEVIEW_READ_CHROME_ORDER_H
#define LANEVIEW_READ_CHROME_ORDER_H

#include "read/chrome/state.h"

void chrome_number_processes(struct chrome *chrome);
void chrome_order_lanes(struct chrome *chrome);

#endif
