# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each tool needs.

BUILD_PACKAGES=(
  ca-certificates ccache cmake g++ mold ninja-build tzdata
  libboost1.81-dev libboost-json1.81-dev libboost-url1.81-dev libcaf-dev libcctz-dev libcli11-dev
  libcurl4-openssl-dev libedit-dev libfmt-dev libicu-dev libjemalloc-dev libpq-dev libre2-dev
  librocksdb-dev libseccomp-dev libsimdjson-dev libspdlog-dev libssl-dev libvalijson-dev
  libyaml-cpp-dev zlib1g-dev
)
# For `parse` and `file` steps.
BUILD_PACKAGES+=(
  libcmark-gfm-dev libcmark-gfm-extensions-dev libcsv-dev libgumbo-dev libpoppler-glib-dev libxml2-dev
  libzip-dev pkgconf
)
# What the server runs. Whoever builds it gets these too.
SANDBOX_PACKAGES=(bubblewrap git)
BUILD_PACKAGES+=("${SANDBOX_PACKAGES[@]}")
UNIT_TEST_PACKAGES=(catch2 curl librapidcheck-dev postgresql python3)
PACKAGE_PACKAGES=(binutils dpkg-dev file)
E2E_TEST_PACKAGES=(
  ca-certificates curl g++ hostname iproute2 man-db nftables openssl pgbouncer postgresql python3-venv
  libreoffice-calc-nogui fonts-dejavu-core socat tmux util-linux
  "${SANDBOX_PACKAGES[@]}" "${PACKAGE_PACKAGES[@]}"
)
WEB_TEST_PACKAGES=(chromium fonts-dejavu-core)
CPP_LINT_PACKAGES=(clang-format-16 clang-22 clang-tidy-22 python3)
FUZZ_PACKAGES=(clang-22 libclang-rt-22-dev llvm-22)
BENCH_PACKAGES=(iproute2 postgresql python3 wrk)
