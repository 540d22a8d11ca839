#include "runtime/model/ids.hpp"

#include "runtime/base/digest.hpp"

#include <array>

namespace reeve {
namespace {

constexpr std::size_t number_bytes = 8;
constexpr std::array<std::string_view, 5> token_prefixes{"rvk_", "rvh_", "rvu_", "rve_", "rvp_"};
constexpr std::array<std::string_view, 2> numbered_prefixes{"mem_", "key_"};

home_id hash_to_home(std::string_view bytes) {
  return static_cast<home_id>(number_at(sha256(bytes), 0) >> 32U);
}

std::string spell(std::string_view prefix, std::string_view bytes) {
  return std::string{prefix} + to_base32(bytes);
}

std::optional<std::string> unspell(std::string_view prefix, std::string_view text,
                                   std::size_t size) {
  if (!text.starts_with(prefix))
    return std::nullopt;
  auto bytes = from_base32(text.substr(prefix.size()));
  return bytes && bytes->size() == size ? bytes : std::nullopt;
}

} // namespace

home_id home_of(workspace_id workspace, std::string_view automation_name) {
  std::string bytes;
  append_number(bytes, static_cast<std::uint64_t>(workspace));
  return hash_to_home(bytes.append(automation_name));
}

workspace_id first_workspace_named(std::string_view name) {
  return static_cast<workspace_id>(static_cast<std::uint64_t>(hash_to_home(name)) << 32U | 1U);
}

void append_number(std::string& out, std::uint64_t number) {
  std::array<char, number_bytes> bytes{};
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, number >>= 8U)
    *byte = static_cast<char>(number);
  out.append(bytes.data(), bytes.size());
}

std::uint64_t number_at(std::string_view bytes, std::size_t offset) {
  std::uint64_t number = 0;
  for (const char byte : bytes.substr(offset, number_bytes))
    number = number << 8U | static_cast<std::uint8_t>(byte);
  return number;
}

instant stamp_at(std::string_view bytes, std::size_t offset) {
  return instant{duration{static_cast<duration::rep>(number_at(bytes, offset))}};
}

std::string to_bytes(const run_id& id) {
  std::string bytes;
  append_number(bytes, id.stamp.time_since_epoch().count());
  append_number(bytes, static_cast<std::uint64_t>(id.automation));
  return bytes;
}

std::string to_bytes(const approval_id& id) {
  std::string bytes;
  append_number(bytes, id.stamp.time_since_epoch().count());
  return bytes + to_bytes(id.run);
}

run_id run_id_from_bytes(std::string_view bytes) {
  return {stamp_at(bytes, 0), static_cast<automation_id>(number_at(bytes, number_bytes))};
}

approval_id approval_id_from_bytes(std::string_view bytes) {
  return {stamp_at(bytes, 0), run_id_from_bytes(bytes.substr(number_bytes))};
}

std::string to_string(workspace_id id) {
  std::string bytes;
  append_number(bytes, static_cast<std::uint64_t>(id));
  return spell("wsp_", bytes);
}

std::string to_string(automation_id id) {
  std::string bytes;
  append_number(bytes, static_cast<std::uint64_t>(id));
  return spell("aut_", bytes);
}

std::string to_string(const run_id& id) {
  return spell(id.role() == run_role::check ? "chk_" : "run_", to_bytes(id));
}

std::string to_string(const thread_id& id) {
  return spell("thr_", to_bytes(id.as_run()));
}

std::string to_string(const delivery_id& id) {
  return spell("dlv_", to_bytes(run_id{id.stamp, id.automation}));
}

std::string to_string(const approval_id& id) {
  return spell("apr_", to_bytes(id));
}

std::optional<run_id> parse_run_id(std::string_view text) {
  const bool is_check = text.starts_with("chk_");
  const auto bytes = unspell(is_check ? "chk_" : "run_", text, 2 * number_bytes);
  if (!bytes || (run_id_from_bytes(*bytes).role() == run_role::check) != is_check)
    return std::nullopt;
  return run_id_from_bytes(*bytes);
}

std::optional<thread_id> parse_thread_id(std::string_view text) {
  const auto bytes = unspell("thr_", text, 2 * number_bytes);
  if (!bytes)
    return std::nullopt;
  const auto [stamp, automation] = run_id_from_bytes(*bytes);
  return thread_id{stamp, automation};
}

std::optional<delivery_id> parse_delivery_id(std::string_view text) {
  const auto bytes = unspell("dlv_", text, 2 * number_bytes);
  if (!bytes)
    return std::nullopt;
  const auto [stamp, automation] = run_id_from_bytes(*bytes);
  return delivery_id{stamp, automation};
}

std::optional<approval_id> parse_approval_id(std::string_view text) {
  if (const auto bytes = unspell("apr_", text, 3 * number_bytes))
    return approval_id_from_bytes(*bytes);
  return std::nullopt;
}

std::string to_string(numbered what, workspace_id workspace, std::uint64_t number) {
  std::string bytes;
  append_number(bytes, static_cast<std::uint64_t>(workspace));
  append_number(bytes, number);
  return spell(numbered_prefixes.at(static_cast<std::size_t>(what)), bytes);
}

std::optional<std::uint64_t> parse_number(numbered what, workspace_id workspace,
                                          std::string_view text) {
  const auto bytes =
      unspell(numbered_prefixes.at(static_cast<std::size_t>(what)), text, 2 * number_bytes);
  if (!bytes || number_at(*bytes, 0) != static_cast<std::uint64_t>(workspace))
    return std::nullopt;
  return number_at(*bytes, number_bytes);
}

std::string make_token(token_kind kind, std::uint64_t owner, std::string_view entropy) {
  std::string bytes;
  append_number(bytes, owner);
  bytes += entropy.substr(0, token_entropy_bytes);
  return spell(token_prefixes.at(static_cast<std::size_t>(kind)), bytes);
}

std::optional<std::uint64_t> token_owner(token_kind kind, std::string_view token) {
  const auto prefix = token_prefixes.at(static_cast<std::size_t>(kind));
  if (const auto bytes = unspell(prefix, token, number_bytes + token_entropy_bytes))
    return number_at(*bytes, 0);
  return std::nullopt;
}

} // namespace reeve
