#pragma once

#include <memory>
#include <optional>
#include <string>

#include "muster/options.hpp"

namespace muster::detail {

/// Not infinity, which a game built with fast floating point does not have.
inline constexpr Seconds never{1e18};

/// The token, and when to ask the game for the next. Times are on the local clock.
class Login {
 public:
  enum class Answer { pending, given, failed };

  explicit Login(std::function<void(GiveToken)> source) : source_(std::move(source)) {}

  const std::optional<std::string>& token() const { return token_; }
  /// Whether the service has ever welcomed the present token.
  bool accepted() const { return accepted_; }
  bool renewal_is_due(Seconds now) const { return now >= renew_at_; }

  /// Asks the game for a token, or looks at how the asking goes.
  Answer ask(Seconds now);
  void welcomed(Seconds now, Seconds life_left);
  void forget() { token_.reset(); }

 private:
  struct Asking {
    bool answered = false;
    std::optional<std::string> token;
  };

  void plan_renewal(Seconds now);

  std::function<void(GiveToken)> source_;
  /// Shared with the game, which may answer after the client is gone.
  std::shared_ptr<Asking> asking_;
  std::optional<std::string> token_;
  bool accepted_ = false;
  Seconds expires_at_ = never;
  Seconds renew_at_ = never;
};

}  // namespace muster::detail
