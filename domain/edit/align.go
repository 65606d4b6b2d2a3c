package edit

// shared counts the items at the start, and then at the end, that a and b share.
func shared[T comparable](a, b []T) (start, end int) {
	most := min(len(a), len(b))
	for start < most && a[start] == b[start] {
		start++
	}
	for end < most-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// align pairs the longest common subsequence of lines, and of the lines between,
// those that are most alike.
func align(old, next []string) []int {
	start, end := shared(old, next)
	a, b := old[start:len(old)-end], next[start:len(next)-end]
	common := commonLengths(a, b)
	sources := make([]int, 0, len(next))
	for i := range start {
		sources = append(sources, i)
	}
	for i, j := 0, 0; j < len(b); {
		skipOld, skipNext := step(a, b, i, j, common)
		switch {
		case skipOld:
			i++
		case skipNext:
			sources = append(sources, -1)
			j++
		default:
			sources = append(sources, start+i)
			i, j = i+1, j+1
		}
	}
	for i := range end {
		sources = append(sources, len(old)-end+i)
	}
	return sources
}

// step decides whether a[i] was deleted, b[j] was added, or else the two are a pair.
func step(a, b []string, i, j int, common func(i, j int) uint16) (deleted, added bool) {
	const lookahead = 16
	switch {
	case i == len(a):
		return false, true
	case a[i] == b[j]:
		return false, false
	case common(i+1, j+1) < common(i, j):
		deleted = common(i+1, j) == common(i, j)
		return deleted, !deleted
	}
	likeness := func(x, y int) int {
		if x >= len(a) || y >= len(b) || common(x+1, y+1) < common(i, j) {
			return 0
		}
		start, end := shared([]byte(a[x]), []byte(b[y]))
		return start + end
	}
	// A later line takes a partner away only if it suits it better than its own.
	best := likeness(i, j)
	for k := 1; k <= lookahead; k++ {
		own := likeness(i+k, j+k)
		if like := likeness(i+k, j); like > max(best, own) {
			best, deleted, added = like, true, false
		}
		if like := likeness(i, j+k); like > max(best, own) {
			best, deleted, added = like, false, true
		}
	}
	return deleted, added
}

// commonLengths gives the length of the longest common subsequence of a[i:] and
// b[j:]. For texts too long to compare so it gives zero.
func commonLengths(a, b []string) func(i, j int) uint16 {
	const maxCells = 16 << 20
	width := len(b) + 1
	if (len(a)+1)*width > maxCells {
		return func(_, _ int) uint16 { return 0 }
	}
	table := make([]uint16, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if at := i*width + j; a[i] == b[j] {
				table[at] = table[at+width+1] + 1
			} else {
				table[at] = max(table[at+width], table[at+1])
			}
		}
	}
	return func(i, j int) uint16 { return table[i*width+j] }
}
