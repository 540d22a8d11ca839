#include "runtime/webhook/senders.hpp"

#include <algorithm>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr place header(std::string_view name) {
  return {.header = name};
}

constexpr place field(std::string_view path) {
  return {.field = path};
}

constexpr signature_scheme standard_scheme(std::string_view signature, std::string_view id,
                                           std::string_view time) {
  return {.kind = proof::base64_hmac,
          .header = signature,
          .separator = ' ',
          .label = "v1,",
          .signed_prefix = "{1}.{0}.",
          .id_header = id,
          .time_header = time};
}

constexpr auto standard = standard_scheme("webhook-signature", "webhook-id", "webhook-timestamp");
constexpr auto svix = standard_scheme("svix-signature", "svix-id", "svix-timestamp");
constexpr signature_scheme github{.header = "X-Hub-Signature-256", .label = "sha256="};
constexpr signature_scheme gitlab_token{.kind = proof::secret_itself, .header = "X-Gitlab-Token"};
constexpr signature_scheme linear{.header = "Linear-Signature"};
constexpr signature_scheme plain{.header = "Plain-Request-Signature"};
constexpr signature_scheme stripe{.header = "Stripe-Signature",
                                  .separator = ',',
                                  .label = "v1=",
                                  .signed_prefix = "{0}.",
                                  .time_label = "t="};
constexpr signature_scheme slack{.header = "X-Slack-Signature",
                                 .label = "v0=",
                                 .signed_prefix = "v0:{0}:",
                                 .time_header = "X-Slack-Request-Timestamp"};

constexpr std::array<sender_profile, sender_names.size()> profiles{{
    {.name = "github",
     .schemes = {&github},
     .id = {header("X-GitHub-Delivery")},
     .event = {header("X-GitHub-Event")},
     .action_field = "action",
     .telltale_header = "X-GitHub-Event",
     .handshake = handshake_kind::ping_event},
    {.name = "gitlab",
     .schemes = {&standard, &gitlab_token},
     .id = {header("webhook-id"), header("Idempotency-Key")},
     .event = {field("object_kind"), field("event_name"), header("X-Gitlab-Event")},
     .action_field = "object_attributes.action",
     .telltale_header = "X-Gitlab-Event"},
    {.name = "linear",
     .schemes = {&linear},
     .sent_at = {"webhookTimestamp", 60s, true},
     .id = {header("Linear-Delivery"), header("X-Linear-Delivery")},
     .event = {field("type"), header("Linear-Event")},
     .action_field = "action",
     .telltale_header = "Linear-Event"},
    {.name = "stripe", .schemes = {&stripe}, .id = {field("id")}, .event = {field("type")}},
    {.name = "slack",
     .schemes = {&slack},
     .id = {field("event_id")},
     .event = {field("event.type"), field("type")},
     .handshake = handshake_kind::slack_challenge},
    {.name = "plain_com",
     .schemes = {&plain},
     .sent_at = {"webhookMetadata.webhookDeliveryAttemptTimestamp", 300s, false},
     .id = {field("id"), header("Plain-Event-Id")},
     .event = {field("type"), header("Plain-Event-Type")},
     .telltale_header = "Plain-Event-Type"},
    {.name = "standard_webhooks",
     .schemes = {&standard, &svix},
     .event = {field("type"), field("event"), header("X-Event-Type")},
     .handshake = handshake_kind::challenge_header},
}};

static_assert(std::equal(profiles.begin(), profiles.end(), sender_names.begin(),
                         [](const auto& profile, auto name) { return profile.name == name; }));

} // namespace

std::span<const sender_profile> sender_profiles() {
  return profiles;
}

} // namespace reeve
