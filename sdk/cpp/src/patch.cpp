#include "patch.hpp"

#include <charconv>

#include "frames.hpp"

namespace muster::detail {
namespace {

std::vector<std::string> split_path(const std::string& path) {
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '/') {
      keys.emplace_back();
    } else if (keys.empty()) {
      break;
    } else if (path[i] == '~') {
      keys.back() += path[++i] == '1' ? '/' : '~';
    } else {
      keys.back() += path[i];
    }
  }
  return keys;
}

/// Returns the place in a list that a key names. A key that is no index gives a place past the end.
std::size_t place_in(const Json& list, const std::string& key) {
  std::size_t place = key == "-" ? list.size() : list.size() + 1;
  std::from_chars(key.data(), key.data() + key.size(), place);
  return place;
}

Json* child(Json& node, const std::string& key) {
  if (node.is_array()) return place_in(node, key) < node.size() ? &node[place_in(node, key)] : nullptr;
  return node.contains(key) ? &node[key] : nullptr;
}

bool apply_operation(Json& document, const Json& operation) {
  const std::vector<std::string> keys = split_path(get(operation, "path"));
  Json* parent = &document;
  for (std::size_t i = 0; parent != nullptr && i + 1 < keys.size(); ++i) parent = child(*parent, keys[i]);
  if (parent == nullptr || keys.empty()) return false;

  const std::string op = get(operation, "op");
  const std::string& key = keys.back();
  const Json& value = field(operation, "value");
  Json* const existing = child(*parent, key);
  if (op == "add" && parent->is_object()) {
    (*parent)[key] = value;
  } else if (op == "add" && parent->is_array() && place_in(*parent, key) <= parent->size()) {
    parent->insert(parent->begin() + static_cast<std::ptrdiff_t>(place_in(*parent, key)), value);
  } else if (op == "replace" && existing != nullptr) {
    *existing = value;
  } else if (op == "remove" && existing != nullptr && parent->is_array()) {
    parent->erase(place_in(*parent, key));
  } else if (op == "remove" && existing != nullptr) {
    parent->erase(key);
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool apply_patch(Json& document, const Json& patch) {
  for (const Json& operation : patch) {
    if (!apply_operation(document, operation)) return false;
  }
  return true;
}

}  // namespace muster::detail
