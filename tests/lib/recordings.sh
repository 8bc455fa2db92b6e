# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a native test of the commands that read recordings sources. It builds the
# tool, and runs the test again in a kernel's root, among sample recordings.

# shellcheck source=tests/lib/ktap.sh
. "${BASH_SOURCE[0]%/*}/ktap.sh"
# shellcheck source=tests/lib/cleanup.sh
. "${BASH_SOURCE[0]%/*}/cleanup.sh"
# shellcheck source=tests/lib/tool.sh
. "${BASH_SOURCE[0]%/*}/tool.sh"

if [[ -z ${KVER:-} ]]; then
	# shellcheck source=tests/lib/native.sh
	. "${BASH_SOURCE[0]%/*}/native.sh"
	use_kernel "${ZENPMU_KERNEL:=6.12}"
	rig_build "$ROOT" "$TMP" || bail "the build failed"
	rig_native ro "$ROOT" env PATH="$TMP/bin:/usr/bin" "$(realpath "$0")"
	exit
fi

RECORDINGS=$(realpath "${BASH_SOURCE[0]%/*}/recordings.py")
cp -r "$(dirname "$0")"/data/recordings/* "$TMP" && cd "$TMP" || exit

# make_up KIND ARGUMENT...: see recordings.py.
make_up() {
	rm -f "$1" "$1".*
	python3 "$RECORDINGS" "$@" || bail "cannot make $*"
}

# misnamed_by_perf FILE...: the samples that perf script names otherwise than
# "truth", and their weight.
misnamed_by_perf() {
	local file

	for file; do
		perf script -i "$file" -F comm,period,ip,dso 2>/dev/null
	done | awk 'NR == FNR { truth[$2] = $1 $3; left++; next }
		{ left-- } truth[$2] != $1 $4 { samples++; weight += $2 }
		END { if (!left) print samples + 0, weight + 0 }' truth -
}

# The stream "pipe", followed by so many MiB of copies of one of its samples.
long_stream() {
	python3 -c "import struct, sys
data, at = open('pipe', 'rb').read(), 16
while (header := struct.unpack_from('IHH', data, at))[0] != 9:
    at += header[2]
sys.stdout.buffer.write(data)
for _ in range($1):
    sys.stdout.buffer.write(data[at:at + header[2]] * (2**20 // header[2]))"
}
