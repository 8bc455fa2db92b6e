# SPDX-License-Identifier: GPL-2.0
#
# Check the ledger's equations. Input: the files "ledger", then "events".
# An event's line is passed over if judged_file has the very same.

BEGIN {
	while (judged_file != "" && (getline line <judged_file) > 0)
		judged[line]
}

function term(who, book, name) {
	if (name in book)
		return book[name]
	print who ": no " name
	bad = 1
}

function equation(who, book, total, terms,    name, n, i, sum) {
	n = split(terms, name)
	for (i = 1; i <= n; i++)
		sum += term(who, book, name[i])
	if (term(who, book, total) + 0 != sum) {
		printf "%s: %s is %s, but %s add up to %.0f\n", who, total,
		       book[total], terms, sum
		bad = 1
	}
}

function balance(who, book, periods_are_exact,    name, reasons) {
	equation(who, book, "accepted", "emitted merged filtered dropped queued")
	for (name in book)
		if (name ~ /^dropped_/)
			reasons = reasons " " name
	equation(who, book, "dropped", reasons)
	if (periods_are_exact)
		equation(who, book, "counted", "period_emitted period_filtered " \
			 "period_dropped period_queued period_unfinished")
}

FILENAME == ARGV[1] {
	ledger[$1] = $2
	next
}

!($0 in judged) {
	split("", event)
	for (i = 1; i <= NF; i++)
		if (split($i, word, "=") == 2)
			event[word[1]] = word[2]
	balance("event " event["id"], event,
		event["sampling"] != "0" && event["mode"] == "own")
}

# The periods of an event that another driver runs are known only approximately.
END {
	balance("ledger", ledger, term("ledger", ledger, "borrowed") == 0 &&
		term("ledger", ledger, "adopted") == 0)
	exit bad
}
