#pragma once

#include "net/http/exchange.hpp"

#include <utility>

namespace reeve::api {

/// Passes everything on to another exchange. Derive from it to change or watch the response.
class wrapped_exchange : public exchange {
public:
  explicit wrapped_exchange(exchange_ptr inner) : inner_(std::move(inner)) {}

  request& incoming() override { return inner_->incoming(); }
  void read_more(body_taker take) override { inner_->read_more(std::move(take)); }
  void reply(server_response response) override { inner_->reply(std::move(response)); }
  void begin_stream(server_response head) override { inner_->begin_stream(std::move(head)); }
  void write(std::string piece, std::function<void()> written) override {
    inner_->write(std::move(piece), std::move(written));
  }
  void close_stream() override { inner_->close_stream(); }
  void hold(duration span, std::function<void(bool)> expired) override {
    inner_->hold(span, std::move(expired));
  }

private:
  exchange_ptr inner_;
};

} // namespace reeve::api
