// A transport on WebSocket++, without TLS, for programs that have no engine: the README's example and the tests.
#pragma once

#include <memory>
#include <muster/options.hpp>

namespace muster {
class Client;
}

class Socket : public muster::Transport {
 public:
  Socket();
  ~Socket() override;

  void open(const std::string& url) override;
  void send(const std::string& text) override;
  void close() override;

  /// Plays one frame of a game's loop: it waits a few milliseconds for the network, and ticks the client.
  void run_frame(muster::Client& client);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};
