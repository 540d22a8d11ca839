#pragma once

#include "runtime/run/run_state.hpp"

namespace reeve {

/// Thrown through a template or a filter, in a rehearsal, that needs what a step did not give.
struct withheld_output : std::exception {
  explicit withheld_output(std::string id) : step(std::move(id)) {}
  std::string step;
};

/// Thrown through a template that names a secret which has gone, or is no longer shared.
struct missing_secret : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a step's templates and `if` can see. Rows are loaded only when a path asks for them.
class run_scope final : public scope {
public:
  /// Only a request that is about to leave, and is never stored, may see real secrets.
  enum class secrets { named, real };

  run_scope(run_state& run, std::vector<item_place> nest, secrets shown = secrets::named)
      : run_(&run), nest_(std::move(nest)), secrets_(shown) {}

  [[nodiscard]] anchor anchor_of(const path& wanted) const override;

private:
  const json::value* step_named(std::string_view id) const;
  const json::value* secret_named(std::string_view name) const;
  const json::value* current_item() const;
  /// Makes a value once, and keeps it as long as the scope.
  template <class Make>
  const json::value* kept(std::string_view name, Make make) const;

  run_state* run_;
  std::vector<item_place> nest_;
  secrets secrets_;
  mutable std::map<std::string, json::value, std::less<>> values_;
};

/// An `each` stores its items this many to a row, so that one item costs the same however many
/// there are.
inline constexpr std::uint32_t items_per_row = 32;

} // namespace reeve
