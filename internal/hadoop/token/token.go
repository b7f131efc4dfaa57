// Package token reads and writes Hadoop's delegation tokens and the files that carry them.
package token

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/java"
)

// Token stands in for a Kerberos ticket where there is none, as in a YARN container.
type Token struct {
	Identifier []byte
	Password   []byte
	Kind       string // HDFS_DELEGATION_TOKEN, for one
	Service    string // where it is good: ha-hdfs:NAMESERVICE, or an address
}

// FromProto reads a hadoop.common.TokenProto, whose fields YARN's own TokenProto shares.
func FromProto(m pb.Message) Token {
	return Token{Identifier: m.Bytes(1), Password: m.Bytes(2), Kind: m.String(3), Service: m.String(4)}
}

// Proto encodes a hadoop.common.TokenProto.
func (t Token) Proto() pb.Builder {
	return pb.Builder{}.Bytes(1, t.Identifier).Bytes(2, t.Password).String(3, t.Kind).String(4, t.Service)
}

// Format keeps the token's bytes out of every message, whatever the verb.
func (t Token) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, t.Kind+" for "+t.Service) }

// URLString is the token as WebHDFS and the KMS take it. It is as secret as the token.
func (t Token) URLString() string { return base64.RawURLEncoding.EncodeToString(t.appendTo(nil)) }

// ParseURLString undoes URLString.
func ParseURLString(text string) (Token, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	r := reader{data: data}
	t := r.token()
	if err != nil || r.failed {
		return Token{}, errors.New("malformed delegation token")
	}
	return t, nil
}

// Owner is the full name of the user to whom HDFS or the KMS issued the token.
func (t Token) Owner() (string, error) {
	r := reader{data: t.Identifier}
	version, owner := r.vint(), r.bytes()
	if r.failed || version != 0 || len(owner) == 0 {
		return "", fmt.Errorf("the token %v names no owner", t)
	}
	return string(owner), nil
}

func (t Token) appendTo(out []byte) []byte {
	out = java.AppendText(java.AppendText(out, t.Identifier), t.Password)
	return java.AppendText(java.AppendText(out, t.Kind), t.Service)
}

func (r *reader) token() Token {
	return Token{Identifier: r.bytes(), Password: r.bytes(), Kind: string(r.bytes()), Service: string(r.bytes())}
}
