#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Each allocation may fail, and gives an error or a counted drop
# runs: rig-only
# boot: --kernel debug
# fresh: yes
# only: soak
# timeout: 3600
#
# The places that allocate are read from the module's code, so a new one fails
# this test until something here reaches it.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/debug.sh"

FAULTS=(/sys/kernel/debug/{failslab,fail_page_alloc})
ALLOCATORS='(?!zenpmu)\w*(alloc|memdup|strdup|asprintf)\w*|__xa_insert'
ALLOCATORS+='|\w*get_free_pages\w*|anon_inode_getfile'
ALLOCATORS+='|perf_event_create_kernel_counter|tracepoint_probe_register'
OUTCOMES='refused open|refused knob|dropped|whole'
MODULES_START=0xffffffffa0000000
NO_END=0xffffffffffffffff
PLENTY=1000000

# For each call of an allocator, by the name that a stack dump gives it: the
# section and the offset that it returns to, and the callee.
declare -A sites

find_sites() {
	local first second third section function start end

	while read -r first second third; do
		case $first in
		Disassembly) section=${third#* } ;;
		*:)
			end=$((0x${first%:} + 4))
			printf -v first %s+%#x "$function" $((end - start))
			sites[$first]="${section%:} $end ${third%-*}"
			;;
		*) start=$((0x$first)) function=${second//[<>:]/} ;;
		esac
	done < <(objdump -dr --no-show-raw-insn "$ZENPMU_KO" |
		grep -P "^Disassembly|>:\$|R_X86_64_PLT32\s+($ALLOCATORS)-")
}

# faults SETTING=VALUE...: for slabs and pages alike.
faults() {
	local kind setting

	for kind in "${FAULTS[@]}"; do
		for setting; do
			put "$kind/${setting%=*}" "${setting#*=}" ||
				bail "cannot set $setting"
		done
	done
}

# fail_under START END: every allocation that has such an address on its stack.
fail_under() {
	faults "require-start=$1" "require-end=$2" times=$PLENTY probability=100
	at_exit faults probability=0 require-start=0 require-end=$NO_END
}

has_failed() {
	[[ $(cat "${FAULTS[@]/%//times}") != $PLENTY$'\n'$PLENTY ]]
}

# find_function NAME: sets $start and $end.
find_function() {
	{ read -r start _ && read -r end _; } \
		< <(grep -m1 -A1 " $1\$" /proc/kallsyms) || bail "no symbol $1"
	start=0x$start end=0x$end
}

# The module's address is not known before a load, so stack dumps tell which
# sites have failed. Those are struck off. A load takes seconds here, so gcov's
# allocations are left alone, and so are those deep inside sysfs and debugfs.
test_load() {
	local site start end

	background dmesg --follow-new >"$TMP/dumps"
	find_function __gcov_init
	faults verbose=2 require-start=$MODULES_START stacktrace-depth=6 \
		"reject-start=$start" "reject-end=$end"
	run_checks fail_allocations load
	faults verbose=0 stacktrace-depth=32 reject-start=0 reject-end=0
	find_function pcpu_populate_chunk
	fail_under "$start" "$end"
	run_checks fail_allocations percpu
	dmesg_mark
	wait_until 20 grep -qF "$dmesg_marker" "$TMP/dumps"

	for site in "${!sites[@]}"; do
		grep -qF "]  $site/" "$TMP/dumps" || continue
		diag "$site, ${sites[$site]##* }: failed at load"
		unset 'sites[$site]'
	done
}

# starve SITE: prints how its failure showed.
starve() {
	local section offset address

	read -r section offset _ <<<"${sites[$1]}"
	address=$(($(<"/sys/module/zenpmu/sections/$section") + offset))
	# shellcheck disable=SC2046 # two addresses
	fail_under $(printf '%#x ' "$address" $((address + 1)))
	starved_profile && live_settles 5 && books_balance || return
	has_failed || echo "but nothing has failed there"
}

# test_sites MODE: a fresh module's first event needs a node of the xarray.
test_sites() {
	local site outcome wrong=

	for site in "${!sites[@]}"; do
		# The knobs that open an event refuse a borrowed one.
		[[ $1 == borrow && $site =~ knob_sched ]] && continue
		reload_module test_knobs=1 "counters=$1" ||
			bail "cannot load zenpmu"
		outcome=$(scoped starve "$site" 2>&1) || outcome+=" (failed)"
		diag "$site, ${sites[$site]##* }: $outcome"
		[[ $outcome =~ ^($OUTCOMES)$ ]] || wrong+=" $site"
	done
	check_empty "$1: each site gives an error or a counted drop" "$wrong"
	check_eq "$1: with memory, nothing is lost" whole "$(starved_profile)"
}

plan 14
allow_dmesg 'Call Trace'
# After a fork, updating rseq takes a page. If that fails, the task is killed.
export GLIBC_TUNABLES=glibc.pthread.rseq=0
put "$KMEMLEAK" scan=off
faults ignore-gfp-wait=N
put "${FAULTS[1]}/ignore-gfp-highmem" N
put "${FAULTS[1]}/min-order" 0

find_sites
check_ge "the module's code has places that allocate" 10 "${#sites[@]}"
scoped test_load
for mode in own borrow; do
	test_sites $mode
	run_checks fail_allocations events
done
unload_module
check_empty "kmemleak finds nothing" "$(leaks)"
finish
