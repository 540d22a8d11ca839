#pragma once

#include "actors/scripts/evaluator.hpp"

#include <map>

namespace reeve::scripts {

/// The tasks of a job that one turn may run. They are a job of their own to the worker.
struct job_part {
  const script_job* job;
  const std::vector<script_result>* earlier; ///< The results so far; the part begins after them.
  std::size_t tasks;
  std::string_view seed;
  turn_limits limits;
};

/// An input's JSON, also if that is the result of an earlier turn.
std::string_view json_of(const script_input& input, const std::vector<script_result>& earlier);

/// `send_text` sends a large input ahead, and gives its number.
std::string encode_part(const job_part& part,
                        const std::function<std::uint32_t(const script_input&)>& send_text);

struct decoded_part {
  script_job job;
  std::string_view seed;
  turn_limits limits;
};

struct sent_text {
  std::string json;
  bool is_kept = false;
};

/// The result points into both arguments.
decoded_part decode_part(std::string_view bytes, const std::map<std::uint32_t, sent_text>& texts);

} // namespace reeve::scripts
