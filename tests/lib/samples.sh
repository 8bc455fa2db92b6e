# shellcheck shell=bash
#
# Looking at a recording sample by sample. perf script runs once, since it is
# slow to start under emulation, and the readers work on what it printed.

# zenpmu, unless $ZENPMU_TESTED names another, such as cpu.
# shellcheck disable=SC2034 # for the tests
SAMPLED=${ZENPMU_TESTED:-zenpmu}
SAMPLES=$TMP/samples

# list_samples FIELDS [OPTION]...: print $DATA into $SAMPLES.
list_samples() {
	perf script -i "$DATA" -F "$@" >"$SAMPLES"
}

# samples_with REGEX: how many lines match.
samples_with() {
	grep -Ec -- "$1" "$SAMPLES"
}

# weight_of REGEX: the sum of the matching lines' first field, their period.
weight_of() {
	awk -v regex="$1" '$0 ~ regex { sum += $1 }
		END { printf "%.0f\n", sum }' "$SAMPLES"
}

# start_stopped ARGUMENT...: a spin that waits for SIGCONT, with its pid in $!.
start_stopped() {
	background spin -s "$@"
	wait_until 5 is_stopped $! || bail "spin did not start"
}
