package conf

import (
	"regexp"
	"sync"
)

var (
	// The word may come anywhere, since some connectors end a key with an account's name.
	secretKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)secret|passw(or)?d|passphrase|^fs\.azure\.(account\.key|sas)\.|oauth.*token($|\.)` +
			`|(credential|[._]pass|[._]pwd|(session|access|auth|api).?token|(encryption|private|api).?key)$`)
	})
	// aboutSecret matches the keys that only say where a secret is.
	aboutSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[._-](file|path|alias|provider|class|endpoint)$`)
	})
)

// IsSecret reports whether key names a password, a token or a key.
func IsSecret(key string) bool {
	return secretKey().MatchString(key) && !aboutSecret().MatchString(key)
}
