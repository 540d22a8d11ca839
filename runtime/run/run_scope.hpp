#pragma once

#include "runtime/expression/masking_scope.hpp"
#include "runtime/run/run_state.hpp"
#include "runtime/run/step_places.hpp"

namespace reeve {

/// Thrown through a template or a filter, in a dry run, that needs what a step did not give.
struct withheld_output : std::exception {
  explicit withheld_output(std::string id) : step(std::move(id)) {}
  std::string step;
};

/// Thrown through a template that names a secret which has gone, or is no longer shared.
struct missing_secret : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Thrown through a template or a filter that reads something whose true value cannot be given.
struct unusable_value : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a step's templates and `if` can see. Rows are loaded only when a path asks for them.
class run_scope final : public masking_scope {
public:
  enum class view : std::uint8_t {
    masked,       ///< As people and models may see things.
    true_values,  ///< But `secrets.NAME` gives only its own name.
    with_secrets, ///< Only for a request that is about to leave, and is never stored.
  };

  run_scope(run_state& run, std::vector<item_place> nest, view seen = view::true_values)
      : run_(&run), nest_(std::move(nest)), view_(seen) {}

  [[nodiscard]] anchor anchor_of(const path& wanted) const override;
  [[nodiscard]] bool gives_masks() const override { return view_ == view::masked; }
  [[nodiscard]] std::unique_ptr<scope> truth_behind(const path& wanted) const override;

  /// The output in blobs that the path names, if it names a whole one which this run may use.
  [[nodiscard]] std::optional<stored_value> output_in_blobs(const path& wanted) const;

  /// What a script that mentions a path is given.
  struct script_read {
    /// The part of the path that leads through objects. Empty if its variable does not exist here.
    std::vector<std::string> place;
    const json::value* value = nullptr;  ///< Null if the object there lacks what comes next.
    const json::value* masked = nullptr; ///< Null unless any of it is hidden.
    bool is_in_answer = false;           ///< It is in the JSON that a model's text holds.
  };
  [[nodiscard]] script_read read_for_script(path wanted) const;
  /// Names the results that the group has for this item and round.
  [[nodiscard]] std::string key_of(const script_group& group) const { return key_of(group.name); }

  /// For an item that is not stored. It must outlive the scope, and `nest` ends in its place.
  [[nodiscard]] run_scope with_item(const guarded_value& item) && {
    item_ = &item;
    return std::move(*this);
  }

  [[nodiscard]] const std::vector<item_place>& nest() const { return nest_; }
  [[nodiscard]] run_state& run() const { return *run_; }
  [[nodiscard]] run_scope as(view seen) const {
    run_scope other{*run_, nest_, seen};
    other.item_ = item_;
    return other;
  }
  /// The paths so far that led to something of which any part is hidden.
  [[nodiscard]] const std::vector<path>& hidden_reads() const { return hidden_reads_; }

private:
  /// Where a path begins.
  struct root {
    const json::value* value = nullptr;
    std::size_t consumed = 0;
    const json::value* masked = nullptr; ///< Null if nothing there is hidden.
    bool is_withheld = false;
  };

  static root root_at(const guarded_value& data, std::size_t consumed);
  root root_of(const path& wanted) const;
  void refuse_path_into_words(const path& wanted, anchor start) const;
  root step_root(const path& wanted) const;
  root whole_step(std::string_view id, const step_values& step) const;
  root list_root(std::string_view id, std::string_view field) const;
  root script_root_of(const path& wanted) const;
  root variables_root() const;
  root item_root(std::string_view name) const;
  [[nodiscard]] std::string key_of(std::string_view group) const;
  const step_values& step_named(std::string_view id) const;
  const json::value* secret_named(std::string_view name) const;
  /// Makes a value once, and keeps it as long as the scope.
  template <class Make>
  const guarded_value& kept(std::string_view name, Make make) const;

  run_state* run_;
  std::vector<item_place> nest_;
  view view_;
  const guarded_value* item_ = nullptr;
  mutable std::map<std::string, guarded_value, std::less<>> values_;
  mutable std::map<std::string, step_values, std::less<>> steps_;
  mutable std::vector<path> hidden_reads_;
};

} // namespace reeve
