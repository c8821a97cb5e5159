#include "muster/json.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace muster::detail {
namespace {

/// Counts the days from 1970 to a date after it.
int days_since_1970(int year, int month, int day) {
  constexpr std::array<int, 12> days_before_month{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const auto leap_days_through = [](int last) { return last / 4 - last / 100 + last / 400; };
  const int leap_days = leap_days_through(month > 2 ? year : year - 1) - leap_days_through(1969);
  return (year - 1970) * 365 + leap_days + days_before_month[std::clamp(month, 1, 12) - 1] + day - 1;
}

}  // namespace

std::string take_name(std::string_view& names) {
  std::string name(names.substr(0, names.find(',')));
  names.remove_prefix(std::min(names.size(), names.find_first_not_of(", ", name.size())));
  if (name.back() == '_') name.pop_back();
  return name;
}

// C++17 cannot parse a date. The service always writes 2026-01-05T18:00:01Z, with any fraction before the Z.
Time parse_time(const std::string& text) {
  if (text.size() < 20) return {};
  const auto digits = [&](std::size_t from, std::size_t count) {
    int value = 0;
    for (std::size_t i = from; i < from + count; ++i) {
      const bool is_digit = i < text.size() && std::isdigit(static_cast<unsigned char>(text[i])) != 0;
      value = value * 10 + (is_digit ? text[i] - '0' : 0);
    }
    return value;
  };
  const int days = days_since_1970(digits(0, 4), digits(5, 2), digits(8, 2));
  return Time(std::chrono::hours(days * 24 + digits(11, 2)) + std::chrono::minutes(digits(14, 2)) +
              std::chrono::seconds(digits(17, 2)) + std::chrono::milliseconds(digits(20, 3)));
}

const Json& field(const Json& object, const std::string& name) {
  static const Json null;
  const auto found = object.find(name);
  return found == object.end() ? null : *found;
}

}  // namespace muster::detail
