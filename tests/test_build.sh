#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: CMake and plain Kbuild build the module from a fresh clone
# runs: native
# matrix: 6.1 latest
# only: all
# timeout: 1200

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

clone=$TMP/zenpmu
build=$TMP/build

files_in() {
	(cd "$1" && find . -type f ! -path './.git/*' | sort)
}

# A root holds one kernel's headers, and this machine runs another kernel.
hide_running_kernel() {
	mkdir "$TMP/bin"
	cat >"$TMP/bin/uname" <<-'EOF'
		#!/bin/sh
		[ "$*" = -r ] && exec echo 6.5.0-headless
		exec /usr/bin/uname "$@"
	EOF
	chmod +x "$TMP/bin/uname"
}

test_cmake() {
	local tests=("$clone"/tests/{test_*.sh,unit/*.c})

	hide_running_kernel
	check_match "cmake picks the installed headers, and says so" \
		"6.5.0-headless, has no headers: using ${HEADERS//+/[+]}" \
		"$(in_root env PATH="$TMP/bin:/usr/bin" cmake -S "$clone" -B "$build" 2>&1)"
	check "cmake builds" in_root cmake --build "$build" --target "$1"
	check_eq "it leaves the sources alone" "$pristine" "$(files_in "$clone")"
	in_root env DESTDIR="$TMP/dest" cmake --install "$build" >/dev/null
	check_eq "it installs that kernel's module" "$identity" \
		"$(module_identity "$TMP/dest/lib/modules/$RELEASE/updates/zenpmu.ko")"
	check_match "CTest knows every test" "Total Tests: ${#tests[@]}\$" \
		"$(in_root ctest --test-dir "$build" -N)"
	check_fails "a directory without headers is refused" "No kernel headers" \
		in_root cmake -S "$clone" -B "$TMP/other" -DKERNEL_DIR=/usr
	fresh_clone "$TMP/inside"
	check_fails "so is a build in the source tree" "outside the source tree" \
		in_root cmake -S "$TMP/inside" -B "$TMP/inside"
}

# The whole clone is laid over CMake's objects, which spares compiling again.
test_kbuild() {
	local tree=$build/module
	local kbuild=(in_root make -j"$(nproc)" -C "$HEADERS" M="$tree")

	rm -f "$tree/zenpmu.ko"
	cp -a "$clone/." "$tree"
	git -C "$tree" init -q && git -C "$tree" add --pathspec-from-file=- <<<"$pristine"
	check "make builds in a clone" "${kbuild[@]}"
	check_eq "the module has the version of dkms.conf, and fits the kernel" \
		"$identity" "$(module_identity "$tree/zenpmu.ko")"
	check_empty "git ignores all that the build leaves" \
		"$(git -C "$tree" ls-files --others --exclude-standard 2>&1)"
	"${kbuild[@]}" clean >/dev/null
	check_eq "make clean removes all of it" "$pristine" "$(files_in "$tree")"
}

use_kernel "${ZENPMU_KERNEL:=6.12}" "$DEVELOPER_PACKAGES"
fresh_clone "$clone"
pristine=$(files_in "$clone")
identity="$(source_version "$clone") $RELEASE"

ktap_plan 11
# The test programs do not depend on the kernel: once is enough.
if [[ $ZENPMU_KERNEL == 6.12 ]]; then
	test_cmake all
else
	test_cmake module
fi
test_kbuild
ktap_finish
