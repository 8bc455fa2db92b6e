# SPDX-License-Identifier: GPL-2.0
#
# The module, already built and signed for one kernel. scripts/package defines
# the zenpmu_* macros. Stripping the module would take its signature off.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none

Name:           zenpmu-modules-%{zenpmu_name}
Version:        %{zenpmu_version}
Release:        1
Summary:        Perf driver for AMD Zen and Hygon core counters (module)
License:        GPL-2.0-only
Conflicts:      zenpmu-dkms
Requires:       kmod

%description
The zenpmu module, built for Linux %{zenpmu_kernel}.

%install
cp -a %{zenpmu_files}/. %{buildroot}

%post
depmod %{zenpmu_kernel} || :

%postun
depmod %{zenpmu_kernel} || :

%files
/usr/lib/modules/%{zenpmu_kernel}/updates/zenpmu.ko
