// Package fake holds a working in-memory twin of each outbound port.
package fake
