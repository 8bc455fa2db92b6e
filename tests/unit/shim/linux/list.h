/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_LIST_H
#define SHIM_LINUX_LIST_H

#include <stddef.h>

struct list_head {
	struct list_head *next, *prev;
};

#define list_entry(link, type, member) \
	((type *)((char *)(link) - offsetof(type, member)))
#define list_next_entry(at, member) ({ \
	typeof(at) at_ = (at); \
	size_t offset_ = offsetof(typeof(*at_), member); \
	struct list_head *link_ = (void *)at_ + offset_; \
	(typeof(at_))((void *)link_->next - offset_); })
#define list_first_entry_or_null(list, type, member) ({ \
	struct list_head *list_ = (list); \
	list_->next == list_ ? NULL : list_entry(list_->next, type, member); })

static inline void INIT_LIST_HEAD(struct list_head *list)
{
	*list = (struct list_head){ list, list };
}

static inline int list_is_last(const struct list_head *link,
			       const struct list_head *list)
{
	return list->prev == link;
}

static inline void list_add(struct list_head *link, struct list_head *before)
{
	*link = (struct list_head){ before->next, before };
	link->next->prev = link;
	before->next = link;
}

static inline void list_add_tail(struct list_head *link, struct list_head *list)
{
	list_add(link, list->prev);
}

/* Whoever follows a deleted link crashes, as in the kernel. */
static inline void list_del(struct list_head *link)
{
	link->prev->next = link->next;
	link->next->prev = link->prev;
	*link = (struct list_head){};
}

#endif
