package model

// Info is what is known of a model. A zero field is unknown.
type Info struct {
	ID        string `json:"id"`
	Label     string `json:"label,omitempty"`
	Window    int    `json:"window,omitempty"`
	MaxOutput int    `json:"max_output,omitempty"`
	// Efforts are the levels that it takes.
	Efforts []Effort `json:"efforts,omitempty"`
	// NoReasoning marks a model that refuses any effort.
	NoReasoning bool   `json:"no_reasoning,omitempty"`
	TextOnly    bool   `json:"text_only,omitempty"`
	Price       *Price `json:"price,omitempty"`
}

// Price is in US dollars per million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}
