#pragma once

#include "muster/json.hpp"

namespace muster::detail {

/// Applies RFC 6902's add, remove and replace, and returns whether they all fitted. The library's own patch throws.
bool apply_patch(Json& document, const Json& patch);

}  // namespace muster::detail
