#include "net/http/mailbox.hpp"

#include <atomic>

namespace reeve {
namespace {

class mailed_exchange final : public exchange {
public:
  mailed_exchange(std::shared_ptr<mailbox> box, std::weak_ptr<connection> target,
                  std::uint64_t request_number, request incoming, body_room::ticket room)
      : box_(std::move(box)), target_(std::move(target)), request_number_(request_number),
        incoming_(std::move(incoming)), room_(room) {}

  ~mailed_exchange() override {
    give_room_back();
    if (!responded_)
      send(problem(503, "the request was dropped before it was answered; send it again"));
  }

  request& incoming() override { return incoming_; }
  void read_more(body_taker take) override { send(connection_command::read_more{std::move(take)}); }

  void reply(server_response response) override {
    if (!responded_.exchange(true))
      send(std::move(response));
  }

  void begin_stream(server_response head) override {
    give_room_back();
    send(connection_command::open_stream{std::move(head)});
  }

  void write(std::string piece, std::function<void()> written) override {
    send(connection_command::write{std::move(piece), std::move(written)});
  }

  void close_stream() override {
    if (!responded_.exchange(true))
      send(connection_command::close_stream{});
  }

  void hold(duration span, std::function<void(bool)> expired) override {
    if (incoming_.body.empty())
      give_room_back();
    send(connection_command::hold{span, std::move(expired)});
  }

private:
  void give_room_back() {
    if (const auto ended = room_.exchange(0))
      box_->send({.ended_body = ended});
  }

  void send(connection_command::action what) {
    box_->send({target_, request_number_, std::move(what)});
  }

  std::shared_ptr<mailbox> box_;
  std::weak_ptr<connection> target_;
  std::uint64_t request_number_;
  request incoming_;
  std::atomic<body_room::ticket> room_;
  std::atomic<bool> responded_{false};
};

} // namespace

// A command's callback may own an exchange, whose destructor calls `send`. So no command may be
// destroyed while the lock is held.

void mailbox::send(connection_command next) {
  const std::lock_guard lock{mutex_};
  if (!wake_)
    return;
  waiting_.push_back(std::move(next));
  if (waiting_.size() == 1)
    wake_();
}

void mailbox::collect(std::vector<connection_command>& empty) {
  const std::lock_guard lock{mutex_};
  waiting_.swap(empty);
}

void mailbox::close() {
  std::vector<connection_command> dropped;
  const std::lock_guard lock{mutex_};
  wake_ = nullptr;
  waiting_.swap(dropped);
}

exchange_ptr make_exchange(std::shared_ptr<mailbox> box, std::weak_ptr<connection> target,
                           std::uint64_t request_number, request incoming, body_room::ticket room) {
  return std::make_shared<mailed_exchange>(std::move(box), std::move(target), request_number,
                                           std::move(incoming), room);
}

} // namespace reeve
