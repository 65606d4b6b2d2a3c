package diff

import "strconv"

// Place names the line at an index as "old:7" if it was removed and else as "new:7". A remark has no place.
func (d *Diff) Place(index int) string {
	switch l := d.lines[index]; l.sign {
	case 0:
		return ""
	case '-':
		return "old:" + strconv.Itoa(l.number)
	default:
		return "new:" + strconv.Itoa(l.number)
	}
}

// StartsChange reports whether the line at an index is the first of some that were added or removed.
func (d *Diff) StartsChange(index int) bool {
	changed := func(i int) bool { return i >= 0 && (d.lines[i].sign == '+' || d.lines[i].sign == '-') }
	return changed(index) && !changed(index-1)
}
