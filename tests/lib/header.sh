# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The "# key: value" lines in a test's first comment, which docs/testing.md
# describes.

declare -A header

# read_header FILE: fill ${header[KEY]}, or fail and say what is wrong.
read_header() {
	local line key

	header=([title]="" [runs]="" [boot]="" [fresh]=no [module]="" [also]=""
		[variants]="" [matrix]="" [only]="" [timeout]=180)
	while IFS= read -r line && [[ $line == "#"* ]]; do
		# The keys end at the first empty comment line after the title.
		[[ $line != "#" || -z ${header[title]} ]] || break
		[[ $line =~ ^#\ ([a-z]+):\ +(.*)$ ]] || continue
		key=${BASH_REMATCH[1]}
		if [[ ! -v header[$key] ]]; then
			echo "$1: unknown header key '$key'" >&2
			return 1
		fi
		header[$key]=${BASH_REMATCH[2]}
	done <"$1"

	header_must "$1" title '.+' &&
		header_must "$1" runs 'host-safe|rig-only|native' &&
		header_must "$1" fresh 'yes|no' &&
		header_must "$1" only '(all|soak)?' &&
		header_must "$1" timeout '[1-9][0-9]*'
}

# header_must FILE KEY REGEX
header_must() {
	[[ ${header[$2]} =~ ^($3)$ ]] && return
	echo "$1: '# $2:' must match $3, but is '${header[$2]}'" >&2
	return 1
}
