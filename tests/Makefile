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
# These have a directory each.
LARGE_PROGRAMS := measure differential fuzz_driver
BENCH := $(patsubst %.c,$(OUTPUT)/obj/%.o,$(wildcard bench/*.c))
DIFFERENTIAL := $(patsubst %.c,$(OUTPUT)/obj/%.o,$(wildcard differential/*.c))
FUZZER := $(patsubst %.c,$(OUTPUT)/obj/%.o,$(wildcard fuzz/driver/*.c))

# The zenpmu command goes with the test programs, where its libraries are.
TOOL := $(shell $(CC) -E -include json-c/json.h -include zstd.h -xc /dev/null \
	>/dev/null 2>&1 && echo zenpmu)
TOOL_DIR := ../tools/zenpmu
TOOL_OBJECTS := $(patsubst $(TOOL_DIR)/%.c,$(OUTPUT)/obj/tool/%.o, \
	$(wildcard $(TOOL_DIR)/*.c $(TOOL_DIR)/*/*.c))

TEST_PROGS := $(sort $(wildcard test_*.sh))
TEST_GEN_FILES := $(PROGRAMS) $(TOOL) $(LARGE_PROGRAMS)
TEST_FILES := lib $(wildcard data)
EXTRA_CLEAN := $(OUTPUT)/obj

# Call chains need every frame.
CFLAGS += -O2 -g -Wall -Wextra -D_GNU_SOURCE= -pthread \
	  -fno-omit-frame-pointer -fno-optimize-sibling-calls
LDLIBS += -lm

all: $(addprefix $(OUTPUT)/,$(PROGRAMS) $(TOOL) $(LARGE_PROGRAMS))

OVERRIDE_TARGETS := 1
include $(wildcard $(KSELFTEST)/lib.mk)

LIBRARY := $(patsubst progs/%.c,$(OUTPUT)/obj/%.o,$(wildcard progs/lib/*.c))

vpath %.c progs

$(OUTPUT)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -MP -c $< -o $@

$(addprefix $(OUTPUT)/,$(PROGRAMS)): $(OUTPUT)/%: $(OUTPUT)/obj/%.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(OUTPUT)/obj/tool/%.o: $(TOOL_DIR)/%.c ../dkms.conf
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -MP -c $< -o $@ \
		$$(sed -n 's/^PACKAGE_VERSION=/-DZENPMU_VERSION=/p' ../dkms.conf)

$(OUTPUT)/zenpmu: $(TOOL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -ljson-c -lzstd $(LDLIBS) -o $@

$(OUTPUT)/measure: $(BENCH)
$(OUTPUT)/differential: $(DIFFERENTIAL)
$(OUTPUT)/fuzz_driver: $(FUZZER)
$(addprefix $(OUTPUT)/,$(LARGE_PROGRAMS)): $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

-include $(wildcard $(OUTPUT)/obj/*.d $(OUTPUT)/obj/*/*.d) \
	 $(wildcard $(TOOL_OBJECTS:.o=.d) $(FUZZER:.o=.d))

.PHONY: all
