# SPDX-License-Identifier: GPL-2.0
#
# The zenpmu command. As a part of the whole project it steps aside where a
# library is missing. It also builds by itself, with no kernel headers:
#
#   cmake -S tools/zenpmu -B build [-DCMAKE_EXE_LINKER_FLAGS=-static]
cmake_minimum_required(VERSION 3.18)

set(dkms_conf ${CMAKE_CURRENT_SOURCE_DIR}/../../dkms.conf)
file(STRINGS ${dkms_conf} version REGEX "^PACKAGE_VERSION=")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(zenpmu-tool VERSION ${version} LANGUAGES C)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dkms_conf})
include(GNUInstallDirs)

find_path(JSON_C_INCLUDE_DIR json-c/json.h)
find_path(ZSTD_INCLUDE_DIR zstd.h)
if(NOT JSON_C_INCLUDE_DIR OR NOT ZSTD_INCLUDE_DIR)
	set(severity WARNING)
	if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
		set(severity FATAL_ERROR)
	endif()
	message(${severity} "The zenpmu command is not built: it needs json-c "
		"and zstd (Debian: libjson-c-dev libzstd-dev).")
	return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_executable(zenpmu ${sources})
target_compile_definitions(zenpmu PRIVATE
	_GNU_SOURCE ZENPMU_VERSION="${PROJECT_VERSION}")
target_compile_options(zenpmu PRIVATE -Wall -Wextra $<$<CONFIG:>:-O2>)
target_include_directories(zenpmu PRIVATE
	${JSON_C_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR})
# By name and not by path, so that -static makes the linker take the archives.
target_link_libraries(zenpmu PRIVATE json-c zstd m)

file(GLOB manual CONFIGURE_DEPENDS man/*.1)
# Optional, so that whoever built only the module can install that.
install(TARGETS zenpmu OPTIONAL COMPONENT tool)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT tool)
install(FILES metrics/zenpmu-metrics.service metrics/zenpmu-metrics.timer
	DESTINATION lib/systemd/system COMPONENT tool)
install(FILES metrics/alerts.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/zenpmu
	COMPONENT tool)
install(FILES completion.bash RENAME zenpmu COMPONENT tool
	DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
