// ThreadSanitizer cannot see the atomics in Debian's CAF, so it would take every message for a
// race. These stand in front of CAF's own functions and tell it the two things that CAF promises: a
// message is sent before it is handled, and an actor handles one at a time.

#include <caf/scheduled_actor.hpp>
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

namespace {

template <class Function>
Function* in_library(const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol));
}

} // namespace

namespace caf {

void scheduled_actor::enqueue(mailbox_element_ptr ptr, execution_unit* eu) {
  static auto* const real =
      in_library<void(scheduled_actor*, mailbox_element_ptr, execution_unit*)>(
          "_ZN3caf15scheduled_actor7enqueueESt10unique_ptrINS_15mailbox_elementENS_"
          "6detail8disposerEEPNS_"
          "14execution_unitE");
  __tsan_release(ptr.get());
  real(this, std::move(ptr), eu);
}

scheduled_actor::activation_result scheduled_actor::reactivate(mailbox_element& x) {
  static auto* const real = in_library<activation_result(scheduled_actor*, mailbox_element&)>(
      "_ZN3caf15scheduled_actor10reactivateERNS_15mailbox_elementE");
  __tsan_acquire(&x);
  __tsan_acquire(ctrl());
  const auto result = real(this, x);
  __tsan_release(ctrl());
  return result;
}

/// Whoever lets go last destroys the actor, after all that the others did.
void intrusive_ptr_release(actor_control_block* x) {
  static auto* const real = in_library<void(actor_control_block*)>(
      "_ZN3caf21intrusive_ptr_releaseEPNS_19actor_control_blockE");
  __tsan_release(x);
  if (x->strong_refs == 1)
    __tsan_acquire(x);
  real(x);
}

} // namespace caf
