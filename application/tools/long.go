package tools

// Spill returns the output of another extension's tool, or if that is too long,
// its ends and the file that holds it all.
func (k *Kit) Spill(output string) string { return k.spill(output, int64(len(output))) }
