package gamefstest

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/fstest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// Memory is a [gamefs.FS] with no links, no owners and no file on this machine.
// Code that works on it assumes none of those. Make one with [NewMemory].
type Memory struct {
	// Before, if set, is told of each call, as ("write", "/tf/cfg/server.cfg"). Its error fails the call.
	Before func(op, path string) error

	mu    sync.Mutex
	files fstest.MapFS
}

// NewMemory returns a machine that has the given absolute folders, and nothing in them.
func NewMemory(folders ...string) *Memory {
	m := &Memory{files: fstest.MapFS{}}
	for _, folder := range folders {
		m.makeFolders(keyOf(gamefs.At(folder)))
	}
	return m
}

func keyOf(name gamefs.Name) string { return path.Join(".", name.String()) }

func (m *Memory) makeFolders(key string) {
	for ; key != "." && m.files[key] == nil; key = path.Dir(key) {
		m.files[key] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
	}
}

// do runs one call on the files, unless its context or [Memory.Before] stops it.
func (m *Memory) do(ctx context.Context, op string, name gamefs.Name, call func(key string) error) error {
	err := ctx.Err()
	if err == nil && m.Before != nil {
		err = m.Before(op, name.String())
	}
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		err = call(keyOf(name))
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: name.String(), Err: err}
	}
	return nil
}

// Follow implements [gamefs.FS].
func (m *Memory) Follow(ctx context.Context, paths ...string) (targets []gamefs.Target, err error) {
	for _, abs := range paths {
		targets = append(targets, gamefs.Target{Path: path.Clean(abs)})
	}
	return targets, m.do(ctx, "follow", gamefs.At("/"), func(string) error { return nil })
}

// Stat implements [gamefs.FS].
func (m *Memory) Stat(ctx context.Context, name gamefs.Name) (info fs.FileInfo, err error) {
	err = m.do(ctx, "stat", name, func(key string) (err error) {
		info, err = m.files.Stat(key)
		return err
	})
	return info, err
}

// List implements [gamefs.FS].
func (m *Memory) List(ctx context.Context, name gamefs.Name) (infos []fs.FileInfo, err error) {
	err = m.do(ctx, "list", name, func(key string) error {
		if file := m.files[key]; file != nil && !file.Mode.IsDir() {
			return gamefs.ErrNotFolder
		}
		entries, err := m.files.ReadDir(key)
		for _, entry := range entries {
			if info, _ := entry.Info(); !gamefs.IsTemp(entry.Name()) {
				infos = append(infos, info)
			}
		}
		return err
	})
	return infos, err
}

// Open implements [gamefs.FS].
func (m *Memory) Open(ctx context.Context, name gamefs.Name, offset int64) (content io.ReadCloser, err error) {
	err = m.do(ctx, "open", name, func(key string) error {
		file := m.files[key]
		if file == nil {
			return fs.ErrNotExist
		} else if file.Mode.IsDir() {
			return gamefs.ErrFolder
		}
		content = io.NopCloser(bytes.NewReader(file.Data[min(int(offset), len(file.Data)):]))
		return nil
	})
	return content, err
}

// Write implements [gamefs.FS].
func (m *Memory) Write(ctx context.Context, name gamefs.Name, content io.Reader, opts gamefs.WriteOptions) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return m.do(ctx, "write", name, func(key string) error {
		if old := m.files[key]; old != nil && old.Mode.IsDir() {
			return gamefs.ErrFolder
		}
		if _, err := m.files.Stat(path.Dir(keyOf(gamefs.At(name.Root)))); err != nil && !opts.PrivateRoot {
			return err
		}
		m.makeFolders(path.Dir(key))
		m.files[key] = &fstest.MapFile{Data: data, Mode: 0o644, ModTime: time.Now()}
		return nil
	})
}

// Rename implements [gamefs.FS].
func (m *Memory) Rename(ctx context.Context, name gamefs.Name, newBase string) error {
	return m.do(ctx, "rename", name, func(key string) error {
		file := m.files[key]
		if file == nil {
			return fs.ErrNotExist
		}
		delete(m.files, key)
		m.files[path.Join(path.Dir(key), newBase)] = file
		return nil
	})
}

// Remove implements [gamefs.FS].
func (m *Memory) Remove(ctx context.Context, name gamefs.Name) error {
	return m.do(ctx, "remove", name, func(key string) error {
		if m.files[key] == nil {
			return fs.ErrNotExist
		}
		if len(m.under(key)) > 0 {
			return fs.ErrExist
		}
		delete(m.files, key)
		return nil
	})
}

// Tidy implements [gamefs.FS].
func (m *Memory) Tidy(ctx context.Context, root string) error {
	return m.do(ctx, "tidy", gamefs.At(root), func(key string) error {
		for _, file := range m.under(key) {
			if gamefs.IsLeftover(path.Base(file)) {
				delete(m.files, file)
			}
		}
		return nil
	})
}

func (m *Memory) under(folder string) (keys []string) {
	for key := range m.files {
		if strings.HasPrefix(key, folder+"/") {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
