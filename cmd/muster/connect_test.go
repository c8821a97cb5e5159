package main

import (
	"net"
	"strings"
	"testing"
)

func TestNoServerIsOneLine(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || listener.Close() != nil {
		t.Fatal("found no free port: ", err)
	}
	address := listener.Addr().String()
	for _, line := range []string{"send eu-1 create", "get eu-1 roster", "watch eu-1", "list", "catalog resolve viper"} {
		runClient(t, "", append(strings.Fields(line), "--server", address)...).complains(1, "no server running at "+address)
	}
}

func TestNoServiceInTheNamespaceIsOneLine(t *testing.T) {
	s := startServe(t)
	s.ask("list --namespace other --timeout 100ms").complains(1, "no Muster service answers in the namespace other")
	s.ask("list --namespace a.b").complains(2, "namespace")
	s.ask("list --timeout 0s").complains(2, "--timeout")
}

func TestTheServerMayBeAHostAndPortInTheEnvironment(t *testing.T) {
	t.Setenv("MUSTER_SERVER", strings.TrimPrefix(startServe(t).nats, "nats://"))
	runClient(t, "", "list").prints(0, "no lobbies")
}
