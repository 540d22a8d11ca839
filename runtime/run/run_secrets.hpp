#pragma once

#include "runtime/kernel/context.hpp"

/// Steps, conditions and calls work on true values; masking is for what people, models and logs
/// see. So a value that holds a secret is stored twice: masked, for them, and sealed, for the run.
namespace reeve {

class run_state;

/// Hides the secrets that a version's steps are given.
masker given_secrets(const workspace_view& workspace, const automation_version& version);
/// Hides those, and the workspace's long credentials.
masker masker_for(const workspace_view& workspace, const automation_version& version);

/// A value as it is stored.
struct stored_value {
  large_text masked; ///< JSON.
  large_text sealed; ///< Empty if `masked` is the true value.
};

/// What one run hides: what `masker_for` does, and the values that it has learnt on the way.
class run_secrets {
public:
  explicit run_secrets(run_state& run) : run_(&run) {}

  const masker& all();
  /// A copy that another thread may keep.
  std::shared_ptr<const masker> snapshot();

  /// Hides the value wherever it shows from now on.
  void learn(const std::string& value);
  /// For a new run: learns the credentials in its payload, and what the run that it retries hid.
  /// `in_payload` has the former, if they have been found already.
  void learn_beginnings(const std::vector<std::string>* in_payload = nullptr);
  /// Hides these too, for the rest of this decision.
  void add(std::shared_ptr<const masker> more);

  /// Sets `masked` if the value holds a secret or a field whose name marks it as a credential.
  void guard(guarded_value& data);
  /// Guards a value that only people and models will get.
  json::value shown(json::value value);
  /// For a message that may quote the run's values, whole or shortened.
  std::string in_message(std::string message);

  /// `data` has been guarded.
  [[nodiscard]] stored_value store(const guarded_value& data) const;
  /// The true value, from a `stored_value::sealed` that is not withheld.
  [[nodiscard]] json::value open_output(const large_text& sealed) const;
  /// For rows that nobody is shown: the value as JSON, sealed if any of it is hidden.
  std::string seal_if_hidden(json::value value, bool is_sensitive = false);
  [[nodiscard]] json::value open(const large_text& stored) const;

  void save();

private:
  masker& own();

  run_state* run_;
  std::shared_ptr<masker> own_; ///< All but the workspace's credentials.
  masker all_;
  std::vector<std::string> learnt_; ///< In this decision.
};

} // namespace reeve
