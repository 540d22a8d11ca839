#pragma once

#include "runtime/model/ids.hpp"
#include "tests/simulation/stage.hpp"

#include <set>

namespace reeve::simulation {

/// Cents, by customer.
using charges = std::map<std::int64_t, std::int64_t>;

/// Checks that a charge is one that a quorum has agreed to. It goes by what each person saw and
/// changed, and not by what Reeve has stored of that.
class consents {
public:
  void give(const run_id& run, std::uint64_t member, charges meant) {
    givers_[run][std::move(meant)].insert(member);
  }

  void require_for(const run_id& run, std::int64_t customer, std::int64_t cents) {
    constexpr std::size_t quorum = 2;
    const auto covers = [&](const auto& entry) {
      const auto& [meant, members] = entry;
      return members.size() >= quorum && meant.contains(customer) && meant.at(customer) == cents;
    };
    require(std::ranges::any_of(givers_[run], covers),
            "past a limit: {} charged customer {} {} cents, to which no two people had agreed",
            to_string(run), customer, cents);
  }

private:
  std::map<run_id, std::map<charges, std::set<std::uint64_t>>> givers_;
};

} // namespace reeve::simulation
