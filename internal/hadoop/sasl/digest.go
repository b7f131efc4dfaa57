package sasl

import (
	"crypto/hmac"
	"crypto/md5" // Hadoop's token login is defined on MD5
	"crypto/rand"
	"crypto/rc4" // and its privacy on RC4 or DES
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"
)

// digest is DIGEST-MD5, RFC 2831.
type digest struct {
	user, password, uri string
	policy              Policy
	clientNonce         string

	secret []byte // H(A1), once the challenge is answered
	level  Protection
	proof  string // what the server must send back
	proven bool
}

// Digest logs in with a delegation token to the server that calls itself protocol/serverID.
func Digest(identifier, password []byte, protocol, serverID string, policy Policy) Mechanism {
	return &digest{
		user:        base64.StdEncoding.EncodeToString(identifier),
		password:    base64.StdEncoding.EncodeToString(password),
		uri:         protocol + "/" + serverID,
		policy:      policy,
		clientNonce: rand.Text(),
	}
}

var digestLevels = [...]string{"auth", "auth-int", "auth-conf"}

func (d *digest) Step(challenge []byte) ([]byte, error) {
	if len(challenge) == 0 && d.secret == nil {
		return nil, nil // the server speaks first
	}
	fields, err := parseDirectives(string(challenge))
	if err != nil {
		return nil, err
	}
	if d.secret == nil {
		return d.respond(fields)
	}
	if d.proven = hmac.Equal([]byte(fields["rspauth"]), []byte(d.proof)); !d.proven {
		return nil, errUnproven
	}
	return nil, nil
}

func (d *digest) respond(fields map[string]string) ([]byte, error) {
	offered := Authentication
	if list, ok := fields["qop"]; ok {
		offered = 0
		for i, name := range digestLevels {
			if listHas(list, name) {
				offered |= levels[i]
			}
		}
	}
	var err error
	if d.level, err = d.policy.choose(offered); err != nil {
		return nil, err
	}
	if d.level == Privacy && !listHas(fields["cipher"], "rc4") {
		return nil, fmt.Errorf("for privacy under a token howdah needs the cipher rc4, but the server offers %q", fields["cipher"])
	}
	const count = "00000001"
	realm, nonce, qop := fields["realm"], fields["nonce"], digestLevels[slices.Index(levels[:], d.level)]
	d.secret = sum(string(sum(d.user, realm, d.password)), nonce, d.clientNonce)
	answer := func(method string) string {
		a2 := []string{method, d.uri}
		if d.level != Authentication {
			a2 = append(a2, strings.Repeat("0", 32))
		}
		return hex.EncodeToString(sum(hex.EncodeToString(d.secret), nonce, count, d.clientNonce, qop, hex.EncodeToString(sum(a2...))))
	}
	d.proof = answer("")
	response := fmt.Appendf(nil, "charset=utf-8,username=%q,realm=%q,nonce=%q,nc=%s,cnonce=%q,digest-uri=%q,response=%s,qop=%s",
		d.user, realm, nonce, count, d.clientNonce, d.uri, answer("AUTHENTICATE"), qop)
	if d.level == Privacy {
		response = append(response, `,cipher="rc4"`...)
	}
	return response, nil
}

func sum(parts ...string) []byte {
	digest := md5.Sum([]byte(strings.Join(parts, ":")))
	return digest[:]
}

func listHas(list, name string) bool {
	return slices.Contains(strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }), name)
}

// parseDirectives reads key=value,key="quoted, value".
func parseDirectives(text string) (map[string]string, error) {
	fields := map[string]string{}
	for {
		if text = strings.TrimLeft(text, ", \t\r\n"); text == "" {
			return fields, nil
		}
		key, rest, ok := strings.Cut(text, "=")
		var value string
		if quoted, isQuoted := strings.CutPrefix(rest, `"`); isQuoted {
			value, text, ok = strings.Cut(quoted, `"`)
		} else {
			value, text, _ = strings.Cut(rest, ",")
		}
		if !ok {
			return nil, errors.New("malformed DIGEST-MD5 challenge")
		}
		fields[strings.ToLower(strings.TrimSpace(key))] = value
	}
}

func (d *digest) Finish() (Layer, error) {
	if !d.proven {
		return nil, errUnproven
	}
	if d.level == Authentication {
		return nil, nil
	}
	return &digestLayer{out: d.channel("client-to-server"), in: d.channel("server-to-client")}, nil
}

// digestChannel is one direction of a layer.
type digestChannel struct {
	mac      hash.Hash
	cipher   *rc4.Cipher // nil under integrity
	sequence uint32
}

func (d *digest) channel(direction string) digestChannel {
	c := digestChannel{mac: hmac.New(md5.New, sum(string(d.secret)+"Digest session key to "+direction+" signing key magic constant"))}
	if d.level == Privacy {
		c.cipher, _ = rc4.NewCipher(sum(string(d.secret) + "Digest H(A1) to " + direction + " sealing key magic constant")) // any 16 bytes are a key
	}
	return c
}

// A wrapped message is followed by a MAC, which privacy encrypts with it, and by a version and a sequence number.
const (
	digestMACSize  = 10
	digestTailSize = 6
)

// trailer signs the channel's next message.
func (c *digestChannel) trailer(message []byte) []byte {
	sequence := binary.BigEndian.AppendUint32(nil, c.sequence)
	c.sequence++
	c.mac.Reset()
	c.mac.Write(sequence)
	c.mac.Write(message)
	return slices.Concat(c.mac.Sum(nil)[:digestMACSize], []byte{0, 1}, sequence)
}

func (c *digestChannel) crypt(token []byte) {
	if sealed := token[:len(token)-digestTailSize]; c.cipher != nil {
		c.cipher.XORKeyStream(sealed, sealed)
	}
}

type digestLayer struct{ out, in digestChannel }

func (l *digestLayer) Wrap(message []byte) ([]byte, error) {
	token := slices.Concat(message, l.out.trailer(message))
	l.out.crypt(token)
	return token, nil
}

func (l *digestLayer) Unwrap(token []byte) ([]byte, error) {
	size := len(token) - digestMACSize - digestTailSize
	if size < 0 {
		return nil, errTampered
	}
	l.in.crypt(token)
	if !hmac.Equal(token[size:], l.in.trailer(token[:size])) {
		return nil, errTampered
	}
	return token[:size], nil
}
