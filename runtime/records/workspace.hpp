#pragma once

#include "runtime/base/money.hpp"
#include "runtime/base/names.hpp"
#include "runtime/model/file.hpp"
#include "runtime/model/ids.hpp"

/// In every file of this folder, the order of fields and of enum values is the stored format.
namespace reeve {

enum class member_role : std::uint8_t { viewer, member, admin, owner };
template <>
inline constexpr auto names<member_role> = name_list("viewer", "member", "admin", "owner");

struct workspace_record {
  std::string name;
  instant created_at;
  std::string settings = "{}"; ///< JSON.
  /// What its spend of all time may reach, if the operator gave it credit.
  std::optional<money> credit_limit;
  bool out_of_credit = false;
  std::uint64_t members_made = 0;
  std::uint64_t keys_made = 0;
  /// Of the key that the server was last started with, so that revoking that key lasts.
  std::string installed_key_hash;

  static auto fields(auto& self) {
    return std::tie(self.name, self.created_at, self.settings, self.credit_limit,
                    self.out_of_credit, self.members_made, self.keys_made, self.installed_key_hash);
  }
};

struct member_record {
  workspace_id workspace{};
  std::uint64_t number = 0;
  std::string name;
  std::string email;
  member_role role = member_role::viewer;
  bool is_operator = false;
  instant created_at;
  bool commit_credit = true;
  std::string slack_user_id;

  [[nodiscard]] bool is_admin() const { return role >= member_role::admin; }
  static auto fields(auto& self) {
    return std::tie(self.workspace, self.number, self.name, self.email, self.role, self.is_operator,
                    self.created_at, self.commit_credit, self.slack_user_id);
  }
};

struct api_key_record {
  std::uint64_t member = 0;
  std::string hash; ///< SHA-256 of the key.
  instant created_at;
  std::string name;

  static auto fields(auto& self) {
    return std::tie(self.member, self.hash, self.created_at, self.name);
  }
};

/// Who changed or decided what. It is stored in the shard, and the batch, of the change itself.
struct audit_record {
  instant time;
  std::uint64_t member = 0;
  std::string email;
  std::string action;
  std::string subject;
  std::string details; ///< A JSON object, or empty.

  static auto fields(auto& self) {
    return std::tie(self.time, self.member, self.email, self.action, self.subject, self.details);
  }
};

/// Permission to enable an automation, which lasts as long as the request may take.
struct seat_claim {
  home_id home{};
  instant until;

  static auto fields(auto& self) { return std::tie(self.home, self.until); }
};

enum class resource_kind : std::uint8_t { model, secret, connector, subscription, variable };
template <>
inline constexpr auto names<resource_kind> =
    name_list("model", "secret", "connector", "subscription", "variable");

/// Where a `code` began in the text that was saved.
struct code_line {
  std::string path;
  int line = 0;

  bool operator==(const code_line&) const = default;
  static auto fields(auto& self) { return std::tie(self.path, self.line); }
};

/// One version of something a member saved: an automation or a resource.
struct saved_definition {
  std::uint32_t version = 0;
  instant saved_at;
  /// The member as they were then, since some things need admin or operator rights.
  member_record saved_by;
  std::string resolved;           ///< JSON.
  std::string sealed_credentials; ///< A JSON object, sealed; empty if there are none.
  /// If not zero: the version, saved by an admin, from which this differs only in its labels.
  std::uint32_t relabels = 0;
  std::vector<code_line> code_lines;

  [[nodiscard]] bool has_admin_rights() const { return saved_by.is_admin() || relabels != 0; }
  static auto fields(auto& self) {
    return std::tie(self.version, self.saved_at, self.saved_by, self.resolved,
                    self.sealed_credentials, self.relabels, self.code_lines);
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
  std::string sealed_body; ///< Empty for a run or an approval, which is shown afresh.

  static auto fields(auto& self) {
    return std::tie(self.expires_at, self.request_hash, self.status, self.run, self.sealed_body);
  }
};

/// A file from `POST /v1/files`.
struct upload_record {
  stored_file file;
  instant expires_at;

  static auto fields(auto& self) { return std::tie(self.file, self.expires_at); }
};

} // namespace reeve
