//go:build !linux

package confine

func (f folder) children() ([]Child, error) {
	dir, err := f.open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	children := make([]Child, len(entries))
	for i, entry := range entries {
		children[i] = Child{entry.Name(), entry.Type()}
	}
	return children, err
}
