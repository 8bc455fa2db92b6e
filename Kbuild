# SPDX-License-Identifier: GPL-2.0
obj-m := zenpmu.o

# From the top down: each folder calls only those below it.
zenpmu-y := src/main.o
zenpmu-y += $(addprefix src/debug/, debugfs.o groups.o holders.o knobs.o)
zenpmu-y += $(addprefix src/adopt/, adopt.o takeover.o encoding.o hook.o)
zenpmu-y += $(addprefix src/perf/, pmu.o event.o knob_sched.o generic.o \
	sysfs.o precise.o borrow.o branches.o wrap.o track.o lookup.o config.o \
	context.o)
zenpmu-y += $(addprefix src/sampling/, nmi.o sampler.o throttle.o \
	nmi_cost.o sample.o bpf.o)
zenpmu-y += $(addprefix src/drain/, init.o attach.o overflow.o mapping.o poll.o \
	probe.o resume.o allowance.o active.o pass.o actions.o backlog.o \
	replay.o capture.o standin.o names.o account.o quota.o policy.o merge.o \
	queue.o)
zenpmu-y += $(addprefix src/counting/, claim.o kvm.o rdpmc.o power.o joining.o \
	watch.o mux.o counter.o)
zenpmu-y += $(addprefix src/hw/, selftest.o late.o detect.o catalog.o regs.o)
zenpmu-y += $(addprefix src/stats/, parent.o slices.o ledger.o log.o params.o)

zenpmu-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' \
	$(src)/dkms.conf)

ccflags-y := -I$(src)/include -I$(obj) -D'pr_fmt(fmt)="zenpmu: " fmt'
CFLAGS_src/main.o := -DZENPMU_VERSION='"$(zenpmu-version)"'
# debug_enable is the switch for these lines, not dynamic debug.
CFLAGS_src/stats/log.o := -DDEBUG

# What this kernel offers, asked of the compiler; see include/zenpmu/compat.h.
quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $< $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
	$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) -DMODULE > $@

$(obj)/zenpmu-probes.h: $(src)/scripts/probe-kernel FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/, $(zenpmu-y)): $(obj)/zenpmu-probes.h

targets += zenpmu-probes.h
clean-files := zenpmu-probes.h
