#include "runtime/documents/page_layout.hpp"

#include "runtime/base/text.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace reeve::documents {
namespace {

/// A line of one block, as far as no wide gap breaks it.
struct text_run {
  std::string text;
  glyph_box box;
  bool is_upright = true;

  [[nodiscard]] double height() const { return box.bottom - box.top; }
  [[nodiscard]] double middle() const { return (box.top + box.bottom) / 2; }
};

using run_row = std::vector<const text_run*>;

std::vector<text_run> runs_of(std::string_view text, std::span<const glyph_box> boxes) {
  std::vector<text_run> runs;
  bool is_open = false;
  for (const auto& box : boxes) {
    const auto character = leading_characters(text, 1);
    text.remove_prefix(character.size());
    const auto height = box.bottom - box.top;
    if (character == "\n" || (character == " " && box.right - box.left > height)) {
      is_open = false;
      continue;
    }
    if (!std::exchange(is_open, true))
      runs.push_back({.box = box, .is_upright = std::isfinite(height + box.left)});
    auto& run = runs.back();
    run.text += character;
    run.is_upright = run.is_upright && std::abs(box.top - run.box.top) <= 2 * run.height();
  }
  return runs;
}

bool is_prose(const text_run* run) {
  return std::ranges::count(run->text, ' ') >= 4;
}

} // namespace

std::string text_in_rows(std::string_view text, std::span<const glyph_box> boxes) {
  const auto as_it_came = [&] { return std::string{trim(text)}; };
  if (count_characters(text) != boxes.size())
    return as_it_came();
  const auto runs = runs_of(text, boxes);
  run_row upright;
  std::string turned;
  for (const auto& run : runs) {
    if (run.is_upright)
      upright.push_back(&run);
    else
      turned += '\n' + run.text;
  }
  if (2 * turned.size() > text.size())
    return as_it_came();
  std::ranges::stable_sort(upright, {}, &text_run::middle);
  std::vector<run_row> rows;
  for (const auto* run : upright) {
    const auto* first = rows.empty() ? nullptr : rows.back().front();
    if (first == nullptr ||
        run->middle() - first->middle() > std::min(run->height(), first->height()) / 2)
      rows.emplace_back();
    rows.back().push_back(run);
  }
  const auto has_prose_columns = [](const run_row& row) {
    return row.size() > 1 && std::ranges::all_of(row, is_prose);
  };
  if (3 * std::ranges::count_if(rows, has_prose_columns) > std::ssize(rows))
    return as_it_came();
  std::string page;
  for (auto& row : rows) {
    std::ranges::stable_sort(row, {}, [](const text_run* run) { return run->box.left; });
    for (const auto* run : row)
      page += (run == row.front() ? '\n' : '\t') + run->text;
  }
  return std::string{trim(page + turned)};
}

} // namespace reeve::documents
