# shellcheck shell=bash
# Makes the packages of docs/install.md in dist/. Sourced from the repository root.

# Every system has these, and its name lookups and plugins work only with its own copies.
system_libraries='^(libc|libm|libdl|librt|libpthread|libresolv|libgcc_s|libstdc\+\+)\.so'

# bundle_libraries PREFIX: copies in what the program loads, each with its licence and source.
# It opens libcurl only on first use, so ldd has to be told of that.
bundle_libraries() {
  local libraries=$1/lib/discern licences=$1/share/doc/discern/licences name path owner
  mkdir -p "$libraries"
  while read -r name path; do
    [[ ! $name =~ $system_libraries ]] || continue
    cp -L "$path" "$libraries/$name"
    # dpkg knows a library under /lib or under /usr/lib, whichever its package named.
    path=$(realpath "$path")
    owner=$(dpkg-query -S "*${path#/usr}" | sed -n '1s/: .*//p')
    cp -L "/usr/share/doc/${owner%:*}/copyright" "$licences/${owner%:*}"
    dpkg-query -W -f "$name"'\t${Package}\t${source:Package}=${source:Version}\n' "$owner"
  done < <(LD_PRELOAD=libcurl.so.4 ldd "$1/bin/discern" | awk '$2 == "=>" { print $1, $3 }') >"$licences/bundled.tsv"
  # Debian's copyright files refer to these for the full texts.
  cp -rL /usr/share/common-licenses "$licences"
  # RPATH, unlike RUNPATH, also applies to the libraries' own dependencies.
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib/discern" "$1/bin/discern"
}

make_packages() {
  need_debian_packages dpkg-dev file patchelf
  command -v npm >/dev/null || need_debian_packages nodejs npm
  build discern
  rm -rf dist
  local stage=dist/stage name
  name="$(build/discern --version | tr ' ' -)-linux-$(uname -m)"

  say "making the .deb"
  cpack --config build/CPackConfig.cmake -B "$stage" >/dev/null
  mv "$stage"/*.deb dist

  say "making the tarball"
  cmake --install build --strip --prefix "$stage/$name" >/dev/null
  bundle_libraries "$stage/$name"
  tar -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner -czf "dist/$name.tar.gz" "$name"

  say "making the npm packages"
  cp -r "$stage/$name/share/discern/opencode" "$stage/plugin"
  node scripts/npm-manifests.mjs "$stage/plugin" "$stage/$name"
  npm pack --silent --offline --pack-destination dist "./$stage/plugin" "./$stage/$name" >/dev/null

  rm -rf "$stage"
  (cd dist && sha256sum -- * | tee SHA256SUMS)
}

package() {
  if [[ $* != "" && $* != --no-test ]]; then
    say "package takes only --no-test"
    return 2
  fi
  make_packages
  (($# == 0)) || return 0
  local packages
  mapfile -t packages <tests/packages/packages.txt
  need_debian_packages "${packages[@]}"
  build/discern models pull
  run_tests --test-concurrency=1 tests/packages/*.test.mjs
}
