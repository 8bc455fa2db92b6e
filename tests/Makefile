# SPDX-License-Identifier: GPL-2.0
#
# The tests as a kselftest collection.
#
#   make OUTPUT=DIR		builds the test programs, and needs nothing else
#   make OUTPUT=DIR KSELFTEST=<linux>/tools/testing/selftests TARGET
#				adds lib.mk's install, run_tests and emit_tests

KSELFTEST ?= ..
OUTPUT ?= $(abspath ../build/progs)

PROGRAMS := $(patsubst progs/%.c,%,$(wildcard progs/*.c))

TEST_PROGS := $(sort $(wildcard test_*.sh))
TEST_GEN_FILES := $(PROGRAMS)
TEST_FILES := lib $(wildcard data)
EXTRA_CLEAN := $(OUTPUT)/obj

# Call chains need every frame.
CFLAGS += -O2 -g -Wall -Wextra -D_GNU_SOURCE= -pthread \
	  -fno-omit-frame-pointer -fno-optimize-sibling-calls
LDLIBS += -lm

all: $(addprefix $(OUTPUT)/,$(PROGRAMS))

OVERRIDE_TARGETS := 1
include $(wildcard $(KSELFTEST)/lib.mk)

LIBRARY := $(patsubst progs/%.c,$(OUTPUT)/obj/%.o,$(wildcard progs/lib/*.c))

$(OUTPUT)/obj/%.o: progs/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -MP -c $< -o $@

$(addprefix $(OUTPUT)/,$(PROGRAMS)): $(OUTPUT)/%: $(OUTPUT)/obj/%.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

-include $(wildcard $(OUTPUT)/obj/*.d $(OUTPUT)/obj/lib/*.d)

.PHONY: all
