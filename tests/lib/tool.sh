# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running the zenpmu command and reading its JSON.

REPORT=$TMP/report.json
# shellcheck disable=SC2034 # for the tests
FINDINGS='.checks[] | select(.result != "ok") | .name + ":" + .result'

# tool COMMAND ARGUMENT...: with --json. Sets $status, and fills $REPORT.
tool() {
	capture zenpmu "$1" --json "${@:2}"
}

# capture COMMAND...: the same for a whole command line.
capture() {
	"$@" >"$REPORT" 2>"$TMP/tool.err"
	status=$?
}

# report FILTER: the values that jq finds in it, on one line.
report() {
	jq -r "[$1] | map(tostring) | join(\" \")" "$REPORT"
}

# check_report NAME STATUS FILTER EXPECTED: of the last run.
check_report() {
	check_eq "$1" "$2: $4" "$status: $(report "$3")" ||
		diag "$(cat "$TMP/tool.err" && jq -c . "$REPORT")"
}

# check_refusal NAME STATUS REGEX: the last run ended so, and said this.
check_refusal() {
	check_match "$1" "^$2: .*$3" "$status: $(<"$TMP/tool.err")"
}

need_tool() {
	type -P zenpmu >/dev/null && type -P jq >/dev/null && return
	in_rig && bail "zenpmu or jq is missing"
	skip_all "needs jq, and the zenpmu command"
}

# doctor [SETPRIV_OPTION]...: without perf, which is slow to start. That is one
# more piece of advice.
# shellcheck disable=SC2120 # few callers have options
doctor() {
	capture setpriv "$@" env PATH=/nonexistent "$(type -P zenpmu)" doctor --json
}

# finding CHECK KEY: in doctor's last report.
finding() {
	report ".checks[] | select(.name == \"$1\") | .$2"
}

# cure CHECK: do as that report says.
cure() {
	local command

	command=$(finding "$1" cure)
	command=${command#*: }
	eval "${command//sudo /}" >/dev/null
}

# will_adopt: at the end, the watchdog and the hooks go back as they were.
will_adopt() {
	at_exit capture zenpmu adopt none
}

# has_ended PID: a process that nobody has reaped yet has no descriptors.
has_ended() {
	[[ $1 =~ ^[0-9]+$ && ! -e /proc/$1/fd/0 ]]
}

# teach_modprobe: the rig's module is in no directory that modprobe searches.
teach_modprobe() {
	mkdir -p /run/modprobe.d
	at_exit rm /run/modprobe.d/rig.conf
	put /run/modprobe.d/rig.conf \
		"install zenpmu $(type -P insmod) $ZENPMU_KO \$CMDLINE_OPTS"
}

# shorten_kallsyms: "perf stat record" reads it whatever kptr_restrict says, and
# under emulation that is nine tenths of its time. For the rig only.
shorten_kallsyms() {
	sed '/ _text$/q' /proc/kallsyms >"$TMP/kallsyms" &&
		mount --bind "$TMP/kallsyms" /proc/kallsyms &&
		at_exit umount /proc/kallsyms
}
