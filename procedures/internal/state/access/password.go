package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
)

const (
	// maxHashesAtOnce bounds the memory and cores that sign-ins can take from the game.
	maxHashesAtOnce = 2

	saltBytes = 16
	hashBytes = 32
	// costFormat starts a hash in the PHC string format; the salt and the hash follow.
	costFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$"
)

// cost is stored with each hash, so it can be raised without resetting passwords.
type cost struct {
	kibibytes, passes uint32
	threads           uint8
}

// currentCost is OWASP's recommendation for argon2id.
var currentCost = cost{kibibytes: 19 << 10, passes: 2, threads: 1}

type hasher struct{ slots *semaphore.Weighted }

func newHasher() hasher { return hasher{slots: semaphore.NewWeighted(maxHashesAtOnce)} }

func (h hasher) hash(ctx context.Context, password string) (string, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	return h.derive(ctx, currentCost, salt, password)
}

// verify does the same work, and finds no match, when there is no stored hash.
func (h hasher) verify(ctx context.Context, stored, password string) (bool, error) {
	c, salt := currentCost, make([]byte, saltBytes)
	if stored != "" {
		var err error
		if c, salt, err = parseHash(stored); err != nil {
			return false, fmt.Errorf("read a stored password hash: %w", err)
		}
	}
	derived, err := h.derive(ctx, c, salt, password)
	return err == nil && subtle.ConstantTimeCompare([]byte(derived), []byte(stored)) == 1, err
}

func (h hasher) derive(ctx context.Context, c cost, salt []byte, password string) (string, error) {
	if err := h.slots.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer h.slots.Release(1)
	defer runtime.GC() // so that the next hash reuses this one's memory
	sum := argon2.IDKey([]byte(password), salt, c.passes, c.kibibytes, c.threads, hashBytes)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(costFormat+"%s$%s", c.kibibytes, c.passes, c.threads, encode(salt), encode(sum)), nil
}

func parseHash(stored string) (c cost, salt []byte, err error) {
	var rest string
	if _, err := fmt.Sscanf(stored, costFormat+"%s", &c.kibibytes, &c.passes, &c.threads, &rest); err != nil {
		return cost{}, nil, err
	}
	encodedSalt, _, _ := strings.Cut(rest, "$")
	salt, err = base64.RawStdEncoding.DecodeString(encodedSalt)
	return c, salt, err
}
