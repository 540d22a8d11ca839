#include "net/gateway/uploaded_bodies.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/readable_files.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/file_names.hpp"
#include "runtime/formats/form_fields.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::api {
namespace {

/// Beside a streamed file, in all. Its request has room for only a few megabytes.
constexpr std::size_t most_streamed_text = 2 * limits::megabyte;

void refuse_if_wrong(const std::optional<body_fault>& wrong) {
  if (wrong)
    refuse(http_status(wrong->code), wrong->message);
}

bool is_multipart(const request& incoming) {
  return media_type::parse(incoming.header("content-type")).name == "multipart/form-data";
}

bool may_hold_files(const request& incoming) {
  const auto type = media_type::parse(incoming.header("content-type"));
  return !type.is_json() && (incoming.is_streamed || type.is_binary() || is_multipart(incoming) ||
                             !is_utf8_charset(type.charset()) || !is_valid_utf8(incoming.body));
}

void replace_body(request& incoming, const json::value& value) {
  std::erase_if(incoming.headers, [](const auto& header) {
    return header.first == "content-type" || header.first == "content-encoding";
  });
  auto body = as_json_body(value);
  incoming.headers.emplace_back("content-type", std::move(body.content_type));
  incoming.body = std::move(body.bytes);
  incoming.is_streamed = false;
}

void go_on_in_tier(const api_call& call, const work_owner& owner, files_handler then,
                   body_files files) {
  call.later(
      [then = std::move(then), files = std::move(files)](api_call& again) { then(again, files); },
      call.api->tier_for(call.incoming()), owner);
}

/// Reads a body piece by piece. Whatever it waits for owns it.
class body_being_stored : public std::enable_shared_from_this<body_being_stored> {
public:
  body_being_stored(api_call call, const work_owner& owner, files_handler then)
      : call_(std::move(call)), owner_(owner), then_(std::move(then)),
        files_(call_, owner.workspace) {
    if (is_multipart(call_.incoming()))
      fields_.emplace(media_type::parse(call_.incoming().header("content-type")), true, &files_,
                      most_streamed_text);
  }

  void take_later(std::string piece, bool is_last) {
    call_.later([self = shared_from_this(), piece = std::make_shared<std::string>(std::move(piece)),
                 is_last](api_call& /*again*/) { self->take(std::exchange(*piece, {}), is_last); },
                work_tier::medium, owner_);
  }

private:
  void take(const std::string& piece, bool is_last) {
    size_ += piece.size();
    if (fields_)
      refuse_if_wrong(fields_->feed(piece));
    else if (size_ > limits::file_bytes)
      refuse(413, file_too_large());
    else
      files_.append(piece);
    if (!is_last)
      return call_.exchange->read_more(
          std::bind_front(&body_being_stored::take_later, shared_from_this()));
    auto& incoming = call_.incoming();
    const auto value =
        fields_ ? fields_->finish() : files_.finish({}, incoming.header("content-type"));
    if (!value)
      refuse_if_wrong(value.error());
    replace_body(incoming, *value);
    go_on_in_tier(call_, owner_, then_, files_.take());
  }

  api_call call_;
  work_owner owner_;
  files_handler then_;
  body_file_sink files_;
  std::optional<multipart_fields> fields_;
  std::uint64_t size_ = 0;
};

void store_from_memory(api_call& call, const work_owner& owner, const files_handler& then,
                       bool is_one_file) {
  body_file_sink files{call, owner.workspace};
  auto body = take_body(call);
  result<json::value, body_fault> value = json::value{};
  if (!is_one_file || is_multipart(call.incoming())) {
    value = decode_body(body, &files);
  } else if (const auto bytes = inflate_body(body)) {
    files.append(*bytes);
    value = files.finish({}, body.content_type);
  } else {
    value = bytes.error();
  }
  if (!value)
    refuse_if_wrong(value.error());
  auto found = files.take();
  if (found.files.empty())
    call.incoming().body = std::move(body.bytes);
  else
    replace_body(call.incoming(), *value);
  go_on_in_tier(call, owner, then, std::move(found));
}

} // namespace

file_store files_of(const api_call& call) {
  return {&call.rows(), &call.core().node().sealer(),
          [&call](const new_blobs& made) { return store_blobs(call, made); }};
}

file_writer& body_file_sink::writer() {
  leave_light_tier();
  if (writer_)
    return *writer_;
  file_secrecy secrecy;
  if (auto secrets = call_->core().node().workspaces()->at(owner_).secrets(); !secrets->empty())
    secrecy.holds_secret = [secrets](std::string_view bytes) { return secrets->finds(bytes); };
  return writer_.emplace(files_of(*call_), std::move(secrecy));
}

void body_file_sink::append(std::string_view bytes) {
  writer().append(bytes);
}

json::value body_file_sink::finish(std::string_view filename, std::string_view content_type) {
  auto [contents, pin] = writer().finish();
  writer_.reset();
  pins_.push_back(std::move(pin));
  std::string name{filename};
  if (const auto& incoming = call_->incoming(); !is_multipart(incoming)) {
    name = filename_in(media_type::parse(incoming.header("content-disposition")))
               .value_or(std::string{incoming.parameter("filename").value_or("")});
    // curl gives this label to whatever it is not told about.
    if (content_type == "application/x-www-form-urlencoded")
      content_type = {};
  }
  // Nobody can foresee the id, yet a body that is sent again reads the same, and so is recognised.
  const auto entropy = sha256(call_->core().node().sealer().seal(
      fmt::format("file {} {} {} {}", to_string(owner_), to_hex(contents.sha256), name.size(),
                  name + std::string{content_type})));
  files_.push_back(name_file(entropy.substr(0, file_id_entropy_bytes), std::move(name),
                             std::string{content_type}, std::move(contents)));
  return to_value(files_.back());
}

body_files body_file_sink::take() {
  if (files_.empty())
    return {};
  return {std::exchange(files_, {}),
          std::make_shared<std::vector<blob_pin>>(std::exchange(pins_, {}))};
}

raw_body as_json_body(const json::value& value) {
  auto text = to_json(value);
  if (text.size() > limits::body_bytes)
    throw resource_limit{fmt::format("the fields beside the files have more than {} MB",
                                     limits::body_bytes / limits::megabyte)};
  return {"application/json", {}, std::move(text), true};
}

void store_body_files(api_call& call, const work_owner& owner, files_handler then,
                      bool is_one_file) {
  auto& incoming = call.incoming();
  if (incoming.is_streamed)
    return std::make_shared<body_being_stored>(call, owner, std::move(then))
        ->take_later(std::exchange(incoming.body, {}), false);
  if (!is_one_file && !may_hold_files(incoming))
    return then(call, {});
  call.later([owner, then = std::move(then),
              is_one_file](api_call& again) { store_from_memory(again, owner, then, is_one_file); },
             incoming.header("content-encoding").empty()
                 ? std::max(call.api->tier_for(incoming.body.size()), work_tier::medium)
                 : work_tier::large,
             owner);
}

void with_given_files(api_call& call, files_handler then) {
  const work_owner owner{call.workspace()};
  store_body_files(call, owner, [then = std::move(then)](api_call& same, body_files stored) {
    const auto& incoming = same.incoming();
    if (incoming.header("content-encoding").empty() &&
        incoming.body.find("file_id") == std::string::npos)
      return then(same, std::move(stored));
    // It may be on the server's thread, which reads no rows.
    same.later(
        [then, stored](api_call& again) {
          then(again, {find_given_files(again, decode_or_refuse(copy_body(again)), stored.files),
                       stored.pin});
        },
        std::max(same.tier, work_tier::medium));
  });
}

void refuse_streamed_body() {
  refuse(413, fmt::format("A signed body, or a connector's event, may have {} MB at most.",
                          limits::body_bytes / limits::megabyte));
}

} // namespace reeve::api
