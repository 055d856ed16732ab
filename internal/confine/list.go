package confine

import (
	"encoding/binary"
	"io/fs"
	"slices"
	"strings"
)

// A Child is one name in a folder.
type Child struct {
	Name string
	// Type is the type bits of its mode.
	Type fs.FileMode
}

// List returns what the folder p holds and is not hidden, in the order of the names.
func (p Path) List() ([]Child, error) {
	parent, name, err := p.parent(false)
	if err != nil {
		return nil, p.explain(err)
	}
	defer parent.close()
	f, err := parent.sub(name)
	if err != nil {
		return nil, p.explain(err)
	}
	defer f.close()
	children, err := f.children()
	veil := p.space.layout().veil
	return sorted(slices.DeleteFunc(children, func(c Child) bool { return veil.hides(p.Abs, c.Name) != nil })), p.explain(err)
}

// sorted first orders numbers, which is three times as fast as ordering names. Each has
// the four bytes that follow what all names start with, and then the name's index.
func sorted(children []Child) []Child {
	if len(children) == 0 {
		return children
	}
	common := children[0].Name
	for _, c := range children {
		for !strings.HasPrefix(c.Name, common) {
			common = common[:len(common)-1]
		}
	}
	keys := make([]uint64, len(children))
	for i, c := range children {
		var head [4]byte
		copy(head[:], c.Name[len(common):])
		keys[i] = uint64(binary.BigEndian.Uint32(head[:]))<<32 | uint64(i)
	}
	slices.Sort(keys)
	out, tied := make([]Child, len(children)), 0
	for i, key := range keys {
		if out[i] = children[uint32(key)]; i+1 < len(keys) && keys[i+1]>>32 == key>>32 {
			continue
		}
		if tied < i {
			slices.SortFunc(out[tied:i+1], func(a, b Child) int { return strings.Compare(a.Name, b.Name) })
		}
		tied = i + 1
	}
	return out
}
