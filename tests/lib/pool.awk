# SPDX-License-Identifier: GPL-2.0
#
# Hold a recording of progs/thread_pool.c against "busy", the instructions of
# its busy threads. The input is what pool.sh has perf script print. The output:
#
#   weight		of the whole file
#   busy_samples	the samples in busy_work that have their thread's name
#   named		their weight, as a percentage of the load
#   thread_error	in points, for the thread furthest from its share

{
	weight += $2
}

$1 ~ /^thread[0-9]+$/ && $4 == "busy_work" {
	busy_samples++
	named += $2
	of_thread[substr($1, 7) + 1] += $2
}

END {
	threads = split(busy, instructions)
	for (i = 1; i <= threads; i++)
		total += instructions[i]
	for (i = 1; i <= threads; i++) {
		error = (named ? of_thread[i] / named : 0) - instructions[i] / total
		error = 100 * (error < 0 ? -error : error)
		thread_error = error > thread_error ? error : thread_error
	}

	printf "weight %.0f\nbusy_samples %d\n", weight, busy_samples
	printf "named %.2f\nthread_error %.2f\n", 100 * named / total, thread_error
	printf "summary %d lines, %d busy, %.1f%% named, %.2f points off\n",
	       NR, busy_samples, 100 * named / total, thread_error
}
