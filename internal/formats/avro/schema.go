package avro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/avro"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/formats/container"
)

// wire is how a type's values are written.
type wire uint8

const (
	nullWire wire = iota
	booleanWire
	intWire
	longWire
	floatWire
	doubleWire
	bytesWire
	stringWire
	fixedWire
	enumWire
	arrayWire
	mapWire
	recordWire
	unionWire
)

var wireNames = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string", "fixed", "enum", "array", "map", "record", "union"}

// node is a type in a file's schema. A record may hold itself.
type node struct {
	wire    wire
	name    string   // that a union's branch goes by
	members []*node  // fields, branches, or the one type of items
	labels  []string // fields' names, or symbols
	size    int      // of a fixed

	column batch.Type    // see describe
	unit   time.Duration // of a timestamp or a time of day
	isUUID bool
	// merged says that a union's branches are one type of column. Otherwise each is a member of a struct.
	merged bool
}

func parseSchema(text string) (*node, error) {
	schema, err := avro.Parse(text, avro.WithLaxNames(func(string) error { return nil }))
	if err != nil {
		return nil, err
	}
	return definitions{}.compile(schema.Root(), "")
}

// definitions holds the named types, by their full names.
type definitions map[string]*node

func (d definitions) compile(s *avro.SchemaNode, namespace string) (*node, error) {
	kind := slices.Index(wireNames, s.Type)
	if s.Type == "error" {
		kind = int(recordWire)
	}
	if kind < 0 {
		if n := cmp.Or(d[namespace+"."+s.Type], d[s.Type]); n != nil {
			return n, nil
		}
		return nil, fmt.Errorf("the type %q is not defined", s.Type)
	}
	n := &node{wire: wire(kind), name: s.Type, size: s.Size, labels: s.Symbols}
	if n.wire == recordWire || n.wire == enumWire || n.wire == fixedWire {
		if n.name = s.Name; !strings.Contains(s.Name, ".") && s.Namespace != "" {
			n.name = s.Namespace + "." + s.Name
		}
		d[n.name], namespace = n, n.name[:max(strings.LastIndex(n.name, "."), 0)]
	}
	var members []*avro.SchemaNode
	switch n.wire {
	case arrayWire:
		members = append(members, s.Items)
	case mapWire:
		members = append(members, s.Values)
	case unionWire:
		for i := range s.Branches {
			members = append(members, &s.Branches[i])
		}
	case recordWire:
		n.labels = nil
		for i, field := range s.Fields {
			members, n.labels = append(members, &s.Fields[i].Type), append(n.labels, field.Name)
		}
	default:
		return n, n.describeScalar(s)
	}
	for _, member := range members {
		if member == nil {
			return nil, fmt.Errorf("a type is named %q", s.Type)
		}
		compiled, err := d.compile(member, namespace)
		if err != nil {
			return nil, err
		}
		n.members = append(n.members, compiled)
	}
	return n, nil
}

func (n *node) describeScalar(s *avro.SchemaNode) (err error) {
	switch n.wire {
	case booleanWire:
		n.column.Kind = batch.Bool
	case intWire, longWire:
		n.column.Kind = batch.Int
	case floatWire, doubleWire:
		n.column.Kind = batch.Float
	default:
		n.column.Binary = n.wire == bytesWire || n.wire == fixedWire
	}
	if !s.OkLogicalType() {
		return nil
	}
	what, unit, _ := strings.Cut(strings.TrimPrefix(s.LogicalType, "local-"), "-")
	n.unit = map[string]time.Duration{"millis": time.Millisecond, "micros": time.Microsecond, "nanos": time.Nanosecond}[unit]
	switch what {
	case "decimal":
		n.column, err = container.DecimalType(s.Precision, s.Scale)
	case "date":
		n.column.Kind = batch.Date
	case "timestamp":
		n.column.Kind = batch.Timestamp
	case "time":
		n.column.Kind = batch.Text
	case "uuid":
		n.column.Binary, n.isUUID = false, n.wire == fixedWire && n.size == container.UUIDSize
	}
	return err
}

// describe gives the nested types their columns' types. Budget is how many more types may be spelt out: a few named
// ones that each use the last twice stand for very many.
func (n *node) describe(within []*node, budget *int) error {
	switch *budget--; {
	case slices.Contains(within, n):
		return fmt.Errorf("the type %s holds itself, which no column can; `howdah dfs -text` prints it", n.name)
	case len(within) > container.MaxDepth:
		return container.ErrTooDeep
	case *budget < 0:
		return fmt.Errorf("it has more than the limit of %d columns", batch.MaxColumns)
	}
	var members []batch.Column
	for i, member := range n.members {
		if err := member.describe(append(within, n), budget); err != nil {
			return err
		}
		if n.wire == recordWire {
			members = append(members, batch.Column{Name: n.labels[i], Type: member.column})
		} else if member.wire != nullWire {
			members = append(members, batch.Column{Name: member.name, Type: member.column})
		}
	}
	switch n.wire {
	case arrayWire:
		n.column = batch.ListOf(n.members[0].column)
	case mapWire:
		n.column = container.MapOf(batch.Text.Type(), n.members[0].column)
	case recordWire:
		n.column = batch.Type{Kind: batch.Struct, Members: members}
	case unionWire:
		n.column = batch.Type{Kind: batch.Struct, Members: members}
		n.merged = len(members) <= 1 || !slices.ContainsFunc(members, func(c batch.Column) bool {
			return c.Type.Kind != members[0].Type.Kind || c.Type.Kind != batch.Int && c.Type.Kind != batch.Float
		})
		if n.merged {
			n.column = append(members, batch.Column{})[0].Type
		}
	default:
	}
	return nil
}
