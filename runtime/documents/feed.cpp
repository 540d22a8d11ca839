#include "runtime/documents/feed.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/documents/xml_value.hpp"
#include "runtime/expression/time_parse.hpp"
#include "runtime/formats/wording.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace reeve::documents {
namespace {

/// A feed may give these any prefix.
constexpr auto usual_prefixes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"http://www.w3.org/2005/Atom", "atom:"},
    {"http://purl.org/atom/ns#", "atom:"},
    {"http://purl.org/dc/elements/1.1/", "dc:"},
    {"http://purl.org/rss/1.0/modules/content/", "content:"},
});

std::string resolved_link(const std::string& base, std::string_view link) {
  const auto from = boost::urls::parse_uri(base);
  const auto to = boost::urls::parse_uri_reference(link);
  boost::urls::url whole;
  if (!from || !to || to->has_scheme() || !boost::urls::resolve(*from, *to, whole))
    return std::string{link};
  return std::string{whole.buffer()};
}

void append_escaped(std::string& markup, std::string_view text) {
  for (const char character : text) {
    if (character == '<')
      markup += "&lt;";
    else if (character == '&')
      markup += "&amp;";
    else if (character == '"')
      markup += "&quot;";
    else
      markup += character;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document nests.
void append_inner_markup(std::string& markup, const element& outer) {
  for (const auto& inner : outer.children) {
    append_escaped(markup, inner.text);
    if (inner.is_text())
      continue;
    const auto name = inner.local_name();
    markup += fmt::format("<{}", name);
    for (const auto& [key, value] : inner.attributes) {
      markup += fmt::format(" {}=\"", key);
      append_escaped(markup, value);
      markup += '"';
    }
    markup += '>';
    append_inner_markup(markup, inner);
    if (!inner.children.empty() || (name != "br" && name != "hr" && name != "img"))
      markup += fmt::format("</{}>", name);
  }
}

json::value text_or_null(std::string_view text) {
  text = trim(text);
  return text.empty() ? json::value() : json::value(text);
}

/// A channel, a feed, an item or an entry. It knows which of its children have been read.
class feed_part {
public:
  feed_part(const element& source, const std::string& outer_base)
      : source_(&source), base_(base_at(source, outer_base)) {}

  static std::string base_at(const element& source, const std::string& outer) {
    const auto* own = source.find_attribute("xml:base");
    return own != nullptr ? resolved_link(outer, *own) : outer;
  }

  /// Those in the part's own namespace have no prefix.
  [[nodiscard]] std::vector<const element*> all(std::string_view name) const {
    std::vector<const element*> found;
    for (const auto& inner : source_->children)
      if (!inner.is_text() && name.ends_with(inner.local_name()) && usual_name(inner) == name)
        found.push_back(&inner);
    return found;
  }

  /// Of the first of these that has any.
  json::value text(std::initializer_list<std::string_view> names, bool keeps_markup = false) {
    for (const auto name : names) {
      for (const auto* found : all(name)) {
        std::string content;
        const auto* wrapper = found->attribute("type") == "xhtml" ? found->child("div") : nullptr;
        if (keeps_markup && found->has_elements())
          append_inner_markup(content, wrapper != nullptr ? *wrapper : *found);
        else
          content = found->all_text();
        if (trim(content).empty())
          continue;
        used_.insert(found);
        return text_or_null(content);
      }
    }
    return nullptr;
  }

  /// One that cannot be read stays as it was written.
  json::value time(std::initializer_list<std::string_view> names) {
    auto written = text(names);
    if (written.is_null())
      return written;
    auto read = parse_time(written.get_string());
    if (!read)
      read = read_rfc2822_time(written.get_string());
    return read ? json::value(format_time(*read)) : written;
  }

  json::value link() {
    if (const auto written = text({"link"}); !written.is_null())
      return json::value(resolved_link(base_, written.get_string()));
    for (const auto* name : {"link", "atom:link"})
      for (const auto* found : all(name))
        if (const auto relation = found->attribute("rel");
            (relation.empty() || relation == "alternate") && !found->attribute("href").empty())
          return take_address(*found, "href");
    for (const auto* guid : all("guid"))
      if (const auto id = guid->all_text();
          guid->attribute("isPermaLink") != "false" && trim(id).starts_with("http"))
        return text_or_null(id);
    return nullptr;
  }

  json::value author() {
    for (const auto* found : all("author"))
      if (const auto* name = found->child("name"))
        return text_or_null(name->all_text());
    return text({"dc:creator", "author"});
  }

  json::array categories() {
    json::array names;
    for (const auto* name : {"category", "dc:subject"}) {
      for (const auto* found : all(name)) {
        used_.insert(found);
        const auto* term = found->find_attribute("term");
        if (auto one = text_or_null(term != nullptr ? *term : found->all_text()); !one.is_null())
          names.push_back(std::move(one));
      }
    }
    return names;
  }

  json::array enclosures() {
    json::array files;
    const auto add = [&](const element& found, std::string_view address) {
      const auto length = trim(found.attribute("length"));
      std::int64_t size = 0;
      const auto* end = length.data() + length.size();
      const bool has_size = std::from_chars(length.data(), end, size).ptr == end && size > 0;
      files.push_back(json::object{{"url", take_address(found, address)},
                                   {"content_type", text_or_null(found.attribute("type"))},
                                   {"size", has_size ? json::value(size) : json::value()}});
    };
    for (const auto* found : all("enclosure"))
      add(*found, "url");
    for (const auto* found : all("link"))
      if (found->attribute("rel") == "enclosure")
        add(*found, "href");
    return files;
  }

  /// What has not been read.
  [[nodiscard]] json::object rest() const {
    json::object others;
    for (const auto& inner : source_->children)
      if (!inner.is_text() && !used_.contains(&inner))
        add_xml_member(others, inner);
    return others;
  }

private:
  [[nodiscard]] std::string usual_name(const element& inner) const {
    if (inner.space == source_->space)
      return std::string{inner.space.empty() ? inner.name : inner.local_name()};
    for (const auto& [space, prefix] : usual_prefixes)
      if (inner.space == space)
        return fmt::format("{}{}", prefix, inner.local_name());
    return inner.name.find(':') != std::string::npos || inner.space.empty() ? inner.name : "";
  }

  json::value take_address(const element& found, std::string_view attribute) {
    used_.insert(&found);
    return text_or_null(resolved_link(base_at(found, base_), trim(found.attribute(attribute))));
  }

  const element* source_;
  std::string base_;
  std::set<const element*> used_;
};

json::object value_of_item(const element& source, const std::string& base,
                           const json::value& usual_author) {
  feed_part part{source, base};
  json::object item{{"id", part.text({"guid", "id"})},
                    {"title", part.text({"title", "dc:title"})},
                    {"link", part.link()},
                    {"published", part.time({"pubDate", "published", "issued", "dc:date"})},
                    {"updated", part.time({"updated", "modified", "atom:updated"})},
                    {"author", part.author()},
                    {"summary", part.text({"description", "summary"}, true)},
                    {"content", part.text({"content:encoded", "content"}, true)}};
  item["categories"] = part.categories();
  item["enclosures"] = part.enclosures();
  item["extra"] = part.rest();
  const auto fill = [&item](std::string_view key, const json::value& otherwise) {
    if (item.at(key).is_null())
      item.at(key) = otherwise;
  };
  fill("published", item.at("updated"));
  fill("author", usual_author);
  fill("id", text_or_null(source.attribute("rdf:about")));
  fill("id", item.at("link"));
  if (item.at("id").is_null())
    item["id"] = to_hex(sha256(to_json(json::array{item.at("title"), item.at("published"),
                                                   item.at("summary"), item.at("enclosures")})));
  return item;
}

} // namespace

json::value value_of_feed(const element& root) {
  const auto kind = root.local_name();
  const bool is_atom = kind == "feed";
  if (!is_atom && kind != "rss" && kind != "RDF")
    refuse("it is no RSS or Atom feed, since its root is {}; `as: xml` reads any XML",
           reading::quote(root.name));
  const auto* channel = is_atom ? &root : root.child("channel");
  if (channel == nullptr)
    refuse("the feed has no `channel`");
  const auto outer_base = is_atom ? std::string{} : feed_part::base_at(root, {});
  const auto base = feed_part::base_at(*channel, outer_base);
  feed_part head{*channel, outer_base};
  json::object feed{{"title", head.text({"title"})},
                    {"link", head.link()},
                    {"description", head.text({"description", "subtitle", "tagline"}, true)}};
  const auto author = is_atom ? head.author() : json::value();
  json::array items;
  const auto add_items = [&](const element& parent) {
    for (const auto& inner : parent.children)
      if (inner.local_name() == (is_atom ? "entry" : "item"))
        items.push_back(value_of_item(inner, base, author));
  };
  // RSS 1.0 has its items beside the channel.
  for (const auto& inner : root.children)
    if (!is_atom && inner.local_name() == "channel")
      add_items(inner);
  add_items(root);
  feed["items"] = std::move(items);
  return feed;
}

} // namespace reeve::documents
