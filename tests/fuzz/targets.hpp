#pragma once

#include <cstddef>
#include <cstdint>

/// Each is a libFuzzer entry point, and throws if its parser breaks a property on this input.
extern "C" {
/// A line with the Content-Type, a line with the Content-Encoding, and the bytes.
int fuzz_bodies(const std::uint8_t* data, std::size_t size);
/// A line each with the expression, the zone and a time in Unix seconds.
int fuzz_cron(const std::uint8_t* data, std::size_t size);
/// A line with a CSS selector, a line with a number format, and rows of cells between commas.
int fuzz_documents(const std::uint8_t* data, std::size_t size);
/// A line with the limit on an event's size, and the stream.
int fuzz_event_streams(const std::uint8_t* data, std::size_t size);
/// A line with the filter, and the JSON that it tests.
int fuzz_filters(const std::uint8_t* data, std::size_t size);
/// A byte that picks a type of record, a byte with the key's length, the key and the value.
int fuzz_stored_values(const std::uint8_t* data, std::size_t size);
/// A line with the JSON that fills the holes, and the template.
int fuzz_templates(const std::uint8_t* data, std::size_t size);
}
