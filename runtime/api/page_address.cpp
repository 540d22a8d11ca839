#include "runtime/api/page_address.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/records/stored_text.hpp"

namespace reeve {

std::string page_secret(const automation_record& automation, const vault& sealer) {
  return make_token(token_kind::page_url, static_cast<std::uint64_t>(automation.id),
                    hmac_sha256(open_sealed(automation.sealed_url_secret, sealer), "page"));
}

std::string page_path(const page_rule& page, std::string_view secret) {
  return std::string{page.is_chat ? "/chats/" : "/forms/"}.append(secret);
}

bool has_public_page(const automation_version& version) {
  const auto* page = version.definition.page();
  return page != nullptr && page->access == page_rule::audience::link && version.by_admin;
}

std::string view_page(const automation_record& automation, const automation_version& version,
                      const node_context& node) {
  const auto path = page_path(*version.definition.page(), page_secret(automation, node.sealer()));
  return object_writer{}
      .text("url", node.public_url() + path)
      .text("access", has_public_page(version) ? "link" : "members")
      .finish();
}

} // namespace reeve
