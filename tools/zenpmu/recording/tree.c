// SPDX-License-Identifier: GPL-2.0
/* Finding events, tasks and the like by their number. */
#include <search.h>
#include <stdlib.h>

#include "internal.h"

static int compare_keys(const void *left, const void *right)
{
	return compare_numbers(*(const uint64_t *)left,
			       *(const uint64_t *)right);
}

void *tree_find(void *const *root, uint64_t key)
{
	void **found = tfind(&key, root, compare_keys);

	return found ? *found : NULL;
}

void *tree_add(struct recording *rec, void **root, uint64_t key, size_t size)
{
	uint64_t *node = calloc(1, size);

	if (node) {
		*node = key;
		if (tsearch(node, root, compare_keys))
			return node;
	}
	free(node);
	recording_fail(rec, "out of memory");
	return NULL;
}
