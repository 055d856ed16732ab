package doctor

// A process is one line of the system's table of them.
type process struct {
	pid, parent int
	resident    int64
}

// Memory returns the resident size of a process and its descendants, or 0 if the system does not tell.
func Memory(pid int) int64 { return treeSize(processes(), pid) }

func treeSize(all []process, pid int) (size int64) {
	for _, p := range all {
		if p.pid == pid {
			size += p.resident
		} else if p.parent == pid {
			size += treeSize(all, p.pid)
		}
	}
	return size
}
