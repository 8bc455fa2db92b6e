# SPDX-License-Identifier: GPL-2.0
#
# Hold a recording of progs/stalled_jobs.c against the truth. The input is what
# stall.sh has perf print, in the form "script" or "report". The output:
#
#   samples, weight	of the whole file
#   named		the percentage of the jobs' true weight that is there
#			with the right process name, function and DSO
#   unnamed		on that scale, the weight that lacks them, leaving out
#			other processes such as perf
#   function_error	in points, for the function furthest from its share
#   job_error		the same for the processes

function function_of(job) {
	return job % 10 < 2 ? "hot_a" : job % 10 < 7 ? "hot_b" : "hot_c"
}

function add(comm, period, symbol, dso,    job) {
	samples++
	weight += period
	if (comm ~ /^(job[0-9]+|spin|stalled_jobs|:[0-9]+)$/)
		of_workload += period
	job = substr(comm, 4)
	if (comm !~ /^job[0-9]+$/ || symbol != function_of(job) ||
	    dso !~ /(^|\/)spin\)?$/)
		return
	named += period
	of_job[job] += period
	of_function[symbol] += period
}

function share(part) {
	return named ? 100 * part / named : 0
}

function worse(error, part, truth,    distance) {
	distance = share(part) - truth
	distance = distance < 0 ? -distance : distance
	return distance > error ? distance : error
}

form == "script" && NF >= 5 {
	add($1, $(NF - 3), $(NF - 1), $NF)
}

form == "report" && NF >= 5 {
	add($2, $1, $4, $5)
}

END {
	function_error = worse(0, of_function["hot_a"], 20)
	function_error = worse(function_error, of_function["hot_b"], 50)
	function_error = worse(function_error, of_function["hot_c"], 30)
	for (job = 0; job < jobs; job++)
		job_error = worse(job_error, of_job[job], 100 / jobs)
	percent = 100 * named / (jobs * instructions)

	printf "samples %d\nweight %.0f\n", samples, weight
	printf "named %.2f\n", percent
	printf "unnamed %.2f\n", 100 * (of_workload - named) / (jobs * instructions)
	printf "function_error %.2f\njob_error %.2f\n", function_error, job_error
	printf "summary %s: %d lines, %.1f%% named, %.1f/%.1f/%.1f\n", form,
	       samples, percent, share(of_function["hot_a"]),
	       share(of_function["hot_b"]), share(of_function["hot_c"])
}
