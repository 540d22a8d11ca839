#include "net/gateway/request_meter.hpp"

#include <algorithm>
#include <atomic>

namespace reeve::api {

class request_meter::metered_exchange final : public exchange {
public:
  metered_exchange(exchange_ptr inner, std::shared_ptr<slot> series)
      : inner_(std::move(inner)), series_(std::move(series)) {}
  ~metered_exchange() override { count(held_ ? client_gone : 503); }

  request& incoming() override { return inner_->incoming(); }
  void read_more(body_taker take) override { inner_->read_more(std::move(take)); }

  void reply(server_response response) override {
    count(response.status);
    inner_->reply(std::move(response));
  }
  void begin_stream(server_response head) override {
    count(head.status);
    inner_->begin_stream(std::move(head));
  }
  void write(std::string piece, std::function<void()> written) override {
    inner_->write(std::move(piece), std::move(written));
  }
  void close_stream() override { inner_->close_stream(); }
  void hold(duration span, std::function<void(bool)> expired) override {
    held_ = true;
    inner_->hold(span, std::move(expired));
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

  exchange_ptr inner_;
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
