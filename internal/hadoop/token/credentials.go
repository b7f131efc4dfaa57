package token

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/java"
)

// Credentials is the content of a token file: tokens and secret keys, each under an alias.
type Credentials struct {
	Tokens  map[string]Token // the alias is as a rule the token's service
	Secrets map[string][]byte
}

// FileFormat is the byte that follows a token file's magic.
type FileFormat byte

// Every Hadoop reads Writable; Hadoop 3 also reads Protobuf.
const (
	Writable FileFormat = 0
	Protobuf FileFormat = 1
)

const magic = "HDTS"

// Format keeps the secrets out of every message, whatever the verb.
func (c Credentials) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "%d tokens and %d secrets", len(c.Tokens), len(c.Secrets))
}

// Find returns the token of that kind for that service.
func (c Credentials) Find(kind, service string) (Token, bool) {
	for _, alias := range slices.Sorted(maps.Keys(c.Tokens)) {
		if t := c.Tokens[alias]; t.Kind == kind && t.Service == service {
			return t, true
		}
	}
	return Token{}, false
}

// Marshal encodes a token file.
func (c Credentials) Marshal(format FileFormat) []byte {
	out := append([]byte(magic), byte(format))
	tokens, secrets := slices.Sorted(maps.Keys(c.Tokens)), slices.Sorted(maps.Keys(c.Secrets))
	if format == Protobuf {
		var message pb.Builder
		for _, alias := range tokens {
			message = message.Message(1, pb.Builder{}.String(1, alias).Message(2, c.Tokens[alias].Proto()))
		}
		for _, alias := range secrets {
			message = message.Message(2, pb.Builder{}.String(1, alias).Bytes(3, c.Secrets[alias]))
		}
		return protowire.AppendBytes(out, message)
	}
	out = java.AppendVint(out, len(tokens))
	for _, alias := range tokens {
		out = c.Tokens[alias].appendTo(java.AppendText(out, alias))
	}
	out = java.AppendVint(out, len(secrets))
	for _, alias := range secrets {
		out = java.AppendText(java.AppendText(out, alias), c.Secrets[alias])
	}
	return out
}

// Parse decodes a token file of either format.
func Parse(data []byte) (Credentials, error) {
	data, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(data) == 0 {
		return Credentials{}, errors.New("not a Hadoop token file")
	}
	c := Credentials{Tokens: map[string]Token{}, Secrets: map[string][]byte{}}
	switch FileFormat(data[0]) {
	case Writable:
		ok = c.parseWritable(data[1:])
	case Protobuf:
		ok = c.parseProtobuf(data[1:])
	default:
		return Credentials{}, fmt.Errorf("a token file of the unknown format %d", data[0])
	}
	if !ok {
		return Credentials{}, errors.New("the token file is cut short or damaged")
	}
	return c, nil
}

func (c Credentials) parseWritable(data []byte) bool {
	r := reader{data: data}
	for n := r.vint(); n > 0 && !r.failed; n-- {
		alias := string(r.bytes())
		c.Tokens[alias] = r.token()
	}
	for n := r.vint(); n > 0 && !r.failed; n-- {
		alias := string(r.bytes())
		c.Secrets[alias] = r.bytes()
	}
	return !r.failed
}

func (c Credentials) parseProtobuf(data []byte) bool {
	encoded, n := protowire.ConsumeBytes(data)
	message := pb.Parse(encoded)
	for _, entry := range message.Messages(1) {
		c.Tokens[entry.String(1)] = FromProto(entry.Message(2))
	}
	for _, entry := range message.Messages(2) {
		c.Secrets[entry.String(1)] = entry.Bytes(3)
	}
	return n >= 0 && message.Err() == nil
}

// ReadFiles merges token files. Where aliases clash, the later file wins.
func ReadFiles(paths ...string) (Credentials, error) {
	all := Credentials{Tokens: map[string]Token{}, Secrets: map[string][]byte{}}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return Credentials{}, fmt.Errorf("reading delegation tokens: %w", err)
		}
		c, err := Parse(data)
		if err != nil {
			return Credentials{}, fmt.Errorf("reading delegation tokens: %s: %w", path, err)
		}
		maps.Copy(all.Tokens, c.Tokens)
		maps.Copy(all.Secrets, c.Secrets)
	}
	return all, nil
}
