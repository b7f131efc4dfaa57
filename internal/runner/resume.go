package runner

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/exec"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/plan"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// fingerprintFile, in a result, holds a hash of all that the result depends on, and one of the names of its parts.
const fingerprintFile = "_FINGERPRINT"

const successFile = "_SUCCESS"

func (r *run) runUnlessFresh(u *unit) error {
	if err := r.listCheckpoints(u); err != nil {
		return err
	}
	fingerprint := ""
	if r.Resume || r.trapsApart {
		var err error
		if fingerprint, err = r.fingerprint(u); err != nil {
			return err
		}
	}
	if !r.Resume || !r.isFresh(u, fingerprint) {
		return r.runUnit(u, r.mayReplace(u), fingerprint)
	}
	r.stats.add(u, exec.Report{}, FlowStats{Skipped: true})
	r.logf("%s: %s is up to date", r.draft.Name, strings.Join(u.writes(), ", "))
	return nil
}

func (u *unit) writes() (paths []string) {
	for _, w := range plan.Ops[*plan.Write](u.plan) {
		paths = append(paths, w.Path)
	}
	return slices.Compact(paths)
}

// mayReplace is --overwrite, which an earlier checkpoint does not need.
func (r *run) mayReplace(u *unit) bool {
	return r.Overwrite || u.checkpoint && strings.HasPrefix(r.storedFingerprint(u.writes()[0]), checkpointMark)
}

const checkpointMark = "checkpoint "

var programHash = sync.OnceValues(func() (uint64, error) {
	name, err := os.Executable()
	if err != nil {
		return 0, err
	}
	program, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer program.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, program)
	return hash.Sum64(), err
})

// fingerprint hashes the program, its arguments, the unit's plan, and the names, sizes and times of its inputs.
func (r *run) fingerprint(u *unit) (string, error) {
	program, err := programHash()
	hash := xxh3.New()
	fmt.Fprintf(hash, "%d %q %q %q %v\n", program, r.draft.Name, r.argumentValues(), r.Trap, plan.Text([]plan.Titled{{Plan: u.plan}}))
	for _, scan := range plan.Ops[*plan.Scan](u.plan) {
		err = cmp.Or(err, hashFormat(hash, scan.Format))
		hashFiles(hash, scan.Files)
	}
	for _, w := range plan.Ops[*plan.Write](u.plan) {
		err = cmp.Or(err, hashFormat(hash, w.Format))
		fmt.Fprintln(hash, w.Codec, w.Parts)
	}
	for _, values := range plan.Ops[*plan.Values](u.plan) {
		fmt.Fprintln(hash, xxh3.Hash(values.Block))
	}
	for _, content := range r.sideFiles {
		fmt.Fprintln(hash, xxh3.Hash(content))
	}
	mark := "result "
	if u.checkpoint {
		mark = checkpointMark
	}
	return fmt.Sprintf("%s%x\n", mark, hash.Sum128().Bytes()), err
}

// argumentValues includes the defaults, since one such as today's date changes between runs of one program.
func (r *run) argumentValues() map[string]string {
	values := map[string]string{}
	for _, a := range r.draft.Arguments {
		values[a.Name] = a.Default
	}
	maps.Copy(values, r.draft.Given)
	return values
}

func hashFormat(hash io.Writer, format formats.Spec) error {
	return json.MarshalWrite(hash, format, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

func hashFiles(hash io.Writer, files []hdfsio.File) {
	for _, file := range files {
		fmt.Fprintln(hash, file.URI, file.Size, file.ModTime.UnixNano(), file.ID)
	}
}

// isFresh reports whether all of a unit's results are what running it would give. With a stream, they never are.
func (r *run) isFresh(u *unit, fingerprint string) bool {
	readsStream := slices.ContainsFunc(plan.Ops[*plan.Scan](u.plan), func(scan *plan.Scan) bool { return scan.Path == plan.Standard })
	if readsStream || slices.Contains(u.writes(), plan.Standard) {
		return false
	}
	return !slices.ContainsFunc(r.targets(u), func(t target) bool {
		if t.holdsFingerprint() {
			parts, err := r.listParts(t.path)
			return err != nil || r.storedFingerprint(t.path) != withParts(fingerprint, parts)
		}
		receipt, err := r.receipt(t, fingerprint)
		return err != nil || r.readNote(t.path, t.receiptName()) != receipt
	})
}

// withParts makes a fingerprint lapse if the result loses or gains a file.
func withParts(fingerprint string, parts []string) string {
	slices.Sort(parts)
	return fmt.Sprintf("%s%x\n", fingerprint, xxh3.HashString(strings.Join(parts, "/")))
}

func (r *run) listParts(result string) (parts []string, err error) {
	fsys, dir, err := r.Mounts.Resolve(r.ctx, result)
	if err != nil {
		return nil, err
	}
	entries, err := fsys.List(r.ctx, dir, "")
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && name != successFile && name != fingerprintFile {
			parts = append(parts, name)
		}
	}
	return parts, err
}

// storedFingerprint is that of a complete result, or "".
func (r *run) storedFingerprint(result string) string {
	fsys, dir, err := r.Mounts.Resolve(r.ctx, result)
	if err == nil {
		_, err = fsys.Stat(r.ctx, path.Join(dir, successFile))
	}
	if err != nil {
		return ""
	}
	return r.readNote(result, fingerprintFile)
}

// readNote returns the start of a file that is named relative to a result, or "". If the result cannot be read, the
// run that follows says why.
func (r *run) readNote(result, name string) string {
	fsys, dir, err := r.Mounts.Resolve(r.ctx, result)
	if err != nil {
		return ""
	}
	file, err := fsys.Open(r.ctx, path.Join(dir, name), vfs.ReadOptions{})
	if err != nil {
		return ""
	}
	defer file.Close()
	stored, _ := io.ReadAll(io.LimitReader(file, 200))
	return string(stored)
}

func (r *run) storeFingerprint(output *hdfsio.Output, fingerprint string) error {
	fingerprint = withParts(fingerprint, output.Parts())
	file, err := output.Create(r.ctx, fingerprintFile)
	if err != nil {
		return err
	}
	return writeAndClose(file, fingerprint)
}

func writeAndClose(file io.WriteCloser, text string) error {
	_, err := io.WriteString(file, text)
	return cmp.Or(err, file.Close())
}

// holdsFingerprint reports whether a result and its fingerprint can appear in one step. Any other has a receipt.
func (t target) holdsFingerprint() bool { return !t.single && len(t.keys) == 0 }

// receiptName is relative to the result.
func (t target) receiptName() string { return "../." + path.Base(t.path) + ".fingerprint" }

// receipt is a fingerprint and a hash of the result's files as they are now, so that it lapses if they change.
func (r *run) receipt(t target, fingerprint string) (string, error) {
	files, err := r.Mounts.Inputs(r.ctx, vfs.Literal(t.path))
	hash := xxh3.New()
	hashFiles(hash, files)
	return fmt.Sprintf("%s%x\n", fingerprint, hash.Sum128().Bytes()), err
}

// storeReceipts comes after the results are published, so its failure is not the job's.
func (r *run) storeReceipts(u *unit, fingerprint string) {
	for _, t := range slices.DeleteFunc(r.targets(u), target.holdsFingerprint) {
		if err := r.storeReceipt(t, fingerprint); err != nil {
			r.logf("%s: --resume will not know that %s is up to date: %v", r.draft.Name, t.path, err)
		}
	}
}

func (r *run) storeReceipt(t target, fingerprint string) error {
	receipt, err := r.receipt(t, fingerprint)
	if err != nil {
		return err
	}
	fsys, result, err := r.Mounts.Resolve(r.ctx, t.path)
	if err != nil {
		return err
	}
	file, err := fsys.Create(r.ctx, path.Join(result, t.receiptName()), vfs.CreateOptions{Overwrite: true})
	if err != nil {
		return err
	}
	return writeAndClose(file, receipt)
}
