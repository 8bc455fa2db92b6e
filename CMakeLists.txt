# SPDX-License-Identifier: GPL-2.0
#
# The developer's front door. Kbuild builds the module and tests/Makefile the
# test programs; this file calls them, and never loads the module.
cmake_minimum_required(VERSION 3.18)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR)
	message(FATAL_ERROR "Build outside the source tree: remove "
		"CMakeCache.txt and CMakeFiles, then run: cmake -B build")
endif()

file(STRINGS dkms.conf version REGEX "^PACKAGE_VERSION=")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(zenpmu VERSION ${version} LANGUAGES C)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS dkms.conf)

set(KERNEL_DIR "" CACHE PATH
	"Kernel build directory (default: the running or the newest kernel's)")
option(ZENPMU_TEST_IN_RIG
	"CTest boots guests; OFF tests the module that this machine has loaded" ON)

if(NOT KERNEL_DIR)
	execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/headers
		OUTPUT_VARIABLE KERNEL_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
set(release_header ${KERNEL_DIR}/include/generated/utsrelease.h)
if(NOT EXISTS ${release_header})
	message(FATAL_ERROR "No kernel headers in '${KERNEL_DIR}'. Install "
		"them (Debian: linux-headers-amd64), or set -DKERNEL_DIR.")
endif()
file(STRINGS ${release_header} release REGEX "UTS_RELEASE")
string(REGEX REPLACE ".*\"(.*)\".*" "\\1" release "${release}")
message(STATUS "Building zenpmu ${PROJECT_VERSION} for Linux ${release}")

# Whatever the generator is, these two builds are make's, and know best what is
# out of date.
find_program(GNU_MAKE NAMES gmake make REQUIRED)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(make ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS --unset=MAKELEVEL
	${GNU_MAKE} --no-print-directory -j${cores})

# Kbuild writes objects beside their sources, so it gets a copy of them.
set(module_dir ${PROJECT_BINARY_DIR}/module)
set(programs_dir ${PROJECT_BINARY_DIR}/progs)
add_custom_target(module ALL
	COMMAND ${PROJECT_SOURCE_DIR}/scripts/stage ${module_dir}
	COMMAND ${make} -C ${KERNEL_DIR} M=${module_dir}
	BYPRODUCTS ${module_dir}/zenpmu.ko
	USES_TERMINAL VERBATIM)
add_custom_target(test-programs ALL
	COMMAND ${make} -s -C ${PROJECT_SOURCE_DIR}/tests
		OUTPUT=${programs_dir} CC=${CMAKE_C_COMPILER}
	USES_TERMINAL VERBATIM)
set_property(DIRECTORY PROPERTY ADDITIONAL_CLEAN_FILES
	${module_dir} ${programs_dir})
add_custom_target(lint COMMAND ${PROJECT_SOURCE_DIR}/scripts/lint USES_TERMINAL)

install(FILES ${module_dir}/zenpmu.ko DESTINATION /lib/modules/${release}/updates)
install(CODE "if(NOT DEFINED ENV{DESTDIR})
	execute_process(COMMAND depmod ${release})
endif()")

add_subdirectory(tools/zenpmu)

enable_testing()

file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.c)
foreach(source IN LISTS unit_tests)
	get_filename_component(name ${source} NAME_WE)
	add_test(NAME unit_${name}
		COMMAND ${PROJECT_SOURCE_DIR}/tests/runner/unit ${source})
	set_tests_properties(unit_${name} PROPERTIES LABELS unit)
endforeach()

file(GLOB script_tests CONFIGURE_DEPENDS tests/test_*.sh)
foreach(script IN LISTS script_tests)
	get_filename_component(name ${script} NAME_WE)
	file(STRINGS ${script} runs REGEX "^# runs: " LIMIT_COUNT 1)
	string(REPLACE "# runs: " "" runs "${runs}")
	if(ZENPMU_TEST_IN_RIG)
		add_test(NAME ${name}
			COMMAND ${PROJECT_SOURCE_DIR}/scripts/test -v ${name})
	else()
		add_test(NAME ${name} COMMAND ${script})
		set_tests_properties(${name} PROPERTIES RUN_SERIAL ON ENVIRONMENT
			"PATH=${programs_dir}:$ENV{PATH};ZENPMU_KO=${module_dir}/zenpmu.ko")
	endif()
	set_tests_properties(${name} PROPERTIES LABELS ${runs} SKIP_RETURN_CODE 4)
	# These take hours, and belong to scripts/test --soak.
	file(STRINGS ${script} soak REGEX "^# only: soak$")
	if(soak)
		set_tests_properties(${name} PROPERTIES DISABLED ON)
	endif()
endforeach()
