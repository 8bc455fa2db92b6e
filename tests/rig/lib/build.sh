# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running natively in a kernel's root, and compiling the checkout that way.

# rig_native ro|rw ROOT COMMAND...: the checkout, the working directory, /tmp
# and the cache are the host's. $KVER and $KDIR name the kernel and its headers.
# $TMPDIR is private, since make names files by pid and pids repeat here.
rig_native()
{
	local release path options=()

	release=$(rig_release "$2")
	for path in /tmp "$PWD" "$RIG_CHECKOUT" "$RIG_CACHE"; do
		options+=(--bind "$path" "$path")
	done
	[[ $1 == rw ]] || options+=(--remount-ro /)
	! grep -qsx CONFIG_CC_IS_CLANG=y "$2/boot/config-$release" ||
		options+=(--setenv LLVM 1)
	rig_enter --bind "$2" "${options[@]}" --chdir "$PWD" \
		--setenv TMPDIR /dev/shm --setenv KVER "$release" \
		--setenv KDIR "/lib/modules/$release/build" "${@:3}"
}

# Kbuild writes objects beside sources, so it works on a copy. Even an idle
# Kbuild takes seconds: a hash of the sources tells whether to call it.
rig_build_module()
{
	local root=$1 fresh=$2/sources stage=$2/module sum

	rm -rf "$fresh" && "$RIG_CHECKOUT/scripts/stage" "$fresh" || return
	sum=$(find "$fresh" -type f -exec sha256sum {} + | sort | rig_sum)
	[[ -e $stage/built-$sum ]] && return

	# A source that has left the checkout must not live on here.
	mkdir -p "$stage"/{src,include} && rm -f "$stage"/built-* &&
		find "$stage"/{src,include} -name '*.[ch]' -delete &&
		cp -a "$fresh/." "$stage" || return
	# Of the rig's kernels, only the debug kernel has gcov.
	rig_native ro "$root" make -s -j"$(nproc)" M="$stage" GCOV_PROFILE=y \
		-C "/lib/modules/$(rig_release "$root")/build" &&
		touch "$stage/built-$sum"
}

# rig_build_directory ROOT
rig_build_directory()
{
	echo "$RIG_CACHE/build/$(rig_key "$RIG_CHECKOUT")-${1##*/}"
}

# rig_build ROOT DESTINATION [PROGRAM]...: leaves zenpmu.ko and bin/ in
# DESTINATION, with these programs or with all. Call it in a subshell, which
# holds the lock.
rig_build()
{
	local root=$1 programs=("${@:3}") build

	build=$(rig_build_directory "$root")
	rig_lock "$build"
	mkdir -p "$build/bin" "$2/bin"
	rig_build_module "$root" "$build" >&2 ||
		rig_die "the module does not compile"
	cp "$build/module/zenpmu.ko" "$2" || return
	rig_native ro "$root" make -s -j"$(nproc)" -C "$RIG_CHECKOUT/tests" \
		OUTPUT="$build/bin" "${programs[@]/#/"$build/bin/"}" >&2 ||
		rig_die "the test programs do not compile"
	find "$build/bin" -maxdepth 1 -type f -executable \
		-exec cp -t "$2/bin" {} +
}
