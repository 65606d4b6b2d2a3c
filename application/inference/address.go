package inference

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"mirror/domain/model"
	"mirror/domain/secret"
)

// address is the base URL that a server's requests go to.
func (m *Models) address(at server) (string, error) {
	if at.baseURL != "" {
		return at.baseURL, nil
	}
	service := at.service()
	address, err := service.Address(m.ports.Env.Get)
	if err != nil {
		return "", err
	}
	if err := checkURL(address); err != nil {
		return "", fmt.Errorf("%s: %w", service.BaseURLVar, err)
	}
	return address, nil
}

func checkURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return fmt.Errorf("%q is not a base URL: write it like http://127.0.0.1:8000/v1", secret.Address(address))
	}
	return nil
}

// origin is the scheme, host and port of an address: what a key is tied to.
func origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host)
}

func hostname(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

func isLoopback(address string) bool {
	host := hostname(address)
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}

// ownerOf returns the vendor whose own host an address is on, by preference the given one.
func ownerOf(address string, given model.Service) (model.Service, bool) {
	for _, service := range append([]model.Service{given}, model.Services()...) {
		if !service.Local && !isGeneric(service) && origin(service.BaseURL) == origin(address) {
			return service, true
		}
	}
	return model.Service{}, false
}

// isGeneric reports whether a service is a protocol for any server rather than a vendor.
func isGeneric(service model.Service) bool { return service.BaseURL == "" }
