# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running natively in a kernel's root, and compiling the checkout that way.

# rig_native ro|rw ROOT COMMAND...: the checkout, the working directory, /tmp
# and the cache are the host's. $KVER and $KDIR name the kernel and its headers.
rig_native()
{
	local release path options=()

	release=$(rig_release "$2")
	for path in /tmp "$PWD" "$RIG_CHECKOUT" "$RIG_CACHE"; do
		options+=(--bind "$path" "$path")
	done
	[[ $1 == rw ]] || options+=(--remount-ro /)
	rig_enter --bind "$2" "${options[@]}" --chdir "$PWD" \
		--setenv KVER "$release" \
		--setenv KDIR "/lib/modules/$release/build" "${@:3}"
}

# The module's sources, relative to the checkout.
rig_module_sources()
{
	(cd "$RIG_CHECKOUT" &&
		find Kbuild dkms.conf scripts/probe* -type f &&
		find src include -name '*.[chS]') | sort
}

# Kbuild writes objects beside sources, so it is given links to them. Even an
# idle Kbuild takes seconds: a hash of the sources tells whether to call it.
rig_build_module()
{
	local root=$1 stage=$2/module sources source link sum

	mapfile -t sources < <(rig_module_sources)
	sum=$(cd "$RIG_CHECKOUT" && rig_sum "${sources[@]}")
	[[ -e $stage/built-$sum ]] && return

	mkdir -p "$stage" && rm -f "$stage"/built-* &&
		find "$stage" -type l -delete || return
	for source in "${sources[@]}"; do
		link=$stage/$source
		mkdir -p "${link%/*}" &&
			ln -s "$RIG_CHECKOUT/$source" "$link" || return
	done
	rig_native ro "$root" make -s -j"$(nproc)" M="$stage" \
		-C "/lib/modules/$(rig_release "$root")/build" &&
		touch "$stage/built-$sum"
}

# rig_build ROOT DESTINATION: leaves zenpmu.ko and bin/ in DESTINATION.
rig_build()
(
	local root=$1 build

	build=$RIG_CACHE/build/$(rig_key "$RIG_CHECKOUT")-${root##*/}
	rig_lock "$build"
	mkdir -p "$build/bin" "$2/bin"
	if [[ -e $RIG_CHECKOUT/Kbuild ]]; then
		rig_build_module "$root" "$build" >&2 &&
			cp "$build/module/zenpmu.ko" "$2" ||
			rig_die "the module does not compile"
	fi
	[[ -e $RIG_CHECKOUT/tests/Makefile ]] || return 0
	rig_native ro "$root" make -s -j"$(nproc)" -C "$RIG_CHECKOUT/tests" \
		OUTPUT="$build/bin" >&2 ||
		rig_die "the test programs do not compile"
	find "$build/bin" -maxdepth 1 -type f -executable \
		-exec cp -t "$2/bin" {} +
)
