#pragma once

#include "runtime/cache/definition_cache.hpp"
#include "runtime/kernel/node.hpp"

/// Where a form or a chat is, and who may use it.
namespace reeve {

/// The secret part of the address. It changes with the webhook's secret URL, but does not reveal
/// it, so a page's visitors cannot post to a webhook that the automation had or will have.
std::string page_secret(const automation_record& automation, const vault& sealer);
std::string page_path(const page_rule& page, std::string_view secret);

/// Whether it has a page that anybody with the address may use.
bool has_public_page(const automation_version& version);

/// The version must have a page.
std::string view_page(const automation_record& automation, const automation_version& version,
                      const node_context& node);

} // namespace reeve
