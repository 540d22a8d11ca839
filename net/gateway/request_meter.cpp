#include "net/gateway/request_meter.hpp"

#include "net/gateway/wrapped_exchange.hpp"

#include <algorithm>
#include <atomic>

namespace reeve::api {

class request_meter::metered_exchange final : public wrapped_exchange {
public:
  metered_exchange(exchange_ptr inner, std::shared_ptr<slot> series)
      : wrapped_exchange(std::move(inner)), series_(std::move(series)) {}
  ~metered_exchange() override { count(held_ ? client_gone : 503); }

  void reply(server_response response) override {
    count(response.status);
    wrapped_exchange::reply(std::move(response));
  }
  void begin_stream(server_response head) override {
    count(head.status);
    wrapped_exchange::begin_stream(std::move(head));
  }
  void hold(duration span, std::function<void(bool)> expired) override {
    held_ = true;
    wrapped_exchange::hold(span, std::move(expired));
  }

private:
  using clock = std::chrono::steady_clock;

  void count(int status) {
    if (counted_.exchange(true))
      return;
    const auto took = std::chrono::ceil<duration>(clock::now() - began_);
    const auto bucket = std::ranges::count_if(
        latency_bounds_ms, [&](int bound) { return took > std::chrono::milliseconds{bound}; });
    const std::lock_guard lock{series_->mutex};
    ++series_->counted.by_status[status];
    ++series_->counted.by_latency.at(static_cast<std::size_t>(bucket));
    series_->counted.total_time += took;
  }

  std::shared_ptr<slot> series_;
  clock::time_point began_ = clock::now();
  std::atomic<bool> counted_{false};
  std::atomic<bool> held_{false};
};

request_meter::request_meter(std::size_t series_count) : slots_(series_count) {
  std::ranges::generate(slots_, [] { return std::make_shared<slot>(); });
}

exchange_ptr request_meter::meter(exchange_ptr exchange, std::size_t series) const {
  return std::make_shared<metered_exchange>(std::move(exchange), slots_.at(series));
}

request_series request_meter::read(std::size_t series) const {
  auto& wanted = *slots_.at(series);
  const std::lock_guard lock{wanted.mutex};
  return wanted.counted;
}

} // namespace reeve::api
