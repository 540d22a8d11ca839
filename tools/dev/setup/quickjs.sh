# shellcheck shell=bash
# QuickJS, which Debian 12 lacks. Debian 13's static library links there too, so it is unpacked into
# build/quickjs, and nothing of Debian 13 is installed.

QUICKJS_VERSION=2025.04.26-1
declare -A QUICKJS_SHA256=(
  [amd64]=2081ab739beb2070d02633a8e44329fd345dd6dfb49d5d30f8298347c5b04af5
  [arm64]=2ebd81948fb6e0e0f8ae152a170617df936f9dbec9d157947b677411a4bce9b2
)

# need_script_engine: QuickJS, and the npm packages that the binary embeds for scripts.
need_script_engine() {
  need_node
  need_npm_packages "$ROOT/actors/scripts/js"
  # On another system the user provides it, and CMake says if it cannot find it.
  if has dpkg-deb; then exclusively install_quickjs; fi
}

# debian_mirrors: those that apt is set up to use.
debian_mirrors() {
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$2 ~ /^(bookworm|trixie|(old)*stable)$/ && !seen[$1]++ { print $1 }'
}

# download_pinned_quickjs MIRROR: into the current folder. apt's helper knows the system's proxy.
download_pinned_quickjs() {
  local architecture
  architecture=$(dpkg --print-architecture)
  local name=libquickjs_${QUICKJS_VERSION}_$architecture.deb sum=${QUICKJS_SHA256[$architecture]:-}
  [[ -n $sum ]] && /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User= download-file \
    "${1}pool/main/q/quickjs/$name" "$PWD/$name" "SHA256:$sum" >&2
}

# download_current_quickjs MIRROR: for when a fix has replaced the pinned file. apt checks this one
# against Debian's signature, with package lists of its own.
download_current_quickjs() {
  rm -f ./*.deb
  mkdir -p lists/partial none
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $1 trixie main" \
    >sources.list
  local apt=(apt-get -qq -o APT::Sandbox::User= -o "Dir::Etc::SourceList=$PWD/sources.list"
    -o "Dir::Etc::SourceParts=$PWD/none" -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
  "${apt[@]}" update >&2 && "${apt[@]}" download libquickjs >&2
}

download_quickjs() {
  local way mirror
  for way in download_pinned_quickjs download_current_quickjs; do
    for mirror in $(debian_mirrors); do
      if "$way" "$mirror"; then return; fi
    done
  done
  die "Cannot get libquickjs from this system's Debian mirror. Download Debian 13's package of
that name, and run this again with REEVE_QUICKJS_DEB set to its path."
}

install_quickjs() {
  local folder=$ROOT/build/quickjs work
  if grep -qsxF "$QUICKJS_VERSION" "$folder/pinned"; then return; fi
  say "Installing QuickJS into build/quickjs"
  work=$ROOT/build/quickjs.partial
  rm -rf "$work" "$folder"
  mkdir -p "$work" "$folder/lib"
  if [[ -n ${REEVE_QUICKJS_DEB:-} ]]; then
    cp -- "$REEVE_QUICKJS_DEB" "$work/libquickjs.deb"
  else
    (cd "$work" && download_quickjs)
  fi
  dpkg-deb --extract "$work"/libquickjs*.deb "$work/files"
  cp -r "$work/files/usr/include" "$work/files/usr/share/doc/libquickjs/copyright" "$folder/"
  cp "$work"/files/usr/lib/*/quickjs/libquickjs.a "$folder/lib/"
  rm -rf "$work"
  echo "$QUICKJS_VERSION" >"$folder/pinned"
}
