# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A copy of the runner with made-up tests, for the tests of the runner itself.

SANDBOX=$TMP/sandbox

# make_sandbox CHECKOUT
make_sandbox() {
	if ! mkdir -p "$SANDBOX"/{scripts,tests} ||
		! cp "$1/scripts/test" "$SANDBOX/scripts" ||
		! cp -r "$1"/tests/{lib,runner} "$SANDBOX/tests"; then
		bail "cannot copy the runner"
	fi
}

# fixture NAME RUNS BODY [HEADER_LINE]
fixture() {
	local file=$SANDBOX/tests/test_$1.sh

	printf '%s\n' '#!/bin/bash' "# title: $1" "# runs: $2" "${4-}" \
		'. tests/lib/driver.sh' "$3" >"$file"
	chmod +x "$file"
}

# sandbox_test ARGUMENT...: print scripts/test's status and its last line, and
# leave the rest in $TMP/output.
sandbox_test() {
	ZENPMU_BUILD=$TMP/build "$SANDBOX/scripts/test" "$@" >"$TMP/output" 2>&1
	echo "$?: $(tail -n 1 "$TMP/output")"
}
