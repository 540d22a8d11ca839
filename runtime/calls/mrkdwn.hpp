#pragma once

#include "runtime/calls/escaping.hpp"

#include <span>

namespace reeve {

/// Renders an object whose `named` members hold Slack's markup: as text, or within blocks and
/// attachments. Data there mentions nobody and labels no link, unless its template ends in `raw`.
result<json::value> render_with_mrkdwn(const value_template& message,
                                       std::span<const std::string> named, const scope& data);

/// The same for a template that gives such an object, or a text that is markup as a whole.
result<json::value> render_mrkdwn(const value_template& message, std::span<const std::string> named,
                                  const scope& data);

/// The same for a text `body` that spells such an object in JSON.
result<json::value> render_text_with_mrkdwn(const value_template& body,
                                            std::span<const std::string> named, const scope& data,
                                            misfit_rule misfits);

/// The same for a form or a multipart body, whose `payload` may hold the message as JSON text.
result<json::value> render_fields_with_mrkdwn(const value_template& fields,
                                              std::span<const std::string> named, const scope& data,
                                              misfit_rule misfits);

} // namespace reeve
