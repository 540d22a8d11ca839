# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each tool needs.

BUILD_PACKAGES=(
  ca-certificates ccache cmake g++ mold ninja-build tzdata
  libboost1.81-dev libboost-json1.81-dev libboost-url1.81-dev libcaf-dev libcctz-dev libcli11-dev
  libcurl4-openssl-dev libfmt-dev libjemalloc-dev libre2-dev librocksdb-dev libsimdjson-dev
  libspdlog-dev libssl-dev libvalijson-dev libyaml-cpp-dev zlib1g-dev
)
# What the server runs. Whoever builds it gets these too.
SANDBOX_PACKAGES=(bubblewrap git)
BUILD_PACKAGES+=("${SANDBOX_PACKAGES[@]}")
UNIT_TEST_PACKAGES=(catch2 curl librapidcheck-dev python3)
E2E_TEST_PACKAGES=(ca-certificates curl openssl python3-venv "${SANDBOX_PACKAGES[@]}")
CPP_LINT_PACKAGES=(clang-format-16 clang-tidy-16 python3)
BENCH_PACKAGES=(iproute2 python3 wrk)
