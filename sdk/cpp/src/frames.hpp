#pragma once

#include <string>

#include "muster/json.hpp"

namespace muster::detail {

/// Reads one of a frame's fields.
template <class T = std::string>
T get(const Json& frame, const std::string& name) {
  return decode<T>(field(frame, name));
}

/// Bytes that are not UTF-8 are replaced, where the library would throw.
inline std::string to_text(const Json& frame) { return frame.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace muster::detail
