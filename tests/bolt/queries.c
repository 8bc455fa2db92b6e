// SPDX-License-Identifier: GPL-2.0
/*
 * SQLite at three kinds of work, one after the other. With an argument, its
 * parent is stopped from the start until after this has exited.
 */
#include <err.h>
#include <signal.h>
#include <sqlite3.h>
#include <unistd.h>

static const char *const statements[] = {
	"create table t(key integer primary key, name text, price real)",
	"with recursive n(i) as (select 1 union all select i + 1 from n where i < 60000) insert into t select i, printf('item %d', i * 7919 % 60013), i % 977 from n",
	"create index by_name on t(name)",
	"select count(*) from t a join t b on a.name = b.name where a.name like '%7%'",
	"select price, count(*), max(name) from t group by price",
};

static void stall_parent(void)
{
	pid_t parent = getppid();

	kill(parent, SIGSTOP);
	if (fork())
		return;
	for (pid_t self = getppid(); getppid() == self;)
		usleep(10000);
	_exit(kill(parent, SIGCONT));
}

int main(int argc, char **argv)
{
	sqlite3 *db;

	(void)argv;
	if (argc > 1)
		stall_parent();
	if (sqlite3_open(":memory:", &db))
		errx(1, "cannot open a database");
	for (size_t i = 0; i < sizeof(statements) / sizeof(*statements); i++)
		if (sqlite3_exec(db, statements[i], NULL, NULL, NULL))
			errx(1, "%s", sqlite3_errmsg(db));
	return sqlite3_close(db);
}
