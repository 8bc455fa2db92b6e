# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # shares scripts/package's variables
#
# zenpmu-dkms and zenpmu-tools. The packages are left in $work/out.

assemble_source() {
	tree=$work/zenpmu-$version
	"$top/scripts/stage" "$tree"
	(cd "$top" && cp -r --parents LICENSE SECURITY.md docs scripts/stage \
		packaging/{modprobe.conf,end-adoption} tools/zenpmu "$tree")
}

# build_date DATE_OPTION
build_date() {
	LC_ALL=C date -u -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}" "$1"
}

package_source_deb() {
	dpkg-checkbuilddeps "$top/packaging/debian/control" ||
		die "first run: sudo apt build-dep $(realpath "$top/packaging")"
	cp -r "$top/packaging/debian" "$tree"
	# The changelog is where dpkg looks for the version.
	cat >"$tree/debian/changelog" <<-EOF
		zenpmu ($version) unstable; urgency=medium

		  * Version $version. The git history lists the changes.

		 -- $maintainer  $(build_date -R)
	EOF
	(cd "$tree" && dpkg-buildpackage --no-sign --no-pre-clean --build=full)
	cp "$work"/zenpmu*_* "$work/out"
}

# run_rpmbuild ARGUMENT...: on Debian, rpm knows of no package that is installed.
run_rpmbuild() {
	rpmbuild --nodeps -D "_topdir $work/rpm" -D "_sourcedir $work" \
		-D "_rpmdir $work/out" -D "_srcrpmdir $work/out" \
		-D "_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm" \
		-D "_buildhost zenpmu" "$@"
}

package_source_rpm() {
	tar -czf "$tree.tar.gz" -C "$work" --owner=0 --group=0 "${tree##*/}"
	sed -e "s/%{zenpmu_version}/$version/" \
		-e "s/%{zenpmu_date}/$(build_date '+%a %b %d %Y')/" \
		-e "s/%{zenpmu_maintainer}/$maintainer/" \
		"$top/packaging/rpm/zenpmu.spec" >"$work/zenpmu.spec"
	run_rpmbuild -ba --with static "$work/zenpmu.spec"
}
