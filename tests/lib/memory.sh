# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Whether the kernel's memory stays flat. /proc/meminfo counts pages, in which
# a small leak hides for long, so the slabs' objects are counted too. Boot with
# slub_debug=F, or a slab that a CPU allocates from counts as full.

declare -A memory_early memory_now

count_objects() {
	local cache count

	memory_now[objects]=0
	while read -r cache count _; do
		memory_now[slab $cache]=$count
		((memory_now[objects] += count))
	done <<<"$(tail -n +3 /proc/slabinfo)"
}

# The page cache and deferred frees go first.
measure_memory() {
	local name value

	put /proc/sys/vm/drop_caches 3
	nap 6
	put /proc/sys/vm/drop_caches 3
	nap 1
	count_objects
	while read -r name value _; do
		memory_now[${name%:}]=$value
	done <<<"$(</proc/meminfo)"
}

# memory_mark: the early figures. The first reading itself fills some caches.
memory_mark() {
	local name

	measure_memory
	measure_memory
	for name in "${!memory_now[@]}"; do
		memory_early[$name]=${memory_now[$name]}
	done
}

# check_growth NAME UNIT MOST
check_growth() {
	diag "$1: ${memory_early[$1]} $2 early, ${memory_now[$1]} late"
	check_le "$1: at most $3 $2 more" "$3" \
		$((memory_now[$1] - memory_early[$1]))
}

# check_memory_is_flat CYCLES: four checks, of that many since the mark.
check_memory_is_flat() {
	local cache growth

	measure_memory
	for cache in "${!memory_now[@]}"; do
		growth=$((${memory_now[$cache]} - ${memory_early[$cache]:-0}))
		[[ $cache == slab* ]] && ((growth >= 10)) &&
			diag "$cache: $growth more"
	done
	check_growth objects "in slabs" $(($1 / 2))
	check_growth Slab kB 512
	check_growth VmallocUsed kB 128
	check_growth Percpu kB 64
}
