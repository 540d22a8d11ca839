#include "tests/simulation/counters.hpp"

#include "runtime/records/keys.hpp"
#include "runtime/records/state.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve::simulation {
namespace {

std::uint64_t count_in(const std::string& text) {
  const auto value = stored_json(text);
  return value.is_array() ? value.get_array().size() : value.to_number<std::uint64_t>();
}

} // namespace

void counters::see_step(const run_record& run, const std::string& address,
                        const std::string& output, std::size_t repeats) {
  const auto id = address.substr(address.rfind('.') + 1);
  if (!id.starts_with("count"))
    return;
  // A retry copies the rows of finished steps, but each try that fails has its own `on_failure`.
  const auto giver = fmt::format("{} of {}", address,
                                 address.starts_with("on_failure") ? to_string(run.id) : run.title);
  const auto count = count_in(output);
  const auto [known, is_new] =
      givers_[keys::state(run.id.owner(), keys::digest_of_key(id))].try_emplace(count, giver);
  require(known->second == giver, "lost: a change of state, since both {} and {} counted {}",
          known->second, giver, count);
  if (!is_new)
    return;
  require(times_taken_[giver]++ <= repeats, "repeated: {} changed the state again", giver);
  play_->note("change of state");
}

void counters::check_at_the_end() const {
  std::size_t rows = 0;
  for (const auto& [key, change] : disk_->rows.all()) {
    if (keys::family_of(key) != keys::family::state)
      continue;
    ++rows;
    const auto record = decode<state_record>(*change.value);
    const auto stored = count_in(record.value.read(disk_->rows));
    const auto found = givers_.find(key);
    const auto steps = found == givers_.end() ? 0 : found->second.size();
    require(steps == stored && found->second.rbegin()->first == stored,
            "the state is wrong: {} is {} after {} steps", record.key, stored, steps);
  }
  require(rows == givers_.size(), "lost: a key of the state that steps had changed");
}

} // namespace reeve::simulation
