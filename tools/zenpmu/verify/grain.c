// SPDX-License-Identifier: GPL-2.0
/* How coarse merging has made a profile, and what would have avoided it. */
#include <math.h>

#include "verify.h"

/* In "merge_causes". The other causes do not depend on the backlog's size. */
#define MERGED_FOR_MEMORY	1
#define BACKLOG_OWN_KB		16
#define BACKLOG_KB_MAX		65536
/* Of a share. It takes 25 samples to stay within it. */
#define TOLERATED_ERROR		0.2
/* The most that "perf record -m" can be asked for. */
#define RING_BYTES_MAX		0x1p42

/* Half the 95% interval of a share of one half, which is the widest. */
static double share_error(double samples)
{
	return samples > 0 ? fmin(1, 1.96 * 0.5 / sqrt(samples)) : NAN;
}

static bool knows_stall(json_object *ledger)
{
	return get_count(ledger, "ring_bytes") &&
	       get_count(ledger, "stall_bytes");
}

/*
 * An older ledger gives only an upper bound: as if every overflow had come in
 * one stall, to the three quarters of one ring that are for samples.
 */
static double needed_ring_bytes(const struct event *event, json_object *ledger)
{
	double bytes = get_real(ledger, "ring_bytes") +
		       get_real(ledger, "stall_bytes");

	if (!knows_stall(ledger))
		bytes = get_real(ledger, "accepted") * event->largest_sample *
			4 / 3;
	if (bytes < 1 || bytes > RING_BYTES_MAX)
		return NAN;
	return exp2(ceil(log2(fmax(bytes, 4096))));
}

/*
 * The driver starts to merge when an eighth of the backlog is left, or room for
 * two samples. With user stacks it is a quarter, up to 1 MiB. It also needs a
 * few pages for itself, and a part of each page.
 */
static double needed_backlog_kb(const struct event *event, json_object *ledger)
{
	double stall = get_real(ledger, "stall_memory");
	double bytes = stall * 5 / 4 + 2 * event->largest_sample;
	double kb;

	/* The file may have only stacks that were cut short. */
	if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
		bytes += fmax(fmin(stall / 4, 1 << 20),
			      2.0 * event->attr.sample_stack_user);
	kb = ceil(bytes / 1024) + BACKLOG_OWN_KB;
	if (get_count(ledger, "merge_causes") & ~MERGED_FOR_MEMORY)
		return NAN;
	return stall > 0 && kb <= BACKLOG_KB_MAX ? kb : NAN;
}

void grain_describe(json_object *entry, const struct event *event)
{
	json_object *ledger = get_value(entry, "ledger");
	double weight = event->weight, effective = event->samples;

	/* So many samples of equal weight would be as precise. */
	if (event->weight_squares)
		effective = weight * weight / event->weight_squares;
	put_rounded(entry, "effective_samples", effective);
	put_real(entry, "share_error", share_error(effective));
	if (!get_count(ledger, "merged") &&
	    !get_count(ledger, "dropped_backlog_full"))
		return;
	put_rounded(entry, "needed_ring_bytes",
		    needed_ring_bytes(event, ledger));
	put_rounded(entry, "needed_backlog_kb",
		    needed_backlog_kb(event, ledger));
}

/* A short run is imprecise too, but not for anything that the driver did. */
bool grain_misleads(json_object *entry)
{
	double accepted = get_real(get_value(entry, "ledger"), "accepted");

	return get_real(entry, "share_error") >
	       fmax(TOLERATED_ERROR, 2 * share_error(accepted));
}

const char *grain_text(json_object *entry)
{
	double accepted = get_real(get_value(entry, "ledger"), "accepted");

	if (!get_value(entry, "share_error"))
		return "no sample is left";
	return text("with %ju effective samples, a share may be off by %.1f points, not %.1f",
		    get_count(entry, "effective_samples"),
		    100 * get_real(entry, "share_error"),
		    100 * share_error(accepted));
}

const char *grain_advice(json_object *entry)
{
	uint64_t kb = get_count(entry, "needed_ring_bytes") >> 10;
	uint64_t backlog_kb = get_count(entry, "needed_backlog_kb");
	const char *ring = kb % 1024 ? text("-m %juK", kb) :
				       text("-m %juM", kb / 1024);

	if (!kb)
		return "";
	if (!knows_stall(get_value(entry, "ledger")))
		return text("; %s would have avoided it, and less may do", ring);
	if (!backlog_kb)
		return text("; %s would have avoided it", ring);
	return text("; %s would have avoided it, or backlog_kb=%ju, given memory and no exits",
		    ring, backlog_kb);
}
