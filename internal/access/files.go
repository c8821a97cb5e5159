package access

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/nats-io/nkeys"

	"github.com/muster/muster/internal/textfile"
)

// maxFileBytes is several times the size of a system's whole CA bundle.
const maxFileBytes = 4 << 20

// LoadKeyPair reads a TLS certificate and its private key from PEM files.
func LoadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	if certFile == "" || keyFile == "" {
		return tls.Certificate{}, errors.New("a TLS certificate and its key go together; give both files")
	}
	cert, err := readArmored("TLS certificate", certFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := readArmored("TLS key", keyFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("cannot use TLS certificate %q with key %q: %w", certFile, keyFile, err)
	}
	return pair, nil
}

// LoadCA reads the certificates to trust from a PEM file.
func LoadCA(file string) (*x509.CertPool, error) {
	text, err := readArmored("CA", file)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("CA file %q holds no PEM certificate", file)
	}
	return pool, nil
}

// LoadCreds reads a user's JWT and signing key from a NATS creds file.
func LoadCreds(file string) (jwt string, key nkeys.KeyPair, err error) {
	text, err := readArmored("creds", file)
	if err != nil {
		return "", nil, err
	}
	// A file with no JWT block parses as its whole text, which would send the
	// seed to the server. Hence the check of the JWT's shape.
	jwt, err = nkeys.ParseDecoratedJWT(text)
	if err != nil || strings.Count(jwt, ".") != 2 || strings.ContainsAny(jwt, " \n") {
		return "", nil, fmt.Errorf("creds file %q holds no NATS user JWT", file)
	}
	if key, err = nkeys.ParseDecoratedUserNKey(text); err != nil {
		return "", nil, fmt.Errorf("creds file %q holds no NATS user seed", file)
	}
	return jwt, key, nil
}

// readArmored reads a file of BEGIN and END blocks, and undoes what an editor
// or a paste adds: a byte order mark, UTF-16, other line ends and indentation.
func readArmored(kind, path string) ([]byte, error) {
	if strings.Contains(path, "-----") {
		return nil, fmt.Errorf("the %s setting takes a file's path, not its contents", kind)
	}
	text, err := readText(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s file %q: %w", kind, path, err)
	}
	var clean []byte
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			clean = append(append(clean, line...), '\n')
		}
	}
	return clean, nil
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	return string(text), err
}
