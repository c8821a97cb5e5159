#include "outbox.hpp"

#include <algorithm>
#include <set>

#include "frames.hpp"
#include "muster/generated/codes.hpp"

namespace muster::detail {
namespace {

constexpr std::size_t max_frame_bytes = 65536;
constexpr Seconds retry_pause{0.75};

Error closed_error() { return {client_code::closed, "The client has been closed."}; }

bool may_retry(Delivery delivery, const std::string& refusal) {
  if (refusal == code::unavailable || refusal == code::overloaded) return delivery != Delivery::once;
  return delivery == Delivery::resume && (refusal == "rate_limited" || refusal == code::storage_full);
}

}  // namespace

void Outbox::add(Json frame, Delivery delivery, Callback<Json> done) {
  frame["ref"] = ++last_ref_;
  const auto request = requests_.insert(
      delivery == Delivery::resume ? requests_.begin() : requests_.end(),
      {last_ref_, to_text(frame), get<std::optional<std::string>>(frame, "lobby"), delivery, std::move(done)});
  if (connection_.status() == Status::closed) {
    finish(request, closed_error());
  } else if (request->text.size() > max_frame_bytes) {
    // The service would end the socket, and each new socket would send the frame again.
    finish(request, Error{code::too_large, "A request may have 64 KiB."});
  }
}

void Outbox::tick() {
  const Seconds now = connection_.local();
  std::set<std::string> busy_lobbies;
  for (auto request = requests_.begin(); request != requests_.end();) {
    if (!request->deadline) request->deadline = request->delivery == Delivery::resume ? never : now + timeout_;
    if (now > *request->deadline) {
      request = finish(request, Error{client_code::timeout, "The service did not answer in time."});
      continue;
    }
    const bool has_turn = !request->lobby || busy_lobbies.insert(*request->lobby).second;
    if (has_turn && now >= request->send_at && connection_.status() == Status::connected) {
      request->send_at = never;
      connection_.send(request->text);
    }
    ++request;
  }
}

void Outbox::answer(const Json& reply) {
  const auto ref = get<std::int64_t>(reply, "ref");
  const auto request = std::find_if(requests_.begin(), requests_.end(), [&](const Request& r) { return r.ref == ref; });
  if (request == requests_.end()) return;
  const auto error = get<std::optional<Error>>(reply, "error");
  if (!error) {
    finish(request, reply);
  } else if (may_retry(request->delivery, error->code)) {
    request->send_at = connection_.jittered(retry_pause);
  } else {
    finish(request, *error);
  }
}

void Outbox::socket_lost() {
  const Error lost{client_code::disconnected, "The connection was lost."};
  for (auto request = requests_.begin(); request != requests_.end();) {
    request->send_at = {};
    request = request->delivery == Delivery::reliable ? std::next(request) : finish(request, lost);
  }
}

void Outbox::close(const std::optional<Error>& error) {
  while (!requests_.empty()) finish(requests_.begin(), error.value_or(closed_error()));
}

Outbox::Place Outbox::finish(Place request, const Result<Json>& result) {
  if (request->done) post_([done = std::move(request->done), result] { done(result); });
  return requests_.erase(request);
}

}  // namespace muster::detail
