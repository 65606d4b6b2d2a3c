package model

// Protocol is a wire format.
type Protocol string

// Service is a vendor or server, as data over a protocol.
type Service struct {
	// Name is the value of --api.
	Name  string
	Label string
	// Aliases also name it, in --api and before the slash of provider/model.
	Aliases  []string
	Protocol Protocol
	// BaseURL is its own address, which the variable BaseURLVar replaces.
	BaseURL    string
	BaseURLVar string
	// KeyVars are the variables that may hold its key, in order.
	KeyVars []string
	// Local marks a server on the user's machine, which needs no key.
	Local        bool
	DefaultModel string
}

// Endpoint is a service at an address, with the key that may go there.
type Endpoint struct {
	Service Service
	BaseURL string
	Key     string
}
