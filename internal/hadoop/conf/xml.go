package conf

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// element is any of <configuration>, <property>, <xi:include> and <xi:fallback>.
type element struct {
	XMLName   xml.Name
	Name      string    `xml:"name"`
	Value     string    `xml:"value"`
	Final     string    `xml:"final"`
	NameAttr  string    `xml:"name,attr"`
	ValueAttr string    `xml:"value,attr"`
	FinalAttr string    `xml:"final,attr"`
	Href      string    `xml:"href,attr"`
	Children  []element `xml:",any"`
}

// readFile reads path, which the files in chain include, outermost first.
func (c *Conf) readFile(path string, chain []string) error {
	const maxDepth = 32 // a circle through a symbolic link never repeats a name
	if slices.Contains(chain, path) || len(chain) > maxDepth {
		return fmt.Errorf("%s includes itself", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel
	var root element
	if err := decoder.Decode(&root); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if name := root.XMLName.Local; name != "configuration" && len(chain) == 0 {
		return fmt.Errorf("%s: the outermost element is <%s>, not <configuration>", path, name)
	}
	return c.addElements([]element{root}, append(slices.Clip(chain), path))
}

func (c *Conf) addElements(elements []element, chain []string) error {
	for _, e := range elements {
		var err error
		switch e.XMLName.Local {
		case "configuration":
			err = c.addElements(e.Children, chain)
		case "include":
			err = c.include(e, chain)
		case "property":
			c.addProperty(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Conf) addProperty(e element) {
	key := strings.TrimSpace(cmp.Or(e.Name, e.NameAttr))
	p := property{
		value:    cmp.Or(e.Value, e.ValueAttr),
		final:    strings.TrimSpace(cmp.Or(e.Final, e.FinalAttr)) == "true",
		fromFile: true,
	}
	if key == "" || p.value == "" { // Hadoop, too, takes an empty value for none
		return
	}
	if key = currentName(key); !c.properties[key].final && !c.Given(key) {
		c.properties[key] = p
	}
}

func (c *Conf) include(e element, chain []string) error {
	parent, path := chain[len(chain)-1], e.Href
	if u, err := url.Parse(path); err == nil && u.Scheme == "file" {
		path = cmp.Or(u.Path, u.Opaque)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(parent), path)
	}
	if _, err := os.Stat(path); err == nil {
		return c.readFile(path, chain)
	}
	for _, child := range e.Children {
		if child.XMLName.Local == "fallback" {
			return c.addElements(child.Children, chain)
		}
	}
	return fmt.Errorf("%s includes %q, which is not a file on this machine", parent, e.Href)
}

// WriteXML writes the properties as a job.xml. Values keep their ${...}, for the reader to expand.
// Secrets are left out, wherever they were set: the cluster keeps job.xml, and shows it on its web pages.
func (c *Conf) WriteXML(w io.Writer) error {
	type entry struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
		Final bool   `xml:"final,omitempty"`
	}
	var document struct {
		XMLName    xml.Name `xml:"configuration"`
		Properties []entry  `xml:"property"`
	}
	for _, key := range slices.Sorted(maps.Keys(c.properties)) {
		p := c.properties[key]
		if IsSecret(key) {
			continue
		}
		if !fitsXML(key) || !fitsXML(p.value) {
			return fmt.Errorf("the setting %q holds a control character or bytes that are not UTF-8, which job.xml cannot carry", key)
		}
		document.Properties = append(document.Properties, entry{key, p.value, p.final})
	}
	body, err := xml.MarshalIndent(document, "", " ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, body)
	return err
}

// fitsXML finds what the encoder would silently replace.
func fitsXML(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff
	})
}
