#include "net/clients/curl_loop.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace reeve {
namespace {

int milliseconds_until(curl_loop::clock::time_point time) {
  if (time == curl_loop::clock::time_point::max())
    return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - curl_loop::clock::now());
  return static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 3'600'000));
}

/// Tries to add before it tries to modify, because most calls register their socket only once.
void watch(int epoll, int descriptor, std::uint32_t events) {
  epoll_event interest{events, {.fd = descriptor}};
  if (epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &interest) != 0)
    epoll_ctl(epoll, EPOLL_CTL_MOD, descriptor, &interest);
}

int readiness_of(std::uint32_t events) {
  return ((events & (EPOLLIN | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
         ((events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
         ((events & EPOLLERR) != 0 ? CURL_CSELECT_IN | CURL_CSELECT_OUT : 0);
}

} // namespace

curl_loop::curl_loop(long pooled_connections)
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), wakeup_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  static const auto initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialised == CURLE_OK && epoll_ >= 0 && wakeup_ >= 0)
    multi_ = curl_multi_init();
  if (multi_ == nullptr) {
    close(epoll_);
    close(wakeup_);
    throw std::runtime_error{"cannot start the HTTP client"};
  }
  watch(epoll_, wakeup_, EPOLLIN);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &on_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &on_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, pooled_connections);
}

curl_loop::~curl_loop() {
  curl_multi_cleanup(multi_);
  close(wakeup_);
  close(epoll_);
}

void curl_loop::add(CURL* transfer) {
  curl_multi_add_handle(multi_, transfer);
}

void curl_loop::remove(CURL* transfer) {
  curl_multi_remove_handle(multi_, transfer);
}

std::vector<std::pair<CURL*, CURLcode>> curl_loop::run_once(clock::time_point deadline) {
  std::array<epoll_event, 256> events;
  const int ready = epoll_wait(epoll_, events.data(), static_cast<int>(events.size()),
                               milliseconds_until(std::min(deadline, timer_)));
  for (int index = 0; index < ready; ++index) {
    const auto& event = events[index];
    if (eventfd_t count = 0; event.data.fd == wakeup_)
      eventfd_read(wakeup_, &count);
    else
      act(event.data.fd, readiness_of(event.events));
  }
  if (timer_ <= clock::now()) {
    act(CURL_SOCKET_TIMEOUT, 0);
    // libcurl does not report a timer again that fired a little early by its own clock.
    long milliseconds = -1;
    curl_multi_timeout(multi_, &milliseconds);
    on_timer(multi_, milliseconds, this);
  }

  std::vector<std::pair<CURL*, CURLcode>> finished;
  int queued = 0;
  while (const auto* message = curl_multi_info_read(multi_, &queued))
    finished.emplace_back(message->easy_handle, message->data.result);
  return finished;
}

void curl_loop::wake() const {
  eventfd_write(wakeup_, 1);
}

void curl_loop::act(curl_socket_t socket, int readiness) {
  int running = 0;
  curl_multi_socket_action(multi_, socket, readiness, &running);
}

int curl_loop::on_socket(CURL* /*transfer*/, curl_socket_t socket, int wanted, void* self,
                         void* /*unused*/) {
  const int epoll = static_cast<curl_loop*>(self)->epoll_;
  if (wanted == CURL_POLL_REMOVE)
    epoll_ctl(epoll, EPOLL_CTL_DEL, socket, nullptr);
  else
    watch(epoll, socket,
          ((wanted & CURL_POLL_IN) != 0 ? std::uint32_t{EPOLLIN} : 0) |
              ((wanted & CURL_POLL_OUT) != 0 ? std::uint32_t{EPOLLOUT} : 0));
  return 0;
}

int curl_loop::on_timer(CURLM* /*multi*/, long milliseconds, void* self) {
  static_cast<curl_loop*>(self)->timer_ =
      milliseconds < 0 ? clock::time_point::max()
                       : clock::now() + std::chrono::milliseconds{milliseconds};
  return 0;
}

} // namespace reeve
