#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace reeve::limits {

inline constexpr std::size_t megabyte = std::size_t{1024} * 1024;

/// A request body after inflating, a step's output, and a service's reply.
inline constexpr std::size_t body_bytes = 26 * megabyte;
inline constexpr std::size_t file_bytes = 1024 * megabyte;
inline constexpr std::chrono::days unused_upload{1};
/// For all the files in one request to a model or an MCP server. In base64 they fit `body_bytes`.
inline constexpr std::size_t inlined_file_bytes = 19 * megabyte;
inline constexpr std::size_t files_for_model = 100;
inline constexpr std::size_t files_for_command = 1000;
/// A payload or an output of this size is stored in blobs.
inline constexpr std::size_t least_blob_bytes = megabyte / 4;
/// In the units of `spend_work`.
inline constexpr std::uint64_t work_in_step = 5'000'000'000;
/// A definition, with its YAML aliases expanded.
inline constexpr std::size_t definition_bytes = megabyte;
inline constexpr std::size_t steps_in_definition = 500;
inline constexpr std::size_t items_in_each = 10'000;
inline constexpr std::size_t each_concurrency = 100;
inline constexpr std::size_t steps_in_run = 100'000;
/// Of a script's processor time: without a `timeout`, and with any.
inline constexpr std::chrono::seconds usual_script{1};
inline constexpr std::chrono::seconds longest_script{60};
/// The same for reading or writing a document, without a `timeout`.
inline constexpr std::chrono::seconds usual_document{10};
/// Of a file whose base64 fits in a step's output.
inline constexpr std::size_t base64_file_bytes = 19 * megabyte;
/// Of what is read of a workbook, after inflating.
inline constexpr std::size_t workbook_bytes = 200 * megabyte;
inline constexpr std::chrono::minutes respond_within{5};
/// Of all the headers of a `respond` step together.
inline constexpr std::size_t reply_header_bytes = std::size_t{32} * 1024;
inline constexpr std::size_t rounds_in_repeat = 10'000;
/// How many callers a run may have above it.
inline constexpr std::size_t call_depth = 8;
/// Of a key of `state`, `once_by` or `idempotency_key`.
inline constexpr std::size_t key_bytes = 1024;
inline constexpr std::size_t state_value_bytes = megabyte;
/// A burst that has collected this much starts its run at once.
inline constexpr std::size_t burst_bytes = 8 * megabyte;
inline constexpr std::size_t payloads_in_burst = items_in_each;
inline constexpr std::size_t queued_runs = 100'000;
inline constexpr std::size_t items_in_poll = 100'000;
/// Of a message to a thread, a watcher or a chat.
inline constexpr std::size_t message_characters = 32'000;
inline constexpr std::size_t files_in_chat_message = 10;
/// What a public form or chat takes in a minute: from one address, and from all.
inline constexpr std::uint32_t page_posts_of_address = 20;
inline constexpr std::uint32_t page_runs = 120;

} // namespace reeve::limits
