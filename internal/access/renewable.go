package access

import (
	"crypto/tls"
	"fmt"
	"strings"
	"sync/atomic"
)

// LoadSecrets reads a file that has one secret a line. The kind, such as "game token", is for its errors.
func LoadSecrets(kind, file string) ([]string, error) {
	text, err := readArmored(kind, file)
	if err != nil {
		return nil, err
	}
	if len(text) == 0 {
		return nil, fmt.Errorf("%s file %q is empty", kind, file)
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"), nil
}

// Certificate is a server's TLS certificate, which can be read again from its files while it is in use.
type Certificate struct {
	certFile, keyFile string
	pair              atomic.Pointer[tls.Certificate]
}

// LoadCertificate reads a certificate and its private key from PEM files.
func LoadCertificate(certFile, keyFile string) (*Certificate, error) {
	c := &Certificate{certFile: certFile, keyFile: keyFile}
	return c, c.Reload()
}

// Reload reads the files again, for the connections that follow. After an error the certificate is as it was.
func (c *Certificate) Reload() error {
	pair, err := LoadKeyPair(c.certFile, c.keyFile)
	if err == nil {
		c.pair.Store(&pair)
	}
	return err
}

// TLSConfig returns a new configuration for one listener. For a nil Certificate it returns nil.
func (c *Certificate) TLSConfig() *tls.Config {
	if c == nil {
		return nil
	}
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.pair.Load(), nil },
	}
}
