#include "actors/sandbox/shared_folder.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/sending.hpp"
#include "runtime/base/object_writer.hpp"

/// The Library.
namespace reeve::api {
namespace {

shared_folder library_of(const api_call& call) {
  return shared_folder::library(call.api->sandbox_folder, to_string(call.workspace()));
}

[[noreturn]] void refuse_for(const folder_error& error) {
  constexpr std::array statuses{400, 404, 409, 413, 503};
  refuse(statuses.at(static_cast<std::size_t>(error.what)), error.message);
}

template <class T>
T need(shared_folder::outcome<T> outcome) {
  if (!outcome)
    refuse_for(outcome.error());
  return *std::move(outcome);
}

std::string view_file(const listed_file& file) {
  return object_writer{}
      .text("path", file.path)
      .number("size", file.size)
      .time("updated_at", file.modified)
      .finish();
}

void audit_and_reply(const api_call& call, std::string action, response given) {
  tell_workspace(call, note_change{std::move(action), call.names.front(), std::move(given)});
}

} // namespace

void get_files(api_call& call) {
  const auto wanted = query_page(call);
  const auto found = need(
      library_of(call).list(query_text(call, "prefix").value_or(""), wanted.cursor, wanted.limit));
  list_page page;
  for (const auto& file : found.files)
    page.items.push_back(view_file(file));
  if (found.has_more)
    page.next_cursor = found.files.back().path;
  call.reply(page);
}

void put_file(api_call& call) {
  const auto& path = call.names.front();
  const auto content = inflate_body(take_body(call));
  if (!content)
    refuse(http_status(content.error().code), content.error().message);
  auto claimed = call.core().node().files_disk().claim(disk_use::new_work, content->size());
  const bool is_new = need(library_of(call).write(path, *content));
  claimed.reset();
  audit_and_reply(call, is_new ? "file.created" : "file.changed",
                  {is_new ? response_code::created : response_code::ok,
                   view_file({path, content->size(), call.core().now()})});
}

void get_file(api_call& call) {
  streamed_text bytes;
  bytes.add_later([call](row_source& /*rows*/) {
    return need(library_of(call).read(call.names.front(), limits::body_bytes));
  });
  // The type is always octet-stream, so that a browser never runs what a sandbox wrote.
  send_reply(call,
             {.content_type = "application/octet-stream",
              .headers = {{"Content-Disposition", "attachment"}}},
             std::move(bytes));
}

void erase_file(api_call& call) {
  if (const auto error = library_of(call).erase(call.names.front()))
    refuse_for(*error);
  audit_and_reply(call, "file.deleted", {response_code::no_content});
}

} // namespace reeve::api
