// SPDX-License-Identifier: GPL-2.0
/*
 * The slow check: a timer on each CPU that has a counter programmed, which runs
 * in hard interrupt context. It reads the 48-bit counters often enough that no
 * wrap is missed, and delivers overflows whose NMI was lost. It also notices a
 * foreign write, a change of EFER.SVME or a PMU that has stopped, and switches
 * off counters that nobody uses.
 */
#include <zenpmu/counter.h>
#include <zenpmu/log.h>
#include <zenpmu/mux.h>
#include <zenpmu/selftest.h>
#include <zenpmu/watch.h>

/*
 * The check must not wake an idle CPU or disturb a nohz_full one. So once it is
 * due, it waits for an interrupt that another timer brings, which on a busy CPU
 * is the tick. Only after the slack does it raise its own. A counter takes over
 * three minutes to wrap, even a pair at 255 a cycle.
 *
 * An interrupt runs each clock's timers in the order of their latest expiry, and
 * stops at the first that is not due. On CLOCK_MONOTONIC the next tick would
 * always be in the way. Little else uses CLOCK_BOOTTIME, and for what does there
 * is zenpmu_watch_guard().
 */
#define WATCH_INTERVAL	ms_to_ktime(100)
#define WATCH_SLACK_NS	(120ULL * NSEC_PER_SEC)
#define WATCH_CLOCK	CLOCK_BOOTTIME
#define GUARD_INTERVAL	(HZ / 5)

DEFINE_PER_CPU(struct zenpmu_watch, zenpmu_watches);

static u64 zenpmu_watch_bits_to_strip(void)
{
	if (READ_ONCE(zenpmu_hw.lacks_svm_bits) || !zenpmu_regs_svm_is_on())
		return ZENPMU_CTL_HOST_ONLY;
	return 0;
}

/*
 * GLOBAL_CTL is opened and left open. It cannot serve as a gate, because the
 * in-tree driver rewrites it even when it has no events.
 */
static void zenpmu_watch_prepare_regs(struct zenpmu_cpu *cpu)
{
	zenpmu_regs_write_gates(zenpmu_regs_all());
	zenpmu_regs_route_nmi();
	cpu->ctl_strip = zenpmu_watch_bits_to_strip();
}

void zenpmu_watch_start(void)
{
	struct zenpmu_watch *watch = this_cpu_ptr(&zenpmu_watches);

	lockdep_assert_irqs_disabled();
	if (!watch->taken) {
		watch->found_gates = zenpmu_regs_read_gates();
		/* Firmware, kexec or another program may have left anything. */
		zenpmu_regs_wipe();
		watch->saw_rdpmc = false;
		WRITE_ONCE(watch->taken, true);
	}
	zenpmu_watch_prepare_regs(this_cpu_ptr(&zenpmu_cpus));

	/*
	 * On a CPU that is going offline, hotplug would migrate the timer to
	 * another CPU, where it would check the wrong registers.
	 */
	if (watch->leaving)
		return;
	WRITE_ONCE(watch->running, true);
	hrtimer_start_range_ns(&watch->timer, WATCH_INTERVAL, WATCH_SLACK_NS,
			       HRTIMER_MODE_REL_PINNED_HARD);
	mod_timer(&watch->guard, jiffies + GUARD_INTERVAL);
}

/*
 * Switches off the counters that have no user, except, with @spare_recent,
 * those that have had one since the last check. Returns whether any is left.
 */
static bool zenpmu_watch_clear_idle(struct zenpmu_cpu *cpu, bool spare_recent)
{
	bool busy = cpu->used;
	unsigned int idx;

	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		struct zenpmu_counter *c = cpu->slot[idx];

		if (spare_recent && c->recent)
			busy = true;
		else if (!c->users && c->key != ZENPMU_CTL_MERGE)
			zenpmu_counter_clear(cpu, c);
		c->recent = false;
	}
	return busy;
}

/* Ends the check, and hands the registers back clean unless they are in use. */
void zenpmu_watch_stop(void)
{
	struct zenpmu_watch *watch = this_cpu_ptr(&zenpmu_watches);

	lockdep_assert_irqs_disabled();
	/*
	 * The timers are pinned to this CPU and run with interrupts off, so
	 * neither handler is running and the cancels cannot fail.
	 */
	hrtimer_try_to_cancel(&watch->timer);
	timer_delete(&watch->guard);
	WRITE_ONCE(watch->running, false);
	zenpmu_mux_restore();

	if (!watch->taken ||
	    zenpmu_watch_clear_idle(this_cpu_ptr(&zenpmu_cpus), false))
		return;
	zenpmu_regs_clear_overflows(zenpmu_regs_all());
	zenpmu_regs_write_gates(watch->found_gates);
	WRITE_ONCE(watch->taken, false);
}

/*
 * Idle counters are cleared at once, and then at each del, in two cases. A CPU
 * that is leaving has no timer to do it later. And a counter that is no longer
 * usable must lose its key, or its events would come back to it.
 */
void zenpmu_watch_clear_now(void)
{
	struct zenpmu_watch *watch = this_cpu_ptr(&zenpmu_watches);
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);

	if (watch->leaving)
		zenpmu_watch_stop();
	else
		zenpmu_watch_clear_idle(cpu, false);
	watch->clears_at_put = watch->leaving ||
			       cpu->keyed & ~zenpmu_regs_usable();
}

/* It will be started again, so an overflow that is being retried can wait. */
static void zenpmu_watch_freeze_sampler(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);

	if (!(event->hw.state & PERF_HES_STOPPED) &&
	    READ_ONCE(ze->retry) == ZENPMU_RETRY_ARMED)
		WRITE_ONCE(ze->retry, ZENPMU_RETRY_WANTED);
	event->pmu->stop(event, PERF_EF_UPDATE);
}

void zenpmu_watch_freeze(void)
{
	struct zenpmu_watch *watch = this_cpu_ptr(&zenpmu_watches);
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	unsigned int idx;

	lockdep_assert_irqs_disabled();
	if (!watch->taken)
		return;

	watch->frozen = READ_ONCE(cpu->armed);
	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		struct zenpmu_counter *c = cpu->slot[idx];

		if (c->sampler) {
			zenpmu_watch_freeze_sampler(c->sampler);
		} else if (c->ctl) {
			zenpmu_counter_halt(cpu, c);
			zenpmu_counter_fold(c);
		}
	}
	WRITE_ONCE(watch->unreadable, true);
}

void zenpmu_watch_thaw(void)
{
	struct zenpmu_watch *watch = this_cpu_ptr(&zenpmu_watches);
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	unsigned int idx;

	lockdep_assert_irqs_disabled();
	if (!watch->taken)
		return;

	zenpmu_regs_wipe();
	zenpmu_watch_prepare_regs(cpu);
	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		struct zenpmu_counter *c = cpu->slot[idx];

		if (c->users && !c->sampler) {
			zenpmu_counter_load(cpu, c, c->base + c->bias, c->base);
			zenpmu_counter_run(cpu, c);
		}
	}
	WRITE_ONCE(watch->unreadable, false);
	/*
	 * Start the samplers last. One may overflow at once, and its NMI may
	 * read the counting members of its group, which must be valid by then.
	 */
	for_each_set_bit(idx, &watch->frozen, ZENPMU_MAX_COUNTERS) {
		struct perf_event *sampler = cpu->slot[idx]->sampler;

		sampler->pmu->start(sampler, PERF_EF_RELOAD);
	}
}

static bool zenpmu_watch_was_overwritten(struct zenpmu_cpu *cpu)
{
	u64 ignored = READ_ONCE(zenpmu_hw.lacks_svm_bits) ? ZENPMU_CTL_SVM_BITS : 0;
	unsigned int idx;

	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		struct zenpmu_counter *c = cpu->slot[idx];
		u64 ctl = READ_ONCE(c->ctl);

		/*
		 * An NMI may halt a sampler between our reading the copy and
		 * the register. That is no foreign write, so a mismatch counts
		 * only if the copy is unchanged.
		 */
		if (ctl && !zenpmu_regs_ctl_holds(idx, ctl, ignored) &&
		    ctl == READ_ONCE(c->ctl))
			return true;
	}
	return zenpmu_regs_read_gates() != zenpmu_regs_all();
}

/*
 * Returns why the counts may be wrong, or NULL. RDPMC in user space is a
 * lasting state, so it is reported only the first time.
 */
static const char *zenpmu_watch_find_fault(struct zenpmu_cpu *cpu)
{
	/*
	 * KVM sets and clears EFER.SVME with no notice to us. While it is
	 * clear, a counter with the HostOnly bit does not count.
	 */
	if (zenpmu_watch_bits_to_strip() != cpu->ctl_strip)
		return "SVM was switched on or off";
	if (zenpmu_watch_was_overwritten(cpu))
		return "another program has rewritten a control register";
	/*
	 * The in-tree driver zeroes the counters that it has used, once: when
	 * it grants RDPMC, or when this CPU next changes its mm.
	 */
	if (zenpmu_regs_user_can_read() &&
	    !this_cpu_xchg(zenpmu_watches.saw_rdpmc, true))
		return "user space was given RDPMC, for which the kernel zeroes counters";
	return NULL;
}

/*
 * Runs the self-test on this CPU, and then programs every counter again. Logs a
 * repair if the test fails, or if the caller has found a @cause.
 */
static void zenpmu_watch_repair(const char *cause)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);

	zenpmu_watch_freeze();
	cause = zenpmu_selftest_counting(hweight_long(cpu->keyed)) ?: cause;
	zenpmu_watch_thaw();
	if (!cause)
		return;
	zenpmu_watch_clear_now();
	zenpmu_ledger_add(&zenpmu_global_ledger, ZENPMU_REPAIRED, 1);
	if (zenpmu_log_is_due())
		pr_notice("cpu %d: %s; reprogrammed, but the events that were running there may have miscounted\n",
			  smp_processor_id(), cause);
}

void zenpmu_watch_check_now(void)
{
	const char *cause = NULL;

	lockdep_assert_irqs_disabled();
	if (zenpmu_watch_is_running())
		cause = zenpmu_watch_find_fault(this_cpu_ptr(&zenpmu_cpus));
	if (cause)
		zenpmu_watch_repair(cause);
}

void zenpmu_watch_finish(void)
{
	zenpmu_watch_check_now();
	zenpmu_watch_stop();
}

/*
 * A sampler that is past its period and has not been reloaded may have lost its
 * NMI. A sample from here would blame whatever runs now, even the idle loop. So
 * a user-only sampler is restarted to overflow at its next event, and that NMI's
 * sample takes the weight. Any other would overflow in this very function. For
 * those, and if the second NMI is lost too, the stop delivers the sample. If an
 * NMI is merely late, the stop takes the counter from it, so there is one sample.
 */
static void zenpmu_watch_recover_overflow(struct perf_event *event)
{
	u64 now = zenpmu_counter_update(event, ZENPMU_SAMPLING);
	struct zenpmu_event *ze = zenpmu_event(event);

	if (!zenpmu_has_overflowed(ze, now))
		return;
	if (event->attr.exclude_kernel &&
	    READ_ONCE(ze->retry) == ZENPMU_RETRY_NONE)
		WRITE_ONCE(ze->retry, ZENPMU_RETRY_WANTED);
	event->pmu->stop(event, PERF_EF_UPDATE);
	event->pmu->start(event, PERF_EF_RELOAD);
}

static void zenpmu_watch_poll_counters(struct zenpmu_cpu *cpu)
{
	unsigned int idx;

	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		struct zenpmu_counter *c = cpu->slot[idx];

		if (test_bit(idx, &cpu->armed))
			zenpmu_watch_recover_overflow(c->sampler);
		else if (c->users && !c->sampler)
			zenpmu_counter_fold(c);
	}
}

/*
 * Whether the counters have not moved since the last check: all of them, or in a
 * guest any one. Those that were used since then count too: a task's events are
 * off the CPU while it sleeps.
 */
static bool zenpmu_watch_stands_still(struct zenpmu_cpu *cpu,
				      struct zenpmu_watch *watch)
{
	bool some_still = false, some_moved = false;
	unsigned int idx;
	u64 value;

	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		struct zenpmu_counter *c = cpu->slot[idx];

		/* zenpmu_watch_poll_counters() has just updated c->base. */
		if (c->users && !c->sampler)
			value = c->base;
		else if (c->users || c->recent)
			value = zenpmu_regs_read_ctr(idx);
		else
			continue;
		value &= ZENPMU_COUNTER_MASK;
		some_still |= value == watch->last_value[idx];
		some_moved |= value != watch->last_value[idx];
		watch->last_value[idx] = value;
	}
	return some_still &&
	       (!some_moved || boot_cpu_has(X86_FEATURE_HYPERVISOR));
}

/*
 * A hypervisor may stop the counters, as after a migration, and users would
 * take the zeros for counts. But a rare event stands still too, so only the
 * self-test can tell. It stops all events for a moment, and so runs at most
 * once a second.
 */
static bool zenpmu_watch_needs_selftest(struct zenpmu_cpu *cpu,
					struct zenpmu_watch *watch)
{
	if (!zenpmu_watch_stands_still(cpu, watch) ||
	    time_in_range_open(jiffies, watch->tried, watch->tried + HZ))
		return false;
	watch->tried = jiffies;
	return true;
}

static enum hrtimer_restart zenpmu_watch_timer(struct hrtimer *timer)
{
	struct zenpmu_watch *watch = this_cpu_ptr(&zenpmu_watches);
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	const char *cause = zenpmu_watch_find_fault(cpu);

	/* In case the core has left out a pmu_enable; see zenpmu_pmu_disable(). */
	zenpmu_counter_end_reuse();
	zenpmu_regs_check_route();
	zenpmu_watch_poll_counters(cpu);
	if (cause || zenpmu_watch_needs_selftest(cpu, watch))
		zenpmu_watch_repair(cause);

	if (!zenpmu_watch_clear_idle(cpu, true)) {
		timer_delete(&watch->guard);
		WRITE_ONCE(watch->running, false);
		return HRTIMER_NORESTART;
	}
	hrtimer_set_expires_range_ns(timer, ktime_get_boottime() + WATCH_INTERVAL,
				     WATCH_SLACK_NS);
	return HRTIMER_RESTART;
}

/*
 * Any process can put a timer of its own in the check's way. This one is
 * deferrable, so it runs only after a tick that came anyway. If that has not
 * brought the check, the check gives up its slack.
 */
static void zenpmu_watch_guard(struct timer_list *guard)
{
	struct hrtimer *timer = &container_of(guard, struct zenpmu_watch, guard)->timer;

	if (ktime_after(ktime_get_boottime(),
			hrtimer_get_softexpires(timer) + WATCH_INTERVAL))
		hrtimer_start(timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	mod_timer(guard, jiffies + GUARD_INTERVAL);
}

/* The CPUs on which the check runs. */
unsigned long zenpmu_watch_total(void)
{
	unsigned long total = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		total += READ_ONCE(per_cpu(zenpmu_watches, cpu).running);
	return total;
}

void zenpmu_watch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct zenpmu_watch *watch = per_cpu_ptr(&zenpmu_watches, cpu);

		hrtimer_setup(&watch->timer, zenpmu_watch_timer, WATCH_CLOCK,
			      HRTIMER_MODE_REL_PINNED_HARD);
		timer_setup(&watch->guard, zenpmu_watch_guard,
			    TIMER_DEFERRABLE | TIMER_PINNED | TIMER_IRQSAFE);
	}
}
