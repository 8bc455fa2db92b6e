# SPDX-License-Identifier: GPL-2.0
#
# scripts/package fills in the zenpmu_* macros. It builds --with static, since
# a binary that is built on Debian would need Debian's libraries.
%bcond_with static
%global debug_package %{nil}

Name:           zenpmu
Version:        %{zenpmu_version}
Release:        1%{?dist}
Summary:        Perf driver for AMD Zen and Hygon core counters
Group:          Development/Tools
License:        GPL-2.0-only
Source0:        zenpmu-%{version}.tar.gz
BuildRequires:  cmake gcc json-c-devel libzstd-devel make

%description
zenpmu is a PMU driver for Linux perf. It counts and samples with the core
counters of AMD Zen and Hygon processors, keeps samples while perf's reader
is stalled, and accounts for every overflow.

%package dkms
Summary:        Perf driver for AMD Zen and Hygon core counters (DKMS source)
Group:          System Environment/Kernel
BuildArch:      noarch
Requires:       dkms
Recommends:     zenpmu-tools

%description dkms
zenpmu is a PMU driver for Linux perf. DKMS builds the module for each
supported kernel whose headers are installed. Nothing loads it at boot.

%package tools
Summary:        Perf driver for AMD Zen and Hygon core counters (command)
Group:          Development/Tools
Recommends:     perf

%description tools
The zenpmu command tells whether a host can count, verifies that a perf
recording holds every sample, puts error bars on multiplexed counts, and
shows a top-down analysis.

%prep
%setup -q

%build
cmake -S tools/zenpmu -B build -DCMAKE_INSTALL_PREFIX=%{_prefix} \
      -DCMAKE_C_FLAGS=-fPIE \
      -DCMAKE_EXE_LINKER_FLAGS=%{?with_static:-static-pie}%{!?with_static:-pie}
cmake --build build

%check
build/zenpmu --version

%install
DESTDIR=%{buildroot} cmake --install build --strip
scripts/stage %{buildroot}%{_usrsrc}/zenpmu-%{version}
install -D -m 644 packaging/modprobe.conf \
        %{buildroot}%{_sysconfdir}/modprobe.d/zenpmu.conf
install -D -t %{buildroot}%{_datadir}/zenpmu-dkms packaging/end-adoption

%posttrans dkms
# By now an older version has gone. DKMS answers 77 for a kernel that it skips,
# and no kernel may keep the package from installing.
dkms add zenpmu/%{version} || :
for headers in /lib/modules/*/build; do
        [ -e "$headers/Makefile" ] || continue
        dkms install zenpmu/%{version} -k "$(basename "$(dirname "$headers")")" || :
done

%preun dkms
[ "$1" != 0 ] || %{_datadir}/zenpmu-dkms/end-adoption || :
dkms remove zenpmu/%{version} --all || :

%files dkms
%license LICENSE
%doc docs/packages.md
%{_usrsrc}/zenpmu-%{version}
%{_datadir}/zenpmu-dkms
%config(noreplace) %{_sysconfdir}/modprobe.d/zenpmu.conf

%files tools
%license LICENSE
%doc docs/* SECURITY.md
%{_bindir}/zenpmu
%{_mandir}/man1/zenpmu*.1*
%{_datadir}/bash-completion/completions/zenpmu
%{_datadir}/zenpmu
%{_prefix}/lib/systemd/system/zenpmu-metrics.*

%changelog
* %{zenpmu_date} %{zenpmu_maintainer} - %{zenpmu_version}-1
- The git history lists the changes.
