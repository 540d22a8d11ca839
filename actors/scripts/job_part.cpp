#include "actors/scripts/job_part.hpp"

#include <cstring>
#include <span>
#include <stdexcept>

namespace reeve::scripts {
namespace {

/// Where an input's value comes from.
enum class value_source : std::uint8_t { inline_json, sent_ahead, task };

struct part_writer {
  std::string bytes;

  template <class Plain>
  void put(const Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void put_count(std::size_t count) { put(static_cast<std::uint32_t>(count)); }
  void put_text(std::string_view text) {
    put_count(text.size());
    bytes += text;
  }
};

struct part_reader {
  std::string_view rest;

  std::string_view take(std::size_t size) {
    if (size > rest.size())
      throw std::logic_error{"a job is cut short"};
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }
  template <class Plain>
  Plain get() {
    Plain value;
    std::memcpy(static_cast<void*>(&value), take(sizeof value).data(), sizeof value);
    return value;
  }
  std::uint32_t count() { return get<std::uint32_t>(); }
  std::string_view text() { return take(count()); }
};

/// Writes the item's place in `seen`. True if it is new there, in which case its content follows.
template <class Item>
bool put_reference(part_writer& out, std::map<Item, std::size_t>& seen, Item item) {
  const auto [entry, is_new] = seen.emplace(item, seen.size());
  out.put_count(entry->second);
  return is_new;
}

void put_input(part_writer& out, const script_input& input, const job_part& part,
               const std::function<std::uint32_t(const script_input&)>& send_text) {
  out.put_count(input.place.size());
  for (const auto& name : input.place)
    out.put_text(name);
  const auto first = part.earlier->size();
  const auto json = json_of(input, *part.earlier);
  if (input.result_of && json.empty()) {
    out.put(value_source::task);
    // An earlier task that failed becomes one that no part has.
    out.put_count(*input.result_of >= first ? *input.result_of - first : UINT32_MAX);
  } else if (json.size() >= least_kept_bytes) {
    out.put(value_source::sent_ahead);
    out.put(send_text(input));
  } else {
    out.put(value_source::inline_json);
    out.put_text(json);
  }
}

/// Gives the text's number as the input's key, if it was sent ahead.
script_input get_input(part_reader& in, const std::map<std::uint32_t, sent_text>& texts,
                       bool& is_kept) {
  script_input input;
  input.place.resize(in.count());
  for (auto& name : input.place)
    name = in.text();
  switch (in.get<value_source>()) {
  case value_source::task:
    input.result_of = in.count();
    break;
  case value_source::sent_ahead: {
    const auto number = in.count();
    input.json = texts.at(number).json;
    input.key = std::to_string(number);
    is_kept = texts.at(number).is_kept;
    break;
  }
  case value_source::inline_json:
    input.json = in.text();
  }
  return input;
}

} // namespace

std::string_view json_of(const script_input& input, const std::vector<script_result>& earlier) {
  return input.result_of && *input.result_of < earlier.size() ? earlier[*input.result_of].json
                                                              : input.json;
}

std::string encode_part(const job_part& part,
                        const std::function<std::uint32_t(const script_input&)>& send_text) {
  const auto& job = *part.job;
  const auto first = part.earlier->size();
  part_writer out;
  out.bytes.reserve(2 * least_kept_bytes);
  out.put_text(part.seed);
  out.put(part.limits);
  out.put(job.now);
  out.put(job.only_compiles);
  out.put_count(std::min(job.needed - std::min(job.needed, first), part.tasks));
  out.put_count(part.tasks);
  std::map<const script*, std::size_t> codes;
  std::map<std::uint32_t, std::size_t> inputs;
  for (const auto& task : std::span{job.tasks}.subspan(first, part.tasks)) {
    if (put_reference(out, codes, task.code.get())) {
      out.put(task.code->written_as);
      out.put_text(task.code->source);
      out.put_text(task.code->digest);
    }
    out.put(task.draw);
    out.put(task.cpu_limit);
    out.put(task.may_fail);
    out.put_count(task.inputs.size());
    for (const auto index : task.inputs)
      if (put_reference(out, inputs, index))
        put_input(out, job.inputs.at(index), part, send_text);
  }
  return std::move(out.bytes);
}

decoded_part decode_part(std::string_view bytes, const std::map<std::uint32_t, sent_text>& texts) {
  part_reader in{bytes};
  decoded_part part{.seed = in.text(), .limits = in.get<turn_limits>()};
  auto& job = part.job;
  job.now = in.get<instant>();
  job.only_compiles = in.get<bool>();
  job.needed = in.count();
  job.tasks.resize(in.count());
  std::vector<script_ptr> codes;
  std::vector<std::uint32_t> used_once;
  for (auto& task : job.tasks) {
    const auto code = in.count();
    if (code == codes.size())
      codes.push_back(std::make_shared<script>(
          script{in.get<script::form>(), std::string{in.text()}, std::string{in.text()}}));
    task = {.code = codes.at(code),
            .draw = in.count(),
            .cpu_limit = in.get<duration>(),
            .may_fail = in.get<bool>()};
    task.inputs.resize(in.count());
    for (auto& index : task.inputs) {
      index = in.count();
      if (index < job.inputs.size()) {
        std::erase(used_once, index);
        continue;
      }
      bool is_kept = true;
      job.inputs.push_back(get_input(in, texts, is_kept));
      if (!is_kept)
        used_once.push_back(index);
    }
  }
  // Keeping a parsed value pays only if another task reads it.
  for (const auto index : used_once)
    job.inputs[index].key.clear();
  return part;
}

} // namespace reeve::scripts
