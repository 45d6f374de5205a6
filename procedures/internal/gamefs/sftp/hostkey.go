package sftp

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// usualAlgorithms are in OpenSSH's order, so that a host shows us the key whose fingerprint ssh printed.
var usualAlgorithms = []string{
	ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA,
}

// hostCheck returns the check of a host's key, and the kinds of key to ask it for. A pinned fingerprint wins over known_hosts.
func hostCheck(address remote.Address, pinned string) (_ ssh.HostKeyCallback, algorithms []string, _ error) {
	if pinned != "" {
		return func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if shown := ssh.FingerprintSHA256(key); shown != pinned {
				return remote.ChangedHost(shown, "remote.hostKey")
			}
			return nil
		}, usualAlgorithms, nil
	}
	known, err := readKnownHosts()
	if err != nil {
		return nil, nil, fmt.Errorf("known_hosts cannot be read, so mend it or set remote.hostKey: %w", err)
	}
	return func(host string, from net.Addr, key ssh.PublicKey) error {
		err := known(host, from, key)
		mismatch, _ := errors.AsType[*knownhosts.KeyError](err)
		switch {
		case err == nil:
			return nil
		case mismatch == nil:
			return fmt.Errorf("%w: %w", remote.ErrUntrusted, err)
		case len(mismatch.Want) == 0:
			return remote.UnknownHost("its key is not in known_hosts", ssh.FingerprintSHA256(key))
		}
		return remote.ChangedHost(ssh.FingerprintSHA256(key), fmt.Sprintf("line %d of %s", mismatch.Want[0].Line, mismatch.Want[0].Filename))
	}, knownFirst(known, address), nil
}

func readKnownHosts() (ssh.HostKeyCallback, error) {
	home, _ := os.UserHomeDir() // with no home, no host is known
	known, err := knownhosts.New(filepath.Join(home, ".ssh", "known_hosts"))
	if home == "" || errors.Is(err, fs.ErrNotExist) {
		return knownhosts.New()
	}
	return known, err
}

// knownFirst keeps a host with several keys from showing one that known_hosts lacks, which would look like a change.
func knownFirst(known ssh.HostKeyCallback, address remote.Address) []string {
	nobodys, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	mismatch, _ := errors.AsType[*knownhosts.KeyError](known(address.HostPort(), &net.TCPAddr{}, nobodys))
	var first, rest []string
	for _, algorithm := range usualAlgorithms {
		kind := algorithm
		if algorithm == ssh.KeyAlgoRSASHA512 || algorithm == ssh.KeyAlgoRSASHA256 {
			kind = ssh.KeyAlgoRSA
		}
		if mismatch != nil && slices.ContainsFunc(mismatch.Want, func(want knownhosts.KnownKey) bool { return want.Key.Type() == kind }) {
			first = append(first, algorithm)
		} else {
			rest = append(rest, algorithm)
		}
	}
	return slices.Concat(first, rest)
}
