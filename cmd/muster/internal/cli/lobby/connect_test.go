package lobby_test

import (
	"net"
	"strings"
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func TestNoServerIsOneLine(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || listener.Close() != nil {
		t.Fatal("found no free port: ", err)
	}
	address := listener.Addr().String()
	for _, line := range []string{"send eu-1 create", "get eu-1 roster", "watch eu-1", "list", "catalog resolve viper"} {
		clitest.Run(t, "", append(strings.Fields(line), "--server", address)...).Complains(1, "no server running at "+address)
	}
}

func TestNoServiceInTheNamespaceIsOneLine(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("list --namespace other --timeout 100ms").Complains(1, "no Muster service answers in the namespace other")
	s.Ask("list --namespace a.b").Complains(2, "namespace")
	s.Ask("list --timeout 0s").Complains(2, "--timeout")
}

func TestTheServerMayBeAHostAndPortInTheEnvironment(t *testing.T) {
	t.Setenv("MUSTER_SERVER", strings.TrimPrefix(clitest.Serve(t).NATS, "nats://"))
	clitest.Run(t, "", "list").Prints(0, "no lobbies")
}
