#pragma once

namespace reeve::testing {

/// Given `--be-a-probed-worker` or `--be-a-worker-without-seccomp`, this becomes a real script
/// worker with no privilege and no namespaces, and never returns. See confinement_test.cpp.
void be_probed_worker_if_asked(int count, char** arguments);

} // namespace reeve::testing
