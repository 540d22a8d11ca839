#include "net/http/connection_table.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr std::chrono::seconds linger_time{5};

bool waits_for_handler(phase state) {
  return state == phase::handling || state == phase::held;
}

} // namespace

connection_table::connection_table(const server_options& options) {
  limits_[index(phase::idle)] = options.idle_timeout;
  limits_[index(phase::head)] = options.header_timeout;
  limits_[index(phase::room)] = options.room_timeout;
  limits_[index(phase::body)] = options.body_timeout;
  limits_[index(phase::writing)] = options.write_timeout;
  limits_[index(phase::lingering)] = linger_time;
}

std::list<connection_table::entry*>& connection_table::activity_of(phase state) {
  return waits_for_handler(state) ? on_handler_ : on_client_;
}

connection_table::position connection_table::add(member newcomer) {
  auto& queue = queues_[index(phase::head)];
  const auto place = queue.insert(queue.end(), entry{std::move(newcomer)});
  place->by_activity = on_client_.insert(on_client_.end(), &*place);
  move(place, phase::head);
  return place;
}

void connection_table::remove(position place) {
  activity_of(place->state).erase(place->by_activity);
  queues_[index(place->state)].erase(place);
}

void connection_table::move(position place, phase next) {
  auto& queue = queues_[index(next)];
  queue.splice(queue.end(), queues_[index(place->state)], place);
  auto& activity = activity_of(next);
  activity.splice(activity.end(), activity_of(place->state), place->by_activity);
  place->state = next;
  place->last_active = clock::now();
  place->deadline = waits_for_handler(next) ? clock::time_point::max()
                                            : place->last_active + limits_[index(next)];
}

void connection_table::touch(position place) {
  auto& activity = activity_of(place->state);
  activity.splice(activity.end(), activity, place->by_activity);
  place->last_active = clock::now();
}

connection_table::clock::time_point connection_table::next_deadline() const {
  auto earliest = clock::time_point::max();
  for (const auto& queue : queues_)
    if (!queue.empty())
      earliest = std::min(earliest, queue.front().deadline);
  return earliest;
}

connection_table::member connection_table::overdue() const {
  const auto now = clock::now();
  for (const auto& queue : queues_)
    if (!queue.empty() && queue.front().deadline <= now)
      return queue.front().owner;
  return nullptr;
}

connection_table::member connection_table::quietest() const {
  return on_client_.empty() ? nullptr : on_client_.front()->owner;
}

std::vector<connection_table::member> connection_table::silent_in(phase state,
                                                                  duration at_least) const {
  const auto since = clock::now() - at_least;
  std::vector<member> found;
  for (const auto& candidate : queues_[index(state)])
    if (candidate.last_active <= since)
      found.push_back(candidate.owner);
  return found;
}

std::vector<connection_table::member> connection_table::everyone() const {
  std::vector<member> found;
  for (const auto& queue : queues_)
    for (const auto& candidate : queue)
      found.push_back(candidate.owner);
  return found;
}

} // namespace reeve
