#include "actors/documents/pdf.hpp"

#include "actors/documents/loaded_library.hpp"
#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/documents/page_layout.hpp"

#include <iconv.h>
#include <poppler.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <span>
#include <tuple>

#define REEVE_PDF(name) REEVE_LOADED(pdf_library, name)

namespace reeve::documents {
namespace {

constinit loaded_library pdf_library{"libpoppler-glib.so.8", "libpoppler-glib8"};

/// A scan may have this much text beside its picture, such as a stamp or a footer.
constexpr std::size_t most_stamp_characters = 300;
constexpr std::string_view advice_for_pictures = "give the file to a model with `agent.files`";

/// Poppler goes on after any error. This is the first one by which it has lost text.
thread_local std::string first_loss;

void note_poppler_error(const gchar* /*domain*/, GLogLevelFlags /*level*/, const gchar* message,
                        gpointer /*data*/) {
  static const RE2 loses_text{
      "((?:Missing language pack|Unknown character collection|Couldn't find '.*' CMap|Unknown font "
      "tag|No font in show|Unexpected end of file in flate|Bad .* in flate stream|Unknown "
      "compression method|Bad FCHECK|Weird page contents|Unknown filter|XObject '.*' is "
      "unknown).*)",
      RE2::Latin1};
  if (first_loss.empty())
    RE2::PartialMatch(message, loses_text, &first_loss);
}

template <class Thing>
auto owned_object(Thing* object) {
  return std::unique_ptr<Thing, void (*)(gpointer)>{object, REEVE_PDF(g_object_unref)};
}

template <class Thing>
auto owned_memory(Thing* memory) {
  return std::unique_ptr<Thing, void (*)(gpointer)>{memory, REEVE_PDF(g_free)};
}

std::string take_text(gchar* text) {
  const auto owned = owned_memory(text);
  return text != nullptr ? to_valid_utf8(text) : "";
}

/// Calls `visit` with each item of one of a page's lists, and frees that.
template <class Item>
void for_each_in(GList* list, void (*release)(GList*), const auto& visit) {
  const std::unique_ptr<GList, void (*)(GList*)> owned{list, release};
  for (; list != nullptr; list = list->next)
    visit(*static_cast<Item*>(list->data));
}

std::string text_of_page(PopplerPage* page) {
  const auto text = take_text(REEVE_PDF(poppler_page_get_text)(page));
  PopplerRectangle* areas = nullptr;
  guint count = 0;
  REEVE_PDF(poppler_page_get_text_layout)(page, &areas, &count);
  const auto owned = owned_memory(areas);
  std::vector<glyph_box> boxes;
  for (const auto& area : std::span{areas, count})
    boxes.push_back({area.x1, area.y1, area.x2, area.y2});
  return text_in_rows(text, boxes);
}

std::string value_of_field(PopplerFormField* field) {
  const auto type = REEVE_PDF(poppler_form_field_get_field_type)(field);
  if (type == POPPLER_FORM_FIELD_TEXT)
    return take_text(REEVE_PDF(poppler_form_field_text_get_text)(field));
  if (type == POPPLER_FORM_FIELD_BUTTON)
    return REEVE_PDF(poppler_form_field_button_get_state)(field) != 0 ? "checked" : "";
  if (type != POPPLER_FORM_FIELD_CHOICE)
    return "";
  std::string chosen;
  for (int item = 0; item < REEVE_PDF(poppler_form_field_choice_get_n_items)(field); ++item)
    if (REEVE_PDF(poppler_form_field_choice_is_item_selected)(field, item) != 0)
      chosen += (chosen.empty() ? "" : ", ") +
                take_text(REEVE_PDF(poppler_form_field_choice_get_item)(field, item));
  return chosen.empty() ? take_text(REEVE_PDF(poppler_form_field_choice_get_text)(field)) : chosen;
}

/// What people have filled in or typed onto the page, which is no part of its own text.
std::string additions_to(PopplerPage* page) {
  std::string lines;
  for_each_in<PopplerFormFieldMapping>(
      REEVE_PDF(poppler_page_get_form_field_mapping)(page),
      REEVE_PDF(poppler_page_free_form_field_mapping), [&](const PopplerFormFieldMapping& one) {
        if (const auto value = value_of_field(one.field); !value.empty())
          lines += fmt::format("\n{}: {}",
                               take_text(REEVE_PDF(poppler_form_field_get_name)(one.field)), value);
      });
  for_each_in<PopplerAnnotMapping>(
      REEVE_PDF(poppler_page_get_annot_mapping)(page), REEVE_PDF(poppler_page_free_annot_mapping),
      [&](const PopplerAnnotMapping& one) {
        if (REEVE_PDF(poppler_annot_get_annot_type)(one.annot) == POPPLER_ANNOT_FREE_TEXT)
          lines += '\n' + take_text(REEVE_PDF(poppler_annot_get_contents)(one.annot));
      });
  return lines;
}

/// How much of the page its images cover, from 0 to 1 or more.
double share_of_images(PopplerPage* page, double page_area) {
  double covered = 0;
  for_each_in<PopplerImageMapping>(
      REEVE_PDF(poppler_page_get_image_mapping)(page), REEVE_PDF(poppler_page_free_image_mapping),
      [&](const PopplerImageMapping& image) {
        covered += std::abs((image.area.x2 - image.area.x1) * (image.area.y2 - image.area.y1));
      });
  return covered / page_area;
}

/// Some printers draw each letter as a shape, so a page without text or images need not be blank.
bool is_blank_page(PopplerPage* page, double width, double height) {
  constexpr int side = 200;
  std::vector<std::uint32_t> pixels(std::size_t{side} * side, 0xFFFFFFFF);
  auto* surface = REEVE_PDF(cairo_image_surface_create_for_data)(
      reinterpret_cast<unsigned char*>(pixels.data()), CAIRO_FORMAT_ARGB32, side, side, 4 * side);
  auto* canvas = REEVE_PDF(cairo_create)(surface);
  REEVE_PDF(cairo_scale)(canvas, side / width, side / height);
  REEVE_PDF(poppler_page_render)(page, canvas);
  REEVE_PDF(cairo_destroy)(canvas);
  REEVE_PDF(cairo_surface_destroy)(surface);
  return std::ranges::count(pixels, pixels[pixels.size() / 2]) == std::ssize(pixels);
}

bool is_picture(PopplerPage* page, std::string_view text) {
  if (count_characters(text) > most_stamp_characters)
    return false;
  double width = 0;
  double height = 0;
  REEVE_PDF(poppler_page_get_size)(page, &width, &height);
  const auto share = share_of_images(page, width * height);
  return text.empty() ? share > 0 || !is_blank_page(page, width, height) : share > 1.0 / 3;
}

/// A font without a table of its letters gives control characters, or marks of the unknown.
bool is_gibberish(std::string_view text) {
  static const RE2 unreadable{R"([\x01-\x08\x0E-\x1F\x{FFFD}\p{Co}])"};
  std::string rest{text};
  return 10 * static_cast<std::size_t>(RE2::GlobalReplace(&rest, unreadable, "")) >
         count_characters(text) + 20;
}

auto open_pdf(std::string_view bytes) {
  if (bytes.substr(0, 1024).find("%PDF-") == std::string_view::npos)
    refuse("it is no PDF; if it is an image, {}", advice_for_pictures);
  // Poppler would make what it can of the pages that are left.
  if (bytes.find("%%EOF", bytes.size() - std::min<std::size_t>(bytes.size(), 65536)) ==
      std::string_view::npos)
    refuse("it is cut off before its end");
  auto* data = REEVE_PDF(g_bytes_new_static)(bytes.data(), bytes.size());
  GError* error = nullptr;
  auto document = owned_object(REEVE_PDF(poppler_document_new_from_bytes)(data, nullptr, &error));
  REEVE_PDF(g_bytes_unref)(data);
  const bool is_locked = error != nullptr && error->code == POPPLER_ERROR_ENCRYPTED;
  REEVE_PDF(g_clear_error)(&error);
  if (!document)
    refuse("{}", is_locked ? "it has a password; save it without one" : "it is damaged");
  return document;
}

} // namespace

void load_pdf_library() {
  if (!pdf_library.load())
    return;
  REEVE_PDF(g_log_set_default_handler)(note_poppler_error, nullptr);
  // Poppler converts the text of forms with these, which the C library loads on first use.
  // They stay open, so that it does not unload them.
  for (const auto* charset : {"UTF-16BE", "UTF-16LE", "UCS-4BE", "UCS-4LE"})
    std::ignore = iconv_open("UTF-8", charset);
}

std::string read_pdf(std::string_view bytes, bool skips_scans) {
  const auto document = open_pdf(bytes);
  std::string whole;
  const int pages = REEVE_PDF(poppler_document_get_n_pages)(document.get());
  for (int number = 1; number <= pages; ++number) {
    first_loss.clear();
    const auto page =
        owned_object(REEVE_PDF(poppler_document_get_page)(document.get(), number - 1));
    if (!page)
      refuse("page {} is damaged", number);
    const auto text = text_of_page(page.get());
    if (!first_loss.empty())
      refuse("page {} is damaged, or lacks one of its fonts ({}); {}", number,
             to_valid_utf8(first_loss), advice_for_pictures);
    if (is_gibberish(text))
      refuse("the fonts of page {} do not say which letters they draw; {}", number,
             advice_for_pictures);
    if (!skips_scans && is_picture(page.get(), text))
      refuse("page {} is a scan or a picture, with little or no text; {}, or set `scanned_pages: "
             "skip` to take only the text that there is",
             number, advice_for_pictures);
    whole += fmt::format("{}{}{}", number > 1 ? "\n\f" : "", text, additions_to(page.get()));
    check_result_size(whole.size());
  }
  if (whole.find_first_not_of("\n\f") == std::string::npos)
    refuse("it has no text; if it is a scan, {}", advice_for_pictures);
  return whole;
}

} // namespace reeve::documents
