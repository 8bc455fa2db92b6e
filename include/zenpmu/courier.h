/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the drain for streams with a backlog when their readers make room. */
#ifndef ZENPMU_COURIER_H
#define ZENPMU_COURIER_H

#include <zenpmu/stream.h>

/* Any context but the NMI. After a removal, wait a grace period to free. */
void zenpmu_courier_add(struct zenpmu_stream *stream);
void zenpmu_courier_remove(struct zenpmu_stream *stream);

void zenpmu_courier_init(struct workqueue_struct *wq);
void zenpmu_courier_exit(void);

#endif
