package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// skipDirective makes Argo CD leave a file of a directory out.
const skipDirective = "+argocd:skip-file-rendering"

// ReadSource reads an app's manifests from a file, a plain directory or Stdin.
// As in Argo CD, a directory's subdirectories are not part of it.
func ReadSource(path string, stdin io.Reader) ([]Manifest, error) {
	return read(path, stdin, sourceFiles)
}

// ReadSubdirectories returns what it can read of the manifests that ReadSource
// leaves out, and that are the app's if Argo CD is told to recurse.
func ReadSubdirectories(paths []string) []Manifest {
	var all []Manifest
	for _, path := range paths {
		files, _ := dumpFiles(path)
		for _, file := range files {
			if filepath.Dir(file) != filepath.Clean(path) {
				manifests, _ := readFile(file, true)
				all = append(all, manifests...)
			}
		}
	}
	return all
}

// ReadDump reads what kubectl printed from a file, a directory tree or Stdin.
func ReadDump(path string, stdin io.Reader) ([]Manifest, error) {
	return read(path, stdin, dumpFiles)
}

func read(path string, stdin io.Reader, listFiles func(dir string) ([]string, error)) ([]Manifest, error) {
	if path == Stdin {
		return Parse("stdin", stdin)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, pathFirst(err)
	}
	if !info.IsDir() {
		return readFile(path, false)
	}
	files, err := listFiles(path)
	if err != nil {
		return nil, pathFirst(err)
	}
	var all []Manifest
	for _, file := range files {
		manifests, err := readFile(file, true)
		if err != nil {
			return nil, err
		}
		all = append(all, manifests...)
	}
	return all, nil
}

// Parse reads a stream of YAML or JSON documents. Name is used in errors.
func Parse(name string, r io.Reader) ([]Manifest, error) {
	return parse(name, r, false)
}

func readFile(path string, inDirectory bool) ([]Manifest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, pathFirst(err)
	}
	defer file.Close()
	return parse(path, file, inDirectory)
}

// parse passes over a file that was only found in a directory if it opts out or
// is well-formed but no manifest, such as a values.yaml.
func parse(name string, r io.Reader, inDirectory bool) ([]Manifest, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if inDirectory && bytes.Contains(text, []byte(skipDirective)) {
		return nil, nil
	}
	docs, err := decode(name, text)
	if err != nil {
		return nil, err
	}
	if inDirectory && !slices.ContainsFunc(docs, document.resemblesManifest) {
		return nil, nil
	}
	var all []Manifest
	for _, doc := range docs {
		manifests, err := doc.manifests()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", doc.position, err)
		}
		all = append(all, manifests...)
	}
	return all, nil
}

func sourceFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if tool := renderer(entry.Name()); tool != "" {
			// Reading it as a plain directory would lose objects.
			return nil, fmt.Errorf("%s: this source needs %s, and only plain directories are supported: render it and pass - to read the result", path, tool)
		}
		if hasManifestExtension(path) {
			files = append(files, path)
		}
	}
	return files, nil
}

// renderer names the tool that Argo CD runs on a directory holding this file.
func renderer(file string) string {
	switch {
	case file == "kustomization.yaml" || file == "kustomization.yml" || file == "Kustomization":
		return "Kustomize"
	case strings.HasSuffix(file, "Chart.yaml"):
		return "Helm"
	case strings.HasSuffix(file, ".jsonnet"):
		return "Jsonnet"
	}
	return ""
}

func dumpFiles(dir string) ([]string, error) {
	var files []string
	// The separator makes WalkDir follow a root that is a symbolic link.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && hasManifestExtension(path) {
			files = append(files, path)
		}
		return err
	})
	return files, err
}

func hasManifestExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
}

// pathFirst turns "stat x: no such file" into "x: no such file".
func pathFirst(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	return err
}
