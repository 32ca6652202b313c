package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	// Version 2 reads values as Kubernetes and Argo CD do. Version 3 knows their lines.
	"go.yaml.in/yaml/v2"
	yamlnode "go.yaml.in/yaml/v3"
)

func (c chunk) decodeYAML() ([]document, error) {
	value, err := c.unmarshal(true)
	if _, strictOnly := errors.AsType[*yaml.TypeError](err); strictOnly {
		// Strict mode also objects to a key that overrides a merged one.
		if err := c.repeatedKey(); err != nil {
			return nil, err
		}
		value, err = c.unmarshal(false)
	}
	if err != nil {
		return nil, c.describe(err)
	}
	if value, err = toJSON(value); err != nil {
		return nil, fmt.Errorf("%s: %w", c.start, err)
	}
	if value == nil {
		return nil, nil
	}
	return []document{{value: value, position: c.start}}, nil
}

func (c chunk) unmarshal(strict bool) (any, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(c.text))
	decoder.SetStrict(strict)
	var value, rest any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	// The parser ends a document at the first line that is indented too little,
	// and would drop the remainder without a word.
	if err := decoder.Decode(&rest); err == nil {
		return nil, errors.New("two documents in one chunk")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return value, nil
}

// repeatedKey finds a key that stands twice in one mapping, as happens when two
// files are joined with no --- between them.
func (c chunk) repeatedKey() error {
	var root yamlnode.Node
	if err := yamlnode.Unmarshal(c.text, &root); err != nil {
		return c.describe(err)
	}
	for queue := []*yamlnode.Node{&root}; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		queue = append(queue, node.Content...)
		if node.Kind != yamlnode.MappingNode {
			continue
		}
		seen := map[string]int{}
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			if first, repeated := seen[key.Value]; repeated && key.Tag != "!!merge" {
				return fmt.Errorf("%s: this key is already set at %s", c.at(key.Line), c.at(first))
			}
			seen[key.Value] = key.Line
		}
	}
	return nil
}

// syntaxError matches the messages of the scanner and parser, which are fixed
// texts. The library's other messages quote the input.
var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?((?:did not find|could not find|found |mapping |block sequence|invalid (?:leading|trailing)|incomplete UTF|control characters|exceeded max depth|document contains excessive).*)$`)

// fromParser matches the problems whose line the library counts from 0.
var fromParser = regexp.MustCompile(`^did not find expected (key|'|node content|<)`)

func (c chunk) describe(err error) error {
	message := err.Error()
	if match := syntaxError.FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1])
		if fromParser.MatchString(match[2]) {
			line++
		}
		lastLine := 1 + bytes.Count(bytes.TrimRight(c.text, " \t\r\n"), []byte("\n"))
		return fmt.Errorf("%s: invalid YAML: %s", c.at(min(max(line, 1), lastLine)), match[2])
	}
	cause := "a value that cannot be read"
	switch {
	case strings.HasPrefix(message, "yaml: unknown anchor"):
		cause = "an alias with no anchor; quote a value that starts with *"
	case strings.HasPrefix(message, "yaml: invalid map key"):
		cause = "a key that is not a plain value; is it an unrendered {{ template }}?"
	}
	return fmt.Errorf("%s: invalid YAML: the document that starts here has %s", c.start, cause)
}

// toJSON gives a YAML value the types it would have after a trip through JSON.
func toJSON(value any) (any, error) {
	var err error
	switch v := value.(type) {
	case map[any]any:
		fields := make(map[string]any, len(v))
		for key, item := range v {
			if key == nil {
				return nil, errors.New("a key is null; quote it")
			}
			if fields[fmt.Sprint(key)], err = toJSON(item); err != nil {
				return nil, err
			}
		}
		if len(fields) != len(v) {
			return nil, errors.New("a key is repeated, with and without quotes")
		}
		return fields, nil
	case []any:
		for i := range v {
			if v[i], err = toJSON(v[i]); err != nil {
				return nil, err
			}
		}
		return v, nil
	case int:
		return int64(v), nil
	case uint64:
		return float64(v), nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, errors.New("a number is not finite; quote it")
		}
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			return int64(v), nil
		}
		return v, nil
	case nil, string, bool, int64:
		return v, nil
	default:
		return nil, errors.New("a tagged value has no JSON form")
	}
}
