#include "actors/documents/xml.hpp"

#include "actors/documents/loaded_library.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/documents/errors.hpp"

#include <libxml/xmlreader.h>

#include <algorithm>
#include <exception>

#define REEVE_XML(name) REEVE_LOADED(xml_library, name)

namespace reeve::documents {
namespace {

constinit loaded_library xml_library{"libxml2.so.2", "libxml2"};

/// libxml2 has one loader of entities for the whole process, and it gets nothing of ours.
thread_local bool has_named_outside_entity = false;

std::string_view text_of(const xmlChar* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// What the callbacks share with the loop, since nothing may be thrown through libxml2.
struct xml_progress {
  const xml_reader::source* more = nullptr;
  std::exception_ptr failure;
  std::size_t bytes_read = 0;

  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!failure)
        work();
    } catch (...) {
      failure = std::current_exception();
    }
  }

  static int fill(void* self, char* buffer, int size) {
    auto& progress = *static_cast<xml_progress*>(self);
    int count = -1;
    progress.attempt([&] {
      const auto given = (*progress.more)({buffer, static_cast<std::size_t>(size)});
      progress.bytes_read += given;
      count = static_cast<int>(given);
    });
    return count;
  }

  static void note_error(void* self, auto* error) {
    // A prefix that was never declared loses nothing, but an entity that was not does.
    if (error->code != XML_WAR_UNDECLARED_ENTITY &&
        (error->level < XML_ERR_ERROR || error->domain == XML_FROM_NAMESPACE))
      return;
    static_cast<xml_progress*>(self)->attempt([error] {
      const auto message = trim(error->message != nullptr ? error->message : "");
      if (error->code == XML_ERR_ENTITY_LOOP)
        throw resource_limit{
            "its entities refer to themselves, or expand to far more than its size"};
      if (message.find("huge text node") != std::string_view::npos)
        throw resource_limit{"one text in it is larger than the limit of 10 MB"};
      if (error->code == XML_ERR_NO_MEMORY)
        throw std::bad_alloc{};
      if (message.starts_with("Excessive depth"))
        refuse_depth();
      if (error->code == XML_ERR_DOCUMENT_END)
        refuse("it is not well-formed XML: it ends early, or has more after its root, at line {}",
               error->line);
      refuse("it is not well-formed XML at line {}: {}", error->line,
             to_valid_utf8(message.substr(0, message.find('\n'))));
    });
  }

  [[noreturn]] static void refuse_depth() {
    throw resource_limit{fmt::format("it nests more than {} levels deep", deepest_xml)};
  }
};

} // namespace

void load_xml_library() {
  if (!xml_library.load())
    return;
  REEVE_XML(xmlInitParser)();
  REEVE_XML(xmlSetExternalEntityLoader)
  ([](const char* /*url*/, const char* /*id*/, xmlParserCtxtPtr /*parser*/) -> xmlParserInputPtr {
    has_named_outside_entity = true;
    return nullptr;
  });
}

element xml_reader::read_text(std::string_view text) {
  // Many sites send a blank line before the declaration.
  text = trim(text);
  if (text.empty())
    refuse("it is empty");
  const auto more = [&text](std::span<char> buffer) {
    const auto count = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(count);
    return count;
  };
  return read(more, {}, true);
}

element xml_reader::read(const source& more, const taker& take, bool is_utf8) {
  xml_progress progress{&more};
  has_named_outside_entity = false;
  const int options = XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_COMPACT |
                      XML_PARSE_BIG_LINES | (is_utf8 ? XML_PARSE_IGNORE_ENC : 0);
  const std::unique_ptr<xmlTextReader, void (*)(xmlTextReaderPtr)> owned{
      REEVE_XML(xmlReaderForIO)(xml_progress::fill, nullptr, &progress, nullptr, nullptr, options),
      REEVE_XML(xmlFreeTextReader)};
  auto* reader = owned.get();
  if (reader == nullptr)
    std::rethrow_exception(progress.failure ? progress.failure
                                            : std::make_exception_ptr(std::bad_alloc{}));
  REEVE_XML(xmlTextReaderSetStructuredErrorHandler)(reader, xml_progress::note_error, &progress);

  std::vector<element> open(1);
  std::size_t bytes_made = 0;
  const auto value = [&] {
    const auto text = text_of(REEVE_XML(xmlTextReaderConstValue)(reader));
    bytes_made += text.size();
    if (bytes_made > progress.bytes_read + limits::body_bytes)
      check_result_size(bytes_made);
    return text;
  };
  const auto close = [&] {
    auto ended = std::move(open.back());
    open.pop_back();
    if (!take || !take(ended))
      open.back().children.push_back(std::move(ended));
  };
  int status = 0;
  while ((status = REEVE_XML(xmlTextReaderRead)(reader)) == 1 && !progress.failure) {
    const int type = REEVE_XML(xmlTextReaderNodeType)(reader);
    if (type == XML_READER_TYPE_END_ELEMENT)
      close();
    else if (type == XML_READER_TYPE_TEXT || type == XML_READER_TYPE_CDATA ||
             type == XML_READER_TYPE_WHITESPACE || type == XML_READER_TYPE_SIGNIFICANT_WHITESPACE)
      open.back().add_text(value());
    if (type != XML_READER_TYPE_ELEMENT)
      continue;
    if (open.size() > deepest_xml)
      xml_progress::refuse_depth();
    const auto space = text_of(REEVE_XML(xmlTextReaderConstNamespaceUri)(reader));
    const auto known = spaces_.find(space);
    auto& begun = open.emplace_back();
    begun.name = text_of(REEVE_XML(xmlTextReaderConstName)(reader));
    begun.space = *(known != spaces_.end() ? known : spaces_.emplace(space).first);
    const bool is_empty = REEVE_XML(xmlTextReaderIsEmptyElement)(reader) == 1;
    while (REEVE_XML(xmlTextReaderMoveToNextAttribute)(reader) == 1)
      if (REEVE_XML(xmlTextReaderIsNamespaceDecl)(reader) != 1)
        begun.attributes.emplace_back(text_of(REEVE_XML(xmlTextReaderConstName)(reader)), value());
    if (is_empty)
      close();
  }
  if (has_named_outside_entity)
    refuse("it has an entity that names a file or an address, and Reeve reads neither");
  if (progress.failure)
    std::rethrow_exception(progress.failure);
  const auto root = std::ranges::find_if_not(open.front().children, &element::is_text);
  if (status != 0 || root == open.front().children.end())
    refuse("it is not well-formed XML");
  return std::move(*root);
}

} // namespace reeve::documents
