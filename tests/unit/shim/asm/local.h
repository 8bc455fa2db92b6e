/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_ASM_LOCAL_H
#define SHIM_ASM_LOCAL_H

#define local_t			long
#define local_read(l)		(*(l))
#define local_set(l, value)	(*(l) = (value))
#define local_dec(l)		(--*(l))
#define local_cmpxchg		__sync_val_compare_and_swap

#endif
