# SPDX-License-Identifier: GPL-2.0
#
# From the output of perf -vv, a line for each event that was opened: the
# fields of its perf_event_attr as "name=value" words, and "leader=N" where it
# joins the group of the event on line N. perf leaves out fields that are zero.

/^perf_event_attr:/ {
	fields = ""
	in_attr = 1
	next
}

/^---/ {
	in_attr = 0
}

in_attr {
	# A union has its names in braces. Take the first.
	sub(/\{ /, "")
	sub(/,.*\}/, "")
	fields = fields " " $1 "=" $2
}

# A failure has no "= FD" at the end. Further CPUs repeat the same event.
/^sys_perf_event_open: .* = [0-9]+$/ && fields {
	line_of[$NF] = ++lines
	for (i = 1; i < NF; i++)
		if ($i == "group_fd" && $(i + 1) >= 0)
			fields = fields " leader=" line_of[$(i + 1)]
	print substr(fields, 2)
	fields = ""
}
