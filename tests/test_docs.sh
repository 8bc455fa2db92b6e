#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The manual's links lead somewhere, and its guide is short and is run by tests
# runs: native
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

GUIDE_WORDS=4000

# prose PAGE: the page without its fenced blocks.
# shellcheck disable=SC2016 # a fence, not a command
prose() {
	sed '/^```/,/^```/d' "$1"
}

# anchors PAGE: as GitHub derives them from the headings.
anchors() {
	prose "$1" | sed -En '/^#+ / { s///; s/[^[:alnum:] _-]//g; y/ /-/; s/.*/\L&/p }'
}

broken_links() {
	local page link file

	for page in $(checkout_files | grep '\.md$'); do
		for link in $(prose "$page" | grep -Po '\]\(\K(?!https?:)[^)]+'); do
			file=$(dirname "$page")/${link%%#*}
			[[ $link != '#'* ]] || file=$page
			[[ -e $file ]] && [[ $link != *'#'* ||
				$'\n'$(anchors "$file")$'\n' == *$'\n'${link#*#}$'\n'* ]] ||
				echo "$page: $link"
		done
	done
}

# In messages, comments and packaging.
missing_pages() {
	local page

	checkout_files | grep -v '\.md$' | xargs -d '\n' grep -IEoh 'docs/[a-z/-]+\.md' |
		sort -u | while read -r page; do
		[[ -e $page ]] || echo "$page"
	done
}

unlisted_pages() {
	local page

	for page in docs/*.md docs/guide/*.md; do
		grep -qF "]($page)" README.md || echo "$page"
	done
}

# Only sh blocks are run. No command may hide in another kind, or in a sentence.
hidden_commands() {
	awk '
		/^```/ {
			type = type ? "" : substr($0, 4) "."
			if (type && type != "sh." && type != "text.")
				print FILENAME ":" FNR ": neither sh nor text"
			next
		}
		type == "sh." { is_run[$0] = 1 }
		type == "text." && /^\$ / || !type && /^(    |\t)/ { print FILENAME ":" FNR ": " $0 }
		!type { text = text " " $0 }
		END {
			for (i = split(text, part, "`") - 1; i > 0; i -= 2)
				if (part[i] ~ /^(sudo|zenpmu|perf|scripts\/[a-z]+) .*[ \/]|^sudo / &&
				    !(part[i] in is_run))
					print "in no block: " part[i]
		}' README.md docs/guide/*.md
}

cd "$CHECKOUT" || exit
ktap_plan 5
check_empty "every relative link has its file and its heading" "$(broken_links 2>&1)"
check_empty "every page that the code names exists" "$(missing_pages 2>&1)"
check_empty "the README lists every page" "$(unlisted_pages)"
check_range "the user guide has at most $GUIDE_WORDS words, with its examples" \
	1 $GUIDE_WORDS "$(cat docs/guide/*.md | wc -w)"
check_empty "its commands and the README's are all in blocks that are run" \
	"$(hidden_commands 2>&1)"
ktap_finish
