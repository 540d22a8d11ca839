#pragma once

#include "runtime/records/ids.hpp"
#include "runtime/records/names.hpp"

/// In every file of this folder, the order of fields and of enum values is the stored format.
namespace reeve {

enum class member_role : std::uint8_t { viewer, member, admin, owner };
template <>
inline constexpr auto names<member_role> = name_list("viewer", "member", "admin", "owner");

struct workspace_record {
  std::string name;
  instant created_at;

  static auto fields(auto& self) { return std::tie(self.name, self.created_at); }
};

struct member_record {
  workspace_id workspace{};
  std::uint64_t number = 0;
  std::string name;
  std::string email;
  member_role role = member_role::viewer;
  bool is_operator = false;

  static auto fields(auto& self) {
    return std::tie(self.workspace, self.number, self.name, self.email, self.role,
                    self.is_operator);
  }
};

struct api_key_record {
  std::uint64_t member = 0;
  std::string hash; ///< SHA-256 of the key.
  instant created_at;

  static auto fields(auto& self) { return std::tie(self.member, self.hash, self.created_at); }
};

enum class resource_kind : std::uint8_t { model, secret };
template <>
inline constexpr auto names<resource_kind> = name_list("model", "secret");

/// One version of something a member saved: an automation, a model or a secret.
struct saved_definition {
  std::uint32_t version = 0;
  instant saved_at;
  member_record saved_by; ///< As they were then: some things take an admin's or operator's word.
  std::string resolved;   ///< JSON.
  std::string sealed_credential;

  static auto fields(auto& self) {
    return std::tie(self.version, self.saved_at, self.saved_by, self.resolved,
                    self.sealed_credential);
  }
};

struct resource_record {
  resource_kind kind = resource_kind::model;
  std::string name;
  instant created_at;
  saved_definition current;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.name, self.created_at, self.current);
  }
};

/// What an `Idempotency-Key` first led to.
struct idempotency_record {
  instant expires_at;
  std::string request_hash;
  std::uint32_t status = 0; ///< Zero while the first request is still at work.
  std::optional<run_id> run;
  std::string sealed_body; ///< Empty for a run, which is shown afresh.

  static auto fields(auto& self) {
    return std::tie(self.expires_at, self.request_hash, self.status, self.run, self.sealed_body);
  }
};

} // namespace reeve
